package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.bytecode.classfile.BasicBlock;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import java.lang.classfile.Opcode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The local variables and the operand stack at one point. A long or a double is one operand. */
final class Frame {
  final Value[] locals;
  final List<Value> stack;

  Frame(int slotCount) {
    this(new Value[slotCount], new ArrayList<>());
    Arrays.fill(locals, Marker.NONE);
  }

  private Frame(Value[] locals, List<Value> stack) {
    this.locals = locals;
    this.stack = stack;
  }

  /** Returns the number of JVM slots that a value takes. */
  static int getSlotSize(Value value) {
    return value instanceof Scalar scalar && scalar.expression().type().getBitCount() == Long.SIZE
        ? 2
        : 1;
  }

  Frame copy() {
    return new Frame(locals.clone(), new ArrayList<>(stack));
  }

  /** Pushes a value, unless it is the result of a void method. */
  void push(Value value) {
    if (value != Marker.NONE) {
      stack.add(value);
    }
  }

  void push(Expression expression) {
    stack.add(new Scalar(expression));
  }

  Value pop() {
    return stack.removeLast();
  }

  Expression popScalar() {
    return pop().getExpression();
  }

  /** Pops values, and returns them with the deepest first. */
  List<Value> pop(int count) {
    List<Value> top = stack.subList(stack.size() - count, stack.size());
    List<Value> values = new ArrayList<>(top);
    top.clear();
    return values;
  }

  /** Returns the operands, and then the local variables that are live at {@code block}. */
  List<Value> listLiveValues(BasicBlock block) {
    List<Value> values = new ArrayList<>(stack);
    for (int slot = 0; slot < locals.length; slot++) {
      values.add(block.isLive(slot) ? locals[slot] : Marker.NONE);
    }
    return values;
  }

  /** Returns the frame whose {@link #listLiveValues} are {@code values}. */
  static Frame fromValues(List<Value> values, int slotCount) {
    int depth = values.size() - slotCount;
    return new Frame(
        values.subList(depth, values.size()).toArray(Value[]::new),
        new ArrayList<>(values.subList(0, depth)));
  }

  /** Runs an instruction that pops, duplicates or swaps operands. */
  void rearrange(Opcode opcode) {
    switch (opcode) {
      case POP -> popSlots(1);
      case POP2 -> popSlots(2);
      case DUP -> duplicate(1, 0);
      case DUP_X1 -> duplicate(1, 1);
      case DUP_X2 -> duplicate(1, 2);
      case DUP2 -> duplicate(2, 0);
      case DUP2_X1 -> duplicate(2, 1);
      case DUP2_X2 -> duplicate(2, 2);
      default -> stack.addAll(pop(2).reversed());
    }
  }

  private void duplicate(int slotCount, int skippedSlotCount) {
    List<Value> top = popSlots(slotCount);
    List<Value> skipped = popSlots(skippedSlotCount);
    stack.addAll(top);
    stack.addAll(skipped);
    stack.addAll(top);
  }

  private List<Value> popSlots(int slotCount) {
    List<Value> values = new ArrayList<>();
    for (int size = 0; size < slotCount; size += getSlotSize(values.getFirst())) {
      values.addFirst(pop());
    }
    return values;
  }
}
