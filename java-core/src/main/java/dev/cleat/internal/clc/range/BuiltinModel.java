package dev.cleat.internal.clc.range;

import static dev.cleat.internal.range.IntervalOperation.ADD;
import static dev.cleat.internal.range.IntervalOperation.MAX;
import static dev.cleat.internal.range.IntervalOperation.MIN;
import static dev.cleat.internal.range.IntervalOperation.MULTIPLY;

import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.IntegerType;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;
import dev.cleat.internal.range.launch.LaunchInput.Kind;
import dev.cleat.internal.range.launch.LaunchInputs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The results of the built-in functions that indices are computed with. */
final class BuiltinModel {
  private static final Map<String, Kind> RANGE_FUNCTIONS =
      Map.of(
          "get_global_id", Kind.GLOBAL_ID,
          "get_local_id", Kind.LOCAL_ID,
          "get_group_id", Kind.GROUP_ID,
          "get_global_size", Kind.GLOBAL_SIZE,
          "get_local_size", Kind.LOCAL_SIZE,
          "get_num_groups", Kind.GROUP_COUNT,
          "get_global_offset", Kind.GLOBAL_OFFSET);

  private static final Map<String, Integer> IMAGE_AXES =
      Map.of("get_image_width", 0, "get_image_height", 1, "get_image_depth", 2);

  private static final Map<String, Integer> LANEWISE_ARGUMENT_COUNTS =
      Map.of("min", 2, "max", 2, "clamp", 3, "mul24", 2, "mad24", 3, "abs", 1);

  /** The product of {@code mul24} and {@code mad24} is undefined for wider factors. */
  private static final int FACTOR_BIT_COUNT = 24;

  private final IntervalGraph graph;
  private final IntegerArithmetic arithmetic;
  private final Conversions conversions;
  private final LaunchSymbols launch;

  BuiltinModel(
      IntervalGraph graph,
      IntegerArithmetic arithmetic,
      Conversions conversions,
      LaunchSymbols launch) {
    this.graph = graph;
    this.arithmetic = arithmetic;
    this.conversions = conversions;
    this.launch = launch;
  }

  /** Returns the number of coordinates of a pixel, including its layer. */
  static int getAxisCount(CType.Image type) {
    String name = type.name();
    int dimensionCount = name.contains("3d") ? 3 : name.contains("2d") ? 2 : 1;
    return name.contains("array") ? dimensionCount + 1 : dimensionCount;
  }

  /** Returns the result of a call. The caller converts it to the call's type. */
  Value evaluate(Expression.BuiltinCall call, List<Value> arguments, Constraints path) {
    String name = call.name();
    CType type = call.type();
    CType.Scalar laneType = Conversions.getLaneType(type);
    if (!laneType.isInteger()) {
      return Value.UNKNOWN;
    }
    if (arguments.isEmpty()) {
      return name.equals("get_work_dim")
          ? new Value.Scalar(launch.inputs.getRangeValue(Kind.DIMENSION_COUNT, 0))
          : Value.UNKNOWN;
    }
    Value first = arguments.getFirst();
    CType firstType = call.arguments().getFirst().type();
    Kind kind = RANGE_FUNCTIONS.get(name);
    if (kind != null) {
      return getRangeValue(kind, conversions.toIndex(first, path));
    }
    if (first instanceof Value.Argument image && firstType instanceof CType.Image imageType) {
      return getImageSize(name, type, image.parameter(), getAxisCount(imageType));
    }
    if (LANEWISE_ARGUMENT_COUNTS.getOrDefault(name, 0) == arguments.size()) {
      return evaluateLanewise(call, arguments, path);
    }
    if (name.startsWith("convert_") && !name.contains("_sat")) {
      return Conversions.createLanes(type, i -> conversions.getLane(first, i, laneType, path));
    }
    if (name.equals("select") && arguments.size() == 3 && hasArgumentTypes(call, 2, type)) {
      return type instanceof CType.Scalar ? select(type, arguments, path) : Value.UNKNOWN;
    }
    return switch (name) {
      case "clz", "ctz", "popcount" ->
          conversions.createBounded(type, new Interval(0, (long) laneType.getSize() * Byte.SIZE));
      default -> Value.UNKNOWN;
    };
  }

