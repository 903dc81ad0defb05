/** The demo and the benchmark on a local cluster. They are not part of the module's jar. */
@NullMarked
package dev.cleat.spark.demo;

import org.jspecify.annotations.NullMarked;
