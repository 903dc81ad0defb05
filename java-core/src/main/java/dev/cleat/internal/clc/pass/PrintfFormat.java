package dev.cleat.internal.clc.pass;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A format of printf, as OpenCL C 1.2 defines it in section 6.12.13. Its text has a character for
 * each byte, as C counts them.
 *
 * @param texts the literal text before each conversion, and after the last
 */
record PrintfFormat(List<String> texts, List<Conversion> conversions) {
  /**
   * One conversion, which may be invalid.
   *
   * @param width digits, {@code *} or nothing
   * @param precision nothing, or a point that digits or {@code *} may follow
   * @param lanes the digits after {@code v}, or nothing
   * @param letter one character, or nothing at the end of the format
   * @param next the character after it, or nothing
   */
  record Conversion(
      String flags,
      String width,
      String precision,
      String lanes,
      String length,
      String letter,
      String next,
      Optional<PrintfType> expectedType) {

    /** Finds the type that it is made for, which it lacks if its modifiers are not OpenCL C's. */
    Conversion(
        String flags,
        String width,
        String precision,
        String lanes,
        String length,
        String letter,
        String next) {
      this(flags, width, precision, lanes, length, letter, next, typeFor(lanes, length, letter));
    }

    /** The arguments that it takes for its width and its precision. */
    int countStarArguments() {
      return (width.equals("*") ? 1 : 0) + (precision.equals(".*") ? 1 : 0);
    }

    boolean isInteger() {
      return letter.length() == 1 && "diouxX".contains(letter);
    }

    boolean isFloating() {
      return letter.length() == 1 && "aAeEfFgG".contains(letter);
    }

    /** Whether it is a conversion at all, and so takes an argument. */
    boolean isKnown() {
      return expectedType.isPresent() || isInteger() || isFloating() || letter.matches("[csp]");
    }

    /** Returns the error in this conversion that does not depend on its argument. */
    Optional<String> findError() {
      if (!isKnown()) {
        return Optional.of(this + " is not a conversion. Write %% for a per cent sign.");
      } else if (countStarArguments() > 0) {
        return Optional.of(
            this + " has a *, which OpenCL C lacks. Write the number in the format.");
      } else if (expectedType.isPresent()) {
        return Optional.empty();
      } else if (!isInteger() && !isFloating()) {
        return Optional.of(this + " takes no modifier. Write " + with("", letter) + ".");
      } else if (!lanes.isEmpty() && !lanes.matches("[2348]|16")) {
        return Optional.of(this + " is for no vector. They have 2, 3, 4, 8 or 16 lanes.");
      } else if (!lanes.isEmpty()) {
        String sizes =
            isInteger()
                ? "hh for char, h for short, hl for int or l for long"
                : "h for half, hl for float or l for double";
        return Optional.of(
            this
                + " needs the size of its lanes: "
                + sizes
                + ", as in "
                + with("v" + lanes + "hl", letter)
                + ".");
      } else if (isFloating() || length.equals("hl")) {
        return Optional.of(
            this + " has a modifier that a scalar cannot take. Write " + with("", letter) + ".");
      }
      String cast = letter.matches("[di]") ? "long" : "ulong";
      return Optional.of(
          this
              + " is not OpenCL C. Write "
              + with("l", letter)
              + ", and cast the argument to "
              + cast
              + ".");
    }

    /** Returns whether an argument of the type {@code actual} matches the expected type. */
    boolean accepts(PrintfType actual) {
      return expectedType.orElseThrow().kind().equals(actual.kind())
          || (letter.equals("p") && actual.equals(PrintfType.STRING));
    }

    /** Returns the warning for an argument of the wrong type. */
    String describeMismatch(String argument, PrintfType actual) {
      PrintfType type = expectedType.orElseThrow();
      String needs = type.equals(PrintfType.STRING) ? "a string literal" : type.withArticle();
      boolean size = actual.name().equals("ulong") && !argument.matches("\\( ?ulong ?\\).*");
      String is = size ? "a size_t or ulong" : actual.withArticle();
      // In %ul the l is plain text, after a conversion of 32 bits.
      String written = this + (next.equals("l") && letter.equals("u") ? "l" : "");
      String advice = "Write " + adaptTo(actual) + (size ? ", and cast it to ulong." : ".");
      if (type.equals(PrintfType.STRING) && actual.equals(PrintfType.POINTER)) {
        advice = "Print its characters one by one with %c.";
      }
      return written + " is for " + needs + ", but `" + argument + "` is " + is + ". " + advice;
    }

    /** Returns the most similar conversion that matches {@code actual}. */
    Conversion adaptTo(PrintfType actual) {
      if (!actual.isNumber()) {
        return new Conversion(
            flags, width, "", "", "", actual.equals(PrintfType.STRING) ? "s" : "p", "");
      }
      boolean alike = actual.isFloating() ? isFloating() : isInteger();
      String natural = actual.isFloating() ? "g" : actual.isUnsigned() ? "u" : "d";
      Conversion plain =
          with(actual.modifier(), alike && !letter.matches("[diu]") ? letter : natural);
      return alike
          ? plain
          : new Conversion(flags, width, "", plain.lanes, plain.length, natural, "");
    }

    private static Optional<PrintfType> typeFor(String lanes, String length, String letter) {
      String modifier = (lanes.isEmpty() ? "" : "v" + lanes) + length;
      String plain =
          switch (letter) {
            case "d", "i", "c" -> "int";
            case "o", "u", "x", "X" -> "uint";
            case "a", "A", "e", "E", "f", "F", "g", "G" -> "float";
            case "s" -> "string";
            case "p" -> "pointer";
            default -> "";
          };
      return PrintfType.named(plain)
          .flatMap(type -> {
            boolean numeric = type.isNumber() && !letter.equals("c");
            if (modifier.isEmpty()
                || (numeric && modifier.matches(type.isFloating() ? "l" : "hh?"))) {
              return Optional.of(type);
            }
            return PrintfType.ALL.stream()
                .filter(other -> numeric && other.modifier().equals(modifier))
                .filter(other ->
                    other.isFloating() == type.isFloating()
                        && other.isUnsigned() == type.isUnsigned())
                .findFirst();
          });
    }

    private Conversion with(String modifier, String otherLetter) {
      String digits = modifier.replaceAll("\\D", "");
      return new Conversion(
          flags, width, precision, digits, modifier.replaceAll("[v\\d]", ""), otherLetter, "");
    }

    private String modifier() {
      return (lanes.isEmpty() ? "" : "v" + lanes) + length;
    }

    @Override
    public String toString() {
      return "%" + flags + width + precision + modifier() + letter.strip();
    }
  }

