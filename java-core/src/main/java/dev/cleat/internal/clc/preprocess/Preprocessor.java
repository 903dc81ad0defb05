package dev.cleat.internal.clc.preprocess;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.Lexer;
import dev.cleat.internal.clc.Lexer.Token;
import dev.cleat.internal.clc.SourceFile;
import dev.cleat.internal.clc.SourceMap;
import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Converts a program to an equivalent one that has no macros or conditions of its own, with each
 * token on its source line. The driver's macros stay unexpanded, and pragmas are kept.
 */
public final class Preprocessor {
  /**
   * The result of preprocessing.
   *
   * @param expanded the program without macros and conditions
   * @param guarded the original program with a {@link BranchGuard}
   * @param macroNames the macros that the program and its options leave defined, sorted
   */
  public record Expansion(
      FlattenedSource expanded, FlattenedSource guarded, List<String> macroNames) {}

  /** The state of an {@code #if} and its alternatives. */
  private enum Branch {
    ACTIVE,
    /** No branch has been taken yet. */
    PENDING,
    /** An earlier branch was taken, or the enclosing one is inactive. */
    FINISHED
  }

  private static final Set<String> IF_KEYWORDS = Set.of("if", "ifdef", "ifndef");
  private static final Set<String> ELSE_KEYWORDS = Set.of("else", "elif", "elifdef", "elifndef");

  /** The compiler does not expand macros in these pragmas. */
  private static final Set<String> LITERAL_PRAGMAS = Set.of("OPENCL", "STDC");

  private static final Pattern MACRO_STACK_PRAGMA =
      Pattern.compile("(push|pop)_macro ?\\( ?\"(\\w+)\"");

  private final List<SourceFile> files;
  private final List<Token> tokens;
  private final SourceMap sourceMap;
  private final MacroTable macros = new MacroTable();
  private final MacroExpander expander;
  private final DriverMacros driverMacros;
  private final ConditionEvaluator conditions;
  private final TokenWriter writer;
  private final BranchGuard guard;
  private final Deque<Branch> branches = new ArrayDeque<>();

  /** The active tokens since the last directive that can affect their expansion. */
  private final List<MacroToken> pendingTokens = new ArrayList<>();

  private int counterValue;

  private Preprocessor(
      FlattenedSource program, MacroOptions options, MacroProbe probe, boolean probesAllNames) {
    files = program.files();
    String optionDirectives = options.formatDirectives(probe);
    String text = optionDirectives + Lexer.normalizeLineSplices(program.text());
    tokens = Lexer.tokenize(text);
    List<List<Token>> directives = Lexer.findDirectives(tokens);
    sourceMap = new SourceMap(text, directives);
    expander = new MacroExpander(macros, sourceMap, this::expandDynamicMacro);
    driverMacros = new DriverMacros(probe, options.getDriverOptions(), directives, probesAllNames);
    conditions = new ConditionEvaluator(macros, driverMacros);
    writer = new TokenWriter(text, sourceMap);
    guard = new BranchGuard(text, optionDirectives.length(), sourceMap);
  }

  /**
   * Preprocesses a program for a build with {@code options}.
   *
   * @throws UnsupportedSourceException if the result would differ from the compiler's, or exceed a
   *     limit
   */
  public static FlattenedSource expand(FlattenedSource program, String options, MacroProbe probe) {
    return process(program, options, probe, false).expanded();
  }

  /**
   * As {@link #expand(FlattenedSource, String, MacroProbe)}, with what verifies the result.
   *
   * @param probesAllNames whether to ask the driver also about names that look like the user's own
   */
  public static Expansion process(
      FlattenedSource program, String options, MacroProbe probe, boolean probesAllNames) {
    MacroOptions macroOptions = new MacroOptions(options);
    if (!program.selfContained() || macroOptions.includesFile()) {
      throw new UnsupportedSourceException(
          "only the compiler can resolve one of its includes. Use #include with a literal file name",
          program.findFirstCodeLocation());
    }
    // The probe runs on the caller's thread, which may hold locks that it needs.
    return new Preprocessor(program, macroOptions, probe, probesAllNames).processTokens(program);
  }

  /**
   * Hides the macros of {@code options} from a program in which they are already expanded. They
   * would also replace the identifiers of generated code.
   */
  public static FlattenedSource hideOptionMacros(FlattenedSource expanded, String options) {
    return expanded.withText(new MacroOptions(options).formatUndefDirectives() + expanded.text());
  }

  /** Preprocesses text that has no includes and tests none of the driver's macros. */
  public static String expand(String text) {
    return expand(
            new FlattenedSource(text, List.of(SourceFile.of("source.cl", 1, text)), true),
            "",
            MacroProbe.NONE)
        .text();
  }

  private Expansion processTokens(FlattenedSource program) {
    for (int start = 0, end = 0; start < tokens.size(); start = end) {
      int directiveNumber = tokens.get(start).directive();
      while (end < tokens.size() && tokens.get(end).directive() == directiveNumber) {
        end++;
      }
      List<Token> run = tokens.subList(start, end);
      if (directiveNumber > 0 && run.size() > 1) {
        processDirective(MacroToken.convertAll(run), run.getLast().end());
      } else if (directiveNumber == 0 && isActive()) {
        pendingTokens.addAll(MacroToken.convertAll(run));
      }
    }
    if (!branches.isEmpty()) {
      throw new UnsupportedSourceException(
          "an #if has no #endif", sourceMap.getLocation(tokens.getLast().start()));
    }
    flushPendingTokens();
    String assertion = driverMacros.formatAssertion();
    return new Expansion(
        program.withText(assertion + writer.getText()),
        guard.isEmpty() ? program : program.withText(assertion + guard.finish()),
        macros.listDefinedNames());
  }

