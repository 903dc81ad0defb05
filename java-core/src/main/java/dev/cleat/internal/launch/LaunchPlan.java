package dev.cleat.internal.launch;

import dev.cleat.internal.clc.pass.VariantSpec;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.memory.Span.Access;
import dev.cleat.internal.queue.Command;
import dev.cleat.internal.queue.LaunchSerializer;
import org.jspecify.annotations.Nullable;

/**
 * How a kernel runs over one range.
 *
 * @param range the requested range
 * @param spec the variant to run, apart from its checks
 * @param globalSize the global size for the driver, rounded up to whole groups if padded
 * @param padding null if the range is not padded
 * @param serializer null unless the driver needs launches with different ranges to be serialized
 */
@SuppressWarnings("ArrayRecordComponent") // Instances are never compared.
public record LaunchPlan(
    NdRange range,
    VariantSpec spec,
    long[] offset,
    long[] globalSize,
    long[] localSize,
    @Nullable Padding padding,
    @Nullable LaunchSerializer serializer) {

  /**
   * The range guard's input.
   *
   * @param rangeEnd the exclusive end of the unpadded range, as a {@code ulong4}
   */
  public record Padding(byte[] rangeEnd) {}

  /** Passes {@code command}, which enqueues a kernel with this plan, to the scheduler. */
  public void schedule(Engine engine, String kernelName, Command command, Access[] accesses) {
    if (serializer == null) {
      engine.scheduler.enqueueKernel(kernelName, command, accesses);
    } else {
      serializer.serializeLaunch(
          engine.queues,
          offset,
          globalSize,
          () -> engine.scheduler.enqueueKernel(kernelName, command, accesses));
    }
  }
}
