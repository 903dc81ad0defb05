package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import java.util.StringJoiner;
import java.util.function.IntFunction;

/** Formats OpenCL C for values of any lane count. One lane is a scalar, and a bool is a uchar. */
final class VectorSyntax {
  /** An expression without side effects that is cheap to repeat, usually a variable. */
  record Value(String text, ScalarType type, int laneCount) {
    String formatLane(int lane) {
      return laneCount == 1 ? text : ElementTypes.formatLane(text, lane);
    }

    /** Returns the value as a vector, whose lanes are all equal if it is a scalar. */
    String formatAsVector(int vectorLaneCount) {
      return laneCount == vectorLaneCount ? text : formatSplat(type, vectorLaneCount, text);
    }
  }

  private VectorSyntax() {}

  static String formatType(ScalarType type, int laneCount) {
    String name = type == ScalarType.BOOL ? "uchar" : type.getTypeName();
    return laneCount == 1 ? name : name + laneCount;
  }

  static String formatConversion(ScalarType type, int laneCount, String value) {
    String name = formatType(type, laneCount);
    return (laneCount == 1 ? "(" + name + ")(" : "convert_" + name + "(") + value + ")";
  }

  static String formatSplat(ScalarType type, int laneCount, String scalar) {
    return "(" + formatType(type, laneCount) + ")(" + scalar + ")";
  }

  /** Returns the vector that has the given expression in each lane. */
  static String formatLanes(ScalarType type, int laneCount, IntFunction<String> formatLane) {
    StringJoiner lanes = new StringJoiner(", ", "(" + formatType(type, laneCount) + ")(", ")");
    for (int lane = 0; lane < laneCount; lane++) {
      lanes.add(formatLane.apply(lane));
    }
    return lanes.toString();
  }
}
