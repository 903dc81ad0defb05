package dev.cleat.bench.survey;

import dev.cleat.bench.harness.Language;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.survey.BaselineComparator.Measurement;
import dev.cleat.bench.survey.BaselineComparator.MemoryFootprint;
import dev.cleat.bench.survey.SurveyGroup.SizeClass;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;

/** The measurements of one workload in one language, at every size. */
record SurveyRow(
    String groupName,
    Language language,
    double expectedGrowthExponent,
    Map<SizeClass, Measurement> measurements) {
  Result getResult(SizeClass sizeClass) {
    return Objects.requireNonNull(measurements.get(sizeClass)).result();
  }

  MemoryFootprint getFootprint(SizeClass sizeClass) {
    return Objects.requireNonNull(
        Objects.requireNonNull(measurements.get(sizeClass)).footprints().get(language));
  }

  String getWorkloadName() {
    return getResult(SizeClass.TINY).workloadName();
  }

  String getQualifiedName() {
    return groupName + ": " + getWorkloadName();
  }

  String getBaselineName() {
    return getResult(SizeClass.TINY).peerName();
  }

  double getSeconds(SizeClass sizeClass) {
    return getResult(sizeClass).getSeconds(language);
  }

  /** Returns the speed-up over the baseline, or NaN if the baseline was not run at this size. */
  double getSpeedUp(SizeClass sizeClass) {
    return getResult(sizeClass).getSpeedUp(language);
  }

  /** Returns the size with the lowest speed-up. {@code Double.compare} orders NaN last. */
  SizeClass findWorstSize() {
    return Collections.min(measurements.keySet(), Comparator.comparingDouble(this::getSpeedUp));
  }

  double getWorstSpeedUp() {
    return getSpeedUp(findWorstSize());
  }
}
