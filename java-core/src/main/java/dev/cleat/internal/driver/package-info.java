/** The OpenCL binding: the only code that calls JOCL or the OpenCL C API. */
@NullMarked
package dev.cleat.internal.driver;

import org.jspecify.annotations.NullMarked;
