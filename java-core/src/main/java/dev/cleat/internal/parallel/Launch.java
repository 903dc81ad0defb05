package dev.cleat.internal.parallel;

import dev.cleat.CleatException;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.driver.NativeQueue;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.fault.CheckedLaunch;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.codegen.KernelArgument;
import dev.cleat.internal.launch.LaunchPlan;
import dev.cleat.internal.launch.LaunchPlanner;
import dev.cleat.internal.launch.NdRange;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.memory.Span.Access;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.memory.Span.HandleExtent;
import dev.cleat.internal.queue.Command;
import dev.cleat.internal.range.launch.LaunchInputs;
import dev.cleat.internal.range.launch.LaunchValues;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One launch of a generated kernel: its range and its converted arguments, as the prover reads
 * them, and the command that binds and enqueues them. An array is bound as its whole allocation and
 * an offset, so that a slice needs neither a sub-buffer nor a variant.
 */
final class Launch implements LaunchValues, Command {
  final DeviceContext context;

  private final String kernelName;
  private final NdRange range;

  /** For each parameter, the bits of a scalar or the length of an array. */
  private final long[] values;

  /** For each parameter, the size of a scalar or of the element of a local array. */
  private final int[] byteSizes;

  /** For each parameter, the access to a global array. */
  private final @Nullable Access[] accesses;

  /** Whether the offsets are arguments, after those of the kernel. See {@link OffsetRewriter}. */
  private final boolean passesOffsets;

  private int accessCount;
  private long localBytes;
  private @Nullable HostArrays hostArrays;
  private Variant.@Nullable Binding binding;
  private @Nullable LaunchPlan plan;
  private @Nullable CheckedLaunch checkedLaunch;

  Launch(DeviceContext context, String kernelName, NdRange range, int parameterCount) {
    this.context = context;
    this.kernelName = kernelName;
    this.range = range;
    passesOffsets = hasWideOffset(range);
    int valueCount = parameterCount + (passesOffsets ? LaunchInputs.MAX_DIMENSION_COUNT : 0);
    values = new long[valueCount];
    byteSizes = new int[valueCount];
    accesses = new Access[parameterCount];
  }

  void setScalar(int parameter, ScalarType type, long bits) {
    values[parameter] = bits;
    byteSizes[parameter] = type.getKind().getByteSize();
  }

  void setLength(int parameter, long length) {
    values[parameter] = length;
  }

  void setLocalMemory(int parameter, long length, int elementBytes) {
    values[parameter] = length;
    byteSizes[parameter] = elementBytes;
    localBytes += length * elementBytes;
  }

  void setSpan(ArrayParameter parameter, Span span) {
    AccessMode mode = parameter.isWritten ? AccessMode.READ_WRITE : AccessMode.READ;
    accesses[parameter.index] =
        new Access(span, mode, HandleExtent.WHOLE_ALLOCATION, parameter.subject);
    accessCount++;
  }

  /** Returns whether the buffers of two parameters share memory. */
  boolean hasOverlap(int firstParameter, int secondParameter) {
    Span first = findSpan(firstParameter);
    Span second = findSpan(secondParameter);
    return first != null && second != null && first.overlaps(second);
  }

  private @Nullable Span findSpan(int parameter) {
    Access access = accesses[parameter];
    return access == null ? null : access.span();
  }

  void addHostArray(ArrayParameter parameter, Object array, Type<?> type) {
    if (hostArrays == null) {
      hostArrays = new HostArrays(context.getEngine());
    }
    hostArrays.addArgument(parameter, array, type);
  }

  /** Returns the arguments that are Java arrays, or null if there are none. */
  @Nullable HostArrays findHostArrays() {
    return hostArrays;
  }

  /** Selects the local size for a variant, or throws if the variant cannot run over the range. */
  void prepare(Variant selected) {
    Variant.Binding variant =
        (passesOffsets ? selected.getOffsetVariant() : selected).bindTo(context);
    LaunchPlanner planner = variant.planner();
    planner.checkLocalArguments(localBytes);
    Range launched = range.range();
    if (passesOffsets) {
      launched = launched.offset(new long[getDimensionCount()]);
      for (int d = 0; d < LaunchInputs.MAX_DIMENSION_COUNT; d++) {
        setScalar(
            accesses.length + d, ScalarType.LONG, d < getDimensionCount() ? getGlobalOffset(d) : 0);
      }
    }
    plan = planner.getPlan(launched);
    planner.checkCanLoad(plan, variant.program().getHandle());
    binding = variant;
  }

