package dev.cleat.internal.launch;

import dev.cleat.internal.build.BuildRequest;
import dev.cleat.internal.build.CompiledProgram;
import dev.cleat.internal.build.ProgramBuilder;
import dev.cleat.internal.build.ProgramParser;
import dev.cleat.internal.clc.pass.EmbeddedVariants;
import dev.cleat.internal.clc.pass.HiddenParameter;
import dev.cleat.internal.clc.pass.PassPipeline;
import dev.cleat.internal.clc.pass.VariantSource;
import dev.cleat.internal.clc.pass.VariantSpec;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.memory.Cleanup;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Builds the variants of one kernel on first use, and owns them. It is thread-safe. */
final class KernelVariants implements AutoCloseable {
  /** After this many variants that differ only in their checked sites, the next checks all. */
  private static final int MAX_PARTIAL_VARIANT_COUNT = 4;

  /** The registers that the work-items of one group share on NVIDIA's GPUs. */
  private static final long REGISTERS_PER_GROUP = 1 << 16;

  /**
   * The inputs of a variant's build.
   *
   * @param maxRegisterCount the registers that a work-item may use, or 0 for no limit
   */
  private record Key(VariantSpec spec, long maxRegisterCount) {
    BitSet getCheckedSites() {
      return spec.checks() == null ? new BitSet() : spec.checks().checkedSites();
    }

    Key withCheckedSites(BitSet checkedSites) {
      VariantSpec.Checks checks = Objects.requireNonNull(spec.checks());
      return new Key(
          spec.withChecks(
              new VariantSpec.Checks(
                  checks.sites(), checkedSites, checks.hasOffsets(), checks.targetsCpu())),
          maxRegisterCount);
    }
  }

  private final DeviceContext context;
  private final BuildRequest request;
  private final ProgramParser parser;
  private final String kernelName;
  private final KernelVariant original;
  private final Map<Key, KernelVariant> variants = new HashMap<>();
  private final List<Cleanup> cleanups = new ArrayList<>();

  /**
   * The variants that came with the program. Each serves only a launch that needs all its checks.
   */
  private final Map<Key, KernelVariant> embeddedVariants = new HashMap<>();

  private boolean isClosed;

  KernelVariants(CompiledProgram program, String kernelName, NativeKernel original) {
    this.context = program.getContext();
    this.request = program.getRequest();
    this.parser = program.getParser();
    this.kernelName = kernelName;
    this.original = new KernelVariant(original, List.of(), null);
    EmbeddedVariants.Variant embedded =
        program.getEmbeddedVariants().findVariant(kernelName).orElse(null);
    if (embedded != null) {
      NativeKernel handle = program.createKernelHandle(embedded.kernelName());
      embeddedVariants.put(
          new Key(embedded.spec(), 0),
          context.callUnscoped(
              () -> adoptVariant(handle, embedded.hiddenParameters(), embedded.spec())));
    }
  }

  /**
   * Returns a variant that is as {@code spec} describes, except that it may check more sites.
   *
   * @param groupSize the number of work-items in a group of the launch
   * @throws dev.cleat.internal.clc.UnsupportedSourceException if a pass cannot be applied
   * @throws dev.cleat.BuildException if the driver rejects the variant
   */
  KernelVariant getOrBuild(VariantSpec spec, long groupSize) {
    if (spec.checks() == null
        && spec.padding() == null
        && spec.partitionedParameters() == null
        && !spec.capturesPrintf()) {
      return original;
    }
    return getOrBuild(new Key(spec, computeMaxRegisterCount(groupSize)));
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    cleanups.forEach(Cleanup::close);
  }

  /**
   * Only NVIDIA runs groups that exceed the kernel's reported limit, if the registers suffice. A
   * variant can need more of them than the original, so the compiler is given the limit.
   */
  private long computeMaxRegisterCount(long groupSize) {
    return groupSize > original.handle().maxWorkGroupSize
        ? REGISTERS_PER_GROUP / Long.highestOneBit(2 * groupSize - 1)
        : 0;
  }

  private synchronized KernelVariant getOrBuild(Key requested) {
    KernelVariant exact = embeddedVariants.getOrDefault(requested, variants.get(requested));
    if (exact != null) {
      return exact;
    }
    Key key = requested.getCheckedSites().isEmpty() ? requested : selectSuperset(requested);
    return variants.computeIfAbsent(key, _ -> context.callUnscoped(() -> buildVariant(key)));
  }

  /** Returns the built variant with the fewest checks that serves, or else the one to build. */
  private Key selectSuperset(Key requested) {
    BitSet requiredSites = requested.getCheckedSites();
    List<Key> siblings =
        variants.keySet().stream()
            .filter(key -> !key.getCheckedSites().isEmpty())
            .filter(key -> key.withCheckedSites(requiredSites).equals(requested))
            .toList();
    BitSet allSites = Objects.requireNonNull(requested.spec.checks()).sites().selectAll();
    return siblings.stream()
        .filter(key -> requiredSites.stream().allMatch(key.getCheckedSites()::get))
        .min(Comparator.comparingInt(key -> key.getCheckedSites().cardinality()))
        .orElse(
            siblings.size() < MAX_PARTIAL_VARIANT_COUNT
                ? requested
                : requested.withCheckedSites(allSites));
  }

  private KernelVariant buildVariant(Key key) {
    if (isClosed) {
      throw new IllegalStateException("The kernel " + kernelName + " is closed.");
    }
    VariantSource variant = PassPipeline.createVariant(parser.parse(), kernelName, key.spec);
    BuildRequest variantRequest = request.withSource(variant.source());
    if (key.maxRegisterCount != 0) {
      variantRequest = variantRequest.withOption("-cl-nv-maxrregcount=" + key.maxRegisterCount);
    }
    try (CompiledProgram program = ProgramBuilder.buildVerbatim(context, variantRequest)) {
      return adoptVariant(
          program.createKernelHandle(kernelName), variant.hiddenParameters(), key.spec);
    }
  }

  /** Takes ownership of {@code handle}. */
  private KernelVariant adoptVariant(
      NativeKernel handle, List<HiddenParameter> hiddenParameters, VariantSpec spec) {
    cleanups.add(context.registerResource(this, context.getEngine().wrapWithLock(handle::release)));
    VariantSpec.Checks checks = spec.checks();
    return new KernelVariant(
        handle,
        hiddenParameters,
        checks == null || checks.checkedSites().isEmpty()
            ? null
            : new FaultDecoder(kernelName, request.source(), spec));
  }
}
