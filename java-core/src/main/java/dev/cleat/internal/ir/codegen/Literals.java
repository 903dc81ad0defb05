package dev.cleat.internal.ir.codegen;

import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.ScalarType;

/** Formats constants as OpenCL C primary expressions that have exactly their type and bits. */
final class Literals {
  /** A whole number below this is written in decimal, which is exact. */
  private static final double MAX_DECIMAL = 1e7;

  private Literals() {}

  static String format(Constant constant) {
    long bits = constant.bits();
    return switch (constant.type()) {
      case BOOL -> bits != 0 ? "true" : "false";
      case BYTE, UBYTE, SHORT, USHORT -> "((" + constant.type().getTypeName() + ")" + bits + ")";
      case INT -> bits == Integer.MIN_VALUE ? "INT_MIN" : parenthesizeNegative(Long.toString(bits));
      case UINT -> bits + "u";
      case LONG -> bits == Long.MIN_VALUE ? "LONG_MIN" : parenthesizeNegative(bits + "L");
      case ULONG -> Long.toUnsignedString(bits) + "UL";
      case FLOAT, DOUBLE -> formatReal(constant);
    };
  }

  private static String formatReal(Constant constant) {
    boolean isFloat = constant.type() == ScalarType.FLOAT;
    double value = constant.toDouble();
    if (!Double.isFinite(value)) {
      String bits = Long.toHexString(constant.bits());
      return isFloat ? "as_float(0x" + bits + "u)" : "as_double(0x" + bits + "UL)";
    }
    boolean isDecimal = value == Math.rint(value) && Math.abs(value) < MAX_DECIMAL;
    String digits = isDecimal ? Double.toString(value) : Double.toHexString(value);
    return parenthesizeNegative(isFloat ? digits + "f" : digits);
  }

  private static String parenthesizeNegative(String literal) {
    return literal.startsWith("-") ? "(" + literal + ")" : literal;
  }
}
