/**
 * The typed, structured and immutable tree to which Java bytecode, Clojure forms and tensor graphs
 * are lowered, with its builder and its verifier.
 */
@NullMarked
package dev.cleat.internal.ir;

import org.jspecify.annotations.NullMarked;
