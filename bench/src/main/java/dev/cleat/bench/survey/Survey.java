package dev.cleat.bench.survey;

import dev.cleat.Context;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Language;
import dev.cleat.bench.harness.StepRunner;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.suite.Suite;
import dev.cleat.bench.survey.BaselineComparator.Measurement;
import dev.cleat.bench.survey.SurveyGroup.SizeClass;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Times every public operation against its baseline, from both languages and at four sizes. */
public final class Survey {
  /** The step that fills the disk cache before the groups run. */
  private static final String BUILD_STEP = "build";

  /** The step that times the first calls of a new JVM after the groups have run. */
  private static final String FIRST_CALLS_STEP = "first";

  private static final double WARM_UP_SECONDS = 1;

  /** A peer that takes longer at the large size is not run at the tenfold size. */
  private static final double MAX_LARGE_PEER_SECONDS = 0.02;

  private final StepRunner runner;
  private final SurveyReport report = new SurveyReport();

  private Survey(StepRunner runner) {
    this.runner = runner;
  }

  /** Returns the names of the groups and of the two other steps, in the order in which they run. */
  public static List<String> getStepNames() {
    List<String> names = new ArrayList<>(List.of(BUILD_STEP));
    SurveyGroup.ALL.forEach(group -> names.add(group.name()));
    names.add(FIRST_CALLS_STEP);
    return names;
  }

  /**
   * Runs the selected steps.
   *
   * @param selection for each step to run, the pattern that its workload names must contain
   */
  public static void run(Map<String, Pattern> selection, StepRunner runner) {
    Survey survey = new Survey(runner);
    if (selection.containsKey(BUILD_STEP)) {
      runner.runStep(BUILD_STEP, CacheWarmer::fillDiskCache);
    }
    for (SurveyGroup group : SurveyGroup.ALL) {
      Pattern namePattern = selection.get(group.name());
      if (namePattern != null) {
        runner.runStep(group.name(), () -> survey.measureGroup(group, namePattern));
      }
    }
    if (selection.containsKey(FIRST_CALLS_STEP)) {
      runner.runStep(FIRST_CALLS_STEP, () -> Suite.FIRST_CALLS.run(false));
    }
    survey.report.printSummary();
  }

  private void measureGroup(SurveyGroup group, Pattern namePattern) {
    try (Context context = Context.open()) {
      ClojureApi.runWithContext(
          context,
          () -> {
            Map<SizeClass, WorkloadGroup> workloadsBySize = new EnumMap<>(SizeClass.class);
            try {
              for (SizeClass sizeClass : SizeClass.values()) {
                workloadsBySize.put(sizeClass, group.createWorkloads(context, sizeClass));
              }
              measureWorkloads(context, group, workloadsBySize, namePattern);
            } finally {
              workloadsBySize.values().forEach(WorkloadGroup::close);
            }
          });
    }
  }

  private void measureWorkloads(
      Context context,
      SurveyGroup group,
      Map<SizeClass, WorkloadGroup> workloadsBySize,
      Pattern namePattern) {
    Consumer<SurveyRow> table = report.startGroup(group, context.device());
    BaselineComparator comparator = new BaselineComparator(context);
    List<Workload> tinyWorkloads =
        Objects.requireNonNull(workloadsBySize.get(SizeClass.TINY)).getWorkloads().stream()
            .filter(workload -> namePattern.matcher(workload.getName()).find())
            .toList();
    runner.catchFailure(group.name() + ": warm-up", () -> warmUp(context, tinyWorkloads));
    for (Workload workload : tinyWorkloads) {
      runner.catchFailure(
          group.name() + ": " + workload.getName(),
          () -> {
            Map<SizeClass, Measurement> measurements =
                measureAllSizes(comparator, workloadsBySize, workload.getName());
            for (Language language : workload.getLanguages()) {
              table.accept(
                  new SurveyRow(
                      group.name(), language, workload.getGrowthExponent(), measurements));
            }
          });
    }
  }

  private static Map<SizeClass, Measurement> measureAllSizes(
      BaselineComparator comparator,
      Map<SizeClass, WorkloadGroup> workloadsBySize,
      String workloadName) {
    Map<SizeClass, Measurement> measurements = new EnumMap<>(SizeClass.class);
    workloadsBySize.forEach((sizeClass, workloads) -> {
      // The large size has been measured only when this is the tenfold size.
      Measurement large = measurements.get(SizeClass.LARGE);
      boolean runsPeer = large == null || large.result().peerSeconds() < MAX_LARGE_PEER_SECONDS;
      measurements.put(
          sizeClass, comparator.measureWorkload(workloads.getWorkload(workloadName), runsPeer));
    });
    return measurements;
  }

  /** Lets the JIT compile the host code that the workloads share. */
  private static void warmUp(Context context, List<Workload> workloads) {
    List<Runnable> tasks = new ArrayList<>();
    for (Workload workload : workloads) {
      workload
          .getLanguages()
          .forEach(language -> tasks.add(workload.createTask(context, language)));
    }
    tasks.forEach(Runnable::run);
    var _ = Timer.measureWithinBudget(WARM_UP_SECONDS, tasks);
  }
}
