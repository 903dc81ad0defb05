package dev.cleat.internal.clc.ast;

/** The operators that have one operand. */
public enum UnaryOperator {
  PLUS("+"),
  NEGATE("-"),
  BITWISE_NOT("~"),
  LOGICAL_NOT("!"),
  DEREFERENCE("*"),
  ADDRESS_OF("&"),
  PRE_INCREMENT("++"),
  PRE_DECREMENT("--"),
  POST_INCREMENT("++"),
  POST_DECREMENT("--");

  private final String token;

  UnaryOperator(String token) {
    this.token = token;
  }

  public String getToken() {
    return token;
  }

  public boolean isPostfix() {
    return this == POST_INCREMENT || this == POST_DECREMENT;
  }

  /** Returns whether this is an increment or a decrement. */
  public boolean modifiesOperand() {
    return this == PRE_INCREMENT || this == PRE_DECREMENT || isPostfix();
  }
}
