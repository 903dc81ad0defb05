package dev.cleat.internal.clc.ast;

/** The operators that have two operands, other than assignments. */
public enum BinaryOperator {
  COMMA(",", 1),
  LOGICAL_OR("||", 4),
  LOGICAL_AND("&&", 5),
  BITWISE_OR("|", 6),
  BITWISE_XOR("^", 7),
  BITWISE_AND("&", 8),
  EQUAL("==", 9),
  NOT_EQUAL("!=", 9),
  LESS("<", 10),
  GREATER(">", 10),
  LESS_OR_EQUAL("<=", 10),
  GREATER_OR_EQUAL(">=", 10),
  SHIFT_LEFT("<<", 11),
  SHIFT_RIGHT(">>", 11),
  ADD("+", 12),
  SUBTRACT("-", 12),
  MULTIPLY("*", 13),
  DIVIDE("/", 13),
  REMAINDER("%", 13);

  private final String token;
  private final int precedence;

  BinaryOperator(String token, int precedence) {
    this.token = token;
    this.precedence = precedence;
  }

  public String getToken() {
    return token;
  }

  /** Returns the precedence. An operator with a higher one binds more tightly. */
  public int getPrecedence() {
    return precedence;
  }

  public boolean isComparison() {
    return precedence == EQUAL.precedence || precedence == LESS.precedence;
  }

  public boolean isLogical() {
    return this == LOGICAL_AND || this == LOGICAL_OR;
  }

  public boolean isShift() {
    return this == SHIFT_LEFT || this == SHIFT_RIGHT;
  }
}
