/** Serializes a launch and runs it again in a child process under Oclgrind. */
@NullMarked
package dev.cleat.internal.replay;

import org.jspecify.annotations.NullMarked;
