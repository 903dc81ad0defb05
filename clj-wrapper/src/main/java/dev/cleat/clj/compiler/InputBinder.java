package dev.cleat.clj.compiler;

import dev.cleat.Type;
import dev.cleat.clj.compiler.InputType.LongOf;
import dev.cleat.clj.compiler.InputType.ScalarOf;
import dev.cleat.clj.semantics.Casts;
import dev.cleat.clj.semantics.Elements;
import dev.cleat.clj.semantics.Emitter;
import dev.cleat.clj.semantics.IntegerRange;
import dev.cleat.clj.semantics.Numeric;
import dev.cleat.clj.semantics.Numeric.Category;
import dev.cleat.clj.semantics.Scalar;
import dev.cleat.clj.semantics.Value;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalOperation;
import java.util.ArrayList;
import java.util.List;

/** Adds an IR parameter for each argument of an input type, in the order of the arguments. */
final class InputBinder {
  private final Emitter emitter;
  private final FormLowering lowering;
  private final int maxIntBitCount;
  private final List<Type<?>> parameterTypes = new ArrayList<>();

  /** Creates a binder that passes a long of at most {@code maxIntBitCount} bits as an int. */
  InputBinder(Emitter emitter, int maxIntBitCount) {
    this.emitter = emitter;
    this.lowering = new FormLowering(emitter);
    this.maxIntBitCount = maxIntBitCount;
  }

  /** Returns the type of each parameter so far. That of an array is its element type. */
  List<Type<?>> getParameterTypes() {
    return List.copyOf(parameterTypes);
  }

  /** Returns the value of an input that is neither an element nor an index. */
  Value bind(InputType input, String name) {
    return switch (input) {
      case InputType.Fixed(Value value) -> value;
      case ScalarOf scalar -> bindScalar(scalar, name);
      case LongOf(int bitCount) -> {
        boolean isInt = bitCount <= maxIntBitCount;
        ScalarType type = isInt ? ScalarType.INT : ScalarType.LONG;
        Interval typeBounds = isInt ? getBounds(maxIntBitCount) : Interval.UNBOUNDED;
        IntegerRange range = new IntegerRange(typeBounds, getBounds(bitCount));
        yield Scalar.ofNumber(Numeric.ofInteger(addParameter(type, name), range));
      }
      case InputType.ArrayOf(Type<?> elementType) -> bindArray(elementType, name);
      case InputType.BitMatrixOf(List<InputType> sizes) ->
          new Value.Bits(
              bindArray(Type.INT, name),
              Casts.requireNumber(emitter, bind(sizes.get(0), name + "-rows")),
              Casts.requireNumber(emitter, bind(sizes.get(1), name + "-columns")),
              Casts.requireNumber(emitter, bind(sizes.get(2), name + "-stride")));
      case InputType.VectorOf(List<InputType> items) ->
          new Value.Vector(items.stream().map(item -> bind(item, name)).toList());
      case InputType.MapOf(List<String> keys, List<InputType> values) ->
          new Value.Struct(keys, bindEach(values, keys));
      case InputType.ClosureOf closure ->
          lowering.lower(closure.form().function, bindCaptures(closure), true);
      case InputType.Element _, InputType.Index _ ->
          throw new IllegalArgumentException(name + " must not be a pipeline's " + input + ".");
    };
  }

  /** Emits the body of a kernel for {@code indices}, and ignores its value. */
  void lowerKernel(InputType.ClosureOf kernel, List<Value> indices) {
    lowering.lowerKernel((Form.Lambda) kernel.form().function, bindCaptures(kernel), indices);
  }

  Value.DeviceArray bindArray(Type<?> elementType, String name) {
    parameterTypes.add(elementType);
    Array array =
        emitter.builder.addArrayParameter(Array.Space.GLOBAL, ElementLayout.of(elementType), name);
    return new Value.DeviceArray(array, elementType, name);
  }

  /** Returns the range of an index that is at most {@code maxIndex}, and within {@code bound}. */
  static IntegerRange getIndexRange(long maxIndex, LongOf bound) {
    Interval typeBounds = new Interval(0, maxIndex);
    return new IntegerRange(
        typeBounds, IntervalOperation.INTERSECT.apply(typeBounds, getBounds(bound.bitCount())));
  }

  private static Interval getBounds(int bitCount) {
    return bitCount < Long.SIZE - 1
        ? IntegerRange.getSymmetricBounds(bitCount)
        : Interval.UNBOUNDED;
  }

  private Environment bindCaptures(InputType.ClosureOf closure) {
    return Environment.of(bindEach(closure.captures(), closure.form().captureNames));
  }

  private List<Value> bindEach(List<InputType> inputs, List<String> names) {
    List<Value> values = new ArrayList<>();
    for (InputType input : inputs) {
      values.add(bind(input, names.get(values.size())));
    }
    return values;
  }

  private Value bindScalar(ScalarOf scalar, String name) {
    return switch (scalar) {
      case BOOLEAN -> Elements.fromScalar(emitter, addParameter(ScalarType.BOOL, name));
      case ULONG -> Elements.fromScalar(emitter, addParameter(ScalarType.ULONG, name));
      case FLOAT -> Elements.fromScalar(emitter, addParameter(ScalarType.FLOAT, name));
      case DOUBLE -> {
        Expression parameter = addParameter(emitter.getRealType(Category.WEAK_DOUBLE), name);
        yield Scalar.ofNumber(Numeric.ofReal(Category.WEAK_DOUBLE, parameter));
      }
    };
  }

  private Expression addParameter(ScalarType type, String name) {
    parameterTypes.add(Type.named(type.getTypeName()));
    return emitter.builder.addParameter(type, name);
  }
}
