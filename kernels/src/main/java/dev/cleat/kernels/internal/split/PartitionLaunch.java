package dev.cleat.kernels.internal.split;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.Scope;
import dev.cleat.internal.partition.PartitionedKernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The launch of one partition on one device. Its outputs stay on the device until {@link
 * #downloadOutputs}, so that the host arrays are unchanged if any partition fails.
 */
final class PartitionLaunch implements AutoCloseable {
  /** A buffer that holds the slice of {@code array} that starts at element {@code offset}. */
  private record Output(HostArray<?> array, long offset, Buffer<?> buffer) {}

  private final int contextIndex;
  private final Context context;
  private final Range fullRange;
  private final Range partition;
  private final List<Output> outputs = new ArrayList<>();
  private final List<Runnable> printfDeliveries = new ArrayList<>();
  private Map<String, Long> violations = Map.of();
  private long elapsedNanos;

  PartitionLaunch(int contextIndex, Context context, Range fullRange, Range partition) {
    this.contextIndex = contextIndex;
    this.context = context;
    this.fullRange = fullRange;
    this.partition = partition;
  }

  int getContextIndex() {
    return contextIndex;
  }

  /** Uploads the arguments that are {@link HostArray}s, runs the kernel and waits for it. */
  void run(PartitionedKernel kernel, List<@Nullable Object> arguments) {
    long startNanos = System.nanoTime();
    long firstLinearId = PartitionedKernel.getFirstLinearId(fullRange, partition);
    long linearIdCount = PartitionedKernel.getEndLinearId(fullRange, partition) - firstLinearId;
    List<@Nullable Object> deviceArguments = new ArrayList<>(arguments);
    try (Scope scope = context.scope()) {
      for (int i = 0; i < arguments.size(); i++) {
        if (arguments.get(i) instanceof HostArray<?> array) {
          long elementsPerWorkItem =
              array.getElementCount() / PartitionedKernel.getEndLinearId(fullRange, fullRange);
          long offset = firstLinearId * elementsPerWorkItem;
          Buffer<?> buffer =
              kernel.getPartitionedParameters().contains(array.getName())
                  ? array.uploadSlice(context, offset, linearIdCount * elementsPerWorkItem)
                  : array.uploadSlice(context, 0, array.getElementCount());
          deviceArguments.set(i, buffer);
          if (array.isOutput()) {
            outputs.add(new Output(array, offset, scope.keep(buffer)));
          }
        }
      }
      violations =
          kernel.runPartition(
              fullRange, partition, printfDeliveries::add, deviceArguments.toArray());
    }
    elapsedNanos += System.nanoTime() - startNanos;
  }

  /** Maps each parameter that a work-item accessed outside its slice to that item's linear ID. */
  Map<String, Long> getViolations() {
    return violations;
  }

  /** Delivers the kernel's printf output on the calling thread. */
  void deliverPrintfOutput() {
    printfDeliveries.forEach(Runnable::run);
  }

  void downloadOutputs() {
    long startNanos = System.nanoTime();
    outputs.forEach(output -> output.array.downloadSlice(output.buffer, output.offset));
    elapsedNanos += System.nanoTime() - startNanos;
  }

  /** Returns the work-items per nanosecond, including the time of the transfers. */
  double getThroughput() {
    return (double) partition.count() / (double) Math.max(1, elapsedNanos);
  }

  @Override
  public void close() {
    outputs.forEach(output -> output.buffer.close());
  }
}
