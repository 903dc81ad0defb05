/** The command line of the benchmarks. */
@NullMarked
package dev.cleat.bench;

import org.jspecify.annotations.NullMarked;
