package dev.cleat.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Context;
import dev.cleat.bits.BitMatrix;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsTest {
  @TempDir Path directory;

  @Test
  void theDemoRunsBothLanguagesAndMatchesTheHostSearch() throws Exception {
    assertThat(Processes.runJava(directory, "", Demo.class.getName()))
        .contains(
            "Device: ",
            "[12.0 24.0 36.0 48.0]",
            "[12.0 24.0 1296.0 2304.0]",
            "A breadth-first search on the host agrees.");
  }

  @Test
  void bothSearchesFindTheCycleAndNotItsTail() {
    ClassGraph graph =
        new ClassGraph(
            """
            module -> other
               p.Tail   -> p.A    module
               p.A      -> p.B    module
               p.B      -> p.C    module
               p.C      -> p.A    module
               p.C      -> p.Leaf module
            """);
    try (Context cl = Context.open()) {
      assertThat(Demo.findNodesOnCycles(BitMatrix.fromPositions(cl, 5, 5, graph.toEdgePositions())))
          .isEqualTo(graph.findNodesOnCycles());
    }
    assertThat(graph.findNodesOnCycles().stream().mapToObj(graph.names::get))
        .containsExactly("p.A", "p.B", "p.C");
  }

  @Test
  void theReplHasItsAliasesAndSurvivesAnError() throws Exception {
    String input =
        "(cl/buffer :int [1.5])\n(cl/buffer :int [1 2])\n(bits/shape (bits/matrix 2 3 []))\n";
    assertThat(Processes.runJava(directory, input, "clojure.main", "-m", "cleat.cli.repl"))
        .contains("cannot hold 1.5", "#<int[2] [1 2]>", "[2 3]");
  }

  @Test
  void theReplFindsNamespacesInItsWorkingDirectory() throws Exception {
    Files.writeString(directory.resolve("sibling.clj"), "(ns sibling) (def n 42)");
    String input = "\uFEFF(require 'sibling) sibling/n\n";
    assertThat(Processes.runJava(directory, input, "clojure.main", "-m", "cleat.cli.repl"))
        .contains("42")
        .doesNotContain("error");
  }

  @Test
  void aScriptFindsTheNamespacesAndResourcesBesideIt() throws Exception {
    Path scriptDirectory = Files.createDirectory(directory.resolve("a b"));
    Files.writeString(scriptDirectory.resolve("sibling.clj"), "(ns sibling) (def n 7)");
    Files.writeString(scriptDirectory.resolve("k.cl"), "kernel void k(int n) {}");
    Files.writeString(
        scriptDirectory.resolve("user.clj"),
        """
        (require 'sibling)
        (print sibling/n @(future (str (.signatures (dev.cleat.Source/resource "k.cl")))))
        (flush)\
        """);
    assertThat(runScript("a b/user.clj")).isEqualTo("7 {k=[int n]}");
  }

  @Test
  void aScriptGetsItsArguments() throws Exception {
    Path script =
        Files.writeString(directory.resolve("a.clj"), "(prn @(future *command-line-args*))");
    assertThat(runScript(script.toString(), "x y", "-z"))
        .isEqualToIgnoringNewLines("(\"x y\" \"-z\")");
  }

  @Test
  void aScriptMayHaveAByteOrderMarkAndItsFuturesFinish() throws Exception {
    Files.writeString(
        directory.resolve("a.clj"),
        "\uFEFF(future (Thread/sleep 300) (prn (pmap inc [1 2]))) (send (agent 0) inc) (print (str *ns*))");
    assertThat(runScript("a.clj")).contains("user", "(2 3)");
  }

  private String runScript(String... arguments) throws Exception {
    return Processes.runJava(
        directory,
        "",
        Stream.concat(Stream.of("clojure.main", "-m", "cleat.cli.script"), Stream.of(arguments))
            .toArray(String[]::new));
  }
}
