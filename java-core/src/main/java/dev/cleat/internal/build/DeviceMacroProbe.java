package dev.cleat.internal.build;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.preprocess.MacroProbe;
import dev.cleat.internal.context.DeviceContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Has a device's compiler expand macros into a string, which a {@link CompilerProbe} reads. */
@SuppressWarnings("InlineFormatString") // The probe source reads better as a named text block.
final class DeviceMacroProbe implements MacroProbe {
  private static final int MAX_TEXT_BYTES = 16 << 10;
  private static final int MAX_CACHED_RESULT_COUNT = 64;

  /** Saves a build for each program where the disk cache is disabled. */
  private static final Map<String, Map<String, String>> RESULTS = new ConcurrentHashMap<>();

  /** The inner parentheses make one argument of an expansion that has commas. */
  private static final String DECLARATIONS =
      """
      #define CLEAT_QUOTE(text) #text
      #define CLEAT_EXPAND(text) CLEAT_QUOTE(text)
      constant char cleat_text[] = ""
      %s;
      """;

  private static final String STATEMENTS =
      """
      for (uint cleat_index = 0; cleat_index < sizeof(cleat_text) && cleat_index < %s; cleat_index++)
        cleat_answers[cleat_index / 8] |= (ulong)(uchar)cleat_text[cleat_index] << cleat_index %% 8 * 8;
      """
          .formatted(MAX_TEXT_BYTES);

  /** The compiler's operators, which are defined but cannot be expanded without operands. */
  private static final Pattern OPERATOR = Pattern.compile("_Pragma|__(has|is)_\\w+");

  private final DeviceContext context;
  private final BuildRequest request;

  DeviceMacroProbe(DeviceContext context, BuildRequest request) {
    this.context = context;
    this.request = request;
  }

  @Override
  public Map<String, String> expandMacros(String options, List<String> invocations) {
    BuildRequest probe =
        request
            .withOptions(options)
            .withSource(request.source().withText(String.join("\n", invocations)));
    String key = probe.computeCacheKey(context.getDevice(), "macros").orElseThrow();
    Map<String, String> expansions = RESULTS.get(key);
    if (expansions == null) {
      expansions = runProbe(probe, invocations);
      if (RESULTS.size() >= MAX_CACHED_RESULT_COUNT) {
        RESULTS.clear();
      }
      RESULTS.put(key, expansions);
    }
    return expansions;
  }

  private Map<String, String> runProbe(BuildRequest probe, List<String> invocations) {
    String lines =
        invocations.stream().map(DeviceMacroProbe::formatLine).collect(Collectors.joining());
    ByteBuffer bytes = ByteBuffer.allocate(MAX_TEXT_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes
        .asLongBuffer()
        .put(
            CompilerProbe.evaluate(
                context,
                probe,
                DECLARATIONS.formatted(lines),
                STATEMENTS,
                MAX_TEXT_BYTES / Long.BYTES));
    String[] results = new String(bytes.array(), StandardCharsets.UTF_8).split("\n", -1);
    if (results.length <= invocations.size()) {
      throw new UnsupportedSourceException(
          "the macros that it tests expand to more than " + MAX_TEXT_BYTES + " bytes",
          Location.START);
    }
    Map<String, String> expansions = new HashMap<>();
    for (int i = 0; i < invocations.size(); i++) {
      if (!results[i].isEmpty()) {
        expansions.put(invocations.get(i), results[i].substring(1, results[i].length() - 1));
      }
    }
    return Map.copyOf(expansions);
  }

  /**
   * Returns string literals for one line: the expansion in parentheses, or nothing if it is
   * undefined.
   */
  private static String formatLine(String invocation) {
    String name = invocation.split("[ (]", 2)[0];
    String literal;
    if (!OPERATOR.matcher(name).matches()) {
      literal = "CLEAT_EXPAND((" + invocation + "))";
    } else {
      literal = name.equals(invocation) ? "\"(1)\"" : "#if " + invocation + "\n\"(1)\"\n#endif";
    }
    return "#ifdef " + name + "\n" + literal + "\n#endif\n\"\\n\"\n";
  }
}
