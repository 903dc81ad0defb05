package dev.cleat.internal.ir.bytecode.value;

import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ArrayLength;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Select;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Value.ArrayView;
import dev.cleat.internal.ir.bytecode.value.Value.HostObject;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.List;

/** Translates the creation of Java arrays, and accesses to their elements. */
public final class ArrayAccess {
  /** The prefix of the tables in which javac maps ordinals to the cases of a switch. */
  private static final String SWITCH_TABLE_PREFIX = "$SwitchMap$";

  private static final String UNNAMED = "array";

  private final Emitter emitter;
  private final HostValues host;
  private long privateByteCount;

  public ArrayAccess(Emitter emitter, HostValues host) {
    this.emitter = emitter;
    this.host = host;
  }

  /** Returns a new array of zeros in private memory, or an undefined one in local memory. */
  public ArrayView createArray(Array.Space space, Class<?> type, List<Expression> lengthValues) {
    Class<?> element = type;
    List<Expression> lengths = new ArrayList<>();
    long count = 1;
    for (Expression value : lengthValues) {
      int length = host.requireConstant(value, "the length of an array");
      if (length < 0) {
        throw emitter.emitFault((subject, _, _) ->
            new NegativeArraySizeException(
                subject + " creates an array of length " + length + "."));
      }
      lengths.add(Constant.ofInt(length));
      count = Math.min(count * length, Integer.MAX_VALUE);
      element = element.componentType();
    }
    if (!element.isPrimitive()) {
      throw new UnsupportedCodeException(
          "creates a %s, but a new array must have primitive elements and a length in each dimension"
              .formatted(type.getSimpleName()));
    }
    ElementLayout layout = ElementLayout.of(Primitives.getStorageType(TypeKind.from(element)));
    Array array = emitter.builder.createArray(space, layout, (int) Math.max(count, 1), null);
    if (space == Array.Space.PRIVATE) {
      reservePrivateBytes(count * layout.byteSize());
      emitter.builder.clearArray(array);
    }
    return new ArrayView(array, type, UNNAMED, Constant.ofInt(0), lengths);
  }

  /** Names a new array after the first variable that it is assigned to. */
  public static ArrayView applyName(ArrayView view, String name) {
    return view.name().equals(UNNAMED)
        ? new ArrayView(view.array(), view.type(), name, view.offset(), view.lengths())
        : view;
  }

  public Expression getLength(Value array) {
    return host.toArrayView(array).lengths().getFirst();
  }

  /** Returns a primitive element, or a row of a multidimensional array. */
  public Value load(Value array, Expression index) {
    if (array instanceof HostObject table
        && table.reference().getName().startsWith(SWITCH_TABLE_PREFIX)) {
      return new Scalar(lookUpConstant((int[]) table.getSample(), index));
    }
    ArrayView view = host.toArrayView(array);
    Class<?> component = view.type().componentType();
    Expression position = locateElement(view, index);
    if (component.isArray()) {
      List<Expression> lengths = view.lengths().subList(1, view.lengths().size());
      return new ArrayView(view.array(), component, view.name() + "[…]", position, lengths);
    }
    return emitter.toJava(
        emitter.builder.load(view.array(), position, 0), TypeKind.from(component));
  }

  /** Stores a primitive element. */
  public void store(Value array, Expression index, Value value) {
    if (array == Marker.PROBES) {
      return;
    }
    ArrayView view = host.toArrayView(array);
    if (view.type().componentType().isArray()) {
      throw new UnsupportedCodeException(
          "replaces a row of " + view.name() + ", but only elements can be assigned");
    }
    Address address = new Address(view.array(), locateElement(view, index), 0);
    emitter.builder.emit(
        new Statement.Store(address, emitter.cast(address.type(), value.getExpression())));
  }

  /** Checks an index, and returns the position of its element or row in the flat array. */
  public Expression locateElement(ArrayView view, Expression index) {
    String name = view.name();
    CheckSite.ExceptionFactory factory =
        (subject, actual, length) ->
            new ArrayIndexOutOfBoundsException(
                CheckSite.formatIndexError(subject, name, actual, length));
    Expression length = view.lengths().getFirst();
    if (emitter.getDefinition(length) instanceof Convert(_, _, ArrayLength _)) {
      emitter.builder.checkIndex(view.array(), index, emitter.createSite(factory));
    } else {
      emitter.checkIndex(index, length, factory);
    }
    Expression position = index;
    for (Expression innerLength : view.lengths().subList(1, view.lengths().size())) {
      position = emitter.apply(BinaryOperator.MULTIPLY, position, innerLength);
    }
    return view.offset().equals(Constant.ofInt(0))
        ? position
        : emitter.apply(BinaryOperator.ADD, view.offset(), position);
  }

  private Expression lookUpConstant(int[] table, Expression index) {
    Expression result = Constant.ofInt(0);
    for (int i = 0; i < table.length; i++) {
      if (table[i] != 0) {
        Expression matches = emitter.compare(Comparison.EQUAL, index, Constant.ofInt(i));
        result = emitter.define(new Select(matches, Constant.ofInt(table[i]), result));
      }
    }
    return result;
  }

  private void reservePrivateBytes(long byteCount) {
    privateByteCount += byteCount;
    if (privateByteCount > Array.MAX_PRIVATE_BYTES) {
      throw new UnsupportedCodeException(
          "creates arrays of %s bytes in all, but a work-item can have at most %s. Use a buffer"
              .formatted(privateByteCount, Array.MAX_PRIVATE_BYTES));
    }
  }
}
