package dev.cleat.internal.ir;

/** A parameter of a function: an immutable scalar, or an array whose length is dynamic. */
public sealed interface Parameter permits Expression.ScalarParameter, Array {
  /** Returns the ID, which no other parameter, variable, array or label of the function has. */
  int id();
}
