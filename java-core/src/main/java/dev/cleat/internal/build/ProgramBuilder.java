package dev.cleat.internal.build;

import dev.cleat.BuildException;
import dev.cleat.Diagnostic;
import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.RecursionFilter;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.analysis.RecursionFinder;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.pass.EmbeddedVariants;
import dev.cleat.internal.clc.pass.PrintfCalls;
import dev.cleat.internal.clc.pass.VariantSpec;
import dev.cleat.internal.clc.preprocess.BranchGuard;
import dev.cleat.internal.clc.preprocess.Preprocessor;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.engine.Engine;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entry point for builds. It checks recursion and printf, calls the {@link ProgramCompiler} and
 * reports the warnings. Each method throws {@link BuildException} if the program does not build.
 */
public final class ProgramBuilder {
  /**
   * Precedes a program whose printing kernels run only as variants. The compiler still checks the
   * arguments, but does not warn about formats or emit calls, some of which drivers reject.
   */
  private static final String DISABLE_PRINTF =
      """
      #pragma clang diagnostic ignored "-Wformat"
      #ifndef printf
      #define printf(...) (0 ? printf(__VA_ARGS__) : 0)
      #endif
      """;

  /** A larger program is likely to have kernels that are never launched. */
  private static final int MAX_KERNEL_COUNT_FOR_EMBEDDING = 4;

  private ProgramBuilder() {}

  /** Builds {@code source}, applies {@code -w} and {@code -Werror}, and reports the warnings. */
  public static CompiledProgram build(DeviceContext context, SourceSpec source) {
    BuildRequest request = source.createBuildRequest();
    CompiledProgram program = buildOriginal(context, request);
    if (request.hasOption("-w")) {
      program.clearDiagnostics();
    } else if (request.hasOption("-Werror")
        && program.getDiagnostics().stream()
            .anyMatch(diagnostic -> diagnostic.severity().equals("warning"))) {
      program.close();
      throw new BuildException(
          request.name(),
          ProgramCompiler.CL_BUILD_PROGRAM_FAILURE,
          program.getDiagnostics(),
          "-Werror treats these warnings as errors.");
    }
    context.getSinks().reportWarnings(program.getDiagnostics());
    return program;
  }

  /**
   * Builds a user's program. If its printf calls cannot be captured, it keeps the driver's printf
   * and gets a warning.
   */
  public static CompiledProgram buildOriginal(DeviceContext context, BuildRequest request) {
    ProgramParser parser = new ProgramParser(context, request);
    while (true) {
      try {
        return PrintfCalls.isMentionedIn(request.source(), request.options())
            ? buildPrinting(context, request, parser)
            : buildWithVariants(context, request, parser);
      } catch (BuildException e) {
        if (!BranchGuard.hasFailed(e.log()) || !parser.discardResult()) {
          throw e;
        }
      }
    }
  }

  /** Builds generated code, such as a kernel variant, with only the driver workarounds. */
  public static CompiledProgram buildVerbatim(DeviceContext context, BuildRequest request) {
    Engine engine = context.getEngine();
    ProgramParser parser = new ProgramParser(context, request);
    FlattenedSource source = Preprocessor.hideOptionMacros(request.source(), request.options());
    BuildRequest compiled = request.withSource(source);
    ProgramCompiler compiler = new ProgramCompiler(engine.context, compiled);
    return engine.callWhileOpen(() ->
        new CompiledProgram(
            context, request, compiled, compiler.loadOrCompile(() -> {}), parser, null));
  }

  private static CompiledProgram buildPrinting(
      DeviceContext context, BuildRequest request, ProgramParser parser) {
    PrintfCalls calls;
    try {
      calls = new PrintfCalls(parser.parse());
    } catch (UnsupportedSourceException e) {
      CompiledProgram program = compileGuarded(context, request, "", "", parser, null);
      program.addDiagnostic(createDriverPrintfWarning(request.source(), e));
      return program;
    }
    try {
      return compileGuarded(context, request, DISABLE_PRINTF, "", parser, calls);
    } catch (BuildException _) {
      // The errors must not mention the macro, which also breaks a prototype of printf.
      return compileGuarded(context, request, "", "", parser, calls);
    }
  }

