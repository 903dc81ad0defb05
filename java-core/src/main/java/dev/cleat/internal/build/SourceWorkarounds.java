package dev.cleat.internal.build;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.ast.Printer;
import dev.cleat.internal.clc.pass.AsciiIdentifierPass;
import dev.cleat.internal.clc.pass.DummyParameterPass;
import dev.cleat.internal.driver.DriverQuirks;
import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeProgram;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Works around defects in the drivers' compilers by editing the source, the options and the log.
 */
final class SourceWorkarounds {
  /** Makes inline assembly a build error. A source can test whether {@code __asm__} is defined. */
  private static final String REJECT_INLINE_ASSEMBLY =
      """
      #define __asm__ _Pragma("GCC error \\"PoCL 4 and 5 cannot compile inline assembly\\"") __asm
      #define __asm __asm__
      """;

  /**
   * Replaces the work-item function NAME with three calls that have constant dimensions. It has no
   * branches, since the optimizer would merge those back into one call.
   */
  private static final String CONSTANT_DIMENSION_WRAPPER =
      """
      static inline size_t cleat_NAME(uint d) {
        return (d == 0) * NAME(0) + (d == 1) * NAME(1) + (d == 2) * NAME(2) + (d > 2) * OUT_OF_RANGE_VALUE;
      }
      #undef NAME
      #define NAME(d) cleat_NAME(d)
      """;

  /** Disables warnings on how PoCL's built-ins pass wide vectors, which users cannot fix. */
  private static final String IGNORE_VECTOR_ABI_WARNINGS =
      """
      #if __has_warning("-Wpsabi")
      #pragma clang diagnostic ignored "-Wpsabi"
      #endif
      """;

  /**
   * Intel's CPU compiler never finishes some arithmetic on 16 lanes of {@code char3}, which it
   * selects for every AVX-512 target. This limits each kernel to the 8 lanes of AVX2.
   */
  private static final String LIMIT_TO_EIGHT_LANES =
      """
      #define kernel __attribute__((intel_vec_len_hint(8))) kernel
      #define __kernel __attribute__((intel_vec_len_hint(8))) __kernel
      """;

  /** Matches {@code char3}, or token pasting that may produce it. */
  private static final Pattern CHAR3 = Pattern.compile("char3|char\\s*##|##\\s*3\\b");

  /**
   * Mesa forwards a stored half to a load from the same address without rounding it. An offset that
   * is always 0, but is not a constant, keeps it from seeing that the addresses are equal.
   */
  private static final String OPAQUE_HALF_LOAD =
      "#define NAME(offset, ...) NAME((offset) + (get_work_dim() >> 2), __VA_ARGS__)\n";

  private static final Pattern HALF_LOAD = Pattern.compile("\\bvloada?_half\\d*\\b");
  private static final Pattern HALF_STORE = Pattern.compile("\\bvstorea?_half");

  /** The printer drops redundant parentheses, which the compiler would then suggest. */
  private static final String IGNORE_PARENTHESES_WARNINGS =
      "#pragma clang diagnostic ignored \"-Wparentheses\"\n";

  /** The message of the error that makes rusticl report its warnings. */
  private static final String FORCED_ERROR = "cleat_forced_error";

  private static final Pattern VARIABLE_DIMENSION_CALL =
      Pattern.compile(
          "\\bget_((global|local|group)_id|(global|local)_size|num_groups|global_offset)\\b(?!\\(\\d\\))");

  private static final Pattern ERROR = Pattern.compile("(?i)\\berror[:(]");

  private SourceWorkarounds() {}

  /** Removes the options that Cleat applies itself, as NVIDIA keeps them for all later builds. */
  static String adaptOptions(String options, NativeDevice device) {
    return options.replaceAll(
        device.quirks.retainsWarningOptions()
            ? "(?<!\\S)-(Werror|w)(?!\\S)"
            : "(?<!\\S)-Werror(?!\\S)",
        "");
  }

  /** Encodes non-ASCII identifiers for NVIDIA, whose PTX accepts only ASCII. */
  static String encodeIdentifiers(String text, NativeDevice device) {
    return device.quirks.requiresAsciiIdentifiers() ? AsciiIdentifierPass.encode(text) : text;
  }

  /** Reverses {@link #encodeIdentifiers} in a name or a log that the driver reports. */
  static String decodeIdentifiers(String text, NativeDevice device) {
    return device.quirks.requiresAsciiIdentifiers() ? AsciiIdentifierPass.decode(text) : text;
  }

