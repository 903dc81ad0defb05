package dev.cleat.internal.build;

import dev.cleat.BuildException;
import dev.cleat.CleatException;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.pass.DummyParameterPass;
import dev.cleat.internal.clc.pass.EmbeddedVariants;
import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.driver.NativeKernel.ParameterInfo;
import dev.cleat.internal.driver.NativeProgram;
import dev.cleat.internal.driver.PoclSupport;
import dev.cleat.internal.driver.StatusCodes;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Turns one {@link BuildRequest} into a driver program, from the disk cache or from source. */
final class ProgramCompiler {
  /**
   * A built program, which the caller must release.
   *
   * @param signatures the parameters of each kernel, without those that Cleat has added
   */
  record Result(
      NativeProgram program,
      String log,
      Map<String, List<ParameterInfo>> signatures,
      boolean isFromCache) {}

  static final int CL_BUILD_PROGRAM_FAILURE = -11;
  private static final int CL_INVALID_BUILD_OPTIONS = -43;
  private static final int CL_SUCCESS = 0;
  private static final int MAX_RETRY_COUNT = 3;

  private final NativeContext context;
  private final NativeDevice device;
  private final BuildRequest request;
  private final Supplier<Optional<ParsedProgram>> parser;

  /** Creates a compiler for generated code, which needs no workaround on its tree. */
  ProgramCompiler(NativeContext context, BuildRequest request) {
    this(context, request, Optional::empty);
  }

  ProgramCompiler(
      NativeContext context, BuildRequest request, Supplier<Optional<ParsedProgram>> parser) {
    this.parser = parser;
    this.context = context;
    this.device = context.device;
    this.request = request;
  }

  /**
   * Loads the program from the disk cache, or compiles and stores it. Then applies the PTX edit.
   *
   * @param beforeCompile runs only on a cache miss, and may reject the source
   */
  Result loadOrCompile(Runnable beforeCompile) {
    Optional<String> key = request.computeCacheKey(device, ProgramCacheEntry.FORMAT);
    Result result =
        key.flatMap(DiskCache.USER::get)
            .flatMap(bytes -> loadEntry(ProgramCacheEntry.decode(bytes)))
            .orElseGet(() -> {
              beforeCompile.run();
              return compileSource(key.filter(_ -> DiskCache.USER.isUsable()));
            });
    UnaryOperator<String> ptxEdit = request.ptxEdit();
    return ptxEdit == null || !device.quirks.hasPtxBinaries()
        ? result
        : applyPtxEdit(result, ptxEdit);
  }

  /** Compiles from source, and stores the result if {@code cacheKey} is present. */
  Result compileSource(Optional<String> cacheKey) {
    String text = adaptSource();
    NativeProgram program = NativeProgram.fromSource(context, text);
    try {
      int status = buildProgram(program);
      for (int retry = 0; status != CL_SUCCESS && retry < MAX_RETRY_COUNT; retry++) {
        Optional<String> retryText =
            SourceWorkarounds.findRetrySource(text, program.getBuildLog(), device, parser);
        if (retryText.isEmpty()) {
          break;
        }
        NativeProgram failed = program;
        program = NativeProgram.fromSource(context, retryText.get());
        failed.release();
        status = buildProgram(program);
      }
      checkStatus(program, status);
      Map<String, List<ParameterInfo>> signatures = querySignatures(program);
      String log = SourceWorkarounds.readLog(program, context, text, request.options());
      Result result = new Result(program, log, signatures, false);
      if (!signatures.isEmpty() && cacheKey.isPresent()) {
        DiskCache.USER.put(cacheKey.get(), createEntry(result).encode());
      }
      PoclSupport.recordProgram(device);
      return result;
    } catch (RuntimeException e) {
      program.release();
      throw e;
    }
  }

  /**
   * To produce a binary, PoCL would compile every kernel and block all launches meanwhile. So its
   * entries have none, and PoCL finds the program in its own cache instead.
   */
  private ProgramCacheEntry createEntry(Result result) {
    byte[] binary =
        device.quirks.prefersSourceOverBinary() ? new byte[0] : result.program.getBinary();
    return new ProgramCacheEntry(result.log, result.signatures, binary);
  }

  private Optional<Result> loadEntry(ProgramCacheEntry entry) {
    Optional<NativeProgram> program =
        device.quirks.prefersSourceOverBinary()
            ? Optional.of(NativeProgram.fromSource(context, adaptSource()))
            : NativeProgram.fromBinary(context, entry.binary());
    return program
        .filter(this::buildOrRelease)
        .map(built -> new Result(built, entry.log(), entry.signatures(), true));
  }

  /** Releases {@code original}, and builds a program from its edited PTX. */
  private Result applyPtxEdit(Result original, UnaryOperator<String> edit) {
    String ptx;
    try {
      ptx = new String(original.program.getBinary(), StandardCharsets.UTF_8).replace("\0", "");
    } finally {
      original.program.release();
    }
    NativeProgram program =
        NativeProgram.fromBinary(context, (edit.apply(ptx) + "\0").getBytes(StandardCharsets.UTF_8))
            .orElseThrow(() ->
                new CleatException(
                    "The driver rejected the edited PTX of " + request.name() + "."));
    try {
      checkStatus(program, buildProgram(program));
      return new Result(program, original.log, original.signatures, original.isFromCache);
    } catch (RuntimeException e) {
      program.release();
      throw e;
    }
  }

  private Map<String, List<ParameterInfo>> querySignatures(NativeProgram program) {
    Map<String, List<ParameterInfo>> signatures = new LinkedHashMap<>();
    for (String name : program.getKernelNames()) {
      if (EmbeddedVariants.isVariantName(name)) {
        continue;
      }
      NativeKernel kernel = new NativeKernel(program, name);
      try {
        signatures.put(
            SourceWorkarounds.decodeIdentifiers(name, device),
            kernel.queryParameters().stream()
                .filter(parameter -> !parameter.name().equals(DummyParameterPass.DUMMY_PARAMETER))
                .map(this::decodeParameter)
                .toList());
      } finally {
        kernel.release();
      }
    }
    return signatures;
  }

  private ParameterInfo decodeParameter(ParameterInfo parameter) {
    return new ParameterInfo(
        parameter.addressSpace(),
        SourceWorkarounds.decodeIdentifiers(parameter.typeName(), device),
        SourceWorkarounds.decodeIdentifiers(parameter.name(), device),
        parameter.isReadOnly());
  }

  private String adaptSource() {
    return SourceWorkarounds.adaptSource(request.source(), request.options(), device);
  }

  /** Calls {@code clBuildProgram}, and returns its status. */
  private int buildProgram(NativeProgram program) {
    return program.build(SourceWorkarounds.adaptOptions(request.options(), device));
  }

  private boolean buildOrRelease(NativeProgram program) {
    boolean isBuilt = false;
    try {
      isBuilt = buildProgram(program) == CL_SUCCESS;
      return isBuilt;
    } finally {
      if (!isBuilt) {
        program.release();
      }
    }
  }

  private void checkStatus(NativeProgram program, int status) {
    if (status == CL_SUCCESS) {
      return;
    }
    String log = SourceWorkarounds.decodeIdentifiers(program.getBuildLog(), device);
    if (status == CL_INVALID_BUILD_OPTIONS) {
      log = "The driver rejected one of the options " + request.options() + "\n" + log;
    } else if (status != CL_BUILD_PROGRAM_FAILURE && log.isEmpty()) {
      StatusCodes.check("clBuildProgram", status);
    }
    throw new BuildException(request.name(), status, request.parseDiagnostics(log), log);
  }
}
