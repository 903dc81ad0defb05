/** The implementations that Cleat is compared with: plain Java, plain JOCL and native programs. */
@NullMarked
package dev.cleat.bench.peer;

import org.jspecify.annotations.NullMarked;
