package dev.cleat.internal.range;

import dev.cleat.internal.range.IntervalNode.Definition;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** A straight-line program over intervals. It is immutable; each thread has its own registers. */
public final class IntervalProgram {
  /** An operation on registers, and the inputs that it depends on, as in {@link Registers}. */
  private record Instruction(
      IntervalOperation operation, int target, int left, int right, long inputs) {}

  /** The indices of the nodes that the outputs depend on; a node's rank is its register. */
  private final BitSet liveNodes = new BitSet();

  private final int[] registersByNode;
  private final Interval[] initialValues;
  private final Instruction[] instructions;

  IntervalProgram(List<IntervalNode> nodes, List<IntervalNode> outputs) {
    for (IntervalNode output : outputs) {
      liveNodes.set(output.index);
    }
    for (int i = liveNodes.length() - 1; i >= 0; i = liveNodes.previousSetBit(i - 1)) {
      Definition definition = nodes.get(i).definition;
      if (definition != null) {
        liveNodes.set(definition.left().index);
        liveNodes.set(definition.right().index);
      }
    }
    registersByNode = new int[liveNodes.length()];
    initialValues = new Interval[liveNodes.cardinality()];
    var code = new ArrayList<Instruction>();
    long[] inputsByRegister = new long[initialValues.length];
    int register = 0;
    for (int i = liveNodes.nextSetBit(0); i >= 0; i = liveNodes.nextSetBit(i + 1), register++) {
      registersByNode[i] = register;
      initialValues[register] = nodes.get(i).envelope;
      Definition definition = nodes.get(i).definition;
      if (definition != null) {
        int left = getRegister(definition.left());
        int right = getRegister(definition.right());
        inputsByRegister[register] = inputsByRegister[left] | inputsByRegister[right];
        code.add(
            new Instruction(
                definition.operation(), register, left, right, inputsByRegister[register]));
      } else if (!nodes.get(i).constant) {
        inputsByRegister[register] = 1L << register;
      }
    }
    instructions = code.toArray(new Instruction[0]);
  }

  /** Returns whether an output depends on {@code node}. */
  public boolean usesNode(IntervalNode node) {
    return liveNodes.get(node.index);
  }

  /** Returns the index of the register of {@code node}, which the program must use. */
  public int getRegister(IntervalNode node) {
    return registersByNode[node.index];
  }

  /** Creates registers that hold the constants. They can be reused for any number of runs. */
  public Registers createRegisters() {
    var registers = new Registers(initialValues.length);
    for (int i = 0; i < initialValues.length; i++) {
      registers.set(i, initialValues[i]);
    }
    return registers;
  }

  /** Recomputes what depends on the inputs that changed. Returns whether any input did. */
  public boolean run(Registers registers) {
    long changedInputs = registers.changedInputs;
    if (changedInputs == 0) {
      return false;
    }
    for (Instruction step : instructions) {
      if ((step.inputs & changedInputs) != 0) {
        step.operation.apply(registers, step.target, step.left, step.right);
      }
    }
    registers.changedInputs = 0;
    return true;
  }
}
