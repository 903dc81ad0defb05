package dev.cleat.kernels.internal.fusion;

import static java.util.stream.Collectors.joining;

import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Writes the functions of a pipeline's steps, each after its own preludes. A prelude's code is
 * written once, while {@code push_macro} and {@code pop_macro} limit its macros to the steps that
 * use it.
 */
public final class StepFunctionWriter {
  /** The include guards of generated helpers stay defined, since all steps share those. */
  private static final Pattern MACRO_DEFINITION =
      Pattern.compile("#\\s*(?:define|undef)\\s++(?!CLEAT_IR_|CLEAT_PHILOX_)(\\w+)");

  private static final Pattern COMMENT_OR_STRING =
      Pattern.compile("(\"(?:[^\"\\\\\n]|\\\\.)*+\")|//.*|(?s:/\\*.*?\\*/)");
  private static final Pattern DIRECTIVE = Pattern.compile("(?m)^[ \\t]*#(?!\\s*include).*");

  private final Map<List<String>, StringBuilder> functionsByPreludes = new LinkedHashMap<>();

  public void addFunction(List<String> preludes, String function) {
    functionsByPreludes.computeIfAbsent(preludes, _ -> new StringBuilder()).append(function);
  }

  public String formatFunctions() {
    StringBuilder text = new StringBuilder();
    Set<String> writtenPreludes = new HashSet<>();
    // A step without preludes comes last, and can call the helpers of the others.
    for (List<String> preludes :
        functionsByPreludes.keySet().stream()
            .sorted(Comparator.comparing(List::isEmpty))
            .toList()) {
      text.append(formatMacroPragmas("push_macro", preludes));
      for (String prelude : preludes) {
        text.append(writtenPreludes.add(prelude) ? prelude : extractDirectives(prelude))
            .append('\n');
      }
      text.append(functionsByPreludes.get(preludes))
          .append(formatMacroPragmas("pop_macro", preludes));
    }
    return text.toString();
  }

  private static String formatMacroPragmas(String pragma, List<String> preludes) {
    return MACRO_DEFINITION
        .matcher(String.join("\n", preludes))
        .results()
        .map(macro -> "#pragma " + pragma + "(\"" + macro.group(1) + "\")\n")
        .distinct()
        .collect(joining());
  }

  /** Returns a prelude's directives but for includes, which define its macros again. */
  private static String extractDirectives(String prelude) {
    String withoutComments =
        COMMENT_OR_STRING.matcher(prelude.replaceAll("\\\\\\R", "")).replaceAll("$1 ");
    return DIRECTIVE
        .matcher(withoutComments)
        .results()
        .map(MatchResult::group)
        .collect(joining("\n"));
  }
}
