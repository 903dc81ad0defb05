package dev.cleat;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the fields of /proc/self/status, and skips the test on a system without that file. */
final class ProcessStatus {
  private ProcessStatus() {}

  /** Reads a decimal field. Sizes are in KiB. */
  static long readNumber(String fieldName) {
    return Long.parseLong(readField(fieldName).replace(" kB", ""));
  }

  static String readField(String fieldName) {
    Path file = Path.of("/proc/self/status");
    assumeTrue(Files.exists(file), "no /proc");
    try {
      return Files.readString(file).replaceFirst("(?s).*\\b" + fieldName + ":\\s*([^\n]*).*", "$1");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
