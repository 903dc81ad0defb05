package dev.cleat.bench.peer;

import dev.cleat.bench.harness.ChildProcess;
import dev.cleat.bench.harness.Tasks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Compiles and runs the programs in {@code bench/peers}. */
final class PeerPrograms {
  private PeerPrograms() {}

  /**
   * Returns the command that starts a native peer, or empty if it cannot be compiled. An executable
   * beside the source, as {@code bench/pack.sh} leaves one, is used without compiling.
   */
  static Optional<List<String>> findOrCompile(
      String sourceName, String compiler, String... options) {
    String programName = sourceName.substring(0, sourceName.lastIndexOf('.'));
    if (Files.isExecutable(resolveFile(programName))) {
      return Optional.of(List.of(resolveFile(programName).toString()));
    }
    Path executable = Tasks.callUnchecked(() -> Files.createTempFile(programName, ""));
    executable.toFile().deleteOnExit();
    List<String> compileCommand =
        List.of(compiler, resolveFile(sourceName).toString(), "-o", executable.toString());
    return run(compileCommand, List.of(options)).map(_ -> List.of(executable.toString()));
  }

  /** Returns the command that starts a Python peer. */
  static List<String> getPythonCommand(String scriptName) {
    // -B keeps Python from writing __pycache__ into the checkout.
    return List.of("python3", "-B", resolveFile(scriptName).toString());
  }

  /** Returns the tab-separated fields of each output line, or empty if the program fails. */
  static Optional<List<List<String>>> run(List<String> program, List<?> arguments) {
    List<String> command = new ArrayList<>(program);
    arguments.forEach(argument -> command.add(argument.toString()));
    return ChildProcess.run(command)
        .map(output -> output.lines().map(line -> List.of(line.split("\t", -1))).toList());
  }

  private static Path resolveFile(String fileName) {
    return Path.of(System.getProperty("cleat.root", "."), "bench", "peers", fileName);
  }
}
