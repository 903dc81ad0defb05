package dev.cleat.internal.clc;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/**
 * OpenCL C source text and its origin.
 *
 * @param name the name in diagnostics
 * @param identity the absolute path or URL, which is equal for all spellings of one file
 * @param firstLine the number of its first line in the named file
 * @param relativeResolver finds the files that it includes by a relative name
 */
public record SourceFile(
    String name,
    String identity,
    String text,
    int firstLine,
    Function<String, Optional<SourceFile>> relativeResolver) {

  /** The maximum size of one program, with its includes. */
  public static final int MAX_PROGRAM_BYTES = 32 << 20;

  /** Normalizes line ends and non-breaking spaces, and removes byte-order marks. */
  public SourceFile {
    checkSize(name, text.length());
    if (text.indexOf('\0') >= 0) {
      throw new IllegalArgumentException(
          name + " has NUL bytes, so it is binary or UTF-16. Save it as UTF-8.");
    }
    text =
        text.replace("\r\n", "\n").replace('\r', '\n').replace("\uFEFF", "").replace('\u00A0', ' ');
  }

  /** Wraps text that is embedded in the file {@code name}, from line {@code firstLine} on. */
  public static SourceFile of(String name, int firstLine, String text) {
    return new SourceFile(name, "", text, firstLine, _ -> Optional.empty());
  }

  /** Reads the file at {@code path}, if it exists. */
  public static Optional<SourceFile> file(Path path) {
    if (!Files.exists(path) || Files.isDirectory(path)) {
      return Optional.empty();
    }
    try (InputStream in = Files.newInputStream(path)) {
      Path absolute = path.toAbsolutePath().normalize();
      return Optional.of(
          new SourceFile(
              path.toString(),
              absolute.toString(),
              readText(path.toString(), in),
              1,
              relative -> file(absolute.resolveSibling(""), relative)));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + path + ": " + e, e);
    }
  }

  /** Reads the file that an {@code #include} names, relative to {@code directory}. */
  public static Optional<SourceFile> file(Path directory, String relative) {
    try {
      return file(directory.resolve(relative).normalize());
    } catch (InvalidPathException e) {
      return Optional.empty();
    }
  }

  /** Reads a class-path resource, such as {@code my/app/blur.cl}, if it exists. */
  public static Optional<SourceFile> resource(ClassLoader loader, String name) {
    String path = Path.of("/", name).normalize().toString().replace('\\', '/').substring(1);
    URL url = loader.getResource(path);
    if (url == null) {
      return Optional.empty();
    }
    String directory = path.substring(0, path.lastIndexOf('/') + 1);
    try (InputStream in = url.openStream()) {
      return Optional.of(
          new SourceFile(
              path,
              url.toString(),
              readText(path, in),
              1,
              relative -> resource(loader, directory + relative)));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + url + ": " + e, e);
    }
  }

  /** Returns the parent directory, if this is a file on disk. */
  public Optional<Path> findDirectory() {
    return new File(identity).isAbsolute()
        ? Optional.of(Path.of(identity).resolveSibling(""))
        : Optional.empty();
  }

  static void checkSize(String name, long size) {
    if (size > MAX_PROGRAM_BYTES) {
      throw new IllegalArgumentException(
          name
              + " is above the limit of "
              + (MAX_PROGRAM_BYTES >> 20)
              + " MiB for a program with its includes.");
    }
  }

  private static String readText(String name, InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(MAX_PROGRAM_BYTES + 1);
    checkSize(name, bytes.length);
    return new String(bytes, StandardCharsets.UTF_8);
  }
}
