package dev.cleat.lambda;

import static dev.cleat.lambda.ExpressionGenerator.TYPE_NAMES;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Generates a class of random Java methods that terminate. Each statement has its own line, and
 * each result depends on all the variables of its method.
 */
final class MethodGenerator {
  static final String CLASS_NAME = "Generated";

  private static final int HELPER_COUNT = 3;
  private static final int STATEMENT_DEPTH = 2;
  private static final int EXPRESSION_DEPTH = 2;

  private static final String CLASS_HEADER =
      """
      public final class Generated implements dev.cleat.lambda.GeneratedMethods {
      record Pair(int count, float weight) {
      Pair add(Pair other) { return new Pair(count + other.count, weight + other.weight); }
      Pair withCount(int value) { return value < 0 ? this : new Pair(value, weight); }
      }
      static long mix(long hash, long value) { return hash * 1000003 + value; }
      """;

  private static final String METHOD_HEADER =
      """
      static %s %s(int i, long j, float f, double d, int id, int[] table) {
      int k = id; byte b = (byte) j; short s = (short) i; char c = (char) j; boolean z = i < j;
      Pair p = new Pair(i, f); int[] ints = {i, 1, 2, 3}; byte[] bytes = new byte[4];
      """;

  private static final String METHOD_RESULT =
      """
      long hash = mix(mix(mix(mix(mix(mix(j, i), k), b), s), c), z ? p.count() : ~p.count());
      hash = mix(mix(hash, Float.floatToIntBits(f)), Float.floatToIntBits(p.weight()));
      for (int n = 0; n < 4; n++) { hash = mix(hash, ints[n] ^ bytes[n]); }
      return mix(hash, Double.doubleToLongBits(d));
      }
      """;

  /** A counter is named %1$s, and the loop's label is %1$sLoop. */
  private static final String LOOP_HEADS =
      """
      for (int %1$s = 0; %1$s < 4; %1$s++) {;;
      for (int %1$s = #I & 7; %1$s > 0; %1$s -= 2) {;;
      for (int %1$s = 0; %1$s <= id %% 5 && #Z; %1$s++) {;;
      for (int %1$s = Integer.MAX_VALUE - (id & 3); %1$s > 0; %1$s++) {;;
      for (int %1$s = #I & 63; %1$s != 0; %1$s >>= 2) {;;
      for (int %1$s : table) {
      """;

  private final Random random;
  private final ExpressionGenerator expressions;
  private final StringBuilder text = new StringBuilder(CLASS_HEADER);

  /** The break and continue statements that are valid at the current position. */
  private final List<String> jumps = new ArrayList<>();

  private int nameCount;

  private MethodGenerator(long seed) {
    random = new Random(seed);
    expressions = new ExpressionGenerator(random);
  }

  static String generateClass(long seed, int methodCount) {
    MethodGenerator generator = new MethodGenerator(seed);
    for (int i = 0; i < HELPER_COUNT; i++) {
      generator.appendHelper(i);
    }
    for (int i = 0; i < methodCount; i++) {
      generator.appendMethod(i);
    }
    generator.appendDispatcher(methodCount);
    return generator.text.toString();
  }

  private void appendHelper(int index) {
    char type = expressions.selectType("ZBIIJFDP");
    text.append(METHOD_HEADER.formatted(TYPE_NAMES.get(type), "helper" + index));
    text.append(expressions.expand("if (#Z) return #%1$s;\nreturn #%1$s;\n}\n".formatted(type), 1));
    expressions.helperTypes.add(type);
  }

  private void appendMethod(int index) {
    text.append(METHOD_HEADER.formatted("long", "method" + index));
    appendStatements(STATEMENT_DEPTH);
    appendStatements(0);
    text.append(METHOD_RESULT);
  }

