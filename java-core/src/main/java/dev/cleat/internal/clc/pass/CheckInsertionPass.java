package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.pass.bounds.BoundsPass;
import dev.cleat.internal.clc.pass.bounds.CheckParameters;
import java.util.ArrayList;
import java.util.List;

/** Runs the {@link BoundsPass}, and lists the hidden parameters that it appends. */
final class CheckInsertionPass {
  private CheckInsertionPass() {}

  static void apply(VariantBuilder variant, VariantSpec spec) {
    VariantSpec.Checks checks = spec.checks();
    if (checks == null) {
      return;
    }
    CheckSites sites = checks.sites();
    CheckParameters parameters =
        new CheckParameters(
            sites.getKernel(), checks.hasOffsets(), PartitionPass.createWindows(spec));
    variant.replaceUnit(
        BoundsPass.apply(sites, checks.checkedSites(), parameters, checks.targetsCpu()),
        listHiddenParameters(parameters));
  }

  private static List<HiddenParameter> listHiddenParameters(CheckParameters parameters) {
    List<HiddenParameter> hidden = new ArrayList<>(List.of(new HiddenParameter.FaultRecords()));
    List<CheckParameters.Word> remaining = parameters.getWords();
    for (int vectorLength : parameters.getVectorLengths()) {
      int wordCount = Math.min(vectorLength, remaining.size());
      hidden.add(new HiddenParameter.CheckWords(remaining.subList(0, wordCount), vectorLength));
      remaining = remaining.subList(wordCount, remaining.size());
    }
    return hidden;
  }
}
