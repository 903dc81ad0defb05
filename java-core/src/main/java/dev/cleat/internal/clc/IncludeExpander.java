package dev.cleat.internal.clc;

import dev.cleat.internal.clc.Lexer.Token;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Joins files into one text, with each {@code #include} replaced by its file. It evaluates no
 * condition, so it expands the includes of every branch.
 */
public final class IncludeExpander {
  /** A branch of a conditional, with its nesting depth from 1. The whole text has depth 0. */
  private record Branch(int depth, int id) {}

  /** A macro whose value is the operand of an include, and the branch that defined it. */
  private record FileNameMacro(String operand, Branch branch) {}

  private static final int MAX_INCLUDE_DEPTH = 200;
  private static final Pattern FILE_OPERAND = Pattern.compile("\".+\"|<.+>");
  private static final Set<String> BRANCH_STARTS = Set.of("if", "ifdef", "ifndef", "else", "elif");
  private static final Set<String> BRANCH_ENDS = Set.of("else", "elif", "endif");

  /** The other ways to include a file, which only the compiler resolves. */
  private static final Pattern UNSUPPORTED_INCLUDE =
      Pattern.compile(
          "(?m)^[ \\t]*+(#[ \\t]*+(import|include_next|i\\w*+\\\\\\n\\w)|%:[ \\t]*+i[mn])");

  private static final Pattern HAS_INCLUDE =
      Pattern.compile("__has_include\\s*\\(\\s*([\"<][^\">]+[\">])\\s*\\)");

  private final Function<String, Optional<SourceFile>> searchPath;
  private final StringBuilder out = new StringBuilder();
  private final List<SourceFile> files = new ArrayList<>();
  private final List<String> includeStack = new ArrayList<>();
  private final Set<String> definedMacros = new HashSet<>();
  private final Map<String, FileNameMacro> fileNameMacros = new HashMap<>();

  /** For each include guard, the branch in which its file was last written. */
  private final Map<String, Branch> guardBranches = new HashMap<>();

  /** The branches that enclose the end of the text, indexed by depth. */
  private final List<Branch> openBranches = new ArrayList<>(List.of(new Branch(0, 0)));

  private int branchCount;
  private boolean isSelfContained = true;

  private IncludeExpander(Function<String, Optional<SourceFile>> searchPath) {
    this.searchPath = searchPath;
  }

  /**
   * Joins {@code parts} in order. An include is resolved relative to its file, and by {@code
   * searchPath}.
   */
  public static FlattenedSource flatten(
      List<SourceFile> parts, Function<String, Optional<SourceFile>> searchPath) {
    IncludeExpander expander = new IncludeExpander(searchPath);
    parts.forEach(expander::writeFile);
    return new FlattenedSource(
        FlattenedSource.escapeToAscii(expander.out),
        List.copyOf(expander.files),
        expander.isSelfContained);
  }

  private void writeFile(SourceFile file) {
    int fileIndex = registerFile(file);
    String text = file.text() + "\n";
    isSelfContained &= !UNSUPPORTED_INCLUDE.matcher(text).find();
    List<Token> tokens = Lexer.tokenize(text);
    List<List<Token>> directives = Lexer.findDirectives(tokens);
    boolean hasPragmaOnce = directives.stream().anyMatch(IncludeExpander::isPragmaOnce);
    String guard = hasPragmaOnce ? "CLEAT_ONCE_" + fileIndex : findIncludeGuard(tokens, directives);
    // Repeating a header whose guard is certain to be defined could grow the text exponentially.
    Branch guardBranch = guardBranches.get(guard);
    if (guardBranch != null && isOpen(guardBranch)) {
      return;
    }
    if (Collections.frequency(includeStack, file.identity()) > 1 && !file.identity().isEmpty()) {
      writeErrorDirective("this file includes itself recursively, without an include guard");
      return;
    }
    if (!guard.isEmpty()) {
      guardBranches.put(guard, openBranches.getLast());
    }
    out.append(hasPragmaOnce ? "#ifndef " + guard + "\n#define " + guard + "\n" : "");
    includeStack.add(file.identity());
    boolean isGuardUndefined = !hasPragmaOnce && !guard.isEmpty() && !definedMacros.contains(guard);
    writeLines(
        file,
        fileIndex,
        text,
        isGuardUndefined ? directives.subList(1, directives.size() - 1) : directives);
    includeStack.removeLast();
    out.append(hasPragmaOnce ? "\n#endif\n" : "\n");
    SourceFile.checkSize(file.name(), out.length());
  }

  private void writeLines(
      SourceFile file, int fileIndex, String text, List<List<Token>> directives) {
    out.append(FlattenedSource.formatLineDirective(fileIndex, 1));
    int writtenLength = 0;
    int line = 1;
    for (List<Token> directive : directives) {
      int start = directive.getFirst().start();
      int end = directive.getLast().end();
      String keyword = Lexer.getDirectiveKeyword(directive);
      trackDirective(keyword, directive);
      // The compiler skips a #line in an inactive branch, so it is repeated after each branch.
      if (keyword.equals("include")
          || isPragmaOnce(directive)
          || directive.stream().anyMatch(token -> token.is("__has_include"))
          || (writtenLength > 0 && BRANCH_ENDS.contains(keyword))) {
        out.append(text, writtenLength, start);
        if (keyword.equals("include")) {
          expandInclude(file, text.substring(directive.get(1).end(), end).strip());
        } else if (!isPragmaOnce(directive)) {
          out.append(evaluateHasInclude(file, text.substring(start, end)));
        }
        line +=
            (int)
                text.substring(writtenLength, end)
                    .chars()
                    .filter(character -> character == '\n')
                    .count();
        writtenLength = end;
        out.append('\n').append(FlattenedSource.formatLineDirective(fileIndex, line));
      }
    }
    out.append(text, writtenLength, text.length());
  }

  /** Updates the open branches and the known macros. */
  private void trackDirective(String keyword, List<Token> directive) {
    String operand = getOperand(directive);
    if (BRANCH_ENDS.contains(keyword) && openBranches.size() > 1) {
      openBranches.removeLast();
    }
    if (BRANCH_STARTS.contains(keyword)) {
      openBranches.add(new Branch(openBranches.size(), ++branchCount));
    } else if (keyword.equals("define")) {
      definedMacros.add(operand);
      String value =
          Lexer.joinTokens(directive.subList(Math.min(3, directive.size()), directive.size()));
      fileNameMacros.compute(
          operand,
          (_, _) ->
              FILE_OPERAND.matcher(value).matches()
                  ? new FileNameMacro(value, openBranches.getLast())
                  : null);
    } else if (keyword.equals("undef")) {
      guardBranches.remove(operand);
      fileNameMacros.remove(operand);
    } else if (keyword.equals("pragma") && operand.equals("pop_macro")) {
      fileNameMacros.clear();
    }
  }

  /** Returns whether the end of the text is active only if {@code branch} is. */
  private boolean isOpen(Branch branch) {
    return branch.depth() < openBranches.size() && openBranches.get(branch.depth()).equals(branch);
  }

  private void expandInclude(SourceFile includer, String writtenOperand) {
    FileNameMacro macro = fileNameMacros.get(writtenOperand);
    String operand =
        macro != null && isSelfContained && isOpen(macro.branch())
            ? macro.operand()
            : writtenOperand;
    if (!FILE_OPERAND.matcher(operand).matches()) {
      isSelfContained = false;
      out.append("#include ").append(operand);
      return;
    }
    Optional<SourceFile> included = findInclude(includer, operand);
    if (included.isEmpty()) {
      writeErrorDirective(
          "cannot find "
              + stripQuotes(operand)
              + " in the directory of this file, in an include directory or on the class path");
    } else if (includeStack.size() > MAX_INCLUDE_DEPTH) {
      writeErrorDirective("includes are nested more than " + MAX_INCLUDE_DEPTH + " deep");
    } else {
      writeFile(included.get());
    }
  }

  private String evaluateHasInclude(SourceFile includer, String directive) {
    return HAS_INCLUDE
        .matcher(directive)
        .replaceAll(query -> findInclude(includer, query.group(1)).isPresent() ? "1" : "0");
  }

  private Optional<SourceFile> findInclude(SourceFile includer, String operand) {
    String name = stripQuotes(operand);
    return operand.startsWith("<")
        ? searchPath.apply(name).or(() -> includer.relativeResolver().apply(name))
        : includer.relativeResolver().apply(name).or(() -> searchPath.apply(name));
  }

  private static String stripQuotes(String operand) {
    return operand.substring(1, operand.length() - 1);
  }

  private void writeErrorDirective(String message) {
    out.append("#error \"").append(message.replaceAll("[\\\\\"\n]", "/")).append('"');
  }

  /** Returns the index of a file, which is added to {@link #files} if it is new. */
  private int registerFile(SourceFile file) {
    for (int i = 0; i < files.size() && !file.identity().isEmpty(); i++) {
      if (files.get(i).identity().equals(file.identity())) {
        return i;
      }
    }
    files.add(file);
    return files.size() - 1;
  }

  /**
   * Returns the macro of an {@code #ifndef} and {@code #define} around the whole file, or an empty
   * string.
   */
  private static String findIncludeGuard(List<Token> tokens, List<List<Token>> directives) {
    if (directives.size() < 3
        || tokens.getFirst().directive() == 0
        || tokens.getLast().directive() == 0
        || !Lexer.getDirectiveKeyword(directives.get(0)).equals("ifndef")
        || !Lexer.getDirectiveKeyword(directives.get(1)).equals("define")
        || !getOperand(directives.get(0)).equals(getOperand(directives.get(1)))) {
      return "";
    }
    int depth = 1;
    for (List<Token> directive : directives.subList(1, directives.size() - 1)) {
      String keyword = Lexer.getDirectiveKeyword(directive);
      depth -= BRANCH_ENDS.contains(keyword) ? 1 : 0;
      if (depth == 0) {
        return "";
      }
      depth += BRANCH_STARTS.contains(keyword) ? 1 : 0;
    }
    return getOperand(directives.get(0));
  }

  private static String getOperand(List<Token> directive) {
    return directive.size() > 2 ? directive.get(2).text() : "";
  }

  private static boolean isPragmaOnce(List<Token> directive) {
    return Lexer.getDirectiveKeyword(directive).equals("pragma")
        && getOperand(directive).equals("once");
  }
}