  /** Builds a program together with the checked variants that its launches are likely to need. */
  private static CompiledProgram buildWithVariants(
      DeviceContext context, BuildRequest request, ProgramParser parser) {
    if (!request.checksBounds()) {
      return compileChecked(context, request, request, parser, null);
    }
    EmbeddedVariants variants = predictVariants(context, request, parser);
    if (!variants.isEmpty()) {
      String suffix = variants.formatText(parser.findExpansion().orElseThrow().macroNames());
      try {
        CompiledProgram program = compileGuarded(context, request, "", suffix, parser, null);
        program.setEmbeddedVariants(variants);
        return program;
      } catch (BuildException _) {
        // Only the original can tell whether the error is the user's.
      }
    }
    return compileGuarded(context, request, "", "", parser, null);
  }

  private static EmbeddedVariants predictVariants(
      DeviceContext context, BuildRequest request, ProgramParser parser) {
    EmbeddedVariants variants = new EmbeddedVariants();
    List<Declaration.Function> kernels =
        parser.tryParse().stream()
            .flatMap(program -> program.unit().getFunctions().stream())
            .filter(Declaration.Function::isKernel)
            .toList();
    if (request.ptxEdit() != null || kernels.size() > MAX_KERNEL_COUNT_FOR_EMBEDDING) {
      return variants;
    }
    for (Declaration.Function kernel : kernels) {
      try {
        KernelAnalysis analysis = parser.analyzeKernel(kernel.name());
        BitSet unproven = analysis.predictUnprovenSites();
        if (!unproven.isEmpty() || !analysis.isOriginalUsable()) {
          VariantSpec.Checks checks =
              new VariantSpec.Checks(
                  analysis.getSites(), unproven, false, context.getDevice().isCpu);
          variants.tryAdd(parser.parse(), kernel.name(), VariantSpec.ORIGINAL.withChecks(checks));
        }
      } catch (UnsupportedSourceException _) {
        // An instance of the kernel reports that it cannot be checked.
      }
    }
    return variants;
  }

  /** Compiles the user's text with its {@link BranchGuard}, between a prefix and a suffix. */
  private static CompiledProgram compileGuarded(
      DeviceContext context,
      BuildRequest request,
      String prefix,
      String suffix,
      ProgramParser parser,
      @Nullable PrintfCalls calls) {
    FlattenedSource guarded =
        parser.findExpansion().map(Preprocessor.Expansion::guarded).orElse(request.source());
    BuildRequest compiled = request.withSource(guarded.withText(prefix + guarded.text() + suffix));
    return compileChecked(context, request, compiled, parser, calls);
  }

  /** Compiles {@code compiled} as the program {@code original}, unless that is recursive. */
  private static CompiledProgram compileChecked(
      DeviceContext context,
      BuildRequest original,
      BuildRequest compiled,
      ProgramParser parser,
      @Nullable PrintfCalls calls) {
    Engine engine = context.getEngine();
    ProgramCompiler compiler =
        new ProgramCompiler(
            engine.context, compiled, () -> new ProgramParser(context, compiled).tryParse());
    Runnable beforeCompile = () -> rejectRecursion(context, original, parser);
    return engine.callWhileOpen(() ->
        new CompiledProgram(
            context, original, compiled, compiler.loadOrCompile(beforeCompile), parser, calls));
  }

  private static Diagnostic createDriverPrintfWarning(
      FlattenedSource source, UnsupportedSourceException cause) {
    return source.createDiagnostic(
        Diagnostic::new,
        "warning",
        cause.getLocation(),
        "this program uses the driver's printf, which is unchecked and writes to the process's"
            + " standard output, because "
            + cause.getReason());
  }

  /**
   * OpenCL C forbids recursion, but PoCL's compiler overflows its stack instead of reporting it. A
   * checked program is parsed in any case, and any other only if it may be recursive.
   */
  private static void rejectRecursion(
      DeviceContext context, BuildRequest request, ProgramParser parser) {
    FlattenedSource source = request.source();
    if (!context.getDevice().quirks.crashesOnRecursion()
        || !(request.checksBounds() || RecursionFilter.mayRecurse(source.text()))) {
      return;
    }
    // PoCL renames each built-in function with a macro.
    Predicate<String> isBuiltin = name -> CompilerProbe.isMacroDefined(context, request, name);
    List<Diagnostic> errors =
        parser.tryParse().or(parser::parseApproximately).stream()
            .flatMap(program -> RecursionFinder.findRecursiveCalls(program, isBuiltin).stream())
            .map(call ->
                source.<Diagnostic>createDiagnostic(
                    Diagnostic::new,
                    "error",
                    call.location(),
                    "OpenCL C has no recursion; rewrite " + call.callee().name() + " as a loop"))
            .toList();
    if (!errors.isEmpty()) {
      throw new BuildException(
          request.name(), ProgramCompiler.CL_BUILD_PROGRAM_FAILURE, errors, "");
    }
  }
}
