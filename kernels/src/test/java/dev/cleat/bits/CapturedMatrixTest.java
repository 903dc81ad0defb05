package dev.cleat.bits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.Context;
import dev.cleat.Range;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Tests bit matrices that a Java lambda reads and writes on the device. */
class CapturedMatrixTest {
  @Test
  void lambdaTransposesByElementAndChecksPositions() {
    try (Context cl = Context.open()) {
      Random random = new Random(1);
      boolean[][] bits = new boolean[70][131];
      for (boolean[] row : bits) {
        for (int column = 0; column < row.length; column++) {
          row[column] = random.nextBoolean();
        }
      }
      BitMatrix source = BitMatrix.fromBooleans(cl, bits);
      BitMatrix target = BitMatrix.zeros(cl, 131, 70).not();
      transpose(source, target, Range.of(131, 70));
      assertThat(target.contentEquals(source.transpose())).isTrue();

      assertThatThrownBy(() -> transpose(source, target, Range.of(1, 1).offset(131, 5)))
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining("CapturedMatrixTest.java:")
          .hasMessageContaining("The position (5, 131) is outside");
      assertThatThrownBy(() -> cl.parallelFor(Range.of(1), _ -> source.transpose()))
          .hasMessageContaining("BitMatrix.transpose, which has no device implementation");
    }
  }

  private static void transpose(BitMatrix source, BitMatrix target, Range range) {
    source
        .context()
        .parallelFor(range, (column, row) -> target.set(column, row, source.get(row, column)));
    source.context().finish();
  }
}
