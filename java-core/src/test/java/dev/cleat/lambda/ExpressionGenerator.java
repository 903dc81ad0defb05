package dev.cleat.lambda;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Generates random Java expressions from a grammar. A nonterminal is # and the initial of a type in
 * a JVM descriptor, or P for the record Pair, N for any number, and X for an index that is
 * sometimes invalid. With @ instead of #, it is a variable that can be assigned.
 */
final class ExpressionGenerator {
  static final Map<Character, String> TYPE_NAMES =
      Map.of(
          'Z', "boolean", 'B', "byte", 'S', "short", 'C', "char", 'I', "int", 'J', "long", 'F',
          "float", 'D', "double", 'P', "Pair");

  private static final Pattern NONTERMINAL = Pattern.compile("[#@][A-Z]");

  /** T stands for the type that is being generated. */
  private static final String ANY_TYPE =
      """
      #Z ? #T : #T;; @T = #T;; switch (#I & 3) { case 0 -> #T; case 1, 3 -> #T; default -> #T; }
      """;

  private static final String ANY_NUMBER =
      "(TYPE) #N;; (TYPE) #N;; @T++;; --@T;; @T += #N;; @T *= #T;; ";

  private static final String ARITHMETIC =
      """
      #T + #T;; #T - #T;; #T * #T;; #T * #T + #T;; -#T;; Math.min(#T, #T);; Math.max(#T, #T);;
      Math.abs(#T);; #T + #B;; #C - #T;; #T * #S;;
      """;

  private static final String INTEGER =
      """
      #T & #T;; #T | #T;; #T ^ #T;; ~#T;; #T << #I;; #T >> #J;; #T >>> #I;; #T / (#T | 1);;
      #T % (#T | 1);; #T / #T;; #T % 7;; #T / -4;; #T & 15;; Math.floorMod(#T, #T);;
      Math.floorDiv(#T, 3);; Math.addExact(#T, #B);; Math.subtractExact(#T, #T);;
      Math.multiplyExact(#T, #B);; Math.negateExact(#T);; @T >>>= #I;; @T ^= #T;;
      """;

  private static final String REAL =
      """
      #T / #T;; #T % #T;; #T + #I;; #J * #T;; Math.signum(#T);; Math.fma(#T, #T, #T);;
      (TYPE) Math.sqrt(#T);; (TYPE) Math.floor(#T);; (TYPE) Math.rint(#T);;
      """;

  private static final Map<Character, String> PRODUCTIONS =
      Map.of(
          'Z',
          """
          #N < #N;; #N <= #N;; #N > #N;; #N >= #N;; #N == #N;; #I != #I;; #I < #I;; !#Z;;
          #Z && #Z;; #Z || #Z;; #Z && (#Z || #Z);; #Z ^ #Z;; #Z == #Z;; Float.isNaN(#F);;
          Double.isFinite(#D);; #P.equals(#P);;
          """,
          'B',
          ANY_NUMBER + "bytes[#X];; bytes[#X] += #I;;",
          'S',
          ANY_NUMBER + "@T >>>= #I;;",
          'C',
          ANY_NUMBER + "@T -= #I;;",
          'I',
          ANY_NUMBER
              + ARITHMETIC
              + INTEGER
              + """
              table[#X];; table[#X];; ints[#X];; ints[#X]++;; #P.count();; Integer.bitCount(#I);;
              Long.numberOfLeadingZeros(#J);; Integer.rotateLeft(#I, #I);; Math.round(#F);;
              Integer.compareUnsigned(#I, #I);; Double.compare(#D, #D);; Math.toIntExact(#J >> 16);;
              Float.floatToIntBits(#F);; Math.clamp(#J, -9, 99);; table.length;;
              """,
          'J',
          ANY_NUMBER
              + ARITHMETIC
              + INTEGER
              + """
              #J + #I;; (long) #I * #I;; Math.round(#D);; Long.reverseBytes(#J);;
              Math.multiplyHigh(#J, #J);; Long.remainderUnsigned(#J, #J | 1);;
              Integer.toUnsignedLong(#I);; Double.doubleToLongBits(#D);;
              """,
          'F',
          ANY_NUMBER + ARITHMETIC + REAL + "#P.weight();; (float) ((double) #F * #F);;",
          'D',
          ANY_NUMBER + ARITHMETIC + REAL + "#D + #F;;",
          'P',
          "new Pair(#I, #F);; #P.add(#P);; #P.withCount(#I);;");

