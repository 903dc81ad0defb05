package dev.cleat.internal.range.launch;

import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.IntervalProgram;
import dev.cleat.internal.range.Registers;
import dev.cleat.internal.range.launch.LaunchProgram.Precision;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Decides which sites of a kernel are safe for a launch, with a short interval program over its
 * range and arguments. Thread-safe.
 */
public final class LaunchProof {
  private record Expectation(int checkRegister, int validityRegister) {}

  private final LaunchProgram launchProgram;
  private final IntervalProgram program;
  private final int[] checkRegisters;
  private final Expectation[] expectations;
  private final ProofResult nothingProven;

  /** The evaluator of the last launch, or null while a thread is using it. */
  private final AtomicReference<@Nullable Evaluator> idleEvaluator = new AtomicReference<>();

  LaunchProof(
      LaunchInputs inputs,
      List<IntervalNode> checks,
      List<SiteConditions.Expectation> tightChecks) {
    var outputs = new ArrayList<>(checks);
    for (SiteConditions.Expectation expectation : tightChecks) {
      outputs.add(expectation.check());
      outputs.add(expectation.validity());
    }
    launchProgram = inputs.compile(outputs);
    program = launchProgram.program;
    checkRegisters = new int[checks.size()];
    for (int i = 0; i < checkRegisters.length; i++) {
      checkRegisters[i] = program.getRegister(checks.get(i));
    }
    expectations = new Expectation[tightChecks.size()];
    for (int i = 0; i < expectations.length; i++) {
      SiteConditions.Expectation expectation = tightChecks.get(i);
      expectations[i] =
          new Expectation(
              program.getRegister(expectation.check()),
              program.getRegister(expectation.validity()));
    }
    var allSites = new BitSet();
    allSites.set(0, checks.size());
    nothingProven = new ProofResult(allSites, false);
  }

  /**
   * Returns the sites that are not proven safe for {@code launch}. Unless threads contend, it
   * allocates only if the result differs from the previous one, and otherwise returns that
   * instance.
   */
  public ProofResult evaluate(LaunchValues launch) {
    Evaluator evaluator = idleEvaluator.getAndSet(null);
    if (evaluator == null) {
      evaluator = new Evaluator();
    }
    ProofResult result = evaluator.evaluate(launch);
    idleEvaluator.setRelease(evaluator);
    return result;
  }

  /** The working memory of one thread, with the inputs and result of its last evaluation. */
  private final class Evaluator {
    private final Registers registers = program.createRegisters();
    private final BitSet unprovenSites = new BitSet();
    private final long[] bounds = new long[2];
    private ProofResult previousResult = nothingProven;

    ProofResult evaluate(LaunchValues launch) {
      Precision precision = launchProgram.loadInputs(launch, registers, bounds);
      if (precision == Precision.OUT_OF_RANGE) {
        return nothingProven;
      }
      if (program.run(registers)) {
        previousResult = readResult(precision == Precision.EXACT);
      }
      return previousResult;
    }

    private ProofResult readResult(boolean inputsExact) {
      unprovenSites.clear();
      for (int i = 0; i < checkRegisters.length; i++) {
        if (!registers.hasPassed(checkRegisters[i])) {
          unprovenSites.set(i);
        }
      }
      boolean faultExpected = inputsExact && !unprovenSites.isEmpty() && isFaultExpected();
      return previousResult.isFaultExpected() == faultExpected
              && previousResult.unprovenSites().equals(unprovenSites)
          ? previousResult
          : new ProofResult((BitSet) unprovenSites.clone(), faultExpected);
    }

    private boolean isFaultExpected() {
      for (Expectation expectation : expectations) {
        if (!registers.hasPassed(expectation.checkRegister)
            && registers.hasPassed(expectation.validityRegister)) {
          return true;
        }
      }
      return false;
    }
  }
}
