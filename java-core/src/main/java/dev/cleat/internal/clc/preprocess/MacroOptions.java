package dev.cleat.internal.clc.preprocess;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code -D} and {@code -U} options of a build. */
final class MacroOptions {
  /**
   * An option, with the operand that follows it if it is a bare {@code -D}, {@code -U} or {@code
   * -I}.
   */
  private static final Pattern OPTION =
      Pattern.compile(
          "(?:-[DUI]\\s++)?(?:[^\\s\"'\\\\]|\\\\.|\"(?:[^\"\\\\]|\\\\.)*+\"|'[^']*+'|\\S)++");

  /** The groups are D or U, the name, the parameter list and the value. */
  private static final Pattern MACRO_OPTION =
      Pattern.compile("(?s)[\"']?-([DU])[\\s\"']*+(\\w++)(\\([^)]*+\\)|)=?(.*)");

  /** Each driver removes these characters from an option by its own rules. */
  private static final Pattern QUOTE = Pattern.compile("[\"'\\\\]");

  private final String options;
  private final List<Matcher> macroOptions = new ArrayList<>();
  private final List<String> otherOptions = new ArrayList<>();

  MacroOptions(String options) {
    this.options = options;
    for (Matcher option = OPTION.matcher(options); option.find(); ) {
      Matcher macroOption = MACRO_OPTION.matcher(option.group());
      if (macroOption.matches()) {
        macroOptions.add(macroOption);
      } else if (!option.group().matches("-w|-Werror|-I.*")) {
        otherOptions.add(option.group());
      }
    }
  }

  /** Returns the options on which the driver's predefined macros can depend. */
  String getDriverOptions() {
    return String.join(" ", otherOptions);
  }

  /** Returns whether an option makes the compiler read a file that Cleat does not see. */
  boolean includesFile() {
    return otherOptions.stream().anyMatch(option -> option.matches("--?(include|imacros).*"));
  }

  /** Returns an {@code #undef} directive for each macro that an option names. */
  String formatUndefDirectives() {
    StringBuilder directives = new StringBuilder();
    macroOptions.forEach(option -> directives.append("#undef " + option.group(2) + "\n"));
    return directives.toString();
  }

  /** Returns equivalent directives. {@code probe} supplies the values that have quotes. */
  String formatDirectives(MacroProbe probe) {
    List<String> quotedMacros =
        macroOptions.stream()
            .filter(MacroOptions::hasQuotes)
            .map(MacroOptions::getInvocation)
            .toList();
    Map<String, String> quotedValues =
        quotedMacros.isEmpty() ? Map.of() : probe.expandMacros(options, quotedMacros);
    StringBuilder directives = new StringBuilder();
    for (Matcher option : macroOptions) {
      directives.append("#undef ").append(option.group(2)).append('\n');
      String value =
          hasQuotes(option)
              ? quotedValues.get(getInvocation(option))
              : option.group().contains("=") ? option.group(4) : "1";
      if (option.group(1).equals("D") && value != null) {
        directives
            .append("#define ")
            .append(getInvocation(option))
            .append(' ')
            .append(value)
            .append('\n');
      }
      if (hasQuotes(option)
          && !option.group(3).isEmpty()
          && option.group().matches("(?s).*(#|\\.\\.\\.).*")) {
        throw new UnsupportedSourceException(
            "the quoted option that defines " + option.group(2) + " uses #, ## or ...",
            Location.START);
      }
    }
    return FlattenedSource.escapeToAscii(directives);
  }

  private static boolean hasQuotes(Matcher option) {
    return QUOTE.matcher(option.group()).find();
  }

  private static String getInvocation(Matcher option) {
    return option.group(2) + option.group(3);
  }
}
