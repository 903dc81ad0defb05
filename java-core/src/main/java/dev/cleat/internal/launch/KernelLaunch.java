package dev.cleat.internal.launch;

import dev.cleat.CleatException;
import dev.cleat.internal.clc.pass.HiddenParameter;
import dev.cleat.internal.clc.pass.bounds.CheckParameters;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.driver.NativeQueue;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.fault.CheckedLaunch;
import dev.cleat.internal.fault.FaultSource;
import dev.cleat.internal.launch.KernelArgument.MemoryArgument;
import dev.cleat.internal.memory.Span.Access;
import dev.cleat.internal.queue.Command;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One launch of a kernel variant: the command that binds its arguments and enqueues it. */
final class KernelLaunch implements Command {
  private final CompiledKernel kernel;
  private final Engine engine;
  private final LaunchPlan plan;
  private final KernelVariant variant;
  private final KernelArgument[] arguments;
  private final @Nullable KernelArgument printfBuffer;
  private final @Nullable Partition partition;
  private final Access[] accesses;

  /** Holds the fault record, if the variant checks a site. */
  private @Nullable CheckedLaunch checkedLaunch;

  KernelLaunch(
      CompiledKernel kernel,
      VariantSelector.Selection selection,
      KernelArgument[] arguments,
      @Nullable KernelArgument printfBuffer,
      @Nullable Partition partition) {
    this.partition = partition;
    this.kernel = kernel;
    this.engine = kernel.getContext().getEngine();
    this.plan = selection.plan();
    this.variant = selection.variant();
    this.arguments = arguments;
    this.printfBuffer = printfBuffer;
    this.accesses = collectAccesses(arguments, printfBuffer);
  }

  /** Returns the accesses of the memory arguments, and then that of {@code hiddenArgument}. */
  static Access[] collectAccesses(
      KernelArgument[] arguments, @Nullable KernelArgument hiddenArgument) {
    int count = hiddenArgument instanceof MemoryArgument ? 1 : 0;
    for (KernelArgument argument : arguments) {
      count += argument instanceof MemoryArgument ? 1 : 0;
    }
    Access[] accesses = new Access[count];
    int index = 0;
    for (KernelArgument argument : arguments) {
      if (argument instanceof MemoryArgument memory) {
        accesses[index++] = memory.access();
      }
    }
    if (hiddenArgument instanceof MemoryArgument memory) {
      accesses[index] = memory.access();
    }
    return accesses;
  }

  /** Passes this command to the scheduler, with a fault record if it needs one. */
  void submit() {
    FaultSource faultSource = variant.faultSource();
    if (faultSource == null) {
      schedule();
      return;
    }
    try (CheckedLaunch reservation =
        engine.faults.beginLaunch(faultSource, Access.listWrittenRegions(accesses))) {
      checkedLaunch = reservation;
      schedule();
    }
  }

  @Override
  public long enqueue(NativeQueue queue) {
    kernel.bindArguments(variant.handle(), arguments, accesses);
    bindHiddenArguments();
    long event;
    try {
      event =
          queue.enqueueKernel(variant.handle(), plan.offset(), plan.globalSize(), plan.localSize());
    } catch (CleatException e) {
      throw kernel.getValidator().translateLaunchFailure(e, plan.localSize());
    }
    if (checkedLaunch != null) {
      checkedLaunch.markEnqueued();
    } else if (!kernel.isBoundsChecked()) {
      engine.scheduler.recordUncheckedUse(accesses);
    }
    return event;
  }

  private void schedule() {
    plan.schedule(engine, kernel.getName(), this, accesses);
  }

  private void bindHiddenArguments() {
    NativeKernel target = variant.handle();
    List<HiddenParameter> parameters = variant.hiddenParameters();
    for (int i = 0; i < parameters.size(); i++) {
      int index = arguments.length + i;
      switch (parameters.get(i)) {
        case HiddenParameter.FaultRecords _ when checkedLaunch != null ->
            target.setMemory(index, checkedLaunch.getRecordBuffer());
        case HiddenParameter.FaultRecords _ -> target.setNullMemory(index);
        case HiddenParameter.CheckWords vector -> target.setBytes(index, encodeWords(vector));
        case HiddenParameter.PrintfBuffer _ ->
            Objects.requireNonNull(printfBuffer).bind(target, index, engine, accesses);
        case HiddenParameter.RangeEnd _ ->
            target.setBytes(index, Objects.requireNonNull(plan.padding()).rangeEnd());
        case HiddenParameter.WholeOffset _ ->
            target.setBytes(index, NdRange.encodeUlong4(getPartition().wholeRange().offset(), 0));
        case HiddenParameter.WholeSize _ ->
            target.setBytes(
                index, NdRange.encodeUlong4(getPartition().wholeRange().globalSize(), 1));
        case HiddenParameter.ShareBytes(int parameterIndex) ->
            target.setScalar(
                index,
                Long.BYTES,
                arguments[parameterIndex].getAccessibleBytes() / getPartition().shareCount());
      }
    }
  }

  private Partition getPartition() {
    return Objects.requireNonNull(partition);
  }

  private byte[] encodeWords(HiddenParameter.CheckWords vector) {
    ByteBuffer bytes =
        ByteBuffer.allocate(vector.vectorLength() * Long.BYTES).order(ByteOrder.nativeOrder());
    for (CheckParameters.Word word : vector.words()) {
      bytes.putLong(
          switch (word.kind()) {
            case RECORD_OFFSET -> checkedLaunch == null ? 0 : checkedLaunch.getRecordOffset();
            case ARGUMENT_SIZE -> arguments[word.parameterIndex()].getAccessibleBytes();
            case ARGUMENT_OFFSET ->
                arguments[word.parameterIndex()] instanceof MemoryArgument memory
                    ? memory.pointerOffset()
                    : 0;
          });
    }
    return bytes.array();
  }
}