  /** Returns the text that the driver compiles for {@code source}. */
  static String adaptSource(FlattenedSource source, String options, NativeDevice device) {
    String text = encodeIdentifiers(source.text(), device);
    String adapted = createPreamble(text, options, device.quirks) + text;
    // A unique comment bypasses the driver's own cache. A hit in NVIDIA's has an empty log, and
    // Mesa's misses an edit to a header that the compiler itself includes. PoCL's has neither
    // defect.
    boolean bypassesDriverCache =
        device.quirks.losesBuildLogOnCacheHit()
            || (!source.selfContained() && !device.quirks.tracksIncludesInCache());
    return bypassesDriverCache
        ? adapted + "\n// " + System.currentTimeMillis() + " " + System.nanoTime()
        : adapted;
  }

  /**
   * Returns the log of a program that was built from {@code text}. rusticl keeps the compiler's
   * messages only if a build fails, so there the text is parsed again with an error at its end.
   */
  static String readLog(NativeProgram program, NativeContext context, String text, String options) {
    if (!context.device.quirks.discardsLogOfSuccessfulBuild()) {
      return decodeIdentifiers(program.getBuildLog(), context.device);
    }
    // Without the declaration, the error would precede the analysis of the last function.
    NativeProgram failingProgram =
        NativeProgram.fromSource(
            context, text + "\ntypedef int cleat_end_of_source;\n#error " + FORCED_ERROR + "\n");
    try {
      failingProgram.build(adaptOptions(options, context.device));
      return failingProgram
          .getBuildLog()
          .lines()
          .takeWhile(line -> !line.contains(FORCED_ERROR))
          .collect(Collectors.joining("\n"));
    } finally {
      failingProgram.release();
    }
  }

  /** Returns the macros and pragmas that the driver needs before {@code text}. */
  private static String createPreamble(String text, String options, DriverQuirks quirks) {
    StringBuilder preamble = new StringBuilder();
    if (quirks.warnsAboutVectorAbi()) {
      preamble.append(IGNORE_VECTOR_ABI_WARNINGS);
    }
    // Ubuntu's build of PoCL 5 fails an assertion on inline assembly, as PoCL 4 is reported to.
    if (quirks.abortsOnInlineAssembly()) {
      preamble.append(REJECT_INLINE_ASSEMBLY);
    }
    // PoCL 7 cannot link a variable dimension, and crashes at the second launch of such a kernel.
    if (quirks.requiresConstantDimensionIndex()) {
      for (String function : findDistinctMatches(VARIABLE_DIMENSION_CALL, text)) {
        boolean returnsCount = function.endsWith("groups") || function.endsWith("size");
        preamble.append(
            CONSTANT_DIMENSION_WRAPPER
                .replace("NAME", function)
                .replace("OUT_OF_RANGE_VALUE", returnsCount ? "1" : "0"));
      }
    }
    if (quirks.forwardsUnroundedHalfStores() && HALF_STORE.matcher(text).find()) {
      for (String function : findDistinctMatches(HALF_LOAD, text)) {
        preamble.append(OPAQUE_HALF_LOAD.replace("NAME", function));
      }
    }
    if (quirks.hangsOnWideChar3Vectorization() && CHAR3.matcher(options + " " + text).find()) {
      preamble.append(LIMIT_TO_EIGHT_LANES);
    }
    return preamble.toString();
  }

  private static List<String> findDistinctMatches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(MatchResult::group).distinct().toList();
  }

  /**
   * Returns the text to build next, if {@code log} shows that a driver defect failed the build.
   *
   * @param parser parses the program, and is called only if the fix needs its tree
   */
  static Optional<String> findRetrySource(
      String text, String log, NativeDevice device, Supplier<Optional<ParsedProgram>> parser) {
    // The printed tree has other columns, so it is used only after the original has compiled.
    if (device.quirks.failsOnEmptyParameterLists() && log.contains("Parsing error near '}'")) {
      return parser.get().map(program -> addDummyParameters(program, device));
    }
    // Processes that build one program at once can remove each other's files in PoCL's cache.
    return device.quirks.failsBuildsSpuriously() && !ERROR.matcher(log).find()
        ? Optional.of(text)
        : Optional.empty();
  }

  private static String addDummyParameters(ParsedProgram program, NativeDevice device) {
    String text =
        IGNORE_PARENTHESES_WARNINGS + Printer.print(DummyParameterPass.apply(program.unit()));
    return adaptSource(program.source().withText(text), "", device);
  }
}
