package dev.cleat.internal.range.launch;

import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.IntervalProgram;
import dev.cleat.internal.range.Registers;
import java.util.ArrayList;
import java.util.Map;
import java.util.function.Function;

/** An interval program whose inputs are read from a launch. Thread-safe. */
public final class LaunchProgram {
  /** How well the inputs describe a launch. */
  enum Precision {
    /** An input is outside the values that the analysis has assumed, so no output is valid. */
    OUT_OF_RANGE,
    /** Only an interval is known for a size. */
    APPROXIMATE,
    EXACT
  }

  private record Input(LaunchInput source, Interval envelope, int register) {}

  final IntervalProgram program;
  private final Input[] inputs;

  LaunchProgram(IntervalProgram program, Map<LaunchInput, IntervalNode> inputNodes) {
    this.program = program;
    var usedInputs = new ArrayList<Input>();
    inputNodes.forEach((source, node) -> {
      if (program.usesNode(node)) {
        usedInputs.add(new Input(source, source.getEnvelope(), program.getRegister(node)));
      }
    });
    inputs = usedInputs.toArray(new Input[0]);
  }

  /** Returns the function from each output of this program to its interval in {@code launch}. */
  public Function<IntervalNode, Interval> evaluate(LaunchValues launch) {
    Registers registers = program.createRegisters();
    if (loadInputs(launch, registers, new long[2]) == Precision.OUT_OF_RANGE) {
      return _ -> Interval.UNBOUNDED;
    }
    program.run(registers);
    return node -> registers.get(program.getRegister(node));
  }

  /** Stores the inputs of {@code launch}. {@code bounds} is a scratch array of two elements. */
  Precision loadInputs(LaunchValues launch, Registers registers, long[] bounds) {
    boolean isExact = true;
    for (Input input : inputs) {
      input.source.read(launch, bounds);
      long low = bounds[0];
      long high = bounds[1];
      if (low > high || low < input.envelope.low() || high > input.envelope.high()) {
        return Precision.OUT_OF_RANGE;
      }
      isExact &= low == high || input.source.isId();
      registers.setInput(input.register, low, high);
    }
    return isExact ? Precision.EXACT : Precision.APPROXIMATE;
  }
}
