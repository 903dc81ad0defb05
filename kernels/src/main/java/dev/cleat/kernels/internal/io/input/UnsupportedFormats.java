package dev.cleat.kernels.internal.io.input;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Recognizes archives and binary tables by their signatures, so that an error can name them. */
public final class UnsupportedFormats {
  /** Enough bytes for every signature: one tar header. */
  static final int PREFIX_LENGTH = 512;

  private static final String EXTRACT_ADVICE = "Extract it first; only gzip is read directly.";

  private enum Kind {
    ARCHIVE,
    DOCUMENT
  }

  private record Format(String description, Kind kind, Pattern signature) {
    Format(String description, Kind kind, String signature) {
      this(description, kind, Pattern.compile(signature, Pattern.DOTALL));
    }
  }

  /** The first match applies, since xlsx and ods files are zip archives too. */
  private static final List<Format> FORMATS =
      List.of(
          new Format(
              "an Office file, such as an xlsx workbook",
              Kind.DOCUMENT,
              "PK\\x03\\x04.{26}(\\[Content_Types]|_rels/|docProps/|xl/)"),
          new Format("an OpenDocument file (ods)", Kind.DOCUMENT, "PK\\x03\\x04.{26}mimetype"),
          new Format("a NumPy archive (npz)", Kind.ARCHIVE, "PK\\x03\\x04.{26}[^\\x00]+\\.npy"),
          new Format("a zip archive", Kind.ARCHIVE, "PK(\\x03\\x04|\\x05\\x06|\\x07\\x08)"),
          new Format("a bzip2 (bz2) file", Kind.ARCHIVE, "BZh[1-9](1AY&SY|\\x17rE8P\\x90)"),
          new Format("an xz file", Kind.ARCHIVE, "\\xFD7zXZ\\x00"),
          new Format("a Zstandard (zstd) file", Kind.ARCHIVE, "\\x28\\xB5\\x2F\\xFD"),
          new Format("an LZ4 file", Kind.ARCHIVE, "\\x04\\x22\\x4D\\x18"),
          new Format("a 7z archive", Kind.ARCHIVE, "7z\\xBC\\xAF\\x27\\x1C"),
          new Format("a RAR archive", Kind.ARCHIVE, "Rar!\\x1A\\x07"),
          new Format("a tar archive", Kind.ARCHIVE, ".{257}ustar(\\x00|  \\x00)"),
          new Format(
              "an Office file, such as an xls workbook", Kind.DOCUMENT, "\\xD0\\xCF\\x11\\xE0"),
          new Format("a Parquet file", Kind.DOCUMENT, "PAR1\\x15"),
          new Format("a NumPy (npy) file", Kind.DOCUMENT, "\\x93NUMPY"),
          new Format("an HDF5 file", Kind.DOCUMENT, "\\x89HDF\\r\\n"),
          new Format("an XML file", Kind.DOCUMENT, "(\\xEF\\xBB\\xBF)?<(\\?xml|graphml|gexf)\\b"));

  private UnsupportedFormats() {}

  /**
   * Throws if {@code prefix}, the start of {@code file}, has the signature of such a format.
   *
   * @param conversionAdvice the last sentence of the message, unless the file is an archive
   */
  public static void checkSignature(Path file, byte[] prefix, String conversionAdvice) {
    String bytes = new String(prefix, StandardCharsets.ISO_8859_1);
    for (Format format : FORMATS) {
      if (format.signature.matcher(bytes).lookingAt()) {
        String advice = format.kind == Kind.ARCHIVE ? EXTRACT_ADVICE : conversionAdvice;
        throw new IllegalArgumentException(
            "%s is %s. %s".formatted(file, format.description, advice));
      }
    }
  }
}
