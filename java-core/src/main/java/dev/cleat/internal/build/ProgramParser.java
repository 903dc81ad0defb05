package dev.cleat.internal.build;

import dev.cleat.BuildException;
import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.analysis.KernelFeatures;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.parse.Parser;
import dev.cleat.internal.clc.preprocess.Preprocessor;
import dev.cleat.internal.context.DeviceContext;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Preprocesses and parses a program on first use, and keeps the result. It is thread-safe. */
public final class ProgramParser {
  private final DeviceContext context;
  private final BuildRequest request;
  private final Map<Symbol.Function, KernelAnalysis> analyses = new HashMap<>();
  private boolean probesAllNames;
  private Preprocessor.@Nullable Expansion expansion;
  private @Nullable ParsedProgram program;
  private @Nullable UnsupportedSourceException failure;

  ProgramParser(DeviceContext context, BuildRequest request) {
    this.context = context;
    this.request = request;
  }

  /**
   * Returns the parsed program.
   *
   * @throws UnsupportedSourceException if it cannot be preprocessed or parsed
   */
  public synchronized ParsedProgram parse() {
    if (failure != null) {
      throw failure;
    }
    if (program == null) {
      try {
        expansion = preprocess();
        program = parseText(expansion.expanded().text());
      } catch (UnsupportedSourceException e) {
        failure = e;
        throw e;
      }
    }
    return program;
  }

  /** Returns the parsed program, or nothing where {@link #parse} throws. */
  public Optional<ParsedProgram> tryParse() {
    try {
      return Optional.of(parse());
    } catch (UnsupportedSourceException _) {
      return Optional.empty();
    }
  }

  /** Returns the features of a kernel, or nothing if its definition cannot be parsed. */
  public Optional<KernelFeatures> findFeatures(String kernelName) {
    try {
      return Optional.of(new KernelFeatures(parse(), parse().getKernel(kernelName)));
    } catch (UnsupportedSourceException _) {
      return Optional.empty();
    }
  }

  /**
   * Returns the analysis of a kernel, which all its instances share.
   *
   * @throws UnsupportedSourceException if the kernel cannot be checked
   */
  public synchronized KernelAnalysis analyzeKernel(String kernelName) {
    ParsedProgram parsed = parse();
    Declaration.Function kernel = parsed.getKernel(kernelName);
    return analyses.computeIfAbsent(
        kernel.symbol(), _ -> new KernelAnalysis(parsed, kernel, context.getDevice().quirks));
  }

  /** Returns the preprocessor's result, or nothing where {@link #parse} throws. */
  synchronized Optional<Preprocessor.Expansion> findExpansion() {
    return tryParse().map(_ -> expansion);
  }

  /**
   * Discards the result, since the compiler takes other branches. The next attempt asks the driver
   * about every macro, and after that {@link #parse} throws.
   *
   * @return false if there was no result to discard
   */
  synchronized boolean discardResult() {
    if (program == null) {
      return false;
    }
    if (probesAllNames) {
      failure =
          new UnsupportedSourceException(
              "the compiler evaluates one of its #if conditions differently than Cleat",
              request.source().findFirstCodeLocation());
    }
    probesAllNames = true;
    program = null;
    analyses.clear();
    return true;
  }

  /**
   * Parses a program that {@link #parse} rejects, without its computed includes. The result may
   * lack code, so it can only serve to find errors.
   */
  synchronized Optional<ParsedProgram> parseApproximately() {
    FlattenedSource source =
        new FlattenedSource(request.source().text(), request.source().files(), true);
    try {
      return Optional.of(parseText(expandMacros(request.withSource(source)).expanded().text()));
    } catch (BuildException | UnsupportedSourceException _) {
      return Optional.empty();
    }
  }

  private ParsedProgram parseText(String preprocessed) {
    int addressBits = (int) context.getDevice().addressBits;
    return new ParsedProgram(request.source(), Parser.parse(preprocessed, addressBits));
  }

  private Preprocessor.Expansion expandMacros(BuildRequest build) {
    return Preprocessor.process(
        build.source(), build.options(), new DeviceMacroProbe(context, build), probesAllNames);
  }

  private Preprocessor.Expansion preprocess() {
    try {
      return expandMacros(request);
    } catch (BuildException _) {
      throw new UnsupportedSourceException(
          "the compiler cannot report the macros that it tests",
          request.source().findFirstCodeLocation());
    }
  }
}
