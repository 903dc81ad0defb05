package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A child JVM, started with {@code java -cp}, for tests that could crash or modify this one. */
public final class ChildJvm {
  /** The output merges the standard output and error streams. */
  public record Result(int exitCode, String output) {}

  private final ProcessBuilder builder;
  private final Path outputFile;
  private Process process;

  /** Arguments that start with a hyphen go to the JVM. */
  public ChildJvm(Class<?> mainClass, String... arguments) {
    this(mainClass.getName(), arguments);
  }

  /** Runs the main class or the source file that {@code main} names. */
  public ChildJvm(String main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:-CreateCoredumpOnCrash"));
    // A short-lived JVM does not benefit from the optimizing compiler.
    command.add("-XX:TieredStopAtLevel=1");
    command.addAll(List.of("-cp", String.join(File.pathSeparator, getClassPath())));
    List.of(arguments).stream().filter(argument -> argument.startsWith("-")).forEach(command::add);
    command.add(main);
    List.of(arguments).stream().filter(argument -> !argument.startsWith("-")).forEach(command::add);
    try {
      outputFile = Files.createTempFile("cleat-child", ".log");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(outputFile.toFile());
  }

  /** The entries of this JVM's class path, as absolute paths. */
  public static List<String> getClassPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .map(entry -> new File(entry).getAbsolutePath())
        .toList();
  }

  public ChildJvm withEnvironmentVariable(String name, Object value) {
    builder.environment().put(name, value.toString());
    return this;
  }

  /** Runs the child with a tmpfs on a directory, and skips the test where that needs privileges. */
  public ChildJvm withTmpfs(Path directory, String mountOptions)
      throws IOException, InterruptedException {
    String mountScript = "mount -t tmpfs -o \"$1\" tmpfs \"$0\" && shift && exec \"$@\"";
    List<String> unsharePrefix =
        List.of("unshare", "-rm", "sh", "-c", mountScript, directory.toString(), mountOptions);
    List<String> probeCommand = new ArrayList<>(unsharePrefix);
    probeCommand.add("true");
    assumeTrue(
        Files.exists(Path.of("/usr/bin/unshare"))
            && new ProcessBuilder(probeCommand).start().waitFor() == 0,
        "this process cannot mount a file system");
    builder.command().addAll(0, unsharePrefix);
    return this;
  }

  public ChildJvm withWorkingDirectory(Path directory) {
    builder.directory(directory.toFile());
    return this;
  }

  /** Keeps the child off the GPU, and skips the test if there is no CPU device. */
  public ChildJvm withCpuDevice() {
    return withEnvironmentVariable(
        "CLEAT_DEVICE", Device.all().indexOf(DeviceTestBase.assumeCpuDevice()));
  }

  public ChildJvm start() throws IOException {
    process = builder.start();
    return this;
  }

  /** Starts the child if necessary, and waits up to three minutes for it to exit. */
  public Result awaitResult() throws IOException, InterruptedException {
    if (process == null) {
      start();
    }
    boolean hasExited = process.waitFor(3, TimeUnit.MINUTES);
    process.destroyForcibly();
    String output = Files.readString(outputFile);
    Files.delete(outputFile);
    assertThat(hasExited).as("the child hangs after printing: %s", output).isTrue();
    return new Result(process.exitValue(), output);
  }

  /** Waits for the child, asserts that its exit code is 0, and returns its output. */
  public String awaitOutput() throws IOException, InterruptedException {
    Result result = awaitResult();
    assertThat(result.exitCode).as(result.output).isZero();
    return result.output;
  }
}
