package dev.cleat.internal.partition;

import dev.cleat.BuildException;
import dev.cleat.Range;
import dev.cleat.Resource;
import dev.cleat.internal.build.BuildRequest;
import dev.cleat.internal.build.CompiledProgram;
import dev.cleat.internal.build.ParameterTypes;
import dev.cleat.internal.build.ProgramBuilder;
import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.analysis.KernelFeatures;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.pass.VariantSpec;
import dev.cleat.internal.clc.pass.bounds.BoundsPass;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.launch.ApiUnwrapper;
import dev.cleat.internal.launch.CompiledKernel;
import dev.cleat.internal.launch.NdRange;
import dev.cleat.internal.launch.ParameterBinder;
import dev.cleat.internal.launch.Partition;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A kernel that is rebuilt to run one partition of a range on slices of its buffers. {@code
 * dev.cleat.split} uses it to divide a launch among devices.
 *
 * <p>A work-item's <em>linear ID</em> counts from global ID 0, with dimension 0 varying fastest.
 * Each work-item owns an equal share of every <em>partitioned</em> parameter, in that order. A
 * partition's buffer has only the shares from its first work-item to its last, and the device
 * checks every access. {@code get_group_id}, {@code get_global_size} and the related functions
 * return the values of the whole range.
 */
public final class PartitionedKernel implements Resource {
  private final CompiledKernel kernel;
  private final List<String> partitionedParameters;
  private final boolean dependsOnLocalSize;

  private PartitionedKernel(
      CompiledProgram program, CompiledKernel original, Set<String> wholeInputs) {
    ParsedProgram parsed = program.getParser().parse();
    Declaration.Function definition = parsed.getKernel(original.getName());
    KernelFeatures features = new KernelFeatures(parsed, definition);
    features.checkNoProgramVariables();
    features
        .findOpaqueCode()
        .ifPresent(cause -> {
          throw cause;
        });
    BitSet atomicParameters =
        findAtomicParameters(CheckSites.find(parsed.unit(), definition.name()));
    List<Integer> indices = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (int i = 0; i < definition.parameters().size(); i++) {
      ParameterBinder binder = original.getBinders().get(i);
      String name = binder.getParameter().name();
      Location location = definition.parameters().get(i).location();
      if (ParameterTypes.isImage(binder.getParameter().typeName())) {
        throw new UnsupportedSourceException(
            "it takes the image " + name + ". Use a buffer", location);
      } else if (atomicParameters.get(i) && binder.isWritable()) {
        throw new UnsupportedSourceException(
            "it uses atomics on " + name + ", and devices do not share their memory", location);
      }
      // After a barrier, one work-item's invalid read could cause a false report in another.
      if (binder.isWritable()
          || (isGlobal(binder) && !features.usesBarriers() && !wholeInputs.contains(name))) {
        indices.add(i);
        names.add(name);
      }
    }
    this.partitionedParameters = List.copyOf(names);
    this.dependsOnLocalSize = features.dependsOnLocalSize();
    this.kernel =
        new CompiledKernel(
            program, original.getName(), VariantSpec.ORIGINAL.withPartitionedParameters(indices));
  }

  /**
   * Rebuilds a kernel. All its outputs are partitioned, and so is each global input that can be.
   *
   * @param kernel a {@code dev.cleat.Kernel}
   * @param context the {@code dev.cleat.Context} to build in, which need not be the kernel's
   * @param wholeInputs the names of the inputs that must not be partitioned
   * @throws IllegalArgumentException if an access to an output cannot be checked
   */
  public static PartitionedKernel of(Resource kernel, Resource context, Set<String> wholeInputs) {
    CompiledKernel original = ApiUnwrapper.get().unwrapKernel(kernel);
    DeviceContext target = ApiUnwrapper.get().unwrapContext(context);
    String errorPrefix = original.getName() + " cannot be split: ";
    BuildRequest request = original.getRequest().withBoundsChecks();
    try (CompiledProgram program = ProgramBuilder.buildOriginal(target, request)) {
      return new PartitionedKernel(program, original, wholeInputs);
    } catch (BuildException e) {
      throw new IllegalArgumentException(
          errorPrefix + "it does not build on " + target.getDevice().name + ".\n" + e.getMessage(),
          e);
    } catch (UnsupportedSourceException e) {
      throw new IllegalArgumentException(errorPrefix + e.getReason() + ".");
    }
  }

  /** Returns the linear ID of the first work-item of {@code partition}. */
  public static long getFirstLinearId(Range whole, Range partition) {
    return toLinearId(whole, partition.offsets()::get);
  }

  /** Returns 1 + the linear ID of the last work-item of {@code partition}, which is not empty. */
  public static long getEndLinearId(Range whole, Range partition) {
    return toLinearId(whole, d -> partition.offsets().get(d) + partition.sizes().get(d) - 1) + 1;
  }

  public List<String> getPartitionedParameters() {
    return partitionedParameters;
  }

  /** Whether the results may depend on the local size, which all partitions must then share. */
  public boolean dependsOnLocalSize() {
    return dependsOnLocalSize;
  }

  /**
   * Runs one partition, and waits for it.
   *
   * @param partition a box within {@code whole} that starts on a work-group boundary
   * @param outputExecutor receives the task that delivers the partition's printf output
   * @return a parameter that a work-item accessed outside its share, with that work-item's linear
   *     ID. Unless this map is empty, the outputs are invalid.
   * @throws IndexOutOfBoundsException if any other access is out of bounds
   */
  public Map<String, Long> runPartition(
      Range whole, Range partition, Executor outputExecutor, @Nullable Object... arguments) {
    long shareCount = getEndLinearId(whole, partition) - getFirstLinearId(whole, partition);
    NdRange wholeRange = ApiUnwrapper.get().unwrapRange(whole);
    try {
      Runnable outputDelivery =
          kernel.runDeferringOutput(partition, arguments, new Partition(wholeRange, shareCount));
      if (outputDelivery != null) {
        outputExecutor.execute(outputDelivery);
      }
      Engine engine = kernel.getContext().getEngine();
      engine.finish(engine.queues.getCurrentEndPoint());
      return Map.of();
    } catch (Partition.Violation violation) {
      return Map.of(
          kernel.getBinders().get(violation.getParameterIndex()).getParameter().name(),
          toLinearId(whole, violation::getGlobalId));
    }
  }

  @Override
  public boolean isClosed() {
    return kernel.isClosed();
  }

  @Override
  public void close() {
    kernel.close();
  }

  private static BitSet findAtomicParameters(CheckSites sites) {
    BitSet atomicSites = new BitSet();
    for (CheckSite site : sites.getSites()) {
      atomicSites.set(
          site.index(),
          site.node() instanceof Expression.BuiltinCall call && call.name().startsWith("atom"));
    }
    return BoundsPass.findAccessedParameters(sites, atomicSites);
  }

  private static boolean isGlobal(ParameterBinder binder) {
    return binder.getParameter().addressSpace().equals("global");
  }

  private static long toLinearId(Range whole, IntToLongFunction globalId) {
    List<Long> offsets = whole.offsets();
    List<Long> sizes = whole.sizes();
    long linearId = 0;
    for (int d = sizes.size() - 1; d >= 0; d--) {
      long extent = offsets.get(d) + sizes.get(d);
      linearId = Math.addExact(Math.multiplyExact(linearId, extent), globalId.applyAsLong(d));
    }
    return linearId;
  }
}
