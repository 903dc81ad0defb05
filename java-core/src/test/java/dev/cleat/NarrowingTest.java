package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cleat.internal.types.HalfFloats;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every host path rejects a finite number that its floating type would round to infinity. */
class NarrowingTest extends DeviceTestBase {
  private static final float MIN_OVERFLOW = 65520;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record HalfFields(@As("half") float scale, @As(value = "half", length = 2) float[] weights) {}

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record HalfVectorField(@As("half2") float[] position) {}

  @Test
  void overflowAgreesWithTheJdkRounding() {
    for (long bits = 0; bits < 1L << 32; bits += 1 << 12) {
      for (int delta = -1; delta <= 0; delta++) {
        float value = Float.intBitsToFloat((int) bits + delta);
        boolean expected =
            Float.isFinite(value)
                && Float.isInfinite(Float.float16ToFloat(Float.floatToFloat16(value)));
        if (HalfFloats.overflows(value) != expected) {
          throw new AssertionError("HalfFloats.overflows(" + value + ") must be " + expected);
        }
      }
    }
    float[] accepted = {Math.nextDown(MIN_OVERFLOW), Float.NEGATIVE_INFINITY, Float.NaN};
    assertThat(cl.buffer(Type.HALF, accepted).read())
        .isEqualTo(new float[] {65504, Float.NEGATIVE_INFINITY, Float.NaN});
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 4})
  void rejectedWriteLeavesTheBufferUnchanged(int lanes) {
    Type<float[]> type = Type.HALF.vector(lanes);
    int length = 1_200_000 / lanes;
    float[] values = new float[length * lanes];
    Arrays.fill(values, 1);
    values[values.length - 1] = -MIN_OVERFLOW;
    float[] lastElement = Arrays.copyOfRange(values, values.length - lanes, values.length);
    Buffer<float[]> buffer = cl.buffer(type, length);
    String expectedSubject =
        "Item " + (length - 1) + " of the " + type + " buffer cannot hold -65520.0";

    assertOverflow(expectedSubject, () -> cl.buffer(type, values));
    assertOverflow(expectedSubject, () -> buffer.write(values));
    assertOverflow(expectedSubject, () -> buffer.write(0, values));
    assertOverflow(expectedSubject, () -> buffer.writeFrom(FloatBuffer.wrap(values)));
    assertOverflow("An element", () -> buffer.fill(lastElement));
    assertOverflow("An element", () -> buffer.set(0, lastElement));
    try (MappedView<float[]> view = buffer.map()) {
      assertOverflow(expectedSubject, () -> view.write(0, values));
      assertOverflow("An element", () -> view.set(0, lastElement));
    }
    assertThat(Arrays.mismatch(buffer.read(), new float[values.length])).isEqualTo(-1);
  }

  @Test
  void overflowInAStructFieldIsRejected() {
    Buffer<HalfFields[]> scalars = cl.buffer(Type.struct(HalfFields.class), 1);
    assertOverflow("field scale", () -> scalars.fill(new HalfFields(MIN_OVERFLOW, new float[2])));
    assertOverflow(
        "has a field weights that cannot hold 65520.0, which is too large for half (at index 1).",
        () -> scalars.write(new HalfFields[] {new HalfFields(1, new float[] {1, MIN_OVERFLOW})}));
    assertThat(scalars.read()[0].scale()).isZero();
    HalfVectorField[] vectors = {new HalfVectorField(new float[] {1, MIN_OVERFLOW})};
    assertOverflow("field position", () -> cl.buffer(Type.struct(HalfVectorField.class), vectors));
  }

  @Test
  void overflowIsRejectedInDoubleArraysAndCollections() {
    assertOverflow("Item 1", () -> Type.HALF.toArray(new double[] {1, MIN_OVERFLOW}));
    assertOverflow("Item 1", () -> Type.HALF.toArray(List.of(1, MIN_OVERFLOW)));
    assertOverflow("Item 1", () -> Type.FLOAT.toArray(new double[] {1, 1e39}));
    assertOverflow("Item 1", () -> Type.FLOAT.toArray(List.of(1, 1e39)));
    assertOverflow(
        "An element", () -> cl.buffer(Type.FLOAT.vector(2), 1).fill(new double[] {1, 1e39}));
  }

  private static void assertOverflow(String subject, ThrowingCallable call) {
    assertThatIllegalArgumentException()
        .isThrownBy(call)
        .withMessageContaining(subject)
        .withMessageContaining("which is too large for");
  }
}
