package dev.cleat.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs Java programs in child JVMs, with the options that the launcher uses. */
final class Processes {
  private Processes() {}

  /** Runs a program in {@code directory}, asserts that it exits with 0, and returns its output. */
  static String runJava(Path directory, String input, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-cp", getClassPath()));
    // A short-lived JVM does not benefit from the optimizing compiler or a concurrent collector.
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(StandardCharsets.UTF_8));
    }
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  /** Includes the precompiled Clojure classes if there are any, which saves seconds per JVM. */
  private static String getClassPath() {
    String compiled = System.getProperty("cleat.compiled");
    return System.getProperty("java.class.path")
        + (compiled == null ? "" : File.pathSeparator + compiled);
  }
}