  private void appendDispatcher(int methodCount) {
    text.append(
        """
        public long evaluate(int method, int i, long j, float f, double d, int id, int[] table) {
        switch (method) {
        """);
    for (int i = 0; i < methodCount; i++) {
      text.append("case %1$s: return method%1$s(i, j, f, d, id, table);\n".formatted(i));
    }
    text.append("default: return 0;\n}\n}\n}\n");
  }

  private void appendStatements(int depth) {
    for (int count = 1 + random.nextInt(2); count > 0; count--) {
      switch (depth == 0 ? -1 : random.nextInt(7)) {
        case 0, 1 -> appendForLoop(depth - 1);
        case 2 -> appendWhileLoop(depth - 1);
        case 3 -> appendSwitch(depth - 1);
        case 4 -> appendLabelledBlock(depth - 1);
        case 5 -> appendIf(depth - 1);
        default -> appendSimpleStatement();
      }
    }
  }

  private void appendSimpleStatement() {
    if (!jumps.isEmpty() && random.nextInt(3) == 0) {
      appendLine("if (#Z) " + jumps.get(random.nextInt(jumps.size())));
    }
    char type = expressions.selectType("ZBSCIIIJJFFDP");
    appendLine(
        random.nextInt(4) > 0
            ? "@%1$s = #%1$s;".formatted(type)
            : expressions.selectAlternative(
                """
                ints[#X] = #I; ;; bytes[#X] ^= #I; ;; if (#Z && #Z) return #J; ;;
                if (#I == 1) throw new IllegalStateException("value " + #I); ;;
                { int old = i; i = k; k = old; } ;;
                if (#P instanceof Pair(int count, float weight) && count > #I) f += weight;
                """));
  }

  private void appendIf(int depth) {
    appendLine("if (#Z) {");
    appendStatements(depth);
    appendLine(expressions.selectAlternative("} else {;; } else if (#Z) {"));
    appendStatements(depth);
    appendLine("}");
  }

  private void appendForLoop(int depth) {
    String counter = createName();
    appendLine(counter + "Loop: " + expressions.selectAlternative(LOOP_HEADS).formatted(counter));
    appendLoopBody(counter, depth);
    appendLine("}");
  }

  private void appendWhileLoop(int depth) {
    String counter = createName();
    boolean testsFirst = random.nextBoolean();
    String condition = "while (++%s < 3 || (%1$s < 5 && #Z))".formatted(counter);
    appendLine("{ int %s = 0; %1$sLoop: %s {".formatted(counter, testsFirst ? condition : "do"));
    appendLoopBody(counter, depth);
    appendLine(testsFirst ? "} }" : "} " + condition + "; }");
  }

  private void appendLoopBody(String counter, int depth) {
    expressions.counters.add(counter);
    jumps.add("continue " + counter + "Loop;");
    appendBreakable(counter + "Loop", depth);
    jumps.removeLast();
    expressions.counters.removeLast();
  }

  private void appendSwitch(int depth) {
    String label = createName();
    int spacing = random.nextBoolean() ? 1 : 1000;
    appendLine("%s: switch (#I %% 4 * %s) {".formatted(label, spacing));
    int defaultIndex = random.nextInt(4);
    for (int i = 0; i < 3; i++) {
      appendLine(i == defaultIndex ? "default:" : "case " + ((i - 1) * spacing) + ":");
      appendBreakable(label, i == 0 ? depth : 0);
      appendLine(random.nextBoolean() ? "break;" : "// falls through");
    }
    appendLine("}");
  }

  private void appendLabelledBlock(int depth) {
    String label = createName();
    appendLine(label + ": {");
    appendBreakable(label, depth);
    appendLine("}");
  }

  private void appendBreakable(String label, int depth) {
    jumps.add("break " + label + ";");
    appendStatements(depth);
    jumps.removeLast();
  }

  private void appendLine(String template) {
    text.append(expressions.expand(template, 1 + random.nextInt(EXPRESSION_DEPTH))).append('\n');
  }

  private String createName() {
    return "n" + nameCount++;
  }
}
