package dev.cleat.bench.survey;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.workload.AlgebraWorkloads;
import dev.cleat.bench.workload.ArrayPrimitives;
import dev.cleat.bench.workload.ArrayWorkloads;
import dev.cleat.bench.workload.BitConversionWorkloads;
import dev.cleat.bench.workload.BitMatrixWorkloads;
import dev.cleat.bench.workload.CollectionWorkloads;
import dev.cleat.bench.workload.HashWorkloads;
import dev.cleat.bench.workload.MemoryWorkloads;
import dev.cleat.bench.workload.ToolWorkloads;
import java.util.List;
import java.util.function.Consumer;

/**
 * A group of workloads in the survey, and its sizes.
 *
 * @param name the name that selects the group on the command line
 * @param definition adds the workloads for one size
 * @param isSquare whether a size is the side of a square matrix rather than an element count
 */
record SurveyGroup(
    String name,
    Consumer<WorkloadGroup> definition,
    boolean isSquare,
    int tinySize,
    int oddSize,
    int largeCpuSize,
    int largeGpuSize) {
  /** The sizes at which each workload is measured. The last has ten times the large input. */
  enum SizeClass {
    TINY,
    ODD,
    LARGE,
    TENFOLD
  }

  static final List<SurveyGroup> ALL =
      List.of(
          new SurveyGroup(
              "primitives", ArrayPrimitives::new, false, 100, 100_003, 1 << 22, 1 << 24),
          new SurveyGroup("arrays", ArrayWorkloads::addAll, false, 100, 100_003, 1 << 22, 1 << 24),
          new SurveyGroup("memory", MemoryWorkloads::addAll, false, 100, 100_003, 1 << 22, 1 << 22),
          new SurveyGroup(
              "collections", CollectionWorkloads::addAll, false, 100, 10_007, 1 << 17, 1 << 17),
          new SurveyGroup("bits", BitMatrixWorkloads::addAll, true, 20, 1001, 8192, 16_384),
          new SurveyGroup("algebra", AlgebraWorkloads::addAll, true, 20, 1001, 4096, 4096),
          new SurveyGroup("bit-data", BitConversionWorkloads::addAll, true, 20, 501, 2048, 2048),
          new SurveyGroup("hashes", HashWorkloads::addAll, false, 10, 10_007, 1 << 17, 1 << 18),
          new SurveyGroup("tools", ToolWorkloads::addAll, false, 100, 100_003, 1 << 22, 1 << 22));

  int getSize(SizeClass sizeClass, Device device) {
    int largeSize = device.kind() == Device.Kind.GPU ? largeGpuSize : largeCpuSize;
    return switch (sizeClass) {
      case TINY -> tinySize;
      case ODD -> oddSize;
      case LARGE -> largeSize;
      case TENFOLD -> (int) (largeSize * (isSquare ? Math.sqrt(10) : 10));
    };
  }

  String formatSize(SizeClass sizeClass, Device device) {
    return Formats.format(isSquare ? "%,d²" : "%,d", getSize(sizeClass, device));
  }

  /** Creates the inputs and workloads for one size. The caller must close the result. */
  WorkloadGroup createWorkloads(Context context, SizeClass sizeClass) {
    WorkloadGroup workloads = new WorkloadGroup(context, getSize(sizeClass, context.device()));
    try {
      definition.accept(workloads);
      return workloads;
    } catch (RuntimeException e) {
      workloads.close();
      throw e;
    }
  }
}
