package dev.cleat.bench.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** Reads and writes text files with one edge per line, with no quoting and no validation. */
public final class JavaEdgeLists {
  public static final String READER_NAME = "readLine and split";

  private static final int GZIP_BUFFER_BYTES = 1 << 16;

  private JavaEdgeLists() {}

  /** Reads a Matrix Market pattern file without comments into one BitSet per row. */
  public static List<BitSet> readMatrixMarket(Path file, int nodeCount) {
    return readEdges(file, nodeCount, 2, " ", field -> Integer.parseInt(field) - 1);
  }

  /** Reads a CSV file with a header. {@code toNodeIndex} converts a field to a node's index. */
  public static List<BitSet> readCsv(Path file, int nodeCount, ToIntFunction<String> toNodeIndex) {
    return readEdges(file, nodeCount, 1, ",", toNodeIndex);
  }

  /**
   * Writes a CSV file with a header, and returns {@code file}.
   *
   * @param positions alternating source and target indices
   * @param nodePrefix text to put before each index
   */
  public static Path writeCsv(Path file, long[] positions, String nodePrefix) {
    try (Writer writer = Files.newBufferedWriter(file)) {
      writer.write("source,target\n");
      for (int i = 0; i < positions.length; i += 2) {
        writer.write(nodePrefix + positions[i] + "," + nodePrefix + positions[i + 1] + "\n");
      }
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<BitSet> readEdges(
      Path file,
      int nodeCount,
      int headerLineCount,
      String separator,
      ToIntFunction<String> toNodeIndex) {
    List<BitSet> rows = IntStream.range(0, nodeCount).mapToObj(_ -> new BitSet(nodeCount)).toList();
    boolean isCompressed = file.toString().endsWith(".gz");
    try (InputStream raw = Files.newInputStream(file);
        InputStream text = isCompressed ? new GZIPInputStream(raw, GZIP_BUFFER_BYTES) : raw;
        BufferedReader reader = new BufferedReader(new InputStreamReader(text, UTF_8))) {
      reader
          .lines()
          .skip(headerLineCount)
          .map(line -> line.split(separator, -1))
          .forEach(fields ->
              rows.get(toNodeIndex.applyAsInt(fields[0])).set(toNodeIndex.applyAsInt(fields[1])));
      return rows;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
