package dev.cleat.clj.semantics;

import static dev.cleat.clj.semantics.Operators.CORE;

import dev.cleat.Type;
import dev.cleat.clj.semantics.Value.DeviceArray;
import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Statement.Atomic;
import dev.cleat.internal.ir.UnaryOperator;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalOperation;
import java.util.List;
import java.util.Map;

/** Defines the array functions of clojure.core, and the functions of cleat.device. */
final class DeviceOperators {
  static final String DEVICE = "cleat.device/";

  /** No device's memory has this many elements. */
  private static final IntegerRange LENGTH_RANGE = IntegerRange.of(new Interval(0, 1L << 48));

  /** No device has work-groups of this size. */
  private static final IntegerRange LOCAL_SIZE_RANGE = IntegerRange.of(new Interval(0, 1 << 20));

  /** The base-2 logarithm of the number of bits in a 32-bit word of a bit matrix. */
  private static final int WORD_SHIFT = 5;

  private DeviceOperators() {}

  static void addTo(Operators table) {
    table.add(CORE + "aget", 2, 3, DeviceOperators::load);
    table.add(CORE + "aset", 3, 4, DeviceOperators::store);
    table.add(
        CORE + "alength", 1, 1, (e, arguments) -> getLength(requireArray(e, arguments.getFirst())));
    for (String name : List.of("boolean", "byte", "short", "int", "long", "float", "double")) {
      table.add(CORE + "aset-" + name, 3, 3, DeviceOperators::store);
    }
    Map.<String, Type<?>>of(
            "boolean", Type.BOOL,
            "byte", Type.CHAR,
            "short", Type.SHORT,
            "int", Type.INT,
            "long", Type.LONG,
            "float", Type.FLOAT,
            "double", Type.DOUBLE)
        .forEach((name, type) ->
            table.add(
                CORE + name + "-array",
                1,
                1,
                (e, arguments) -> {
                  DeviceArray array =
                      createArray(e, Array.Space.PRIVATE, type, arguments.getFirst());
                  e.builder.clearArray(array.array());
                  return array;
                }));
    table.add(
        DEVICE + "local-array",
        2,
        2,
        (e, arguments) -> {
          e.checkKernel();
          return createArray(
              e, Array.Space.LOCAL, requireType(e, arguments.get(0)), arguments.get(1));
        });
    table.add(
        DEVICE + "barrier!",
        0,
        0,
        (e, _) -> {
          e.checkKernel();
          e.builder.emitBarrier(true, e.getPosition().formatLocation());
          return Scalar.NIL;
        });
    Map.of(
            "global-id", WorkItem.Query.GLOBAL_ID,
            "global-size", WorkItem.Query.GLOBAL_SIZE,
            "local-id", WorkItem.Query.LOCAL_ID,
            "local-size", WorkItem.Query.LOCAL_SIZE,
            "group-id", WorkItem.Query.GROUP_ID,
            "group-count", WorkItem.Query.NUM_GROUPS)
        .forEach((name, query) ->
            table.addUnary(DEVICE + name, (e, dimension) -> queryWorkItem(e, query, dimension)));
    Map.of(
            "add", Atomic.Operator.ADD,
            "min", Atomic.Operator.MIN,
            "max", Atomic.Operator.MAX,
            "and", Atomic.Operator.AND,
            "or", Atomic.Operator.OR,
            "xor", Atomic.Operator.XOR,
            "set", Atomic.Operator.EXCHANGE,
            "compare-and-exchange", Atomic.Operator.COMPARE_EXCHANGE)
        .forEach((name, operator) -> {
          int arity = operator == Atomic.Operator.COMPARE_EXCHANGE ? 4 : 3;
          table.add(
              DEVICE + "atomic-" + name + "!",
              arity,
              arity,
              (e, arguments) -> updateAtomically(e, operator, arguments));
        });
  }

  static Value getLength(DeviceArray array) {
    return Scalar.ofNumber(
        array.array().isParameter()
            ? Numeric.ofInteger(new Expression.ArrayLength(array.array()), LENGTH_RANGE)
            : Numeric.ofLiteral(array.array().length()));
  }

