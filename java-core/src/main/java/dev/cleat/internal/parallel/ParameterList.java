package dev.cleat.internal.parallel;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.DebugInfo;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.pass.LiftedFunction;
import dev.cleat.internal.ir.range.Uniformity;
import dev.cleat.internal.types.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of a kernel against its parameters, and stores them in a launch. */
final class ParameterList {
  /**
   * The indices of two array parameters whose memory must not overlap, and the error if it does.
   */
  private record DisjointPair(int first, int second, String message) {}

  private final String kernelName;
  private final List<Parameter> parameters;
  private final List<Constant> literals;
  private final int argumentCount;

  /** Null at the index of a scalar parameter. */
  private final @Nullable ArrayParameter[] arrays;

  private final List<DisjointPair> disjointPairs = new ArrayList<>();
  private final String[] names;

  ParameterList(LiftedFunction lifted, DebugInfo debugInfo) {
    kernelName = debugInfo.name();
    parameters = lifted.function().parameters();
    literals = lifted.literals();
    argumentCount = parameters.size() - literals.size();
    arrays = new ArrayParameter[argumentCount];
    names = new String[argumentCount];
    Set<Array> readArrays = Trees.findReadArrays(lifted.function().body());
    Set<Array> writtenArrays = Trees.findWrittenArrays(lifted.function().body());
    var accessed = new ArrayList<ArrayParameter>();
    for (int i = 0; i < argumentCount; i++) {
      Parameter parameter = parameters.get(i);
      names[i] = debugInfo.namesById().getOrDefault(parameter.id(), "argument " + (i + 1));
      if (parameter instanceof Array array) {
        var added =
            new ArrayParameter(
                array, i, kernelName + ": " + names[i], writtenArrays.contains(array));
        arrays[i] = added;
        if (added.isWritten || readArrays.contains(array)) {
          accessed.add(added);
        }
      }
    }
    for (ArrayParameter parameter : accessed) {
      boolean controlsBarrier = Uniformity.controlsBarrier(lifted.function(), parameter.array);
      for (ArrayParameter other : accessed) {
        if (other.isWritten && controlsBarrier) {
          requireDisjoint(parameter, other, "a barrier depends on its values");
        } else if (other.isWritten && !other.hasSameLayout(parameter)) {
          // The device's compiler assumes that accesses of different types do not alias.
          requireDisjoint(parameter, other, "their element types differ");
        }
      }
    }
  }

  /** Returns the number of parameters, including those for literals. */
  int getCount() {
    return parameters.size();
  }

  boolean hasWrittenArray() {
    return Stream.of(arrays).anyMatch(array -> array != null && array.isWritten);
  }

  @SuppressWarnings("ReferenceEquality") // Aliasing is the identity of the array.
  void convertArguments(@Nullable Object[] arguments, Launch launch) {
    if (arguments.length != argumentCount) {
      throw new IllegalArgumentException(
          "%s takes %s arguments, but got %s."
              .formatted(kernelName, argumentCount, arguments.length));
    }
    for (int i = 0; i < argumentCount; i++) {
      ArrayParameter array = arrays[i];
      if (array != null) {
        array.convertArgument(arguments[i], launch);
      } else {
        ScalarType type = ((ScalarParameter) parameters.get(i)).type();
        launch.setScalar(i, type, toBits(i, type, arguments[i]));
      }
    }
    for (int i = 0; i < literals.size(); i++) {
      launch.setScalar(argumentCount + i, literals.get(i).type(), literals.get(i).bits());
    }
    for (int i = 0; i < disjointPairs.size(); i++) {
      DisjointPair pair = disjointPairs.get(i);
      if (launch.hasOverlap(pair.first, pair.second)
          || arguments[pair.first] == arguments[pair.second]) {
        throw new IllegalArgumentException(pair.message);
      }
    }
  }

  private void requireDisjoint(ArrayParameter parameter, ArrayParameter written, String reason) {
    if (parameter.array.space() == Array.Space.GLOBAL
        && written.array.space() == Array.Space.GLOBAL) {
      String message =
          "%s must not overlap %s, which the kernel writes, because %s."
              .formatted(parameter.subject, names[written.index], reason);
      disjointPairs.add(new DisjointPair(parameter.index, written.index, message));
    }
  }

  private long toBits(int index, ScalarType type, @Nullable Object value) {
    if (type == ScalarType.FLOAT && value instanceof Number number) {
      return Float.floatToRawIntBits(number.floatValue());
    } else if (type == ScalarType.DOUBLE && value instanceof Number number) {
      return Double.doubleToRawLongBits(number.doubleValue());
    } else if (type.isInteger() && value instanceof Number number) {
      return number.longValue();
    } else if (type.isInteger() && value instanceof Character character) {
      return character;
    } else if (!type.isFloatingPoint() && value instanceof Boolean flag) {
      return flag ? 1 : 0;
    }
    throw new IllegalArgumentException(
        "%s: %s must have the type %s, but was %s."
            .formatted(kernelName, names[index], type.getTypeName(), Values.describe(value)));
  }
}
