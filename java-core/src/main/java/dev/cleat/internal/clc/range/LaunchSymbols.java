package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.IntegerType;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.SymbolicInteger;
import dev.cleat.internal.range.launch.LaunchInput;
import dev.cleat.internal.range.launch.LaunchInput.Kind;
import dev.cleat.internal.range.launch.LaunchInputs;
import java.util.ArrayList;

/** The symbolic values of a launch's arguments, by their C types. */
final class LaunchSymbols {
  private static final IntegerType LONG = Conversions.toIntegerType(CType.Scalar.LONG);
  private static final IntegerType INT = Conversions.toIntegerType(CType.Scalar.INT);

  private final IntervalGraph graph;
  final LaunchInputs inputs;

  LaunchSymbols(IntervalGraph graph, IntegerArithmetic arithmetic, CType.Scalar sizeType) {
    this.graph = graph;
    this.inputs = new LaunchInputs(graph, arithmetic, Conversions.toIntegerType(sizeType));
  }

  SymbolicInteger getImageSize(int parameter, int axis) {
    return inputs.getSymbol(new LaunchInput(Kind.IMAGE_SIZE, parameter, axis, INT));
  }

  /** Returns the value of an argument, or of the part of it that starts at {@code byteOffset}. */
  Value createArgument(int parameter, int byteOffset, CType type) {
    return switch (type) {
      case CType.Scalar scalar when scalar.isInteger() && scalar != CType.Scalar.BOOL ->
          new Value.Scalar(getInteger(parameter, byteOffset, scalar));
      case CType.Vector(var element, int length) when Conversions.isTrackedVector(type) -> {
        var lanes = new ArrayList<SymbolicInteger>();
        for (int i = 0; i < length; i++) {
          lanes.add(getInteger(parameter, byteOffset + i * element.getSize(), element));
        }
        yield new Value.Vector(lanes);
      }
      case CType.Pointer(var pointee) -> {
        var region =
            new Value.Region(
                inputs.getSymbol(new LaunchInput(Kind.BYTE_SIZE, parameter, 0, LONG)).polynomial(),
                pointee.addressSpace() == AddressSpace.LOCAL
                    ? Polynomial.UNKNOWN
                    : inputs
                        .getSymbol(new LaunchInput(Kind.IS_NULL, parameter, 0, LONG))
                        .polynomial());
        yield new Value.Pointer(region, Polynomial.ZERO, graph.getPassedCheck());
      }
      case CType.Struct _, CType.Array _, CType.Image _ ->
          new Value.Argument(parameter, byteOffset);
      default -> Value.UNKNOWN;
    };
  }

  private SymbolicInteger getInteger(int parameter, int byteOffset, CType.Scalar type) {
    return inputs.getSymbol(
        new LaunchInput(Kind.INTEGER, parameter, byteOffset, Conversions.toIntegerType(type)));
  }
}
