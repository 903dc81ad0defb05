package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.kernels.internal.io.text.Blanks;
import dev.cleat.kernels.internal.io.text.LineReader;
import dev.cleat.kernels.internal.io.text.Quoting;
import dev.cleat.kernels.internal.io.text.Separators;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Detects the field separator by a majority vote of the first lines, which outvote a preamble. */
final class SeparatorDetector {
  private static final int SAMPLE_LINE_COUNT = 50;

  /** Text whose characters must not vote: quoted fields, comments and attribute dictionaries. */
  private static final Pattern QUOTES_AND_ANNOTATIONS = Pattern.compile("\"[^\"]*+\"|\\s[{#].*");

  private static final Pattern TWO_NUMBERS = Pattern.compile("\\d++[ \\t]++\\d++([ \\t].*)?");
  private static final Pattern ONLY_TWO_NUMBERS = Pattern.compile("\\d++\\t++\\d++");

  /** A row in which a space directly follows the first number, or the second after a tab. */
  private static final Pattern SPACE_AFTER_NUMBER =
      Pattern.compile("\\d++( ++\\d.*|\\t++\\d++ ++[^\\t]++)");

  /** A row such as {@code a b 0,5}, whose comma may be a decimal mark or a separator. */
  private static final Pattern DECIMAL_COMMA = Pattern.compile("([^\\s,;]++ ++){2}-?\\d++,\\d++");

  /** Blanks between two words, with no "|" next to them. */
  private static final Pattern BLANKS_IN_FIELD = Pattern.compile("[^\\s|]\\s++[^\\s|]");

  /** A tuple such as {@code (2, 3)} that is one node, for any candidate separator. */
  private static final Pattern TUPLE_NAME =
      Pattern.compile("(?<![^\\s,;|])(\\([^()\"]*+\\))(?![^\\s,;|])");

  private SeparatorDetector() {}

  /** Returns {@code separatorOption} if it is set. Consumes a spreadsheet's {@code sep=;} line. */
  static char detectSeparator(LineReader lines, @Nullable Character separatorOption)
      throws IOException {
    Character separator = Separators.readDeclaration(lines, separatorOption);
    return separator != null ? separator : detectFromRows(lines.createLookahead());
  }

  private static char detectFromRows(LineReader lookahead) throws IOException {
    List<String> rows = new ArrayList<>();
    List<Long> lineNumbers = new ArrayList<>();
    while (rows.size() < SAMPLE_LINE_COUNT && lookahead.nextNonBlankLine()) {
      if (rows.isEmpty() && DECIMAL_COMMA.matcher(lookahead.getLine()).matches()) {
        throw lookahead.createError(
            "Blanks or the comma may separate %s. Set the option separator."
                .formatted(Quoting.quoteText(lookahead.getLine())));
      }
      if (!EdgeListRows.isComment(lookahead)) {
        String row = EdgeListRows.unwrapTuples(lookahead.getLine(), TUPLE_NAME);
        lineNumbers.add(lookahead.getLineNumber());
        rows.add(QUOTES_AND_ANNOTATIONS.matcher(row).replaceAll(" _"));
      }
    }
    List<Character> votes = rows.stream().map(SeparatorDetector::detectInRow).toList();
    char separator =
        votes.stream()
            .max(Comparator.comparingInt(vote -> Collections.frequency(votes, vote)))
            .orElse(Blanks.SEPARATOR);
    // Blanks are ruled out only by a row that they cannot split, such as a|b.
    if (separator == '|'
        && rows.stream().filter(row -> row.contains("|")).allMatch(BLANKS_IN_FIELD.asPredicate())) {
      throw lookahead.createError(
          lineNumbers.get(votes.indexOf('|')),
          "Blanks or \"|\" may separate the fields of this row. Set the option separator.");
    }
    // Between numbers, tabs may be mixed with spaces, or repeated for alignment.
    boolean mixesBlanks =
        rows.stream().allMatch(TWO_NUMBERS.asMatchPredicate())
            && (votes.contains(Blanks.SEPARATOR)
                || rows.stream().allMatch(ONLY_TWO_NUMBERS.asMatchPredicate()));
    return mixesBlanks ? Blanks.SEPARATOR : separator;
  }

  private static char detectInRow(String row) {
    if (SPACE_AFTER_NUMBER.matcher(row).matches() && TWO_NUMBERS.matcher(row).matches()) {
      return Blanks.SEPARATOR;
    }
    for (char candidate : new char[] {'\t', ';', ','}) {
      if (row.indexOf(candidate) >= 0) {
        return candidate;
      }
    }
    return row.contains("|") ? '|' : Blanks.SEPARATOR;
  }
}
