package dev.cleat.kernels.internal.io.edgelist;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Classifies the column titles of an edge list as source, target, attribute or row index. */
final class ColumnTitles {
  /**
   * A naming convention for the source and target columns. A title consists of one word that
   * matches {@code source} or {@code target}, and other words that together match {@code
   * qualifier}.
   */
  private record Convention(Pattern source, Pattern target, Pattern qualifier) {
    Convention(String source, String target, String qualifier) {
      this(Pattern.compile(source), Pattern.compile(target), Pattern.compile(qualifier));
    }
  }

  private static final int MAX_COLUMN_COUNT = 1 << 10;
  private static final String GENERIC_QUALIFIER = "(node|vertex)? ?(id|name)?";
  private static final String SPECIFIC_QUALIFIER =
      "(.* )?(id|node|vertex|name|station|stop|user|account|address|addr|ip|host|city|country"
          + "|airport|url|page|code|key|email)";
  private static final String SOURCE_WORDS = "source|src|from|origin|sender";
  private static final String TARGET_WORDS =
      "target|tgt|dst|dest|destination|to|receiver|recipient";

  /**
   * In order of precedence. "start" and "end" need a qualifier, since alone they often mean times.
   */
  private static final List<Convention> CONVENTIONS =
      List.of(
          new Convention(SOURCE_WORDS, TARGET_WORDS, GENERIC_QUALIFIER),
          new Convention(SOURCE_WORDS + "|start", TARGET_WORDS + "|end", SPECIFIC_QUALIFIER));

  /**
   * Splits at parenthesized text, at punctuation, in camelCase, and within words like "sourceid".
   */
  private static final Pattern WORD_BOUNDARY =
      Pattern.compile(
          "\\(.*\\)|[^\\p{L}\\d]++|(?<=\\p{Ll})(?=\\p{Lu})|(?i)(?<=^(?:%s|%s))(?=id$|node|vertex|name$)"
              .formatted(SOURCE_WORDS, TARGET_WORDS));

  private static final Pattern ATTRIBUTE =
      Pattern.compile(
          "(.* )?(w|weight|value|val|count|score|rating|sign|cost|distance|length|capacity|amount"
              + "|duration|time|timestamp|ts|date|year|type|label|relation|interaction|note|notes"
              + "|comment|description)");
  private static final Pattern ID_SPACE = Pattern.compile(":(?:START|END)_ID\\((.*)\\)");
  private static final Pattern ROW_INDEX = Pattern.compile("(Unnamed: \\d++|\\.\\.\\.1)?");
  private static final Pattern ROW_KEY =
      Pattern.compile("(edge|link|record|rel(ation(ship)?)?)? ?(id|index|idx|no|nr|num(ber)?)");

  private ColumnTitles() {}

  /**
   * Returns each pair of titles that names a source and a target. Several pairs are ambiguous,
   * unless they only describe the same nodes twice, as by ID and by name.
   */
  static List<Endpoints> findEndpoints(List<String> titles) {
    List<List<String>> titleWords =
        titles.stream().limit(MAX_COLUMN_COUNT).map(ColumnTitles::splitWords).toList();
    for (Convention convention : CONVENTIONS) {
      List<Endpoints> pairs = new ArrayList<>();
      List<Integer> sources = findColumns(titleWords, convention.source, convention.qualifier);
      List<Integer> targets = findColumns(titleWords, convention.target, convention.qualifier);
      for (int source : sources) {
        for (int target : targets) {
          String qualifier = removeWord(titleWords.get(source), convention.source);
          if (source != target
              && ((sources.size() == 1 && targets.size() == 1)
                  || qualifier.equals(removeWord(titleWords.get(target), convention.target)))) {
            pairs.add(new Endpoints(source, target));
          }
        }
      }
      if (!pairs.isEmpty()) {
        long entityCount =
            pairs.stream()
                .map(pair ->
                    getEntityName(titleWords.get(pair.source()))
                        + getEntityName(titleWords.get(pair.target())))
                .distinct()
                .count();
        return entityCount == 1 ? pairs.subList(0, 1) : pairs;
      }
    }
    return List.of();
  }

  /** Whether a title names a property of an edge, such as its weight or time. */
  static boolean isAttribute(String title) {
    return ATTRIBUTE.matcher(String.join(" ", splitWords(title))).matches();
  }

  /** Whether these are Neo4j's titles for nodes in two ID spaces, as in {@code :END_ID(Movie)}. */
  static boolean haveDifferentIdSpaces(String source, String target) {
    Matcher sourceSpace = ID_SPACE.matcher(source);
    Matcher targetSpace = ID_SPACE.matcher(target);
    return sourceSpace.find()
        && targetSpace.find()
        && !sourceSpace.group(1).equals(targetSpace.group(1));
  }

  /** Whether a title is what pandas or R writes above the row numbers. */
  static boolean isRowIndex(String title) {
    return ROW_INDEX.matcher(title).matches();
  }

  /** Whether a title may name the ID of an edge, as opposed to the ID of a node. */
  static boolean isRowKey(String title) {
    return ROW_KEY.matcher(String.join(" ", splitWords(title))).matches();
  }

  /**
   * Returns the columns whose title has a word that matches {@code role}, and a valid qualifier.
   */
  private static List<Integer> findColumns(
      List<List<String>> titleWords, Pattern role, Pattern qualifier) {
    return IntStream.range(0, titleWords.size())
        .filter(i -> titleWords.get(i).stream().anyMatch(role.asMatchPredicate()))
        .filter(i -> qualifier.matcher(removeWord(titleWords.get(i), role)).matches())
        .boxed()
        .toList();
  }

  /**
   * Returns a title without a final "id", "name" or "code", which only says how a node is named.
   */
  private static String getEntityName(List<String> words) {
    return String.join(" ", words).replaceFirst(" (id|name|code)$", "");
  }

  private static String removeWord(List<String> words, Pattern word) {
    return String.join(" ", words.stream().filter(word.asMatchPredicate().negate()).toList());
  }

  private static List<String> splitWords(String title) {
    return Arrays.stream(WORD_BOUNDARY.split(title, -1))
        .filter(Predicate.not(String::isEmpty))
        .map(word -> word.toLowerCase(Locale.ROOT))
        .toList();
  }
}
