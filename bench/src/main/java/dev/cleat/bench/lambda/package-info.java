/** Eight algorithms, each as a Java lambda, as OpenCL C and as an Aparapi kernel. */
@NullMarked
package dev.cleat.bench.lambda;

import org.jspecify.annotations.NullMarked;
