package dev.cleat.internal.launch;

import dev.cleat.Diagnostic;
import dev.cleat.Range;
import dev.cleat.internal.build.BuildRequest;
import dev.cleat.internal.build.CompiledProgram;
import dev.cleat.internal.build.ParameterTypes;
import dev.cleat.internal.build.ProgramParser;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.analysis.PrivateMemory;
import dev.cleat.internal.clc.pass.PrintfCalls;
import dev.cleat.internal.clc.pass.VariantSpec;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.driver.NativeKernel.ParameterInfo;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.launch.KernelArgument.LocalMemoryArgument;
import dev.cleat.internal.memory.Cleanup;
import dev.cleat.internal.memory.Span.Access;
import java.lang.ref.Reference;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Owns a driver kernel, and launches it: converts the arguments, selects a variant, and then binds
 * and enqueues under the engine's lock. It is thread-safe.
 *
 * <p>The driver's argument list has the user's arguments, and then the variant's hidden ones.
 */
public final class CompiledKernel implements AutoCloseable {
  private final DeviceContext context;
  private final Engine engine;
  private final BuildRequest request;
  private final String name;
  private final List<Diagnostic> diagnostics;
  private final ParameterBinder[] binders;
  private final NativeKernel handle;
  private final LaunchValidator validator;
  private final ProgramParser parser;
  private final KernelVariants variants;
  private final LaunchPlanner planner;
  private final KernelChecks checks;
  private final VariantSelector selector;
  private final Cleanup cleanup;

  /** Null if the kernel has no image parameter, or is not checked. */
  private final @Nullable ImageFormatValidator imageValidator;

  /** Null if the kernel does not call Cleat's printf. */
  private final @Nullable PrintfLauncher printfLauncher;

  /** Creates an instance of the kernel {@code name}, which outlives {@code program}. */
  public CompiledKernel(CompiledProgram program, String name) {
    this(program, name, VariantSpec.ORIGINAL);
  }

  /** Creates an instance whose launches all run the passes of {@code requiredPasses}. */
  public CompiledKernel(CompiledProgram program, String name, VariantSpec requiredPasses) {
    this.context = program.getContext();
    this.engine = context.getEngine();
    this.request = program.getRequest();
    this.name = name;
    this.diagnostics = program.getDiagnostics();
    List<ParameterInfo> parameters = getParameters(program, name);
    this.parser = program.getParser();
    PrintfCalls printf = program.getPrintfCalls();
    this.printfLauncher =
        printf != null && printf.isUsedBy(name) ? new PrintfLauncher(context, name, printf) : null;
    this.checks = new KernelChecks(program, name);
    this.binders = createBinders(program, name, parameters, checks.findWrittenConstArguments());
    this.handle = program.createKernelHandle(name);
    ParsedProgram parsed = checks.isEnabled() ? parser.parse() : null;
    PrivateMemory privateMemory =
        parsed == null
            ? PrivateMemory.NONE
            : PrivateMemory.estimate(parsed, parsed.getKernel(name));
    this.validator = new LaunchValidator(name, context.getDevice(), handle, privateMemory);
    this.imageValidator =
        parsed != null
                && Stream.of(binders)
                    .anyMatch(binder -> ParameterTypes.isImage(binder.getParameter().typeName()))
            ? new ImageFormatValidator(parsed, name, binders)
            : null;
    this.variants = new KernelVariants(program, name, handle);
    VariantSpec baseSpec = requiredPasses.withPrintfCapture(printfLauncher != null);
    this.planner = new LaunchPlanner(program, name, handle, validator, baseSpec);
    this.selector = new VariantSelector(context.getDevice(), binders, planner, variants, checks);
    this.cleanup = context.registerResource(this, engine.wrapWithLock(handle::release));
  }

  public DeviceContext getContext() {
    return context;
  }

  public BuildRequest getRequest() {
    return request;
  }

  public ProgramParser getParser() {
    return parser;
  }

  public String getName() {
    return name;
  }

  /** Returns the diagnostics of its program, and the warning if it cannot be checked. */
  public List<Diagnostic> getDiagnostics() {
    return Stream.concat(diagnostics.stream(), checks.findWarning().stream()).toList();
  }

  public boolean isBoundsChecked() {
    return checks.isEnabled();
  }

  public List<ParameterBinder> getBinders() {
    return List.of(binders);
  }

  public NativeKernel getHandle() {
    return handle;
  }

  /** Returns the name and the parameters, such as {@code twice(global float* x)}. */
  public String getSignature() {
    return Stream.of(binders)
        .map(ParameterBinder::toString)
        .collect(Collectors.joining(", ", name + "(", ")"));
  }

  /** Enqueues a launch. If the kernel prints, waits for it and delivers the output. */
  public void run(Range range, @Nullable Object... values) {
    Runnable outputDelivery = runDeferringOutput(range, values, null);
    if (outputDelivery != null) {
      outputDelivery.run();
      engine.faults.checkForFaults(Thread.currentThread(), null, false);
    }
  }