  private static Value load(Emitter emitter, List<Value> arguments) {
    if (arguments.size() == 3) {
      BitAddress bit = locateBit(emitter, arguments);
      Expression word = emitter.builder.load(bit.word.array(), bit.word.index(), 0);
      return Scalar.ofBoolean(
          emitter.builder.cast(
              ScalarType.BOOL, emitter.builder.apply(BinaryOperator.AND, word, bit.mask)));
    }
    DeviceArray array = requireArray(emitter, arguments.get(0));
    Expression index = checkIndex(emitter, array, arguments.get(1));
    return Elements.fromScalars(
        emitter, array.elementType(), emitter.builder.loadElement(array.array(), index));
  }

  private static Value store(Emitter emitter, List<Value> arguments) {
    if (arguments.size() == 4) {
      storeBit(emitter, arguments);
      return arguments.getLast();
    }
    DeviceArray array = requireArray(emitter, arguments.get(0));
    if (array.array().space() != Array.Space.PRIVATE) {
      emitter.checkKernel();
    }
    List<Expression> scalars = Elements.toScalars(emitter, array.elementType(), arguments.get(2));
    emitter.builder.storeElement(
        array.array(), checkIndex(emitter, array, arguments.get(1)), scalars);
    return arguments.getLast();
  }

  /** Sets or clears a bit atomically, since other work-items may update the same word. */
  private static void storeBit(Emitter emitter, List<Value> arguments) {
    emitter.checkKernel();
    IrBuilder builder = emitter.builder;
    BitAddress bit = locateBit(emitter, arguments);
    builder.emitIf(
        Elements.toScalar(emitter, ScalarType.BOOL, arguments.getLast()),
        () -> builder.updateAtomically(Atomic.Operator.OR, bit.word, bit.mask),
        () ->
            builder.updateAtomically(
                Atomic.Operator.AND, bit.word, builder.apply(UnaryOperator.NOT, bit.mask)));
  }

  private record BitAddress(Address word, Expression mask) {}

  /** Checks the position in a bit matrix that the first three {@code arguments} give. */
  private static BitAddress locateBit(Emitter emitter, List<Value> arguments) {
    if (arguments.getFirst() instanceof DeviceArray array) {
      throw emitter.createError(
          "it needs a bit matrix for two indices. Access %s with one row-major index."
              .formatted(array.name()));
    }
    if (!(arguments.getFirst() instanceof Value.Bits matrix)) {
      throw emitter.createTypeError("a bit matrix for two indices", arguments.getFirst());
    }
    IrBuilder builder = emitter.builder;
    Expression row = checkCoordinate(emitter, matrix, "row", arguments.get(1), matrix.rows());
    Expression column =
        checkCoordinate(emitter, matrix, "column", arguments.get(2), matrix.columns());
    Expression stride = Casts.convert(emitter, matrix.stride(), ScalarType.LONG);
    Expression index =
        builder.apply(
            BinaryOperator.ADD,
            builder.apply(BinaryOperator.MULTIPLY, row, stride),
            builder.apply(BinaryOperator.SHIFT_RIGHT, column, Constant.ofInt(WORD_SHIFT)));
    // The index is valid by construction, but the prover needs a check to bound the accesses.
    builder.checkIndex(matrix.words().array(), index, createIndexSite(emitter, matrix.words()));
    return new BitAddress(
        new Address(matrix.words().array(), index, 0),
        builder.apply(
            BinaryOperator.SHIFT_LEFT, Constant.ofInt(1), builder.cast(ScalarType.INT, column)));
  }

  private static Expression checkCoordinate(
      Emitter emitter, Value.Bits matrix, String axis, Value coordinate, Numeric size) {
    Expression index =
        Casts.convert(emitter, Casts.requireLong(emitter, coordinate), ScalarType.LONG);
    Expression limit = Casts.convert(emitter, size, ScalarType.LONG);
    String name = matrix.words().name();
    CheckSite site =
        new CheckSite(
            emitter.getPosition().formatLocation(),
            (subject, actual, count) ->
                new IndexOutOfBoundsException(
                    "%s accesses %s %s of %s, but its %2$s count is %5$s."
                        .formatted(subject, axis, actual, name, count)));
    emitter.builder.check(
        emitter.builder.compare(Comparison.IN_BOUNDS, index, limit), site, index, limit);
    return index;
  }

