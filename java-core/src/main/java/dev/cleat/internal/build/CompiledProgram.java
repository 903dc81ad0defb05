package dev.cleat.internal.build;

import dev.cleat.Diagnostic;
import dev.cleat.internal.clc.pass.EmbeddedVariants;
import dev.cleat.internal.clc.pass.PrintfCalls;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.driver.NativeKernel.ParameterInfo;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.memory.Cleanup;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Owns a built driver program, and holds its kernel signatures and diagnostics. */
public final class CompiledProgram implements AutoCloseable {
  /** PoCL prepends this to a kernel or parameter that is named like a built-in, such as step. */
  private static final String POCL_NAME_PREFIX = "_cl_";

  private final DeviceContext context;
  private final BuildRequest request;
  private final ProgramCompiler.Result result;
  private final ProgramParser parser;
  private final @Nullable PrintfCalls printfCalls;
  private final TypeProbe typeProbe;
  private final Cleanup cleanup;

  /** Modified only by {@link ProgramBuilder}, before it returns the program. */
  private final List<Diagnostic> diagnostics;

  /** Set only by {@link ProgramBuilder}, before it returns the program. */
  private EmbeddedVariants embeddedVariants = new EmbeddedVariants();

  /** {@code compiledRequest} has the text that the driver got, to which its log refers. */
  CompiledProgram(
      DeviceContext context,
      BuildRequest request,
      BuildRequest compiledRequest,
      ProgramCompiler.Result result,
      ProgramParser parser,
      @Nullable PrintfCalls printfCalls) {
    this.parser = parser;
    this.printfCalls = printfCalls;
    this.context = context;
    this.request = request;
    this.result = result;
    this.diagnostics = new ArrayList<>(compiledRequest.parseDiagnostics(result.log()));
    if (printfCalls != null) {
      diagnostics.addAll(printfCalls.findWarnings(Diagnostic::new));
      diagnostics.sort(
          Comparator.comparing(Diagnostic::file)
              .thenComparingInt(Diagnostic::line)
              .thenComparingInt(Diagnostic::column));
    }
    this.typeProbe = new TypeProbe(context, request, result.signatures().values());
    this.cleanup =
        context.registerResource(this, context.getEngine().wrapWithLock(result.program()::release));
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

  /** Returns null if the program does not print, or uses the driver's printf. */
  public @Nullable PrintfCalls getPrintfCalls() {
    return printfCalls;
  }

  /** Returns the checked variants that were built together with the original. */
  public EmbeddedVariants getEmbeddedVariants() {
    return embeddedVariants;
  }

  public TypeProbe getTypeProbe() {
    return typeProbe;
  }

  /** Returns the warnings and notes of the compiler and of the printf pass. */
  public List<Diagnostic> getDiagnostics() {
    return List.copyOf(diagnostics);
  }

  public String getLog() {
    return result.log();
  }

  public boolean isFromCache() {
    return result.isFromCache();
  }

  /** Returns the kernel names as in the source, sorted. */
  public List<String> getKernelNames() {
    return result.signatures().keySet().stream()
        .map(CompiledProgram::toSourceName)
        .sorted()
        .toList();
  }

  /** Returns the name of the only kernel, or throws {@link IllegalArgumentException}. */
  public String getOnlyKernelName() {
    if (result.signatures().size() != 1) {
      throw new IllegalArgumentException(
          describeKernels() + (result.signatures().isEmpty() ? "" : " Pass the name of one."));
    }
    return getKernelNames().getFirst();
  }

  /** Returns a kernel's parameters as in the source, or nothing if there is no such kernel. */
  public Optional<List<ParameterInfo>> findParameters(String kernelName) {
    List<ParameterInfo> reported = result.signatures().get(toDriverName(kernelName));
    if (reported == null) {
      return Optional.empty();
    }
    List<ParameterInfo> parameters = new ArrayList<>();
    for (ParameterInfo parameter : reported) {
      String name = toSourceName(parameter.name());
      parameters.add(
          new ParameterInfo(
              parameter.addressSpace(), parameter.typeName(), name, parameter.isReadOnly()));
    }
    return Optional.of(parameters);
  }

  /** Returns a sentence that lists the kernels, for an error message. */
  public String describeKernels() {
    return request.name()
        + (result.signatures().isEmpty()
            ? " has no kernels. A kernel's definition starts with `kernel void`."
            : " has the kernels " + String.join(", ", getKernelNames()) + ".");
  }

  /** Creates a driver kernel, which the caller must release. It outlives this program. */
  public NativeKernel createKernelHandle(String kernelName) {
    Engine engine = context.getEngine();
    synchronized (engine.lock) {
      engine.checkOpen();
      if (isClosed()) {
        throw new IllegalStateException("The program " + request.name() + " is closed.");
      }
      return new NativeKernel(
          result.program(),
          SourceWorkarounds.encodeIdentifiers(toDriverName(kernelName), context.getDevice()));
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
  }

  void setEmbeddedVariants(EmbeddedVariants variants) {
    embeddedVariants = variants;
  }

  void addDiagnostic(Diagnostic diagnostic) {
    diagnostics.add(diagnostic);
  }

  void clearDiagnostics() {
    diagnostics.clear();
  }

  private static String toSourceName(String driverName) {
    return driverName.startsWith(POCL_NAME_PREFIX)
        ? driverName.substring(POCL_NAME_PREFIX.length())
        : driverName;
  }

  private String toDriverName(String sourceName) {
    return result.signatures().containsKey(sourceName) || EmbeddedVariants.isVariantName(sourceName)
        ? sourceName
        : POCL_NAME_PREFIX + sourceName;
  }
}