  /**
   * Enqueues a launch, and waits for it if the kernel prints or a fault is expected. The fault of a
   * kernel that prints is left to the next wait, so that its output can be delivered first.
   *
   * @param partition null unless the kernel has partitioned parameters
   * @return the task that delivers the printf output, or null if there can be no output
   */
  public @Nullable Runnable runDeferringOutput(
      Range range, @Nullable Object[] values, @Nullable Partition partition) {
    KernelArgument[] arguments = convertArguments(values);
    if (range.count() == 0) {
      planner.getPlan(range); // It rejects an invalid local size.
      return null;
    }
    VariantSelector.Selection selection =
        selector.selectVariant(range, arguments, values, partition);
    if (printfLauncher != null) {
      return printfLauncher.launchAndCapture(outputBuffer ->
          new KernelLaunch(this, selection, arguments, outputBuffer, partition).submit());
    }
    new KernelLaunch(this, selection, arguments, null, partition).submit();
    if (selection.isFaultExpected()) {
      engine.finish(engine.queues.getCurrentEndPoint());
    }
    return null;
  }

  /** Checks {@code values} against the parameters, and converts them. */
  public KernelArgument[] convertArguments(@Nullable Object @Nullable [] values) {
    checkOpen();
    // Java passes a single null varargs value as a null array.
    @Nullable Object[] actual = values == null ? new Object[1] : values;
    if (actual.length != binders.length) {
      throw new IllegalArgumentException(
          "%s takes %s argument%s after the range, but got %s."
              .formatted(
                  getSignature(), binders.length, binders.length == 1 ? "" : "s", actual.length));
    }
    KernelArgument[] arguments = new KernelArgument[binders.length];
    long localMemoryBytes = 0;
    for (int i = 0; i < binders.length; i++) {
      arguments[i] = binders[i].convert(actual[i]);
      localMemoryBytes += arguments[i] instanceof LocalMemoryArgument local ? local.byteCount() : 0;
    }
    validator.checkLocalMemory(localMemoryBytes);
    if (imageValidator != null) {
      imageValidator.checkFormats(actual);
    }
    return arguments;
  }

  /** Returns the plan that {@link #run} uses for {@code range}. */
  public LaunchPlan getPlan(Range range) {
    return planner.getPlan(range);
  }

  /** Returns the explicit local size of {@code range}, or selects one that divides it. */
  public long[] computeUnpaddedLocalSize(Range range) {
    return planner.computeUnpaddedLocalSize(ApiUnwrapper.get().unwrapRange(range));
  }

  /** Binds {@code arguments}, and returns the driver's suggested local size if it has one. */
  public Optional<long[]> queryDriverLocalSize(Range range, KernelArgument[] arguments) {
    if (range.count() == 0 || printfLauncher != null) {
      return Optional.empty();
    }
    NdRange ndRange = ApiUnwrapper.get().unwrapRange(range);
    synchronized (engine.lock) {
      Access[] accesses = KernelLaunch.collectAccesses(arguments, null);
      engine.scheduler.prepareAccesses(accesses);
      bindArguments(handle, arguments, accesses);
      return handle.suggestLocalSize(
          engine.queues.getCurrentNativeQueue(), ndRange.offset(), ndRange.globalSize());
    }
  }

  public boolean isClosed() {
    try {
      return cleanup.isClosed();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public void close() {
    cleanup.close();
    variants.close();
  }

  private static List<ParameterInfo> getParameters(CompiledProgram program, String name) {
    return program
        .findParameters(name)
        .orElseThrow(() ->
            new IllegalArgumentException(
                "There is no kernel " + name + ". " + program.describeKernels()));
  }

  private static ParameterBinder[] createBinders(
      CompiledProgram program,
      String name,
      List<ParameterInfo> parameters,
      BitSet writtenConstArguments) {
    ParameterBinder[] binders = new ParameterBinder[parameters.size()];
    for (int i = 0; i < binders.length; i++) {
      binders[i] =
          new ParameterBinder(program, name, i, parameters.get(i), writtenConstArguments.get(i));
    }
    return binders;
  }

  LaunchValidator getValidator() {
    return validator;
  }

  /** Binds the user's arguments. The caller holds the engine's lock. */
  void bindArguments(NativeKernel target, KernelArgument[] arguments, Access[] accesses) {
    checkOpen();
    for (int i = 0; i < binders.length; i++) {
      arguments[i].bind(target, i, engine, accesses);
    }
    if (target == handle && handle.getParameterCount() > arguments.length) {
      handle.setScalar(0, Integer.BYTES, 0); // The parameter that DummyParameterPass has added.
    }
  }

  private void checkOpen() {
    if (isClosed()) {
      throw new IllegalStateException("The kernel " + name + " is closed.");
    }
  }
}
