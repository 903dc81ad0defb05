package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.CType.Scalar;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Types;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The types of the macros and constants that the driver predefines, and the values that are fixed.
 */
final class BuiltinConstants {
  private static final Pattern INTEGER_LIMIT =
      Pattern.compile("([US]?)(CHAR|SHRT|INT|LONG)_(MIN|MAX)");
  private static final Pattern MATH_CONSTANT =
      Pattern.compile(
          "M_(E|LOG2E|LOG10E|LN2|LN10|PI|PI_2|PI_4|1_PI|2_PI|2_SQRTPI|SQRT2|SQRT1_2)(_F|_H|)");
  private static final Pattern FLOAT_LIMIT = Pattern.compile("(FLT|DBL|HALF)_(MAX|MIN|EPSILON)");
  private static final Pattern INTEGER_MACRO =
      Pattern.compile(
          "(CLK|CL|FLT|DBL|HALF|FP|cl|memory_order|memory_scope)_\\w+|__(OPENCL_\\w+|opencl_c_\\w+|LINE__|COUNTER__|ENDIAN_LITTLE__|IMAGE_SUPPORT__)");

  private BuiltinConstants() {}

  /**
   * Returns the expression for a name that the program does not declare, or null if the name does
   * not look like a macro, and so may be a type of the driver's.
   */
  static @Nullable Expression find(Location location, String name) {
    Matcher limit = INTEGER_LIMIT.matcher(name);
    if (limit.matches()) {
      return createLimit(location, limit);
    }
    return switch (name) {
      case "true" -> new Expression.IntegerLiteral(location, Scalar.BOOL, name, 1);
      case "false" -> new Expression.IntegerLiteral(location, Scalar.BOOL, name, 0);
      case "CHAR_BIT" -> new Expression.IntegerLiteral(location, Scalar.INT, name, Byte.SIZE);
      default -> {
        CType type = getType(name);
        boolean isMacro = !type.equals(CType.UNKNOWN) || name.matches("[A-Z_][A-Z0-9_]*");
        yield isMacro ? new Expression.Predefined(location, type, name) : null;
      }
    };
  }

  private static Expression createLimit(Location location, Matcher limit) {
    int size = 1 << List.of("CHAR", "SHRT", "INT", "LONG").indexOf(limit.group(2));
    Scalar type = Scalar.getInteger(size, !limit.group(1).equals("U"));
    long minimum = type.isSigned() ? -1L << (Byte.SIZE * size - 1) : 0;
    long value = limit.group(3).equals("MIN") ? minimum : type.wrapValue(~minimum);
    return new Expression.IntegerLiteral(
        location, Types.promoteInteger(type), limit.group(), value);
  }

  private static CType getType(String name) {
    if (MATH_CONSTANT.matcher(name).matches()) {
      return name.endsWith("_F") ? Scalar.FLOAT : name.endsWith("_H") ? Scalar.HALF : Scalar.DOUBLE;
    }
    if (FLOAT_LIMIT.matcher(name).matches()) {
      return name.startsWith("FLT")
          ? Scalar.FLOAT
          : name.startsWith("DBL") ? Scalar.DOUBLE : Scalar.HALF;
    }
    return switch (name) {
      case "MAXFLOAT", "HUGE_VALF", "INFINITY", "NAN" -> Scalar.FLOAT;
      case "HUGE_VAL" -> Scalar.DOUBLE;
      case "NULL" -> new CType.Pointer(QualifiedType.of(Scalar.VOID));
      case "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FILE__", "__DATE__", "__TIME__" ->
          Literals.createStringType(OptionalLong.empty());
      case "CLK_NULL_RESERVE_ID", "CLK_NULL_EVENT", "CLK_NULL_QUEUE" -> CType.UNKNOWN;
      default -> INTEGER_MACRO.matcher(name).matches() ? Scalar.INT : CType.UNKNOWN;
    };
  }
}
