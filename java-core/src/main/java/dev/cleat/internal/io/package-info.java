/** Raw buffer files, atomic file replacement, and the exceptions for failed file operations. */
@NullMarked
package dev.cleat.internal.io;

import org.jspecify.annotations.NullMarked;
