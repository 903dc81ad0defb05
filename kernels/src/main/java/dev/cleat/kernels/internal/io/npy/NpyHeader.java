package dev.cleat.kernels.internal.io.npy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cleat.Type;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.io.text.Quoting;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The header of a .npy file, in versions 1.0 to 3.0 of the format that {@code numpy.lib.format}
 * specifies: a magic string, the version, a length, and a Python dictionary of that length.
 *
 * @param isColumnMajor whether the first index varies fastest, which NumPy calls Fortran order
 */
public record NpyHeader(
    Type<?> type, List<Long> shape, boolean isColumnMajor, ByteOrder byteOrder) {
  private static final String MAGIC = "\u0093NUMPY";
  private static final int MAX_MAJOR_VERSION = 3;

  /** Only structured types, which are not supported, need a longer dictionary. */
  private static final int MAX_DICTIONARY_LENGTH = 0xFFFF;

  private static final int DATA_ALIGNMENT = 64;

  /** The types by their kind and size in bytes. */
  private static final Map<String, Type<?>> TYPES =
      Map.ofEntries(
          Map.entry("b1", Type.BOOL),
          Map.entry("i1", Type.CHAR),
          Map.entry("i2", Type.SHORT),
          Map.entry("i4", Type.INT),
          Map.entry("i8", Type.LONG),
          Map.entry("u1", Type.UCHAR),
          Map.entry("u2", Type.USHORT),
          Map.entry("u4", Type.UINT),
          Map.entry("u8", Type.ULONG),
          Map.entry("f2", Type.HALF),
          Map.entry("f4", Type.FLOAT),
          Map.entry("f8", Type.DOUBLE));

  private static final Pattern DESCRIPTOR = compileEntry("descr", "['\"][^'\"]*+['\"]|\\[");
  private static final Pattern ORDER = compileEntry("fortran_order", "True|False");
  private static final Pattern SHAPE = compileEntry("shape", "\\([^)]*+\\)");

  /** Python 2 wrote a suffix after the length of an axis. */
  private static final Pattern AXIS_LENGTH = Pattern.compile("\\s*+(\\d{1,18})L?\\s*+");

  /** Returns whether {@code prefix}, the start of a file, has the format's magic string. */
  static boolean hasSignature(byte[] prefix) {
    return new String(prefix, ISO_8859_1).startsWith(MAGIC);
  }

  /** Consumes the header of a file that {@linkplain #hasSignature has the signature}. */
  static NpyHeader read(Path file, InputStream input) throws IOException {
    DataInputStream data = new DataInputStream(input);
    data.readFully(new byte[MAGIC.length()]);
    int majorVersion = data.readUnsignedByte();
    int minorVersion = data.readUnsignedByte();
    if (majorVersion < 1 || majorVersion > MAX_MAJOR_VERSION || minorVersion != 0) {
      throw createError(
          file,
          "The format version must be 1.0, 2.0 or 3.0, but is %s.%s."
              .formatted(majorVersion, minorVersion));
    }
    long length =
        majorVersion == 1
            ? Short.toUnsignedLong(Short.reverseBytes(data.readShort()))
            : Integer.toUnsignedLong(Integer.reverseBytes(data.readInt()));
    if (length > MAX_DICTIONARY_LENGTH) {
      throw createError(
          file,
          "The header must have at most %s bytes, but has %s."
              .formatted(MAX_DICTIONARY_LENGTH, length));
    }
    byte[] bytes = new byte[(int) length];
    data.readFully(bytes);
    String dictionary = new String(bytes, ISO_8859_1);
    String descriptor = findValue(file, dictionary, DESCRIPTOR, "descr");
    return new NpyHeader(
        parseType(file, descriptor),
        parseShape(file, findValue(file, dictionary, SHAPE, "shape")),
        findValue(file, dictionary, ORDER, "fortran_order").equals("True"),
        descriptor.contains(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
  }

  /** Returns the header in version 1.0 of the format. */
  ByteBuffer encode() {
    String typeCode =
        TYPES.entrySet().stream()
            .filter(entry -> entry.getValue().equals(type))
            .findFirst()
            .orElseThrow()
            .getKey();
    char orderCode = type.bytes() == 1 ? '|' : byteOrder.equals(ByteOrder.BIG_ENDIAN) ? '>' : '<';
    String dictionary =
        "{'descr': '%s%s', 'fortran_order': %s, 'shape': %s, }"
            .formatted(orderCode, typeCode, isColumnMajor ? "True" : "False", formatShape());
    int prefixLength = MAGIC.length() + 2 + Short.BYTES;
    int totalLength = (int) Sizes.roundUp(prefixLength + dictionary.length() + 1L, DATA_ALIGNMENT);
    String padding = " ".repeat(totalLength - prefixLength - dictionary.length() - 1) + "\n";
    return ByteBuffer.allocate(totalLength)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put((MAGIC + "\1\0").getBytes(ISO_8859_1))
        .putShort((short) (totalLength - prefixLength))
        .put((dictionary + padding).getBytes(ISO_8859_1))
        .flip();
  }

  /** Returns the shape as a Python tuple. */
  String formatShape() {
    return shape.stream()
        .map(String::valueOf)
        .collect(Collectors.joining(", ", "(", shape.size() == 1 ? ",)" : ")"));
  }

  static IllegalArgumentException createError(Path file, String message) {
    return new IllegalArgumentException(file + ": " + message);
  }

  private static Pattern compileEntry(String key, String valueRegex) {
    return Pattern.compile("['\"]" + key + "['\"]\\s*+:\\s*+u?(" + valueRegex + ")");
  }

  private static String findValue(Path file, String dictionary, Pattern entry, String key) {
    Matcher matcher = entry.matcher(dictionary);
    if (!matcher.find()) {
      throw createError(
          file,
          "The header has no valid entry '%s': %s"
              .formatted(key, Quoting.quoteText(dictionary.strip())));
    }
    return matcher.group(1);
  }

  private static Type<?> parseType(Path file, String descriptor) {
    String code = descriptor.replaceAll("['\"<>|=]", "");
    Type<?> type = TYPES.get(code);
    if (type != null) {
      return type;
    }
    String content =
        switch (code.isEmpty() ? ' ' : code.charAt(0)) {
          case '[', 'V' -> "a structured array";
          case 'O' -> "pickled Python objects";
          case 'c' -> "complex numbers";
          case 'S', 'U' -> "strings";
          case 'M', 'm' -> "dates or durations";
          default -> "the dtype " + Quoting.quoteText(code);
        };
    throw createError(
        file,
        "The file holds %s. Expected bool, an integer type, float16, float32 or float64."
            .formatted(content));
  }

  private static List<Long> parseShape(Path file, String tuple) {
    String lengths = tuple.substring(1, tuple.length() - 1).strip();
    return Arrays.stream(lengths.isEmpty() ? new String[0] : lengths.split(","))
        .map(length -> {
          Matcher matcher = AXIS_LENGTH.matcher(length);
          if (!matcher.matches()) {
            throw createError(
                file,
                "The shape must consist of non-negative integers, but is %s."
                    .formatted(Quoting.quoteText(tuple)));
          }
          return Long.valueOf(matcher.group(1));
        })
        .toList();
  }
}
