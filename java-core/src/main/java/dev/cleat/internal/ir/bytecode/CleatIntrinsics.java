package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Select;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.bytecode.classfile.ClassFiles;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Emitter;
import dev.cleat.internal.ir.bytecode.value.HostValues;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.ir.bytecode.value.Value.ArrayView;
import dev.cleat.internal.ir.bytecode.value.Value.HostObject;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import dev.cleat.internal.types.ScalarKind;
import java.lang.classfile.TypeKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Translates the static methods of Cleat that have another meaning or form on a device. */
final class CleatIntrinsics {
  private static final int MAX_DIMENSION = 2;

  private final Translation translation;
  private final Emitter emitter;

  CleatIntrinsics(Translation translation) {
    this.translation = translation;
    this.emitter = translation.emitter;
  }

  /** Returns the result of a call, or null if the method is not an intrinsic. */
  @Nullable Value translate(Callee callee, List<Value> arguments) {
    return switch (callee.owner().getName()) {
      case "dev.cleat.WorkItem" -> translateWorkItem(callee, arguments);
      case "dev.cleat.Atomics" ->
          translation.jumps.dispatch(
              arguments.getFirst(), target -> translateAtomic(callee, target, arguments));
      case "dev.cleat.LocalMemory" ->
          translation.arrays.createArray(
              Array.Space.LOCAL,
              ClassFiles.loadClass(callee.type().returnType(), callee.owner()),
              List.of(arguments.getFirst().getExpression()));
      case "dev.cleat.DeviceMath" ->
          new Scalar(emitter.apply(MathFunction.RSQRT, arguments.getFirst().getExpression()));
      case "dev.cleat.Philox" ->
          callee.name().equals("generateWord") ? generateRandomWord(arguments) : null;
      case "dev.cleat.internal.util.DeviceCode" -> new Scalar(Constant.ofInt(1));
      default -> null;
    };
  }

  private Value translateWorkItem(Callee callee, List<Value> arguments) {
    if (callee.name().equals("barrier")) {
      emitter.builder.emitBarrier(true, emitter.calls.formatLocation());
      return Marker.NONE;
    }
    int dimension =
        translation.host.requireConstant(arguments.getFirst().getExpression(), "a dimension");
    if (dimension < 0 || dimension > MAX_DIMENSION) {
      throw new UnsupportedCodeException(
          "passes the dimension %s to WorkItem.%s, which takes 0, 1 or 2"
              .formatted(dimension, callee.name()));
    }
    WorkItem.Query query =
        switch (callee.name()) {
          case "getGlobalId" -> WorkItem.Query.GLOBAL_ID;
          case "getGlobalSize" -> WorkItem.Query.GLOBAL_SIZE;
          case "getLocalId" -> WorkItem.Query.LOCAL_ID;
          case "getLocalSize" -> WorkItem.Query.LOCAL_SIZE;
          case "getGroupId" -> WorkItem.Query.GROUP_ID;
          default -> WorkItem.Query.NUM_GROUPS;
        };
    return emitter.toJava(emitter.define(new WorkItem(query, dimension)), callee.getResultKind());
  }

  private Value translateAtomic(Callee callee, Value target, List<Value> arguments) {
    Statement.Atomic.Operator operator =
        switch (callee.name()) {
          case "getAndAdd" -> Statement.Atomic.Operator.ADD;
          case "getAndMin" -> Statement.Atomic.Operator.MIN;
          case "getAndMax" -> Statement.Atomic.Operator.MAX;
          case "getAndAnd" -> Statement.Atomic.Operator.AND;
          case "getAndOr" -> Statement.Atomic.Operator.OR;
          case "getAndXor" -> Statement.Atomic.Operator.XOR;
          case "getAndSet" -> Statement.Atomic.Operator.EXCHANGE;
          default -> Statement.Atomic.Operator.COMPARE_EXCHANGE;
        };
    Address address = locate(target, arguments.get(1).getExpression(), callee.getResultKind());
    boolean compares =
        operator == Statement.Atomic.Operator.MIN || operator == Statement.Atomic.Operator.MAX;
    ScalarKind kind = address.array().layout().fields().getFirst().kind();
    if (address.array().space() == Array.Space.PRIVATE) {
      throw new UnsupportedCodeException(
          "updates a new array atomically, but no other work-item can access that array");
    } else if (kind == ScalarKind.HALF || (compares && address.type().isUnsignedInteger())) {
      throw new UnsupportedCodeException(
          "calls Atomics.%s, which does not take a buffer of %s"
              .formatted(callee.name(), kind.getTypeName()));
    }
    Expression[] operands =
        arguments.stream()
            .skip(2)
            .map(operand -> emitter.cast(address.type(), operand.getExpression()))
            .toArray(Expression[]::new);
    return emitter.toJava(
        emitter.builder.updateAtomically(operator, address, operands), callee.getResultKind());
  }

  private Address locate(Value target, Expression index, TypeKind kind) {
    if (HostValues.isBuffer(target)) {
      return new BufferAccess(translation, (HostObject) target).locateScalar(index, kind);
    }
    ArrayView view = translation.host.toArrayView(target);
    return new Address(view.array(), translation.arrays.locateElement(view, index), 0);
  }

  private Value generateRandomWord(List<Value> arguments) {
    Expression[] operands =
        arguments.stream().limit(3).map(Value::getExpression).toArray(Expression[]::new);
    return new Scalar(
        emitter.define(
            new Select(
                emitter.cast(ScalarType.BOOL, arguments.getLast().getExpression()),
                emitter.apply(MathFunction.PHILOX_HIGH, operands),
                emitter.apply(MathFunction.PHILOX_LOW, operands))));
  }
}
