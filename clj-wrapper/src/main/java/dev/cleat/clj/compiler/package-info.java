/**
 * The Clojure front end: lowers the forms that {@code cleat.impl.fn.reader} has read to the IR.
 * Only the {@code cleat.impl} namespaces may use it.
 */
@NullMarked
package dev.cleat.clj.compiler;

import org.jspecify.annotations.NullMarked;
