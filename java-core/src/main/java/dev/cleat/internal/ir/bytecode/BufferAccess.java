package dev.cleat.internal.ir.bytecode;

import dev.cleat.Type;
import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ArrayLength;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Emitter;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.ir.bytecode.value.Value.ClassLiteral;
import dev.cleat.internal.ir.bytecode.value.Value.HostObject;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import dev.cleat.internal.types.ElementTypes;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Translates the calls of one buffer's methods to checked loads and stores. */
final class BufferAccess {
  private static final Set<String> PRIMITIVE_SUFFIXES =
      Set.of("Boolean", "Byte", "Short", "Int", "Long", "Float", "Double");

  /** The length of "get" and of "set". */
  private static final int PREFIX_LENGTH = 3;

  private final Translation translation;
  private final Emitter emitter;
  private final IrBuilder builder;
  private final HostObject buffer;
  private final Type<?> type;
  private final Array array;

  BufferAccess(Translation translation, HostObject buffer) {
    this.translation = translation;
    this.emitter = translation.emitter;
    this.builder = translation.builder;
    this.buffer = buffer;
    this.type = translation.host.getElementType(buffer);
    this.array = translation.host.getBufferArray(buffer);
  }

  Value translate(Callee callee, List<Value> operands) {
    String name = callee.name();
    return switch (name) {
      case "length" -> getLength();
      case "size" -> translation.host.getSize(buffer);
      case "buffer" -> buffer;
      case "reinterpret" -> translation.host.reinterpret(buffer, operands.getFirst());
      case "getRecord" -> loadRecord(operands.getFirst().getExpression(), operands.getLast());
      case "setRecord" -> storeRecord(operands.getFirst().getExpression(), operands.getLast());
      case String _
          when name.length() > PREFIX_LENGTH
              && PRIMITIVE_SUFFIXES.contains(name.substring(PREFIX_LENGTH)) ->
          name.startsWith("get") ? load(callee, operands) : store(callee, operands);
      default ->
          throw new UnsupportedCodeException(
              ("calls Buffer.%s, but a kernel can call only length, size, reinterpret, and typed accessors such"
                      + " as getFloat and setRecord")
                  .formatted(name));
    };
  }

  Value getLength() {
    return new Scalar(emitter.define(new ArrayLength(array)));
  }

  /** Checks an access to a scalar element, and returns its address. */
  Address locateScalar(Expression index, TypeKind kind) {
    checkAccess(toClass(kind), false, index);
    return new Address(array, index, 0);
  }

  private Value load(Callee callee, List<Value> operands) {
    TypeKind kind = callee.getResultKind();
    Expression index = operands.getFirst().getExpression();
    Variable result = builder.createVariable(array.layout().fields().getFirst().type(), null);
    accessLane(kind, operands, lane -> builder.assign(result, builder.load(array, index, lane)));
    return emitter.toJava(result, kind);
  }

  private Value store(Callee callee, List<Value> operands) {
    TypeKind kind = TypeKind.from(callee.type().parameterList().getLast());
    Expression index = operands.getFirst().getExpression();
    Expression value =
        emitter.cast(array.layout().fields().getFirst().type(), operands.getLast().getExpression());
    accessLane(
        kind,
        operands.subList(0, operands.size() - 1),
        lane -> builder.store(array, index, lane, value));
    return Marker.NONE;
  }

  /** Checks an index and an optional lane, and emits {@code access} for each possible lane. */
  private void accessLane(TypeKind kind, List<Value> indices, IntConsumer access) {
    boolean hasLane = indices.size() > 1;
    checkAccess(toClass(kind), hasLane, indices.getFirst().getExpression());
    Expression lane = hasLane ? indices.getLast().getExpression() : Constant.ofInt(0);
    if (lane instanceof Constant(_, long bits) && bits >= 0 && bits < type.lanes()) {
      access.accept((int) bits);
      return;
    }
    emitter.checkIndex(
        lane,
        Constant.ofInt(type.lanes()),
        (subject, actual, count) ->
            new IndexOutOfBoundsException(
                "%s accesses lane %s of a vector with %s lanes."
                    .formatted(subject, actual, count)));
    List<Statement.Switch.Case> cases = new ArrayList<>();
    IntStream.range(1, type.lanes())
        .forEach(key ->
            cases.add(
                new Statement.Switch.Case(
                    List.of((long) key), builder.collect(() -> access.accept(key)))));
    builder.emit(new Statement.Switch(lane, cases, builder.collect(() -> access.accept(0))));
  }

  private Value loadRecord(Expression index, Value classArgument) {
    Class<?> recordClass =
        switch (emitter.requireNonNull(classArgument)) {
          case ClassLiteral literal -> literal.type();
          case Value other ->
              (Class<?>) translation.host.planner.pinValue(((HostObject) other).reference());
        };
    checkAccess(recordClass, false, index);
    return translation.records.assemble(
        recordClass,
        builder.loadElement(array, index).iterator(),
        translation.calls::constructRecord);
  }

  private Value storeRecord(Expression index, Value record) {
    checkAccess(emitter.requireNonNull(record).getRuntimeClass(), false, index);
    builder.storeElement(array, index, translation.records.disassemble(record, array.layout()));
    return Marker.NONE;
  }

  private void checkAccess(Class<?> valueClass, boolean hasLane, Expression index) {
    String name = buffer.reference().getName();
    String mismatch = ElementTypes.describeMismatch(type, valueClass, hasLane);
    if (mismatch != null) {
      throw new UnsupportedCodeException("accesses " + name + " wrongly: " + mismatch);
    }
    builder.checkIndex(array, index, CheckSite.ofIndex(emitter.calls.formatLocation(), name));
  }

  private static Class<?> toClass(TypeKind kind) {
    return Class.forPrimitiveName(kind.upperBound().displayName());
  }
}
