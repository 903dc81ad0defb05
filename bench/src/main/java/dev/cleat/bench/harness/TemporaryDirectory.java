package dev.cleat.bench.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A new directory that is deleted, with its contents, when it is closed. */
public final class TemporaryDirectory implements AutoCloseable {
  private final Path directory =
      Tasks.callUnchecked(() -> Files.createTempDirectory("cleat-bench"));

  /** Returns the path of a file in this directory. The file is not created. */
  public Path resolveFile(String fileName) {
    return directory.resolve(fileName);
  }

  @Override
  public void close() {
    try (Stream<Path> paths = Files.walk(directory)) {
      paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
