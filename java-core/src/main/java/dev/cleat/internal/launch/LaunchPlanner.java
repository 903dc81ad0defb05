package dev.cleat.internal.launch;

import dev.cleat.CleatException;
import dev.cleat.Range;
import dev.cleat.internal.build.BuildRequest;
import dev.cleat.internal.build.CompiledProgram;
import dev.cleat.internal.build.ProgramParser;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.analysis.KernelFeatures;
import dev.cleat.internal.clc.analysis.PrivateMemory;
import dev.cleat.internal.clc.pass.RangeGuardPass;
import dev.cleat.internal.clc.pass.VariantSpec;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.driver.PoclSupport;
import dev.cleat.internal.queue.LaunchSerializer;
import dev.cleat.internal.util.Sizes;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Creates the {@link LaunchPlan} for a kernel and a range, and caches the last one. If no divisor
 * of the range is an efficient local size, it selects a padded variant with the {@link
 * RangeGuardPass}.
 */
public final class LaunchPlanner {
  /** The name of each generated kernel function. One can serve kernels with different names. */
  public static final String GENERATED_KERNEL_NAME = "cleat_parallel_for";

  /** The launch properties for which PoCL compiles a separate binary, at its first launch. */
  private record PoclSpecialization(
      NativeKernel variant, long packedLocalSize, boolean hasOffset, boolean isLargeGrid) {
    private static final int MAX_SMALL_GRID_WIDTH = 65_534;

    static PoclSpecialization of(LaunchPlan plan, NativeKernel variant) {
      long packedLocalSize = 0;
      boolean hasOffset = false;
      boolean isLargeGrid = false;
      for (int d = 0; d < plan.localSize().length; d++) {
        packedLocalSize = packedLocalSize << Short.SIZE | plan.localSize()[d];
        hasOffset |= plan.offset()[d] != 0;
        isLargeGrid |= plan.globalSize()[d] > MAX_SMALL_GRID_WIDTH;
      }
      return new PoclSpecialization(variant, packedLocalSize, hasOffset, isLargeGrid);
    }
  }

  private final NativeDevice device;
  private final boolean readsGlobalSize;
  private final String kernelName;
  private final LaunchValidator validator;
  private final LocalSizeSelector localSizeSelector;
  private final Set<PoclSpecialization> checkedSpecializations = ConcurrentHashMap.newKeySet();

  private final BooleanSupplier groupIndependenceTest;
  private final VariantSpec baseSpec;

  /**
   * Whether the kernel has a range guard in all launches. Padding is then free, and its local
   * sizes, which are powers of two, spare PoCL a compilation for each divisor.
   */
  private final boolean hasRangeGuard;

  /** Whether the kernel cannot observe its work-group, or null until a plan depends on that. */
  private @Nullable Boolean isGroupIndependent;

  private volatile boolean hasPaddingFailed;
  private volatile @Nullable LaunchPlan lastPlan;

  LaunchPlanner(
      CompiledProgram program,
      String kernelName,
      NativeKernel kernel,
      LaunchValidator validator,
      VariantSpec baseSpec) {
    this(
        program.getContext().getDevice(),
        program.getRequest().source().text().contains("get_global_size"),
        kernelName,
        kernel,
        validator,
        baseSpec,
        createIndependenceTest(program.getRequest(), program.getParser(), kernelName),
        false);
  }

  private LaunchPlanner(
      NativeDevice device,
      boolean readsGlobalSize,
      String kernelName,
      NativeKernel kernel,
      LaunchValidator validator,
      VariantSpec baseSpec,
      BooleanSupplier groupIndependenceTest,
      boolean hasRangeGuard) {
    this.device = device;
    this.readsGlobalSize = readsGlobalSize;
    this.baseSpec = baseSpec;
    this.groupIndependenceTest = groupIndependenceTest;
    this.hasRangeGuard = hasRangeGuard;
    this.kernelName = kernelName;
    this.validator = validator;
    this.localSizeSelector =
        new LocalSizeSelector(device, kernel, validator.getMaxGroupSizeForStack());
  }

  /**
   * Creates the planner of a kernel that Cleat has generated, and that has no further variants.
   *
   * @param readsGlobalSize whether its results depend on {@code get_global_size}
   * @param kernelName its name in messages
   * @param hasRangeGuard whether the work-items beyond the requested range return at once
   */
  public static LaunchPlanner createForGeneratedKernel(
      NativeDevice device,
      boolean readsGlobalSize,
      String kernelName,
      NativeKernel kernel,
      PrivateMemory privateMemory,
      boolean hasRangeGuard) {
    var validator = new LaunchValidator(kernelName, device, kernel, privateMemory);
    return new LaunchPlanner(
        device,
        readsGlobalSize,
        GENERATED_KERNEL_NAME,
        kernel,
        validator,
        VariantSpec.ORIGINAL,
        () -> hasRangeGuard,
        hasRangeGuard);
  }

