package dev.cleat.kernels.internal.io;

import java.nio.file.Path;
import java.util.Locale;

/** Case-insensitive tests of file name extensions, which are given in lower case with their dot. */
final class FileExtensions {
  private FileExtensions() {}

  static boolean hasExtension(Path file, String extension) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(extension);
  }

  /** Returns whether the name ends with {@code extension}, optionally followed by ".gz". */
  static boolean hasFormatExtension(Path file, String extension) {
    return hasExtension(file, extension) || hasExtension(file, extension + ".gz");
  }
}
