package dev.cleat.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.cleat.diagnose.Check;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the examples of the README and of every page in docs/, in an empty directory for each page.
 *
 * <p>A page's {@code java} blocks run in order as one method, with an open {@code Context cl} and
 * the usual packages imported. A block that opens a context of its own runs outside that context. A
 * line {@code IO.println(x); // => text} must print that text.
 *
 * <p>Its {@code clojure} blocks run in order, with the aliases of the REPL. A form followed by
 * {@code ;=> text} must print as that text. A block that is fenced as {@code clojure oclgrind} runs
 * where Oclgrind is installed. Likewise, {@code java arrow} and {@code java clblast} need those
 * libraries.
 */
class DocsTest {
  private static final String DONE_MESSAGE = "All examples ran.";

  @TestFactory
  List<DynamicTest> examplesRunAsShown(@TempDir Path tempDirectory) throws IOException {
    Path root = Path.of(System.getProperty("cleat.root"));
    List<DynamicTest> tests = new ArrayList<>();
    try (Stream<Path> docs = Files.list(root.resolve("docs"))) {
      for (Path page :
          Stream.concat(Stream.of(root.resolve("README.md")), docs.sorted()).toList()) {
        for (String language : List.of("java", "clojure")) {
          List<String> blocks =
              page.toString().endsWith(".md") ? extractBlocks(page, language) : List.of();
          if (!blocks.isEmpty()) {
            Path directory = Files.createTempDirectory(tempDirectory, language);
            tests.add(
                dynamicTest(
                    page.getFileName() + ", " + language,
                    () ->
                        assertThat(
                                language.equals("java")
                                    ? runJavaBlocks(directory, blocks)
                                    : runClojureBlocks(directory, blocks))
                            .contains(DONE_MESSAGE)));
          }
        }
      }
    }
    return tests;
  }

  private static List<String> extractBlocks(Path page, String language) throws IOException {
    String fence =
        language
            + (Check.isAvailable() ? "(?: oclgrind)?" : "")
            + (canLoadClass("org.apache.arrow.vector.ValueVector") ? "(?: arrow)?" : "")
            + (canLoadClass("org.jocl.blast.CLBlast") ? "(?: clblast)?" : "");
    return Pattern.compile("(?ms)^```" + fence + "\n(.*?)^```")
        .matcher(Files.readString(page))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  /** Also initializes the class, which fails if it has no native library for this platform. */
  private static boolean canLoadClass(String name) {
    try {
      Class.forName(name);
      return true;
    } catch (ClassNotFoundException | LinkageError _) {
      return false;
    }
  }

  private static String runClojureBlocks(Path directory, List<String> blocks) throws Exception {
    return Processes.runJava(
        directory,
        String.join("\n", blocks),
        "clojure.main",
        "-m",
        "cleat.cli.examples",
        DONE_MESSAGE);
  }

  private static String runJavaBlocks(Path directory, List<String> blocks) throws Exception {
    StringBuilder standaloneCode = new StringBuilder();
    StringBuilder sharedContextCode = new StringBuilder();
    for (String block : blocks) {
      String body =
          block
              .replaceAll("(?m)^import .*", "")
              .replaceAll("IO\\.println\\((.*)\\); *// => (.*)", "expect($1, \"\"\"\n$2 \"\"\");");
      (block.contains("Context cl =") ? standaloneCode : sharedContextCode).append(body);
    }
    String program =
        """
        import dev.cleat.*;
        import dev.cleat.bits.*;
        import dev.cleat.diagnose.*;
        %s
        void expect(Object actual, String expected) {
          if (!String.valueOf(actual).equals(expected.strip())) {
            throw new AssertionError("The docs show " + expected + ", but it is " + actual);
          }
        }
        void main() throws Exception {
        { %s }
        try (Context cl = Context.open()) { %s }
          IO.println("%s");
        }\
        """
            .formatted(
                blocks.stream()
                    .flatMap(String::lines)
                    .filter(line -> line.startsWith("import "))
                    .collect(Collectors.joining("\n")),
                standaloneCode,
                sharedContextCode,
                DONE_MESSAGE);
    String file = Files.writeString(directory.resolve("Examples.java"), program).toString();
    return program.contains("org.apache.arrow")
        ? Processes.runJava(directory, "", "--add-opens=java.base/java.nio=ALL-UNNAMED", file)
        : Processes.runJava(directory, "", file);
  }
}