  private boolean isActive() {
    return branches.isEmpty() || branches.getFirst() == Branch.ACTIVE;
  }

  private void processDirective(List<MacroToken> directive, int end) {
    String keyword = directive.get(1).text();
    List<MacroToken> operands = directive.subList(2, directive.size());
    int offset = directive.getFirst().offset();
    if (IF_KEYWORDS.contains(keyword)) {
      branches.push(isActive() ? evaluateBranch(keyword, operands, offset, end) : Branch.FINISHED);
    } else if (ELSE_KEYWORDS.contains(keyword) || keyword.equals("endif")) {
      if (branches.isEmpty()) {
        throw new UnsupportedSourceException(
            "an #" + keyword + " has no #if", sourceMap.getLocation(offset));
      }
      Branch previous = branches.pop();
      if (!keyword.equals("endif")) {
        branches.push(
            previous == Branch.PENDING
                ? evaluateBranch(keyword, operands, offset, end)
                : Branch.FINISHED);
      } else if (previous == Branch.PENDING) {
        guard.markMissingElse(offset, end);
      }
    } else if (isActive() && !keyword.equals("line")) {
      flushPendingTokens();
      applyDirective(keyword, operands, offset);
    }
  }

  private Branch evaluateBranch(String keyword, List<MacroToken> operands, int offset, int end) {
    Location location = sourceMap.getLocation(offset);
    boolean isTaken =
        (keyword.endsWith("def") && !operands.isEmpty())
            ? (conditions.isDefined(operands.getFirst().text(), location)
                != keyword.endsWith("ndef"))
            : (keyword.equals("else")
                || conditions.evaluate(expander.expandCondition(operands), location));
    if (isTaken) {
      guard.markBranch(end);
    }
    return isTaken ? Branch.ACTIVE : Branch.PENDING;
  }

  /**
   * Applies an unconditional directive. The compiler gets all but {@code #define}, for its own
   * macros.
   */
  private void applyDirective(String keyword, List<MacroToken> operands, int offset) {
    String operandText = MacroToken.join(operands);
    if (keyword.equals("define") && !operands.isEmpty()) {
      macros.define(operands);
      return;
    }
    if (keyword.equals("undef") && !operands.isEmpty()) {
      macros.undefine(operands.getFirst().text());
    } else if (keyword.equals("pragma") && !operands.isEmpty()) {
      operandText = applyPragma(operands);
    }
    writer.writeDirective("#" + keyword + " " + operandText, offset);
  }

  /** Applies a pragma that affects macros, and returns the operands for the compiler. */
  private String applyPragma(List<MacroToken> operands) {
    String text = MacroToken.join(operands);
    Matcher stackPragma = MACRO_STACK_PRAGMA.matcher(text);
    if (stackPragma.lookingAt()) {
      if (stackPragma.group(1).equals("push")) {
        macros.pushMacro(stackPragma.group(2));
      } else {
        macros.popMacro(stackPragma.group(2));
      }
      return text;
    }
    if (LITERAL_PRAGMAS.contains(operands.getFirst().text())) {
      return text;
    }
    return Stream.concat(
            Stream.of(operands.getFirst()),
            expander.expand(operands.subList(1, operands.size())).stream())
        .map(MacroToken::text)
        .collect(Collectors.joining(" "));
  }

  private void flushPendingTokens() {
    List<MacroToken> expanded = expander.expand(pendingTokens);
    pendingTokens.clear();
    for (int index = 0; index < expanded.size(); index++) {
      MacroToken token = expanded.get(index);
      if (token.is("_Pragma")
          && index + 3 < expanded.size()
          && expanded.get(index + 2).text().matches("\".*\"")) {
        applyPragmaOperator(expanded.get(index + 2).text(), token.offset());
        index += 3;
      } else {
        writer.writeToken(token);
      }
    }
  }

  private void applyPragmaOperator(String literal, int offset) {
    String text = literal.substring(1, literal.length() - 1).replaceAll("\\\\([\\\\\"])", "$1");
    if (MACRO_STACK_PRAGMA.matcher(text).find()) {
      throw new UnsupportedSourceException(
          "it saves a macro with _Pragma. Write #pragma", sourceMap.getLocation(offset));
    }
    applyDirective("pragma", MacroToken.tokenize(text, offset), offset);
  }

  private MacroToken expandDynamicMacro(MacroToken token) {
    return switch (token.text()) {
      case "__COUNTER__" -> token.withText(Integer.toString(counterValue++));
      case "__LINE__" ->
          token.withText(
              Integer.toString(
                  getFile(token).firstLine() + sourceMap.getLocation(token.offset()).line() - 1));
      case "__FILE__" ->
          token.withText(
              FlattenedSource.escapeToAscii(MacroExpander.quoteString(getFile(token).name())));
      default -> token;
    };
  }

  private SourceFile getFile(MacroToken token) {
    return files.get(Math.min(sourceMap.getLocation(token.offset()).file(), files.size() - 1));
  }
}
