package dev.cleat.internal.build;

import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.analysis.KernelFeatures;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.pass.ExitMergePass;
import dev.cleat.internal.clc.range.RangeProof;
import dev.cleat.internal.driver.DriverQuirks;
import dev.cleat.internal.range.launch.LaunchProof;
import dev.cleat.internal.range.launch.LaunchValues;
import java.util.BitSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The check sites of one kernel, and their proof. It is thread-safe. */
public final class KernelAnalysis {
  /**
   * If a program defines functions with this prefix, only they and their callees are checked. The
   * kernel library so checks a user's lambda inside one of its own kernels.
   */
  private static final String CHECKED_FUNCTION_PREFIX = "cleat_checked_";

  private final CheckSites sites;
  private final boolean isOriginalUsable;
  private @Nullable LaunchProof proof;

  /** Throws {@link dev.cleat.internal.clc.UnsupportedSourceException} if it cannot be checked. */
  KernelAnalysis(ParsedProgram program, Declaration.Function kernel, DriverQuirks quirks) {
    new KernelFeatures(program, kernel).checkNoProgramVariables();
    sites = CheckSites.find(program.unit(), kernel.name(), selectCheckedFunctions(program));
    isOriginalUsable =
        !(quirks.miscompilesReturnsBeforeBarriers() && ExitMergePass.isApplicable(program, kernel));
  }

  public CheckSites getSites() {
    return sites;
  }

  /** Returns whether a proven launch can run the original, which the driver may miscompile. */
  public boolean isOriginalUsable() {
    return isOriginalUsable;
  }

  /** Returns the proof, which the first call derives. */
  public synchronized LaunchProof getProof() {
    if (proof == null) {
      proof = RangeProof.analyze(sites);
    }
    return proof;
  }

  /**
   * Returns the sites that a valid launch is likely to leave unproven. A wrong prediction only
   * costs a further build.
   */
  BitSet predictUnprovenSites() {
    return getProof().evaluate(new SmallLaunch()).unprovenSites();
  }

  private static Predicate<Declaration.Function> selectCheckedFunctions(ParsedProgram program) {
    Set<Symbol.Function> selected =
        program.unit().getFunctions().stream()
            .filter(function -> function.name().startsWith(CHECKED_FUNCTION_PREFIX))
            .flatMap(function -> program.callGraph().findReachable(function.symbol()).stream())
            .map(Declaration.Function::symbol)
            .collect(Collectors.toSet());
    return function -> selected.isEmpty() || selected.contains(function.symbol());
  }

  /**
   * A small range with small integers and large buffers. Indices that are computed from those are
   * in bounds, and indices that are read from memory stay unproven.
   */
  private static final class SmallLaunch implements LaunchValues {
    /** Leaves interior work-items for a guard such as {@code i > 0 && i < n - 1}. */
    private static final long SIZE = 4;

    private static final long BUFFER_BYTES = 1 << 30;
    private static final long IMAGE_SIZE = 1 << 14;

    @Override
    public int getDimensionCount() {
      return 3;
    }

    @Override
    public long getGlobalOffset(int dimension) {
      return 0;
    }

    @Override
    public long getGlobalSize(int dimension) {
      return SIZE;
    }

    @Override
    public long getLocalSize(int dimension) {
      return dimension == 0 ? 2 : 1;
    }

    @Override
    public long getInteger(int parameter, int byteOffset, int byteCount) {
      return SIZE;
    }

    @Override
    public long getByteSize(int parameter) {
      return BUFFER_BYTES;
    }

    @Override
    public boolean isNull(int parameter) {
      return false;
    }

    @Override
    public long getImageSize(int parameter, int axis) {
      return IMAGE_SIZE;
    }
  }
}
