package dev.cleat.internal.parallel;

import dev.cleat.Range;
import dev.cleat.Resource;
import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.ir.DebugInfo;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.IrUnit;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.codegen.KernelGenerator;
import dev.cleat.internal.ir.pass.LiftedFunction;
import dev.cleat.internal.ir.pass.LiteralLifter;
import dev.cleat.internal.ir.pass.Passes;
import dev.cleat.internal.ir.range.RangeProver;
import dev.cleat.internal.launch.ApiUnwrapper;
import dev.cleat.internal.launch.NdRange;
import dev.cleat.internal.range.launch.ProofResult;
import org.jspecify.annotations.Nullable;

/**
 * A kernel in the IR, analysed and ready to launch on any context. It refers to no context and to
 * no argument, so a front end can keep it for as long as the user's code exists. Thread-safe.
 *
 * <p>Each launch evaluates the kernel's range proof, and runs a variant without the checks that it
 * proves. Kernels with the same structure share their programs through the {@link ProgramCache}.
 */
public final class ParallelKernel {
  private final String name;
  private final int dimensionCount;
  private final ScalarType indexType;
  private final DebugInfo debugInfo;
  private final IrFunction optimized;
  private final ParameterList parameters;
  private final RangeProver prover;
  private final VariantCache variants;

  private ParallelKernel(IrUnit unit, int dimensionCount, ScalarType indexType) {
    this.debugInfo = unit.debugInfo();
    this.name = debugInfo.name();
    this.dimensionCount = dimensionCount;
    this.indexType = indexType;
    optimized = Passes.optimize(unit.function());
    LiftedFunction lifted = LiteralLifter.lift(optimized);
    var traits = new KernelTraits(lifted.function(), debugInfo, dimensionCount);
    parameters = new ParameterList(lifted, debugInfo);
    prover = new RangeProver(lifted.function());
    variants = new VariantCache(prover, traits);
  }

  /**
   * Optimizes and analyses a kernel. This needs no device, and builds nothing.
   *
   * @param unit a function with no results
   * @param dimensionCount the number of dimensions that each range must have
   * @param indexType int or long: the type that must hold each index of a range
   * @throws IllegalArgumentException if some work-items of a group might skip a barrier
   */
  public static ParallelKernel compile(IrUnit unit, int dimensionCount, ScalarType indexType) {
    return LargeStack.call(() -> new ParallelKernel(unit, dimensionCount, indexType));
  }

  /**
   * Launches the kernel on the current thread's queue. If it writes a Java array, this waits for it
   * and stores the results, or else throws and leaves all arrays unchanged.
   *
   * @param arguments one for each parameter: a boxed number, character or boolean for a scalar; a
   *     buffer or a Java array for a global array; and a length or a {@code Local} for a local
   *     array
   * @throws IllegalArgumentException if the range or an argument does not suit the kernel
   */
  public void run(DeviceContext context, Range range, @Nullable Object... arguments) {
    NdRange ndRange = ApiUnwrapper.get().unwrapRange(range);
    checkRange(ndRange);
    var launch = new Launch(context, name, ndRange, parameters.getCount());
    parameters.convertArguments(arguments, launch);
    if (range.count() == 0) {
      context.getEngine().checkOpen();
      return;
    }
    ProofResult proof = prover.evaluate(launch);
    launch.prepare(variants.selectVariant(proof));
    HostArrays hostArrays = launch.findHostArrays();
    if (hostArrays == null) {
      launch.submit(proof.isFaultExpected());
      return;
    }
    try (hostArrays) {
      hostArrays.upload(prover.findFootprints(launch), launch);
      launch.submit(proof.isFaultExpected());
      // A kernel writes nothing if its stores follow a certain fault, which this call must throw.
      if (hostArrays.isWritten() || !parameters.hasWrittenArray()) {
        hostArrays.download();
      }
    }
  }

  /** As the other form, for other modules. {@code context} must be a {@code dev.cleat.Context}. */
  public void run(Resource context, Range range, @Nullable Object... arguments) {
    run(ApiUnwrapper.get().unwrapContext(context), range, arguments);
  }

  /** Returns the kernel in OpenCL C, with the user's names and with all its checks. */
  public String getSource() {
    return LargeStack.call(() -> KernelGenerator.formatReadable(optimized, debugInfo));
  }

  private void checkRange(NdRange range) {
    if (range.getDimensionCount() != dimensionCount) {
      throw new IllegalArgumentException(
          "%s takes %s, so range must have as many dimensions, but was %s."
              .formatted(
                  name, dimensionCount == 1 ? "1 index" : dimensionCount + " indices", range));
    }
    for (int d = 0; d < dimensionCount; d++) {
      long lastIndex = range.offset()[d] + range.globalSize()[d] - 1;
      if (lastIndex > indexType.getMaxValue()) {
        throw new IllegalArgumentException(
            "%s takes int indices, but the range %s has the index %s. Use long indices."
                .formatted(name, range, lastIndex));
      }
    }
  }
}
