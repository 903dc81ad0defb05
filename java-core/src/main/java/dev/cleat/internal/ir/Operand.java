package dev.cleat.internal.ir;

/** An argument of a call: a scalar value or an array. */
public sealed interface Operand permits Expression, Array {}