  /**
   * Returns the plan for {@code range}.
   *
   * @throws IllegalArgumentException if the kernel cannot run over it
   */
  public LaunchPlan getPlan(Range range) {
    LaunchPlan plan = lastPlan;
    if (plan == null || !plan.range().range().equals(range)) {
      NdRange ndRange = ApiUnwrapper.get().unwrapRange(range);
      plan = createPlan(ndRange);
      validator.checkPrivateMemory(plan.localSize());
      validator.checkIndexRange(ndRange, plan.localSize(), readsGlobalSize);
      lastPlan = plan;
    }
    return plan;
  }

  /** Returns whether a range guard on {@code device} should first test if the group is partial. */
  public static boolean testsGroupFirst(NativeDevice device) {
    return device.isCpu && !device.quirks.convertsRangeGuardToLoopBound();
  }

  /** Checks the kernel's own local memory plus {@code argumentBytes} of local arguments. */
  public void checkLocalArguments(long argumentBytes) {
    validator.checkLocalMemory(argumentBytes);
  }

  /** Returns a specific error if the plan's local size caused {@code failure}, and else that. */
  public RuntimeException translateLaunchFailure(CleatException failure, LaunchPlan plan) {
    return validator.translateLaunchFailure(failure, plan.localSize());
  }

  /** Returns the local size for a launch without padding. */
  long[] computeUnpaddedLocalSize(NdRange range) {
    return validator.hasExplicitLocalSize(range)
        ? validator.checkExplicitLocalSize(range)
        : localSizeSelector.selectDivisor(range, this::isGroupIndependent);
  }

  /** Makes all later plans unpadded, since the padded variant cannot be built or run. */
  void disablePadding() {
    hasPaddingFailed = true;
    lastPlan = null;
  }

  /** Throws if the driver would abort when it loads {@code variant} for {@code plan}. */
  public void checkCanLoad(LaunchPlan plan, NativeKernel variant) {
    if (!device.quirks.compilesVariantsAtLaunch()) {
      return;
    }
    PoclSpecialization specialization = PoclSpecialization.of(plan, variant);
    if (!checkedSpecializations.contains(specialization)) {
      PoclSupport.checkCanLoad(device, kernelName);
      checkedSpecializations.add(specialization);
    }
  }

  private LaunchPlan createPlan(NdRange range) {
    if (hasRangeGuard && !validator.hasExplicitLocalSize(range)) {
      return createPaddedPlan(range);
    }
    long[] localSize = computeUnpaddedLocalSize(range);
    if (!validator.hasExplicitLocalSize(range)
        && localSizeSelector.isInefficient(range, localSize)
        && !hasPaddingFailed
        && isGroupIndependent()) {
      return createPaddedPlan(range);
    }
    return new LaunchPlan(
        range,
        baseSpec,
        range.offset(),
        range.globalSize(),
        localSize,
        null,
        findSerializer(localSize));
  }

  private LaunchPlan createPaddedPlan(NdRange range) {
    long[] localSize = localSizeSelector.selectForPadding(range, testsGroupFirst(device));
    long[] paddedSize = new long[localSize.length];
    long[] rangeEnd = new long[localSize.length];
    for (int d = 0; d < localSize.length; d++) {
      paddedSize[d] = Sizes.roundUp(range.globalSize()[d], localSize[d]);
      rangeEnd[d] = range.offset()[d] + range.globalSize()[d];
    }
    LaunchPlan.Padding padding = new LaunchPlan.Padding(NdRange.encodeUlong4(rangeEnd, 1));
    return new LaunchPlan(
        range,
        baseSpec.withPadding(new VariantSpec.Padding(localSize.length, testsGroupFirst(device))),
        range.offset(),
        paddedSize,
        localSize,
        padding,
        findSerializer(localSize));
  }

  private @Nullable LaunchSerializer findSerializer(long[] localSize) {
    return device.quirks.abortsOnConcurrentVariants()
        ? LaunchSerializer.of(device.name, kernelName, localSize)
        : null;
  }

  private synchronized boolean isGroupIndependent() {
    if (isGroupIndependent == null) {
      isGroupIndependent = groupIndependenceTest.getAsBoolean();
    }
    return isGroupIndependent;
  }

  private static BooleanSupplier createIndependenceTest(
      BuildRequest request, ProgramParser parser, String kernelName) {
    return () ->
        !KernelFeatures.mayUseWorkGroups(request.source(), request.options())
            || canPad(parser, kernelName);
  }

  private static boolean canPad(ProgramParser parser, String kernelName) {
    try {
      return RangeGuardPass.canPad(parser.parse(), kernelName);
    } catch (UnsupportedSourceException _) {
      return false;
    }
  }
}