  private Value getRangeValue(Kind kind, SymbolicInteger dimension) {
    long index = dimension.polynomial().getConstantTerm();
    return dimension.isConstant() && index >= 0 && index < LaunchInputs.MAX_DIMENSION_COUNT
        ? new Value.Scalar(launch.inputs.getRangeValue(kind, (int) index))
        : Value.UNKNOWN;
  }

  private Value getImageSize(String function, CType type, int parameter, int axisCount) {
    if (function.equals("get_image_dim")) {
      return Conversions.createLanes(
          type,
          axis ->
              axis < axisCount
                  ? launch.getImageSize(parameter, axis)
                  : arithmetic.createConstant(Conversions.toIntegerType(CType.Scalar.INT), 0));
    }
    Integer axis =
        function.equals("get_image_array_size")
            ? Integer.valueOf(axisCount - 1)
            : IMAGE_AXES.get(function);
    return axis == null ? Value.UNKNOWN : new Value.Scalar(launch.getImageSize(parameter, axis));
  }

  private Value select(CType type, List<Value> arguments, Constraints path) {
    Predicate condition = conversions.toPredicate(arguments.getLast(), path);
    Predicate.Outcomes outcomes = condition.split(path);
    return conversions.join(
        type,
        condition,
        conversions.convert(arguments.get(1), type, outcomes.whenTrue()),
        outcomes.whenTrue(),
        conversions.convert(arguments.getFirst(), type, outcomes.whenFalse()),
        outcomes.whenFalse());
  }

  private Value evaluateLanewise(
      Expression.BuiltinCall call, List<Value> arguments, Constraints path) {
    // The result of abs is unsigned, whatever the type of its argument.
    CType type = call.name().equals("abs") ? call.arguments().getFirst().type() : call.type();
    if (!hasArgumentTypes(call, arguments.size(), type)) {
      return Value.UNKNOWN;
    }
    return Conversions.createLanes(
        call.type(),
        lane -> {
          var operands = new ArrayList<SymbolicInteger>();
          for (Value argument : arguments) {
            operands.add(conversions.getLane(argument, lane, Conversions.getLaneType(type), path));
          }
          SymbolicInteger result = evaluateLane(call.name(), operands, path);
          return arithmetic.convert(
              result, Conversions.toIntegerType(Conversions.getLaneType(call.type())), path);
        });
  }

  private SymbolicInteger evaluateLane(
      String function, List<SymbolicInteger> operands, Constraints path) {
    SymbolicInteger first = operands.getFirst();
    SymbolicInteger last = operands.getLast();
    return switch (function) {
      case "min" -> arithmetic.apply(MIN, first, last, path);
      case "max" -> arithmetic.apply(MAX, first, last, path);
      case "clamp" -> arithmetic.clamp(first, operands.get(1), last, path);
      case "mul24" -> multiply24(first, last, path);
      case "mad24" -> arithmetic.apply(ADD, multiply24(first, operands.get(1), path), last, path);
      default -> arithmetic.getMagnitude(first, path);
    };
  }

  private SymbolicInteger multiply24(
      SymbolicInteger left, SymbolicInteger right, Constraints path) {
    Interval limits = new IntegerType(FACTOR_BIT_COUNT, left.type().signed()).getRange();
    IntervalNode defined =
        graph.requireBoth(
            arithmetic.checkNoOverflow(left.polynomial(), limits, path),
            arithmetic.checkNoOverflow(right.polynomial(), limits, path));
    return arithmetic.require(arithmetic.apply(MULTIPLY, left, right, path), defined);
  }

  /** Returns whether the first {@code count} arguments select the overload for {@code type}. */
  private static boolean hasArgumentTypes(Expression.BuiltinCall call, int count, CType type) {
    CType.Scalar laneType = Conversions.getLaneType(type);
    for (Expression argument : call.arguments().subList(0, count)) {
      CType actual = argument.type();
      boolean isSplat = type instanceof CType.Vector && Types.isInteger(actual);
      if (!actual.equals(type) && !isSplat && !Types.promoteInteger(actual).equals(type)) {
        return false;
      }
    }
    return laneType.isInteger();
  }
}
