/** The named suites, each of which compares workloads with their peers at chosen sizes. */
@NullMarked
package dev.cleat.bench.suite;

import org.jspecify.annotations.NullMarked;
