package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.range.Atom.Variability;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.IntegerType;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalOperation;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;
import java.util.ArrayList;
import java.util.function.IntFunction;

/** Converts abstract values between C types, and merges them where paths meet. */
final class Conversions {
  /** Longer vectors hold data rather than coordinates. */
  private static final int MAX_LANE_COUNT = 4;

  private final IntervalGraph graph;
  private final IntegerArithmetic arithmetic;

  Conversions(IntervalGraph graph, IntegerArithmetic arithmetic) {
    this.graph = graph;
    this.arithmetic = arithmetic;
  }

  static IntegerType toIntegerType(CType.Scalar type) {
    // A bool in memory may hold any byte, and true becomes -1 in a vector.
    return type == CType.Scalar.BOOL
        ? toIntegerType(CType.Scalar.SHORT)
        : new IntegerType(type.getSize() * Byte.SIZE, type.isSigned());
  }

  static boolean isTrackedVector(CType type) {
    return type instanceof CType.Vector(var element, int length)
        && element.isInteger()
        && length <= MAX_LANE_COUNT;
  }

  /** Creates a value of {@code type} from its lanes, of which a scalar has one. */
  static Value createLanes(CType type, IntFunction<SymbolicInteger> lane) {
    if (type instanceof CType.Scalar scalar && scalar.isInteger()) {
      return new Value.Scalar(lane.apply(0));
    }
    if (type instanceof CType.Vector vector && isTrackedVector(vector)) {
      var lanes = new ArrayList<SymbolicInteger>();
      for (int i = 0; i < vector.length(); i++) {
        lanes.add(lane.apply(i));
      }
      return new Value.Vector(lanes);
    }
    return Value.UNKNOWN;
  }

  /** Returns the element type of a scalar or vector type, and {@code VOID} for any other. */
  static CType.Scalar getLaneType(CType type) {
    return switch (type) {
      case CType.Scalar scalar -> scalar;
      case CType.Vector vector -> vector.element();
      default -> CType.Scalar.VOID;
    };
  }

  Value createConstant(CType type, long bits) {
    return createLanes(
        type, _ -> arithmetic.createConstant(toIntegerType(getLaneType(type)), bits));
  }

  /** Creates an arbitrary value of {@code type}, about which guards can then add constraints. */
  Value createUnknown(CType type) {
    return createLanes(type, _ -> arithmetic.createUnknown(toIntegerType(getLaneType(type))));
  }

  /** Creates an arbitrary value of {@code type} whose lanes are in {@code range}. */
  Value createBounded(CType type, Interval range) {
    IntegerType laneType = toIntegerType(getLaneType(type));
    return createLanes(
        type, _ -> arithmetic.createVariable(laneType, graph.getConstant(range), Variability.DATA));
  }

  /** Applies an implicit conversion or a cast. */
  Value convert(Value value, CType type, Constraints path) {
    if (type == CType.Scalar.BOOL) {
      return new Value.Condition(toPredicate(value, path));
    }
    return switch (value) {
      case Value.Scalar _ -> createLanes(type, _ -> toInteger(value, getLaneType(type), path));
      case Value.Condition _ when type instanceof CType.Scalar scalar && scalar.isInteger() ->
          value;
      case Value.Vector(var lanes)
          when type instanceof CType.Vector(var element, int length)
              && isTrackedVector(type)
              && length == lanes.size()
              && toIntegerType(element).equals(lanes.getFirst().type()) ->
          value;
      case Value.Pointer _ when type instanceof CType.Pointer -> value;
      case Value.Argument _ when type instanceof CType.Struct || type instanceof CType.Image ->
          value;
      default -> createUnknown(type);
    };
  }

  /** Converts a value to the type of a variable, in the form that the variable keeps. */
  Value convertToStore(Value value, CType type, Constraints path) {
    Value converted = convert(value, type, path);
    return converted instanceof Value.Scalar(var integer)
        ? new Value.Scalar(arithmetic.prepareToStore(integer, path))
        : converted;
  }

