package dev.cleat.kernels.internal.fusion;

import static dev.cleat.kernels.internal.fusion.ElementTypes.formatLane;
import static dev.cleat.kernels.internal.fusion.ElementTypes.getComputeType;
import static dev.cleat.kernels.internal.fusion.ElementTypes.getLaneType;
import static dev.cleat.kernels.internal.fusion.ElementTypes.isBool;
import static dev.cleat.kernels.internal.fusion.ElementTypes.isFloatingPoint;
import static dev.cleat.kernels.internal.fusion.ElementTypes.isInteger;
import static dev.cleat.kernels.internal.fusion.ElementTypes.isSigned;
import static dev.cleat.kernels.internal.fusion.ElementTypes.isStruct;
import static dev.cleat.kernels.internal.fusion.ElementTypes.widenTo64Bits;

import dev.cleat.Type;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Decides which conversions between element types are allowed, and formats them as OpenCL C. */
public final class TypeConversions {
  /** The include that a formatted conversion needs. */
  static final List<String> PRELUDES =
      List.of("#include \"dev/cleat/kernels/internal/fusion/convert.h\"");

  private TypeConversions() {}

  /** Returns the C expression that converts {@code value}, and faults if it does not fit. */
  public static String formatConversion(Type<?> from, Type<?> to, String value) {
    if ((isStruct(from) || isStruct(to)) ? !from.equals(to) : from.lanes() != to.lanes()) {
      throw new IllegalArgumentException(
          ("Cannot convert %s to %s: both must be numeric, with the same lane count. Map with a"
                  + " function instead.")
              .formatted(from, to));
    }
    if (from.equals(to)) {
      return value;
    }
    if (to.lanes() > 1) {
      return IntStream.range(0, to.lanes())
          .mapToObj(
              lane -> formatConversion(getLaneType(from), getLaneType(to), formatLane(value, lane)))
          .collect(Collectors.joining(", ", "(" + getComputeType(to) + ")(", ")"));
    }
    if (isBool(to)) {
      return "(" + value + " != 0)";
    }
    if (isAlwaysInRange(from, to)) {
      return "(" + getComputeType(to) + ")" + value;
    }
    Type<?> argumentType =
        isFloatingPoint(from)
            ? getComputeType(from)
            : to.equals(Type.HALF) ? Type.FLOAT : widenTo64Bits(from);
    return to + "_from_" + argumentType + "(" + value + ", fault)";
  }

  /** Rejects an implicit conversion that truncates fractions, or turns numbers into bools. */
  public static void checkImplicitConversion(Type<?> from, Type<?> to) {
    if (isBool(to) && !isBool(from)) {
      throw new IllegalArgumentException(
          ("Cannot store %s values as bool, which holds only true and false. Map them with a"
                  + " predicate first.")
              .formatted(from));
    }
    if (isFloatingPoint(getLaneType(from)) && isInteger(getLaneType(to))) {
      throw new IllegalArgumentException(
          "Cannot store %s values as %s, which would truncate their fractions. Convert them first."
              .formatted(from, to));
    }
  }

  private static boolean isAlwaysInRange(Type<?> from, Type<?> to) {
    if (isBool(from)) {
      return true;
    }
    if (isFloatingPoint(to)) {
      return to.equals(Type.DOUBLE) || (to.equals(Type.FLOAT) && !from.equals(Type.DOUBLE));
    }
    return isInteger(from) && to.bytes() > from.bytes() && (isSigned(to) || !isSigned(from));
  }
}
