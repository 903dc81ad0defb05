/** Clojure's values and functions, expressed in the IR. It has no dependency on Clojure. */
@NullMarked
package dev.cleat.clj.semantics;

import org.jspecify.annotations.NullMarked;
