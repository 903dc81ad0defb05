package dev.cleat.clj.compiler;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.bits.BitMatrix;
import dev.cleat.clj.semantics.Numeric;
import dev.cleat.clj.semantics.Scalar;
import dev.cleat.clj.semantics.Scalar.Kind;
import dev.cleat.clj.semantics.Value;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.ScalarType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the generated code needs to know of an operand or a closed-over value. Equal input types
 * share their code, and the rest of the value is passed as arguments.
 */
public sealed interface InputType {
  /** A value that is compiled into the code, and needs no argument. */
  record Fixed(Value value) implements InputType {}

  /** A scalar other than a long. */
  enum ScalarOf implements InputType {
    BOOLEAN,
    ULONG,
    FLOAT,
    DOUBLE
  }

  /** A long whose magnitude has at most {@code bitCount} bits. */
  record LongOf(int bitCount) implements InputType {
    /** The distinct bit counts are few, so that few values need a compilation of their own. */
    private static final List<LongOf> ALL =
        Stream.of(8, 12, 16, 23, 24, 30, 63).map(LongOf::new).toList();

    static LongOf of(long value) {
      int bitCount = Long.SIZE - Long.numberOfLeadingZeros(Math.abs(value));
      for (int i = 0; i < ALL.size(); i++) {
        if (bitCount <= ALL.get(i).bitCount) {
          return ALL.get(i);
        }
      }
      return ALL.getLast();
    }
  }

  /** A buffer or a Java array. */
  record ArrayOf(Type<?> elementType) implements InputType {}

  /**
   * A bit matrix. Its arguments are its words, and then the three {@code sizes}. The words are
   * 32-bit halves, since not all devices have 64-bit atomics.
   */
  record BitMatrixOf(List<InputType> sizes) implements InputType {}

  /** A vector. */
  record VectorOf(List<InputType> items) implements InputType {}

  /** A map whose keys are keywords. */
  record MapOf(List<String> keys, List<InputType> values) implements InputType {}

  /** A function and what it closes over. */
  record ClosureOf(FunctionForm form, List<InputType> captures) implements InputType {}

  /**
   * The next element of a pipeline.
   *
   * @param kinds what a bool element may represent, or null if it is what its type says
   */
  record Element(@Nullable Set<Kind> kinds) implements InputType {}

  /** The index of a pipeline's element, which is at most as large as {@code bound}. */
  record Index(LongOf bound) implements InputType {
    /** Returns the index into {@code length} elements. */
    public static Index below(long length) {
      return new Index(LongOf.of(length - 1));
    }
  }

  /** Whether this is an array whose elements contain a scalar of {@code type}. */
  default boolean isArrayOf(ScalarType type) {
    return this instanceof ArrayOf(Type<?> elementType)
        && ElementLayout.of(elementType).getFieldTypes().contains(type);
  }

  /** Returns the input types in {@code input} that are neither collections nor closures. */
  static Stream<InputType> flatten(InputType input) {
    return switch (input) {
      case VectorOf vector -> vector.items().stream().flatMap(InputType::flatten);
      case MapOf map -> map.values().stream().flatMap(InputType::flatten);
      case ClosureOf closure -> closure.captures().stream().flatMap(InputType::flatten);
      default -> Stream.of(input);
    };
  }

  /**
   * Returns the input type of {@code value}, and appends its arguments to {@code arguments}.
   *
   * @param value null, a Boolean, Long, Float, Double or unsigned BigInteger, a buffer, a primitive
   *     array, a bit matrix, a closure, a list or a map of strings to such values, a {@link Value},
   *     an element type or an input type
   */
  static InputType of(@Nullable Object value, List<Object> arguments) {
    if (value instanceof Long number) {
      arguments.add(number);
      return LongOf.of(number);
    }
    InputType leaf = value == null ? null : findLeafType(value);
    if (value != null && leaf != null) {
      arguments.add(value);
      return leaf;
    }
    return switch (value) {
      case InputType type -> type;
      case Type<?> type -> new Fixed(new Value.ElementType(type));
      case Closure closure -> ofClosure(closure, arguments);
      case BitMatrix matrix -> {
        arguments.add(matrix.buffer().reinterpret(Type.INT));
        List<Long> sizes = List.of(matrix.rows(), matrix.columns(), 2 * matrix.stride());
        yield new BitMatrixOf(ofEach(sizes, arguments));
      }
      case List<?> items -> new VectorOf(ofEach(items, arguments));
      case Map<?, ?> map ->
          new MapOf(
              map.keySet().stream().map(String.class::cast).toList(),
              ofEach(map.values(), arguments));
      case null, default -> new Fixed(toConstant(value));
    };
  }

  /** Returns the input type of each of {@code values}, as {@link #of} does. */
  static List<InputType> ofEach(Iterable<?> values, List<Object> arguments) {
    List<InputType> types = new ArrayList<>();
    for (Object value : values) {
      types.add(of(value, arguments));
    }
    return types;
  }

  /** Returns the input type of {@code closure}, as {@link #of} does. */
  static ClosureOf ofClosure(Closure closure, List<Object> arguments) {
    Set<Integer> constantCaptures = closure.form().constantCaptures;
    List<InputType> types = new ArrayList<>(closure.captures().size());
    for (Object capture : closure.captures()) {
      types.add(
          capture instanceof Long && constantCaptures.contains(types.size())
              ? new Fixed(toConstant(capture))
              : of(capture, arguments));
    }
    return new ClosureOf(closure.form(), types);
  }

  /** Returns the value of null, a Boolean, a Long or a Double. A {@link Value} is unchanged. */
  static Value toConstant(@Nullable Object literal) {
    return switch (literal) {
      case null -> Scalar.NIL;
      case Boolean flag -> Scalar.ofBoolean(Constant.ofBool(flag));
      case Long number -> Scalar.ofNumber(Numeric.ofLiteral(number.longValue()));
      case Double number -> Scalar.ofNumber(Numeric.ofLiteral(number.doubleValue()));
      default -> (Value) literal;
    };
  }

  /** Returns the type of a value that is one argument, or else null. */
  private static @Nullable InputType findLeafType(Object value) {
    return switch (value) {
      case Buffer<?> buffer -> new ArrayOf(buffer.type());
      case Double _ -> ScalarOf.DOUBLE;
      case Float _ -> ScalarOf.FLOAT;
      case Boolean _ -> ScalarOf.BOOLEAN;
      case BigInteger _ -> ScalarOf.ULONG;
      case float[] _ -> new ArrayOf(Type.FLOAT);
      case double[] _ -> new ArrayOf(Type.DOUBLE);
      case int[] _ -> new ArrayOf(Type.INT);
      case long[] _ -> new ArrayOf(Type.LONG);
      case short[] _ -> new ArrayOf(Type.SHORT);
      case byte[] _ -> new ArrayOf(Type.CHAR);
      case boolean[] _ -> new ArrayOf(Type.BOOL);
      default -> null;
    };
  }
}
