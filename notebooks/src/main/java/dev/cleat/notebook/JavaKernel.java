package dev.cleat.notebook;

import dev.cleat.notebook.JShellErrorTranslator.SnippetOrigin;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import jdk.jshell.JShell;
import jdk.jshell.Snippet;
import jdk.jshell.SnippetEvent;
import jdk.jshell.SourceCodeAnalysis;
import jdk.jshell.SourceCodeAnalysis.Completeness;
import jdk.jshell.SourceCodeAnalysis.CompletionInfo;
import jdk.jshell.SourceCodeAnalysis.Documentation;
import jdk.jshell.SourceCodeAnalysis.Suggestion;
import jdk.jshell.VarSnippet;
import org.dflib.jjava.jupyter.kernel.LanguageInfo;
import org.jspecify.annotations.Nullable;

/** Internal: the Jupyter kernel for Java, which evaluates cells with JShell. */
public final class JavaKernel implements LanguageBackend {
  private static final List<String> IMPORTS =
      List.of(
          "java.io.*",
          "java.nio.*",
          "java.nio.file.*",
          "java.util.*",
          "java.util.function.*",
          "java.util.stream.*",
          "dev.cleat.*",
          "dev.cleat.array.*",
          "dev.cleat.bits.*",
          "dev.cleat.diagnose.*",
          "dev.cleat.hash.*",
          "dev.cleat.tensor.*",
          "dev.cleat.view.*",
          "dev.cleat.Buffer", // takes precedence over java.nio.Buffer
          "static dev.cleat.notebook.Cell.display");

  private static final Pattern WHITESPACE_AND_COMMENTS =
      Pattern.compile("(?:\\s|//.*|/\\*(?s:.*?)\\*/)++");

  /**
   * Matches a complete comment or literal. The group "open" matches the start of an unclosed block
   * comment or text block.
   */
  private static final Pattern COMMENTS_AND_LITERALS =
      Pattern.compile(
          String.join(
              "|",
              "//.*",
              "/\\*(?s:.*?)\\*/",
              "\"{3}(?s:[^\"\\\\]++|\\\\.|\"(?!\"\"))*+\"{3}",
              "(?<open>/\\*|\"{3})",
              "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"",
              "'(?:[^'\\\\\\n]++|\\\\.)*+'"));

  private final CellExecutor executor;
  private final JShellExecutionControl executionControl;
  private final JShell shell;
  private final SourceCodeAnalysis analysis;
  private final JShellErrorTranslator errorTranslator;

  /** The variables that JShell has reset during this cell. */
  private final Set<String> resetVariables = new TreeSet<>();

  private JavaKernel(CellExecutor executor) {
    this.executor = executor;
    executionControl = new JShellExecutionControl(executor);
    shell = JShell.builder().executionEngine(executionControl, Map.of()).build();
    shell.addToClasspath(System.getProperty("java.class.path"));
    analysis = shell.sourceCodeAnalysis();
    errorTranslator = new JShellErrorTranslator(shell);
    IMPORTS.forEach(name -> shell.eval("import " + name + ";"));
  }

  /**
   * Starts the kernel.
   *
   * @param args the path of Jupyter's connection file
   * @throws IOException if that file cannot be read
   * @throws GeneralSecurityException if its signature scheme or key is invalid
   */
  public static void main(String[] args) throws IOException, GeneralSecurityException {
    KernelSession.serve(Path.of(args[0]), JavaKernel::new);
  }

  @Override
  public LanguageInfo getLanguageInfo() {
    return new LanguageInfo.Builder("java")
        .version(String.valueOf(Runtime.version().feature()))
        .mimetype("text/x-java")
        .fileExtension(".jsh")
        .pygments("java")
        .codemirror("java")
        .build();
  }

  @Override
  public Map<String, String> evaluate(String code, int cellNumber) throws CellException {
    try {
      return evaluateSnippets(code, cellNumber);
    } finally {
      if (!resetVariables.isEmpty()) {
        System.err.println(
            "Variables lost their values, because their class or code that it uses was redefined: "
                + String.join(", ", resetVariables)
                + ". Declare them again.");
        resetVariables.clear();
      }
    }
  }

  private Map<String, String> evaluateSnippets(String code, int cellNumber) throws CellException {
    Object value = null;
    SnippetOrigin origin = new SnippetOrigin(cellNumber, code, 0);
    checkCommentsAndTextBlocksClosed(code, origin);
    for (int offset = skipWhitespaceAndComments(code, 0);
        offset < code.length();
        offset = skipWhitespaceAndComments(code, offset)) {
      CompletionInfo completion = analysis.analyzeCompletion(code.substring(offset));
      boolean complete = completion.completeness().isComplete();
      origin = new SnippetOrigin(cellNumber, code, offset);
      value = evaluateSnippet(complete ? completion.source() : code.substring(offset), origin);
      offset = code.length() - (complete ? completion.remaining().length() : 0);
    }
    Object lastValue = value;
    try {
      return lastValue == null ? Map.of() : executor.call(() -> Cell.renderMimeBundle(lastValue));
    } catch (ExecutionException e) {
      throw errorTranslator.translateException(Objects.requireNonNull(e.getCause()), origin);
    }
  }

