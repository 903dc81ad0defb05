/** The calls to Cleat that are timed, in Java and Clojure, with the checks of their results. */
@NullMarked
package dev.cleat.bench.workload;

import org.jspecify.annotations.NullMarked;