  /** Converts a scalar to an integer type. */
  SymbolicInteger toInteger(Value value, CType.Scalar type, Constraints path) {
    IntegerType target = toIntegerType(type);
    return switch (value) {
      case Value.Scalar(var integer) -> arithmetic.convert(integer, target, path);
      case Value.Condition(var predicate) -> {
        Predicate.Outcomes outcomes = predicate.split(path);
        var range =
            graph.apply(
                IntervalOperation.HULL,
                outcomes.whenTrue().restrict(graph.getConstant(Interval.of(1))),
                outcomes.whenFalse().restrict(graph.getConstant(Interval.ZERO)));
        yield arithmetic.createVariable(target, range, Variability.DATA);
      }
      default -> arithmetic.createUnknown(target);
    };
  }

  /** Converts one lane of a vector, or a scalar that stands for all lanes, to an integer type. */
  SymbolicInteger getLane(Value value, int lane, CType.Scalar type, Constraints path) {
    return value instanceof Value.Vector(var lanes) && lane < lanes.size()
        ? arithmetic.convert(lanes.get(lane), toIntegerType(type), path)
        : toInteger(value, type, path);
  }

  /** Returns an index or a count as a mathematical integer, without converting it. */
  SymbolicInteger toIndex(Value value, Constraints path) {
    return arithmetic.makeExact(
        value instanceof Value.Scalar(var integer)
            ? integer
            : toInteger(value, CType.Scalar.LONG, path),
        path);
  }

  /** Returns the predicate that a scalar is not zero, or that a pointer is not NULL. */
  Predicate toPredicate(Value value, Constraints path) {
    return switch (value) {
      case Value.Condition(var predicate) -> predicate;
      case Value.Scalar _ -> {
        SymbolicInteger integer = toIndex(value, path);
        yield new Predicate.Zero(integer.polynomial(), integer.validity()).negate();
      }
      case Value.Pointer(var region, var offset, var validity)
          when offset.equals(Polynomial.ZERO) ->
          new Predicate.Zero(region.isNull, validity);
      default -> Predicate.UNKNOWN;
    };
  }

  /**
   * Returns the value of {@code type} where two paths merge.
   *
   * @param condition true on the first path and false on the second
   */
  @SuppressWarnings("ReferenceEquality") // Comparing predicates by value would traverse them.
  Value join(
      CType type,
      Predicate condition,
      Value first,
      Constraints firstPath,
      Value second,
      Constraints secondPath) {
    if (first == second || secondPath.isUnreachable()) {
      return first;
    }
    if (firstPath.isUnreachable()) {
      return second;
    }
    if (first instanceof Value.Pointer left && second instanceof Value.Pointer right) {
      return joinPointers(left, firstPath, right, secondPath);
    }
    if (type == CType.Scalar.BOOL) {
      return new Value.Condition(Predicate.UNKNOWN);
    }
    CType.Scalar laneType = getLaneType(type);
    return createLanes(
        type,
        lane ->
            arithmetic.join(
                condition,
                getLane(first, lane, laneType, firstPath),
                firstPath,
                getLane(second, lane, laneType, secondPath),
                secondPath));
  }

  private Value joinPointers(
      Value.Pointer first, Constraints firstPath, Value.Pointer second, Constraints secondPath) {
    Value.Region left = first.region();
    Value.Region right = second.region();
    Value.Region region =
        left == right
            ? left
            : new Value.Region(
                arithmetic.join(left.byteSize, firstPath, right.byteSize, secondPath),
                arithmetic.join(left.isNull, firstPath, right.isNull, secondPath));
    return new Value.Pointer(
        region,
        arithmetic.join(first.offset(), firstPath, second.offset(), secondPath),
        firstPath.joinChecks(first.validity(), secondPath, second.validity()));
  }
}
