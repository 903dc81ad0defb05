package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.range.launch.LaunchProof;

/** Derives the proof that decides which check sites of a kernel are safe for a launch. */
public final class RangeProof {
  private RangeProof() {}

  /** Analyses the kernel of {@code sites}, in time that is linear in its size. */
  public static LaunchProof analyze(CheckSites sites) {
    return LargeStack.call(() -> {
      var analysis = new Analysis(sites);
      analysis.run();
      return analysis.siteProver.compileProof();
    });
  }
}
