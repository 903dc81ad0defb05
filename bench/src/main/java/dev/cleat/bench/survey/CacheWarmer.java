package dev.cleat.bench.survey;

import dev.cleat.Context;
import dev.cleat.bench.harness.ChildProcess;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.survey.SurveyGroup.SizeClass;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Fills the disk cache with the survey's programs. It uses several JVMs, because a driver may
 * compile only one program at a time in each process.
 */
public final class CacheWarmer {
  private static final int MAX_PROCESS_COUNT = 8;

  private CacheWarmer() {}

  static void fillDiskCache() {
    int processCount = Math.min(MAX_PROCESS_COUNT, Runtime.getRuntime().availableProcessors());
    IntStream.range(0, processCount)
        .parallel()
        .forEach(index ->
            ChildProcess.runJvm(
                CacheWarmer.class,
                Map.of(),
                Integer.toString(index),
                Integer.toString(processCount)));
  }

  /** The child JVM. It takes its index and the process count, and runs that share of workloads. */
  public static void main(String[] args) {
    int processIndex = Integer.parseInt(args[0]);
    int processCount = Integer.parseInt(args[1]);
    try (Context context = Context.open()) {
      ClojureApi.runWithContext(context, () -> runWorkloads(context, processIndex, processCount));
    }
    System.exit(0);
  }

  private static void runWorkloads(Context context, int processIndex, int processCount) {
    for (SurveyGroup surveyGroup : SurveyGroup.ALL) {
      try (WorkloadGroup group = surveyGroup.createWorkloads(context, SizeClass.ODD)) {
        List<Workload> workloads = group.getWorkloads();
        for (int i = processIndex; i < workloads.size(); i += processCount) {
          Workload workload = workloads.get(i);
          workload.getLanguages().forEach(language -> workload.createTask(context, language).run());
        }
      }
    }
  }
}