  /** Enqueues the launch. If a fault is expected, waits for it so that this call throws. */
  void submit(boolean isFaultExpected) {
    Engine engine = context.getEngine();
    Access[] allAccesses = new Access[accessCount];
    int count = 0;
    for (Access access : accesses) {
      if (access != null) {
        allAccesses[count++] = access;
      }
    }
    SiteFaultSource faultSource = Objects.requireNonNull(binding).faultSource();
    if (faultSource != null && passesOffsets) {
      faultSource = faultSource.withIdOffsets(range.offset());
    }
    try (CheckedLaunch reservation =
        faultSource == null
            ? null
            : engine.faults.beginLaunch(faultSource, Access.listWrittenRegions(allAccesses))) {
      checkedLaunch = reservation;
      Objects.requireNonNull(plan).schedule(engine, kernelName, this, allAccesses);
    } finally {
      Reference.reachabilityFence(binding);
    }
    if (isFaultExpected) {
      engine.finish(engine.queues.getCurrentEndPoint());
    }
  }

  @Override
  public long enqueue(NativeQueue queue) {
    Variant.Binding variant = Objects.requireNonNull(binding);
    LaunchPlan sizes = Objects.requireNonNull(plan);
    NativeKernel kernel = variant.program().getHandle();
    List<KernelArgument> arguments = variant.arguments();
    for (int i = 0; i < arguments.size(); i++) {
      bindArgument(kernel, i, arguments.get(i));
    }
    if (checkedLaunch != null) {
      kernel.setMemory(arguments.size(), checkedLaunch.getRecordBuffer());
      kernel.setScalar(arguments.size() + 1, Long.BYTES, checkedLaunch.getRecordOffset());
    }
    long event;
    try {
      event = queue.enqueueKernel(kernel, sizes.offset(), sizes.globalSize(), sizes.localSize());
    } catch (CleatException e) {
      throw variant.planner().translateLaunchFailure(e, sizes);
    }
    if (checkedLaunch != null) {
      checkedLaunch.markEnqueued();
    }
    return event;
  }

  private static boolean hasWideOffset(NdRange range) {
    for (long offset : range.offset()) {
      if (offset > Integer.MAX_VALUE) {
        return true;
      }
    }
    return false;
  }

  private void bindArgument(NativeKernel kernel, int position, KernelArgument argument) {
    int index = argument.index();
    switch (argument.role()) {
      case VALUE -> kernel.setScalar(position, byteSizes[index], values[index]);
      case LENGTH -> kernel.setScalar(position, Long.BYTES, values[index]);
      case RANGE_END ->
          kernel.setScalar(
              position,
              Long.BYTES,
              (passesOffsets ? 0 : getGlobalOffset(index)) + getGlobalSize(index));
      case BYTE_OFFSET -> {
        Span span = findSpan(index);
        kernel.setScalar(position, Long.BYTES, span == null ? 0 : span.offset());
      }
      case POINTER -> {
        Span span = findSpan(index);
        if (span != null) {
          kernel.setMemory(position, span.getNativeMemory());
        } else {
          // OpenCL rejects local memory of size 0.
          kernel.setLocalMemory(position, Math.max(1, values[index]) * byteSizes[index]);
        }
      }
    }
  }

  @Override
  public int getDimensionCount() {
    return range.getDimensionCount();
  }

  @Override
  public long getGlobalOffset(int dimension) {
    return range.offset()[dimension];
  }

  @Override
  public long getGlobalSize(int dimension) {
    return range.globalSize()[dimension];
  }

  /** A selected local size depends on the variant, so the proof holds for any. */
  @Override
  public long getLocalSize(int dimension) {
    long[] localSize = range.localSize();
    return localSize == null ? UNKNOWN_LOCAL_SIZE : localSize[dimension];
  }

  @Override
  public long getInteger(int parameter, int byteOffset, int byteCount) {
    return values[parameter];
  }
}
