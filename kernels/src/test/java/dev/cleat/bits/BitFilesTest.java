package dev.cleat.bits;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.Context;
import dev.cleat.kernels.internal.io.text.LineReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests Matrix Market, compression and format detection. In the tables, a slash ends a line, and a
 * matrix is rows of digits.
 */
class BitFilesTest {
  private static final String BANNER = "%%MatrixMarket matrix ";

  @AutoClose private static final Context CL = Context.open();

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          coordinate pattern general/% a note/2 3 3/1 3/2 1/2 1          | 001 100
          coordinate real general/2 2 4/1 1 0.0/1 2 -1e-999/2 1 -0e5/2 2 NaN | 01 01
          coordinate integer symmetric/3 3 2/2 1 7/3 3 +1                | 010 100 001
          coordinate integer skew-symmetric/2 2 1/2 1 -4                 | 01 10
          coordinate complex hermitian/2 2 2/1 1 0 0/2 1 0 .5D+1         | 01 10
          coordinate real general/2 1 0                                  | 0 0
          array real general/2 3/1/0/0/0/2.5/3                           | 101 001
          array integer symmetric/3 3/1/0/1/0/1/0                        | 101 001 110
          array real skew-symmetric/3 3/0/1/1                            | 001 001 110
          array complex hermitian/2 2/0 0/0 1/1 0                        | 01 11
          """)
  void matrixMarketSetsABitForEachNonzeroEntry(String text, String expectedBits)
      throws IOException {
    String content = BANNER + text.replace('/', '\n');
    for (String variant :
        List.of(
            content,
            "\uFEFF" + content.replace("\n", "\r\n\r\n") + "\r\n",
            content.replace("\n", " \r").replace(" ", "\t "),
            content.toUpperCase(Locale.ROOT))) {
      assertThat(formatBits(BitFiles.read(CL, writeFile("m.mtx", variant))))
          .isEqualTo(expectedBits);
    }
    assertThat(formatBits(BitFiles.read(CL, writeFile("unnamed", compressWithGzip(content)))))
        .isEqualTo(expectedBits);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          coordinate real                                  | 1 | needs four words
          coordinate boolean general/1 1 0                 | 1 | or pattern, but was "boolean"
          array pattern general/1 1                        | 1 | cannot be pattern
          coordinate real general/% only a note            | 2 | before its size line
          coordinate real general/2 2                      | 2 | rows, columns and entries
          coordinate real general/2 -2 0                   | 2 | column count must be a non-negative 64-bit integer, but was "-2"
          coordinate real symmetric/2 3 0                  | 2 | 2 x 3
          coordinate real general/9000000000 9000000000 1  | 2 | a buffer on this device
          coordinate pattern general/2 2 1/0 1             | 3 | row index must be an integer from 1 to 2, but was "0"
          coordinate pattern general/2 2 1/1 99999999999999999999 | 3 | from 1 to 2
          coordinate pattern general/2 2 1/1 1 0           | 3 | a row and a column
          coordinate real general/2 2 1/1 1 0,5            | 3 | "0,5" is not a number
          coordinate real general/2 2 1/1 1 1e             | 3 | "1e" is not a number
          coordinate real general/2 2 2/1 1 1              | 3 | after 1 of its 2 entries
          coordinate real general/2 2 1/1 1 1//2 2 1       | 5 | Expected the end of the file
          coordinate real skew-symmetric/2 2 1/2 2 1       | 3 | zeros on its diagonal
          array real general/2 2/1 0/0 1                   | 3 | one real value
          """)
  void malformedMatrixMarketIsRejected(String text, int lineNumber, String expectedMessage)
      throws IOException {
    assertRejected(
        writeFile("m.mtx", BANNER + text.replace('/', '\n')),
        "line " + lineNumber + ":",
        expectedMessage);
  }

  @Test
  void filesLongerThanEveryBufferAreRead() throws IOException {
    int nodeCount = 3000;
    String text =
        IntStream.range(0, 200 * nodeCount)
            .mapToObj(i -> "n" + i % nodeCount + ",n" + (i + i / nodeCount + 1) % nodeCount)
            .collect(Collectors.joining("\r\n"));
    try (Graph graph = BitFiles.readGraph(CL, writeFile("long.csv", text))) {
      assertThat(graph.names()).hasSize(nodeCount).endsWith("n2999");
      ReferenceMatrix.of(nodeCount, nodeCount, (i, j) -> Math.floorMod(j - i - 1, nodeCount) < 200)
          .assertMatches(graph.matrix(), "edges");
    }
    assertRejected(writeFile("long.csv", text + "\r\nalone"), "line 600001:");
  }

  @Test
  void unreadableContentIsRejectedWithTheReason() throws IOException {
    assertRejected(writeFile("m.mtx", "2 2 1\n1 1"), "must start with a banner");
    assertRejected(
        writeFile("e.csv", "a,b\nb,é".getBytes(ISO_8859_1)), "line 2:", "UTF-8", "option charset");
    assertRejected(writeFile("e.csv", "0,1\n1,2".getBytes(UTF_16)), "line 1:", "UTF-8");
    assertRejected(
        writeFile("e.csv", "x".repeat(LineReader.MAX_LINE_LENGTH)), "line 1:", "shorter");
    byte[] gzipped = compressWithGzip("0 1\n1 2\n");
    assertRejected(writeFile("e.gz", Arrays.copyOf(gzipped, gzipped.length - 9)), "truncated");
    gzipped[gzipped.length - 6]++;
    assertRejected(writeFile("e.gz", gzipped), "corrupt");
    assertThatThrownBy(() -> BitFiles.read(CL, directory.resolve("absent.mtx")))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("absent.mtx");
  }

  @ParameterizedTest
  @CsvSource({
    "504b0304, zip archive",
    "504b030400000000000000000000000000000000000000000000000000005b436f6e74656e745f54797065735d, xlsx",
    "425a6839314159265359, bz2",
    "fd377a585a00, xz file",
    "28b52ffd, zstd",
    "377abcaf271c, 7z",
    "d0cf11e0, xls"
  })
  void archivesAndWorkbooksAreNamedInTheError(String signature, String format) throws IOException {
    assertRejected(writeFile("edges.csv", HexFormat.of().parseHex(signature)), format);
  }

  @Test
  void aGzippedTarArchiveIsNamedInTheError() throws IOException {
    assertRejected(
        writeFile("edges.tar.gz", compressWithGzip("\0".repeat(257) + "ustar\0")), "tar archive");
  }

  @ParameterizedTest
  @CsvSource({
    "m.mtx, 0, 7",
    "m.mtx, 7, 0",
    "M.MTX, 70, 130",
    "m.mtx.gz, 2100, 2100",
    "m.png, 1, 1",
    "m.png, 9001, 8191"
  })
  void writingAndReadingPreservesTheMatrix(String name, int rows, int columns) {
    try (BitMatrix matrix = BitMatrix.random(CL, rows, columns, 0.01, 5)) {
      BitFiles.write(matrix, directory.resolve(name));
      try (BitMatrix loaded = BitFiles.read(CL, directory.resolve(name))) {
        assertThat(loaded.contentEquals(matrix)).isTrue();
      }
    }
  }

  @Test
  void aFailedWriteLeavesTheExistingFileUnchanged() throws IOException {
    Path file = directory.resolve("m.png");
    BitMatrix matrix = BitMatrix.random(CL, 3000, 3000, 0.5, 1);
    BitFiles.write(matrix, file);
    byte[] before = Files.readAllBytes(file);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BitFiles.write(BitMatrix.zeros(CL, 0, 3), file))
        .withMessageContaining("0 x 3");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BitFiles.write(matrix, directory.resolve("m.jpg")))
        .withMessageContaining("m.jpg");
    assertThatThrownBy(() -> Interrupts.warmUpAndInterrupt(() -> BitFiles.write(matrix, file)))
        .isInstanceOf(CancellationException.class);
    assertThat(file).hasBinaryContent(before);
    assertThat(directory.toFile().list()).containsExactly("m.png");
  }

  private void assertRejected(Path file, String... messageParts) {
    long before = CL.memory().liveBytes();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BitFiles.read(CL, file))
        .withMessageStartingWith(file.toString())
        .withMessageContainingAll(messageParts);
    assertThat(CL.memory().liveBytes()).isLessThanOrEqualTo(before);
  }

  private Path writeFile(String name, String text) throws IOException {
    return writeFile(name, text.getBytes(UTF_8));
  }

  private Path writeFile(String name, byte[] content) throws IOException {
    return Files.write(directory.resolve(name), content);
  }

  private static byte[] compressWithGzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  private static String formatBits(BitMatrix matrix) {
    StringBuilder text = new StringBuilder();
    for (boolean[] row : matrix.toBooleans()) {
      for (boolean bit : row) {
        text.append(bit ? '1' : '0');
      }
      text.append(' ');
    }
    return text.toString().strip();
  }
}