  private static final Map<Character, String> LITERALS =
      Map.of(
          'Z', "true;; false",
          'B', "(byte) 1;; (byte) -128;; (byte) 127",
          'S', "(short) -1;; (short) 32767;; (short) 300",
          'C', "'a';; (char) 65535;; (char) 0",
          'I', "0;; 1;; -1;; 2;; 5;; 31;; 32;; 1000;; Integer.MAX_VALUE;; Integer.MIN_VALUE",
          'J', "0L;; 1L;; -1L;; 64L;; 0x100000000L;; Long.MAX_VALUE;; Long.MIN_VALUE",
          'F', "0f;; -0f;; 1f;; 0.1f;; -2.5f;; 3e9f;; Float.NaN;; Float.NEGATIVE_INFINITY",
          'D', "0.0;; -0.0;; 1.0;; 0.1;; 0.5;; 1e19;; Double.NaN;; Double.POSITIVE_INFINITY",
          'P', "new Pair(1, 2f)");

  /** The int variables in scope that cannot be assigned. */
  final List<String> counters = new ArrayList<>(List.of("id"));

  /** The result type of each method named helper0, helper1 and so on. */
  final List<Character> helperTypes = new ArrayList<>();

  private final Random random;

  ExpressionGenerator(Random random) {
    this.random = random;
  }

  /** Replaces each nonterminal of {@code template} with an expression of at most that depth. */
  String expand(String template, int depth) {
    return NONTERMINAL
        .matcher(template)
        .replaceAll(match -> {
          char type = match.group().charAt(1);
          return Matcher.quoteReplacement(
              match.group().startsWith("@") ? selectVariable(type) : generate(type, depth));
        });
  }

  /** Returns one of the alternatives, which two semicolons separate. */
  String selectAlternative(String alternatives) {
    String[] items = alternatives.split(";;", -1);
    return items[random.nextInt(items.length)].strip();
  }

  char selectType(String types) {
    return types.charAt(random.nextInt(types.length()));
  }

  private String generate(char type, int depth) {
    if (type == 'N') {
      return generate(selectType("BSCIIJJFFD"), depth);
    } else if (type == 'X') {
      return expand(selectAlternative("#I & 3;; #I & 3;; #I >>> 30;; #I & 4;; #I % 4"), depth);
    } else if (depth == 0 || random.nextInt(6) == 0) {
      return generateLeaf(type);
    }
    int helper = helperTypes.indexOf(type);
    String template =
        helper >= 0 && random.nextInt(8) == 0
            ? "helper" + helper + "(#I, #J, #F, #D, #I & 7, table)"
            : selectAlternative(PRODUCTIONS.get(type) + ANY_TYPE)
                .replace("#T", "#" + type)
                .replace("@T", "@" + type)
                .replace("TYPE", TYPE_NAMES.get(type));
    return "(" + expand(template, depth - 1) + ")";
  }

  private String generateLeaf(char type) {
    if (random.nextInt(4) == 0) {
      return "(" + selectAlternative(LITERALS.get(type)) + ")";
    }
    return type == 'I' && random.nextInt(3) == 0
        ? counters.get(random.nextInt(counters.size()))
        : selectVariable(type);
  }

  /** Each method has two ints, and one variable of each other type. */
  private String selectVariable(char type) {
    return type == 'I' && random.nextBoolean() ? "k" : String.valueOf(Character.toLowerCase(type));
  }
}
