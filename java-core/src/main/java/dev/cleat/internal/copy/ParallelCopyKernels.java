package dev.cleat.internal.copy;

import dev.cleat.Step;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.build.CompiledProgram;
import dev.cleat.internal.build.ProgramBuilder;
import dev.cleat.internal.build.SourceSpec;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.launch.CompiledKernel;
import dev.cleat.internal.memory.Allocation;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.queue.Command;
import java.util.List;
import java.util.function.Consumer;

/**
 * Copies and fills on all cores of a CPU, with the kernels of {@code parallel_copy.cl}. PoCL's own
 * commands run on one core, which has a fraction of the memory bandwidth, and the fill commands of
 * CPU drivers do not reach even one core's bandwidth.
 */
public final class ParallelCopyKernels {
  /** Equal to {@code CHUNK_BYTES} in the kernel source. */
  private static final int CHUNK_BYTES = 128;

  private static final int MIN_COPY_CORE_COUNT = 4;
  private static final long MIN_BYTES = 4 << 20;

  /** The index of the first parameter after those that describe the target. */
  private static final int SOURCE_PARAMETER = 3;

  private ParallelCopyKernels() {}

  /** Copies between two buffers that have the same size and do not overlap. */
  public static void copy(BufferStorage<?> source, BufferStorage<?> target) {
    Span from = source.getSpan();
    Consumer<NativeKernel> bindSource =
        kernel -> {
          kernel.setMemory(SOURCE_PARAMETER, from.getNativeMemory());
          kernel.setScalar(SOURCE_PARAMETER + 1, Long.BYTES, from.offset());
        };
    Engine engine = target.getContext().getEngine();
    engine.scheduler.enqueueCommand(
        Step.Kind.COPY,
        createCommand("copy", target, bindSource),
        from.toAccess(AccessMode.READ),
        target.getSpan().toAccess(AccessMode.OVERWRITE));
  }

  /** Repeats {@code pattern}, whose length must divide the chunk size, through {@code target}. */
  public static void fill(BufferStorage<?> target, byte[] pattern) {
    byte[] chunk = new byte[CHUNK_BYTES];
    for (int i = 0; i < CHUNK_BYTES; i++) {
      chunk[i] = pattern[i % pattern.length];
    }
    Engine engine = target.getContext().getEngine();
    engine.scheduler.enqueueCommand(
        Step.Kind.FILL,
        createFillCommand(target, chunk),
        target.getSpan().toAccess(AccessMode.OVERWRITE));
  }

  static boolean isFasterForFill(BufferStorage<?> target) {
    NativeDevice device = target.getContext().getDevice();
    return target.getByteSize() >= MIN_BYTES && device.isCpu && !device.isSimulator();
  }

  static boolean isFasterForCopy(BufferStorage<?> target) {
    NativeDevice device = target.getContext().getDevice();
    return isFasterForFill(target)
        && device.quirks.copiesOnSingleThread()
        && device.computeUnitCount >= MIN_COPY_CORE_COUNT;
  }

  static boolean supportsPattern(byte[] pattern) {
    return CHUNK_BYTES % pattern.length == 0;
  }

  static Command createClearCommand(BufferStorage<?> target) {
    return createFillCommand(target, new byte[CHUNK_BYTES]);
  }

  private static Command createFillCommand(BufferStorage<?> target, byte[] chunk) {
    return createCommand("fill", target, kernel -> kernel.setBytes(SOURCE_PARAMETER, chunk));
  }

  /**
   * Creates a launch that replaces the driver's copy or fill command, and is ordered and traced as
   * that command. It keeps neither {@code target} nor its context reachable.
   */
  private static Command createCommand(
      String kernelName, BufferStorage<?> target, Consumer<NativeKernel> bindSource) {
    Span span = target.getSpan();
    NativeKernel kernel = getKernel(target.getContext(), kernelName).getHandle();
    long[] globalSize = {target.getContext().getDevice().computeUnitCount};
    Allocation allocation = span.allocation();
    long offset = span.offset();
    long bytes = span.bytes();
    return queue -> {
      kernel.setMemory(0, allocation.getNativeMemory());
      kernel.setScalar(1, Long.BYTES, offset);
      kernel.setScalar(2, Long.BYTES, bytes);
      bindSource.accept(kernel);
      return queue.enqueueKernel(kernel, new long[] {0}, globalSize, new long[] {1});
    };
  }

  private static CompiledKernel getKernel(DeviceContext context, String name) {
    CompiledProgram program =
        context.getCached(
            ParallelCopyKernels.class,
            () ->
                ProgramBuilder.build(
                    context,
                    SourceSpec.ofResource(ParallelCopyKernels.class, "parallel_copy.cl")
                        .withBoundsChecks(false)));
    return context.getCached(
        List.of(ParallelCopyKernels.class, name), () -> new CompiledKernel(program, name));
  }
}
