package dev.cleat.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cleat.Buffer;
import dev.cleat.DeviceTestBase;
import dev.cleat.Range;
import dev.cleat.Type;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Tests that a work-item throws what the host throws, at the same source line. */
class ExceptionTest extends DeviceTestBase {
  private static final int CASE_COUNT = 16;

  private static final class LimitException extends RuntimeException {
    private static final long serialVersionUID = 1;
    final long limit;

    LimitException(String message, long limit) {
      super(message);
      this.limit = limit;
    }
  }

  private record Percentage(int value) {
    Percentage {
      if (value < 0 || value > 100) {
        throw new IllegalArgumentException("value must be from 0 to 100, but was " + value);
      }
    }
  }

  private final int[] table = {1, 2, 3};
  private int @Nullable [] missing;

  @Test
  void throwsTheExceptionOfTheHostAtItsLine() {
    Buffer<int[]> buffer = cl.buffer(Type.INT, 3);
    int[] result = new int[1];
    for (int index = 0; index < CASE_COUNT; index++) {
      int selected = index;
      Throwable expected = catchThrowable(() -> fail(selected, 0, buffer));
      Throwable actual =
          catchThrowable(
              () -> cl.parallelFor(Range.of(1), i -> result[0] = fail(selected, i, buffer)));
      StackTraceElement frame = findTestFrame(expected);
      assertThat(actual)
          .as("case %s", index)
          .isExactlyInstanceOf(expected.getClass())
          .hasMessageContaining("(ExceptionTest.java:%s): work-item 0", frame.getLineNumber());
      assertThat(findTestFrame(actual).getLineNumber()).isEqualTo(frame.getLineNumber());
      if (index < 5) {
        assertThat(actual).hasMessageEndingWith(expected.getMessage());
      }
      if (actual instanceof LimitException exception) {
        assertThat(exception.limit).isEqualTo(1L << 40);
      }
    }
    assertThat(result).containsExactly(0);
  }

  @SuppressWarnings("NullAway") // One case dereferences null.
  private int fail(int index, int zero, Buffer<int[]> buffer) {
    return switch (index) {
      case 0 -> new Percentage(zero - 4).value();
      case 1 -> throw new LimitException("over " + (zero + 0.5f), zero + (1L << 40));
      case 2 ->
          throw new IllegalStateException("%s " + (char) (zero + 'a') + (zero - 5L) + (zero == 0));
      case 3 -> throw new AssertionError("unreachable");
      case 4 -> Math.clamp(zero, zero + 2, 1);
      case 5 -> 7 / zero;
      case 6 -> (int) (7L % zero);
      case 7 -> Math.addExact(Integer.MAX_VALUE, zero + 1);
      case 8 -> Math.toIntExact(Long.MAX_VALUE - zero);
      case 9 -> table[zero - 1];
      case 10 -> buffer.getInt(zero + 3L);
      case 11 -> (new int[2][2])[0][zero + 2];
      case 12 -> missing[zero];
      case 13 -> Objects.checkIndex(zero + 5, 5);
      case 14 -> throw new UnsupportedOperationException();
      default -> {
        assert zero > 0 : zero;
        yield 1;
      }
    };
  }

  private static StackTraceElement findTestFrame(Throwable exception) {
    return Arrays.stream(exception.getStackTrace())
        .filter(frame -> "ExceptionTest.java".equals(frame.getFileName()))
        .findFirst()
        .orElseThrow();
  }
}
