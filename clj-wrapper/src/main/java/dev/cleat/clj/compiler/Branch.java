package dev.cleat.clj.compiler;

import dev.cleat.clj.semantics.Value;
import dev.cleat.internal.ir.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A lowered form that is not part of the function yet.
 *
 * @param statements the statements, in a mutable list
 * @param value the result, or null if the form always recurs or throws
 */
record Branch(List<Statement> statements, @Nullable Value value) {}