  private static Value updateAtomically(
      Emitter emitter, Atomic.Operator operator, List<Value> arguments) {
    emitter.checkKernel();
    DeviceArray array = requireArray(emitter, arguments.getFirst());
    ElementLayout layout = array.array().layout();
    ScalarType type = layout.getFieldTypes().getFirst();
    boolean isBitwise =
        List.of(Atomic.Operator.AND, Atomic.Operator.OR, Atomic.Operator.XOR).contains(operator);
    if (array.array().space() == Array.Space.PRIVATE) {
      throw emitter.createError(array.name() + " is private to the work-item. Use aset.");
    } else if (!layout.isScalar()
        || layout.byteSize() < Integer.BYTES
        || (isBitwise && !type.isInteger())) {
      throw emitter.createError(
          "it needs %s of 32 or 64 bits, but the elements of %s are %s."
              .formatted(isBitwise ? "integers" : "numbers", array.name(), array.elementType()));
    }
    // Atomic addition wraps, so a negative operand can decrement an unsigned element.
    boolean wraps = type.isInteger() && (isBitwise || operator == Atomic.Operator.ADD);
    Expression[] operands =
        arguments.stream()
            .skip(2)
            .map(operand ->
                wraps
                    ? Casts.convert(
                        emitter,
                        Casts.requireInteger(emitter, Casts.requireNumber(emitter, operand)),
                        type)
                    : Elements.toScalar(emitter, type, operand))
            .toArray(Expression[]::new);
    Address address = new Address(array.array(), checkIndex(emitter, array, arguments.get(1)), 0);
    return Scalar.ofNumber(
        Casts.fromStorage(emitter, emitter.builder.updateAtomically(operator, address, operands)));
  }

  private static Numeric queryWorkItem(Emitter emitter, WorkItem.Query query, Numeric dimension) {
    emitter.checkKernel();
    List<IntegerRange> indexRanges = emitter.getIndexRanges();
    if (!(dimension.expression() instanceof Constant(_, long index))
        || !dimension.isInteger()
        || index < 0
        || index >= indexRanges.size()) {
      throw emitter.createError(
          "the dimension must be a constant from 0 to " + (indexRanges.size() - 1) + ".");
    }
    IntegerRange indices = indexRanges.get((int) index);
    IntegerRange range =
        switch (query) {
          case LOCAL_ID, LOCAL_SIZE -> LOCAL_SIZE_RANGE;
          case GLOBAL_ID, GROUP_ID -> indices;
          default -> indices.apply(IntervalOperation.ADD, IntegerRange.of(new Interval(0, 1)));
        };
    Expression value = new WorkItem(query, (int) index);
    boolean isLocal = range.equals(LOCAL_SIZE_RANGE);
    return Numeric.ofInteger(isLocal ? emitter.builder.cast(ScalarType.INT, value) : value, range);
  }

  private static DeviceArray createArray(
      Emitter emitter, Array.Space space, Type<?> type, Value lengthValue) {
    if (!(Casts.requireLong(emitter, lengthValue).expression()
        instanceof Constant(_, long length))) {
      throw emitter.createError(
          "the length must be a constant, or a sum, product or quotient of closed-over integers.");
    }
    long maxLength = Integer.MAX_VALUE / type.bytes();
    if (length < 1 || length > maxLength) {
      throw emitter.createError(
          "the length must be from 1 to %s, but is %s.".formatted(maxLength, length));
    }
    Array array = emitter.builder.createArray(space, ElementLayout.of(type), (int) length, null);
    return new DeviceArray(array, type, DeviceArray.ANONYMOUS);
  }

  /** Emits a bounds check, and returns the index. */
  private static Expression checkIndex(Emitter emitter, DeviceArray array, Value indexValue) {
    Expression index = Casts.requireLong(emitter, indexValue).expression();
    emitter.builder.checkIndex(array.array(), index, createIndexSite(emitter, array));
    return index;
  }

  private static CheckSite createIndexSite(Emitter emitter, DeviceArray array) {
    return CheckSite.ofIndex(emitter.getPosition().formatLocation(), array.name());
  }

  private static DeviceArray requireArray(Emitter emitter, Value value) {
    if (value instanceof DeviceArray array) {
      return array;
    }
    throw emitter.createTypeError("a buffer or a primitive array", value);
  }

  private static Type<?> requireType(Emitter emitter, Value value) {
    return switch (value) {
      case Value.Keyword(String name) -> Type.named(name);
      case Value.ElementType(Type<?> type) -> type;
      default -> throw emitter.createTypeError("an element type such as :float", value);
    };
  }
}
