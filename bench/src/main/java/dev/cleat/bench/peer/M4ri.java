package dev.cleat.bench.peer;

import dev.cleat.bench.harness.TemporaryDirectory;
import dev.cleat.bits.BitMatrix;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * M4RI, a library for dense matrices over GF(2), on one CPU thread. It is under the GPL, so it runs
 * as a separate program. Every method returns empty if M4RI is not installed.
 */
public final class M4ri {
  public static final String NAME = "M4RI, 1 thread";

  /**
   * The output of one run of {@code bench/peers/m4ri_peer.c}.
   *
   * @param seconds the median time over all rounds
   * @param rank the rank found by an elimination, or 0 for a product
   * @param encodedMatrix the resulting matrix in the binary format that the peer program reads
   */
  public record Output(double seconds, long rank, ByteBuffer encodedMatrix) {
    /** Returns whether M4RI's result equals {@code matrix} bit for bit. */
    public boolean matrixEquals(BitMatrix matrix) {
      return encodedMatrix.equals(encodeMatrix(matrix));
    }
  }

  private static final Optional<List<String>> PROGRAM =
      PeerPrograms.findOrCompile("m4ri_peer.c", "cc", "-O2", "-lm4ri", "-lm");

  private M4ri() {}

  /** Times the product over GF(2). */
  public static Optional<Output> measureProduct(int roundCount, BitMatrix left, BitMatrix right) {
    return PROGRAM.map(program -> run(program, "product", roundCount, left, right));
  }

  /** Times the reduced row echelon form. */
  public static Optional<Output> measureEchelon(int roundCount, BitMatrix matrix) {
    return PROGRAM.map(program -> run(program, "echelon", roundCount, matrix));
  }

  /** Times the rank, which needs only an unreduced echelon form. */
  public static Optional<Output> measureRank(int roundCount, BitMatrix matrix) {
    return PROGRAM.map(program -> run(program, "rank", roundCount, matrix));
  }

  private static Output run(
      List<String> program, String operation, int roundCount, BitMatrix... operands) {
    try (TemporaryDirectory directory = new TemporaryDirectory()) {
      Path resultFile = directory.resolveFile("result");
      List<Object> arguments = new ArrayList<>(List.of(operation, roundCount, resultFile));
      for (int i = 0; i < operands.length; i++) {
        Path operandFile = directory.resolveFile("operand" + i);
        arguments.add(Files.write(operandFile, encodeMatrix(operands[i]).array()));
      }
      List<String> fields =
          PeerPrograms.run(program, arguments)
              .orElseThrow(() -> new IllegalStateException("m4ri_peer failed on " + arguments))
              .getFirst();
      return new Output(
          Double.parseDouble(fields.get(0)),
          Long.parseLong(fields.get(1)),
          ByteBuffer.wrap(Files.readAllBytes(resultFile)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Encodes the row count, the column count and the rows as native 64-bit words. */
  private static ByteBuffer encodeMatrix(BitMatrix matrix) {
    long[] words = matrix.toRowWords();
    ByteBuffer bytes =
        ByteBuffer.allocate((2 + words.length) * Long.BYTES).order(ByteOrder.nativeOrder());
    bytes.asLongBuffer().put(matrix.rows()).put(matrix.columns()).put(words);
    return bytes;
  }
}