  /** A width or a precision has at most four digits. */
  private static final Pattern CONVERSION =
      Pattern.compile(
          "(?s)%([-+ #0]*+)(\\*|\\d{0,4}+)(\\.(?:\\*|\\d{0,4}+)|)(?:v(\\d{1,2}))?(hh|hl|ll|[hlLzjt]|)(.?)(?=(.?))");

  static PrintfFormat parse(String format) {
    List<String> texts = new ArrayList<>();
    List<Conversion> conversions = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    int done = 0;
    for (Matcher match = CONVERSION.matcher(format); match.find(); done = match.end()) {
      text.append(format, done, match.start());
      if (match.group().equals("%%")) {
        text.append('%');
      } else {
        texts.add(text.toString());
        text.setLength(0);
        String lanes = match.group(4) == null ? "" : match.group(4);
        conversions.add(
            new Conversion(
                match.group(1),
                match.group(2),
                match.group(3),
                lanes,
                match.group(5),
                match.group(6),
                match.group(7)));
      }
    }
    texts.add(text.append(format, done, format.length()).toString());
    return new PrintfFormat(List.copyOf(texts), List.copyOf(conversions));
  }

  /** Returns the errors that do not depend on the types of the arguments. */
  List<String> findErrors(int argumentCount) {
    List<String> errors = new ArrayList<>();
    conversions.forEach(conversion -> conversion.findError().ifPresent(errors::add));
    int expectedCount = countArguments();
    if (expectedCount != argumentCount) {
      errors.add(
          "the format takes %s argument%s, but the call has %s. %s"
              .formatted(
                  expectedCount,
                  expectedCount == 1 ? "" : "s",
                  argumentCount,
                  expectedCount > argumentCount
                      ? "Add those that are missing."
                      : "Give each a conversion."));
    }
    return errors;
  }

  /** Returns the number of arguments that the format consumes. */
  int countArguments() {
    return conversions.stream()
        .filter(Conversion::isKnown)
        .mapToInt(each -> 1 + each.countStarArguments())
        .sum();
  }
}
