package dev.cleat.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/** Runs another program and captures its standard output. Its standard error is inherited. */
public final class ChildProcess {
  private ChildProcess() {}

  /** Returns the command's output, or empty if the program is missing or exits with an error. */
  public static Optional<String> run(List<String> command) {
    return run(command, Map.of());
  }

  /**
   * Runs {@code mainClass} in a new JVM with this JVM's class path, and returns its output.
   *
   * @param environment variables that are added to this process's environment
   * @throws IllegalStateException if the JVM exits with an error
   */
  public static String runJvm(
      Class<?> mainClass, Map<String, String> environment, String... arguments) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command = new ArrayList<>(List.of(java, "--enable-native-access=ALL-UNNAMED"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
    command.addAll(List.of(arguments));
    return run(command, environment)
        .orElseThrow(() ->
            new IllegalStateException(
                "The JVM for " + mainClass.getName() + " did not exit with status 0."));
  }

  private static Optional<String> run(List<String> command, Map<String, String> environment) {
    ProcessBuilder builder = new ProcessBuilder(command).redirectError(Redirect.INHERIT);
    builder.environment().putAll(environment);
    try {
      Process process = builder.start();
      try (InputStream stdout = process.getInputStream()) {
        String output = new String(stdout.readAllBytes(), UTF_8);
        return process.waitFor() == 0 ? Optional.of(output.strip()) : Optional.empty();
      } finally {
        process.destroy();
      }
    } catch (IOException programMissing) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while waiting for " + command.getFirst() + ".");
    }
  }
}
