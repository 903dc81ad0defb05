/**
 * Cleat on a Spark cluster: {@link dev.cleat.spark.SparkKernel} for your own kernels, {@link
 * dev.cleat.spark.BlockBitMatrix}, {@link dev.cleat.spark.SparkSha256}, and {@link
 * dev.cleat.spark.TaskDevice} for the rest of the API. Only executors need an OpenCL device.
 */
@NullMarked
package dev.cleat.spark;

import org.jspecify.annotations.NullMarked;
