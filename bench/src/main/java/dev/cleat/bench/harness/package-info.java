/** Times workloads, checks their results and prints Markdown tables. */
@NullMarked
package dev.cleat.bench.harness;

import org.jspecify.annotations.NullMarked;
