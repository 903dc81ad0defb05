package dev.cleat.internal.clc.ast;

import dev.cleat.internal.clc.SourceMap.Location;

/**
 * An immutable node of the syntax tree. The parser shares no node between two parents. Records
 * compare structurally, so a map keyed by nodes must be an {@link java.util.IdentityHashMap}.
 */
public sealed interface Node permits Expression, Statement {
  Location location();
}