  /**
   * Rejects an unclosed comment or text block, for which JShell silently drops part of the cell.
   */
  private static void checkCommentsAndTextBlocksClosed(String code, SnippetOrigin origin)
      throws CellException {
    for (Matcher token = COMMENTS_AND_LITERALS.matcher(code); token.find(); ) {
      if (token.group("open") != null) {
        throw new CellException(
            "Compile error",
            token.group().equals("/*") ? "unclosed comment" : "unclosed text block",
            List.of(origin.locate(token.start(), true)));
      }
    }
  }

  /**
   * Returns the offset of the next token. JShell reports wrong line numbers for a snippet that
   * starts with whitespace or comments.
   */
  private static int skipWhitespaceAndComments(String code, int from) {
    Matcher matcher = WHITESPACE_AND_COMMENTS.matcher(code).region(from, code.length());
    return matcher.lookingAt() ? matcher.end() : from;
  }

  /** Returns the snippet's value if it is an expression other than an assignment, or else null. */
  private @Nullable Object evaluateSnippet(String source, SnippetOrigin origin)
      throws CellException {
    List<SnippetEvent> events = shell.eval(source);
    Object value = executionControl.takeLastValue();
    events.forEach(this::trackResetVariable);
    boolean isExpression = false;
    for (SnippetEvent event : events) {
      Snippet snippet = event.snippet();
      if (event.causeSnippet() != null) {
        continue;
      }
      errorTranslator.recordOrigin(snippet, origin);
      if (event.exception() != null) {
        throw errorTranslator.translateException(event.exception(), origin);
      }
      if (event.status() == Snippet.Status.REJECTED) {
        throw errorTranslator.translateCompileError(snippet, origin);
      }
      if (event.status() != Snippet.Status.VALID && snippet instanceof VarSnippet variable) {
        throw errorTranslator.translateUnresolvedReference(variable, origin);
      }
      isExpression =
          switch (snippet.subKind()) {
            case VAR_VALUE_SUBKIND, TEMP_VAR_EXPRESSION_SUBKIND, OTHER_EXPRESSION_SUBKIND -> true;
            default -> false;
          };
    }
    return isExpression ? value : null;
  }

  private void trackResetVariable(SnippetEvent event) {
    if (event.snippet() instanceof VarSnippet variable
        && variable.subKind() != Snippet.SubKind.TEMP_VAR_EXPRESSION_SUBKIND) {
      if (event.causeSnippet() == null || event.status() == Snippet.Status.OVERWRITTEN) {
        resetVariables.remove(variable.name());
      } else if (event.previousStatus() == Snippet.Status.VALID && event.isSignatureChange()) {
        resetVariables.add(variable.name());
      }
    }
  }

  @Override
  public Completions complete(String code, int cursor) {
    int[] start = {cursor};
    List<String> candidates =
        analysis.completionSuggestions(code, cursor, start).stream()
            .map(Suggestion::continuation)
            .distinct()
            .toList();
    return new Completions(Math.max(0, start[0]), candidates);
  }

  @Override
  public @Nullable String getDocumentation(String code, int cursor) {
    int end = cursor;
    while (end < code.length() && Character.isJavaIdentifierPart(code.charAt(end))) {
      end++;
    }
    String codeThroughIdentifier = code.substring(0, end);
    boolean atIdentifier = end > 0 && Character.isJavaIdentifierPart(code.charAt(end - 1));
    for (String text :
        atIdentifier
            ? List.of(codeThroughIdentifier + "(", codeThroughIdentifier)
            : List.of(codeThroughIdentifier)) {
      List<Documentation> entries = analysis.documentation(text, text.length(), false);
      if (!entries.isEmpty()) {
        return entries.stream().map(Documentation::signature).collect(Collectors.joining("\n"));
      }
    }
    return null;
  }

  @Override
  public boolean isIncomplete(String code) {
    CompletionInfo completion = analysis.analyzeCompletion(code);
    while (completion.completeness().isComplete() && !completion.remaining().isBlank()) {
      completion = analysis.analyzeCompletion(completion.remaining());
    }
    return !completion.completeness().isComplete()
        && completion.completeness() != Completeness.EMPTY;
  }
}
