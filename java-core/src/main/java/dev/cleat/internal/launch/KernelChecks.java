package dev.cleat.internal.launch;

import dev.cleat.Diagnostic;
import dev.cleat.internal.build.BuildRequest;
import dev.cleat.internal.build.CompiledProgram;
import dev.cleat.internal.build.ProgramParser;
import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.analysis.ArgumentAccesses;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.context.OutputSinks;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Whether one kernel is bounds-checked, and its check sites. If the checks turn out to be
 * impossible, they are disabled with one warning. It is thread-safe.
 */
final class KernelChecks {
  private final BuildRequest request;
  private final ProgramParser parser;
  private final OutputSinks sinks;
  private final String kernelName;
  private volatile boolean isEnabled;
  private volatile @Nullable Diagnostic warning;

  private volatile @Nullable LaunchProver prover;

  // Guarded by this. An unchecked kernel is analyzed only if it gets an unaligned slice.
  private boolean isAnalyzed;
  private @Nullable CheckSites sites;
  private long @Nullable [] alignments;

  /** Analyzes the kernel if its source asks for checks. */
  KernelChecks(CompiledProgram program, String kernelName) {
    this.request = program.getRequest();
    this.parser = program.getParser();
    this.sinks = program.getContext().getSinks();
    this.kernelName = kernelName;
    this.isEnabled = request.checksBounds();
    if (isEnabled) {
      findSites();
    }
  }

  boolean isEnabled() {
    return isEnabled;
  }

  /** Returns the warning that says why the requested checks are disabled, if they are. */
  Optional<Diagnostic> findWarning() {
    return Optional.ofNullable(warning);
  }

  /** Returns the kernel's sites, or null if the bounds pass cannot be applied to it. */
  synchronized @Nullable CheckSites findSites() {
    if (!isAnalyzed) {
      try {
        sites = parser.analyzeKernel(kernelName).getSites();
        isAnalyzed = true;
      } catch (UnsupportedSourceException e) {
        disable(e);
      }
    }
    return sites;
  }

  /** Returns the arguments that a checked kernel may write by casting their const away. */
  BitSet findWrittenConstArguments() {
    CheckSites kernelSites = isEnabled ? findSites() : null;
    return kernelSites == null
        ? new BitSet()
        : ArgumentAccesses.findWrittenConstArguments(kernelSites);
  }

  /** Returns whether a checked kernel needs a variant even if all its sites are proven. */
  boolean needsVariant() {
    return isEnabled && !parser.analyzeKernel(kernelName).isOriginalUsable();
  }

  /** Returns the prover, which the first launch creates, or null if the checks are disabled. */
  @Nullable LaunchProver findProver() {
    LaunchProver existing = prover;
    return existing != null || !isEnabled ? existing : createProver();
  }

  /**
   * Returns the bytes to which a slice for a parameter must be aligned, given the kernel's sites.
   */
  synchronized long getSliceAlignment(CheckSites kernelSites, int parameterIndex) {
    if (alignments == null) {
      alignments = SliceAlignment.computeAlignments(kernelSites);
    }
    return alignments[parameterIndex];
  }

  /** Makes all later launches run without the bounds pass. */
  synchronized void disable(UnsupportedSourceException cause) {
    isAnalyzed = true;
    sites = null;
    prover = null;
    boolean reportsWarning = isEnabled && !request.hasOption("-w");
    isEnabled = false;
    if (reportsWarning) {
      Location location = cause.getLocation();
      String message = kernelName + " runs without bounds checks, because " + cause.getReason();
      Diagnostic diagnostic =
          request
              .source()
              .createDiagnostic(
                  Diagnostic::new,
                  "warning",
                  location.file(),
                  location.line(),
                  location.column(),
                  message);
      warning = diagnostic;
      sinks.reportWarnings(List.of(diagnostic));
    }
  }

  private synchronized @Nullable LaunchProver createProver() {
    if (prover == null && sites != null) {
      prover = new LaunchProver(parser.analyzeKernel(kernelName).getProof());
    }
    return prover;
  }
}
