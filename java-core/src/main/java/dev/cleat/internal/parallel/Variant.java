package dev.cleat.internal.parallel;

import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.clc.analysis.PrivateMemory;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.codegen.GeneratedKernel;
import dev.cleat.internal.ir.codegen.KernelArgument;
import dev.cleat.internal.ir.codegen.KernelGenerator;
import dev.cleat.internal.ir.codegen.KernelOptions;
import dev.cleat.internal.launch.LaunchPlanner;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** A kernel with one set of goals applied, and its code for each device. Thread-safe. */
final class Variant {
  /**
   * What a launch of a variant on one context needs.
   *
   * @param faultSource null if the variant has no check and no unbounded loop
   */
  record Binding(
      ProgramCache.Entry program,
      LaunchPlanner planner,
      List<KernelArgument> arguments,
      @Nullable SiteFaultSource faultSource) {}

  private final IrFunction function;
  private final KernelTraits traits;
  private final SiteFaultSource faultSource;

  // Guarded by this.
  private @Nullable Variant offsetVariant;
  private final Map<NativeDevice, GeneratedKernel> codeByDevice = new WeakHashMap<>();
  private final Map<ProgramCache.Entry, LaunchPlanner> planners = new WeakHashMap<>();

  Variant(IrFunction function, KernelTraits traits) {
    this.function = function;
    this.traits = traits;
    boolean isInterruptible =
        Trees.containsStatement(
            function.body(),
            statement -> statement instanceof Statement.Loop loop && !loop.isBounded());
    faultSource = new SiteFaultSource(traits.debugInfo, isInterruptible, new long[0]);
  }

  /** Returns the form of this variant that takes the range's offsets as arguments. */
  synchronized Variant getOffsetVariant() {
    if (offsetVariant == null) {
      IrFunction rewritten = LargeStack.call(() -> OffsetRewriter.addOffsetParameters(function));
      offsetVariant = new Variant(rewritten, traits);
    }
    return offsetVariant;
  }

  /** Returns the variant's program on {@code context}, which the first call there builds. */
  Binding bindTo(DeviceContext context) {
    NativeDevice device = context.getDevice();
    GeneratedKernel code = getCode(device);
    ProgramCache.Entry program = ProgramCache.of(context).getEntry(code);
    NativeKernel handle = program.getOrBuild(context, traits.debugInfo.name());
    return new Binding(
        program,
        getPlanner(program, handle, device),
        code.arguments(),
        code.usesFaultStrategy() ? faultSource : null);
  }

  private synchronized GeneratedKernel getCode(NativeDevice device) {
    GeneratedKernel code = codeByDevice.get(device);
    if (code == null) {
      traits.checkMemory(device);
      var options =
          new KernelOptions(
              LaunchPlanner.GENERATED_KERNEL_NAME,
              /* hasOffsets= */ true,
              traits.paddedDimensionCount,
              LaunchPlanner.testsGroupFirst(device));
      var strategy = new RecordFaultStrategy(device.isCpu);
      code = LargeStack.call(() -> KernelGenerator.generate(function, options, strategy));
      codeByDevice.put(device, code);
    }
    return code;
  }

  private synchronized LaunchPlanner getPlanner(
      ProgramCache.Entry program, NativeKernel handle, NativeDevice device) {
    LaunchPlanner planner = planners.get(program);
    if (planner == null) {
      planner =
          LaunchPlanner.createForGeneratedKernel(
              device,
              traits.readsGlobalSize,
              traits.debugInfo.name(),
              handle,
              new PrivateMemory(traits.privateBytes, traits.privateBytes),
              traits.paddedDimensionCount > 0);
      planners.put(program, planner);
    }
    return planner;
  }
}
