/** Operating system services: C calls, native memory, signals and cache directories. */
@NullMarked
package dev.cleat.internal.driver.os;

import org.jspecify.annotations.NullMarked;
