package dev.cleat.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.As;
import dev.cleat.Buffer;
import dev.cleat.DeviceTestBase;
import dev.cleat.KernelBody;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.internal.ir.bytecode.LambdaCache;
import dev.cleat.internal.ir.bytecode.LambdaSignature;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Tests the values that a lambda reads from the host, and typed access to buffers. */
class CaptureTest extends DeviceTestBase {
  private interface Transform extends IntUnaryOperator, Serializable {}

  private enum Mode {
    SMALL(1),
    LARGE(1000);

    final int weight;

    Mode(int weight) {
      this.weight = weight;
    }
  }

  private record Vector(float x, float y) {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Particle(
      Vector position, boolean isAlive, @As("uchar") byte level, @As("float3") float[] color) {}

  private record Settings(int scale, char letter, Vector shift, Mode mode) {}

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Increment(int[] values, int step) implements KernelBody.Int1D {
    @Override
    public void run(int x) {
      values[x] += step;
    }
  }

  private static int staticOffset;
  private long instanceOffset;

  @Test
  void readsCapturesAndFieldsAtEachLaunchWithoutRecompiling() {
    long[] results = new long[4];
    Object firstCode = null;
    for (int round = 0; round < 2; round++) {
      staticOffset = 7 * round;
      instanceOffset = (long) round << 40;
      Mode mode = Mode.values()[round];
      Settings settings =
          new Settings(3 + round, (char) (60_000 + round), new Vector(round, 2), mode);
      boolean isNegated = round == 1;
      byte small = (byte) (-100 - round);
      Integer boxed = 1000 + round;
      int step = 5 * round;
      Transform transform = x -> x + step;
      KernelBody.Int1D body =
          i -> {
            long sum = staticOffset + instanceOffset + small + boxed + settings.letter();
            sum += transform.applyAsInt(i * settings.scale()) + (long) settings.shift().x();
            sum += settings.mode().weight + (mode == Mode.LARGE ? 50 : 0);
            results[i] = isNegated ? -sum : sum;
          };
      cl.parallelFor(Range.of(4), body);
      long[] actual = results.clone();
      KernelBody.runOnHost(Range.of(4), body);
      assertThat(actual).isEqualTo(results);
      Object code = LambdaCache.bind(body, LambdaSignature.Kernel.INSTANCE).code();
      firstCode = round == 0 ? code : firstCode;
      assertThat(code).isSameAs(firstCode);
    }
  }

  @Test
  void recompilesForAnotherLambdaOrForNull() {
    assertThat(applyTransform(x -> x + 1, null)).containsExactly(1, 2);
    assertThat(applyTransform(x -> x * 5, null)).containsExactly(0, 5);
    assertThat(applyTransform(Math::abs, new int[] {10, 20})).containsExactly(10, 21);
  }

  @Test
  void runsAClassThatImplementsTheBodyOverLongIndices() {
    int[] values = {1, 2};
    cl.parallelFor(Range.of(2), new Increment(values, 10));
    assertThat(values).containsExactly(11, 12);

    long start = 1L << 31;
    long[] ids = new long[2];
    cl.parallelForLong(Range.between(start, start + 2), i -> ids[(int) (i - start)] = i);
    assertThat(ids).containsExactly(start, start + 1);
  }

  @Test
  void accessesEachElementTypeAsTheHostDoes() {
    assertThat(updateBuffers(cl::parallelFor)).isEqualTo(updateBuffers(KernelBody::runOnHost));
  }

  @Test
  void updatesArraysOfRecordsAndOfSeveralDimensions() {
    Vector[] vectors = {new Vector(1, 2), new Vector(3, 4)};
    float[][] matrix = {{1, 2, 3}, {4, 5, 6}};
    char[] letters = {'a', '\uffee'};
    KernelBody.Int1D body =
        row -> {
          float[] values = matrix[row];
          values[0] = values[values.length - 1] * vectors[row].y() + matrix.length;
          vectors[row] = new Vector(values[1], letters[row]++);
        };
    cl.parallelFor(Range.of(2), body);
    assertThat(matrix).isDeepEqualTo(new float[][] {{8, 2, 3}, {26, 5, 6}});
    assertThat(vectors).containsExactly(new Vector(2, 'a'), new Vector(5, 0xFFEE));
    assertThat(letters).containsExactly('b', '\uffef');

    matrix[1] = matrix[0];
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.parallelFor(Range.of(2), body))
        .withMessageContaining("The rows of matrix must be distinct");
    matrix[1] = new float[1];
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.parallelFor(Range.of(2), body))
        .withMessage("matrix must be rectangular, but has rows of the lengths 3 and 1.");
  }

  @Test
  void hostAccessorsRejectAnotherTypeOrAnInvalidIndex() {
    Buffer<float[]> vectors = cl.buffer(Type.FLOAT.vector(3), 2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> vectors.getInt(0, 0))
        .withMessageContaining("a buffer of float3 has the Java type float, not int");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> vectors.setFloat(0, 1f))
        .withMessageContaining("needs a lane");
    assertThatThrownBy(() -> vectors.getFloat(2, 0)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> vectors.getFloat(0, 3)).isInstanceOf(IndexOutOfBoundsException.class);
  }

  private int[] applyTransform(Transform transform, int @Nullable [] offsets) {
    int[] results = new int[2];
    cl.parallelFor(
        Range.of(2),
        i -> results[i] = transform.applyAsInt(i) + (offsets == null ? 0 : offsets[i]));
    return results;
  }

  private List<String> updateBuffers(BiConsumer<Range, KernelBody.Int1D> runner) {
    Buffer<boolean[]> flags = cl.buffer(new boolean[] {true, false});
    Buffer<byte[]> bytes = cl.buffer(Type.UCHAR, new byte[] {-1, 3});
    Buffer<short[]> shorts = cl.buffer(new short[] {-300, 7});
    Buffer<int[]> ints = cl.buffer(Type.UINT, new int[] {9, -5, 2}).slice(1, 3);
    Buffer<long[]> longs = cl.buffer(Type.LONG, 2);
    Buffer<float[]> halves = cl.buffer(Type.HALF, new float[] {0.333f, 60_000});
    Buffer<float[]> vectors = cl.buffer(Type.FLOAT.vector(3), new float[] {1, 2, 3, 4, 5, 6});
    Buffer<float[]> floats = cl.buffer(new float[] {0.1f, 2});
    Particle first = new Particle(new Vector(1, 2), true, (byte) -2, new float[] {7, 8, 9});
    Buffer<Particle[]> particles =
        cl.buffer(Type.struct(Particle.class), new Particle[] {first, first});
    runner.accept(
        Range.of(2),
        i -> {
          longs.setLong(i, ints.getInt(i) * 1000L + bytes.getByte(i) + ints.length() + ints.size());
          ints.setInt(i, shorts.getShort(i));
          shorts.setShort(i, bytes.getByte(i));
          bytes.setByte(i, (byte) (200 + i));
          halves.setFloat(i, halves.getFloat(i) * 1.7f);
          vectors.setFloat(i, 2, vectors.getFloat(i, i) + halves.getFloat(i));
          Particle old = particles.getRecord(i, Particle.class);
          old.color()[i] += old.level();
          Vector position = new Vector(old.position().y(), i);
          particles.setRecord(
              i, new Particle(position, flags.getBoolean(i), (byte) 250, old.color()));
          (i == 0 ? halves : floats).setFloat(i, (i == 0 ? floats : halves).getFloat(i) / 4);
          flags.setBoolean(i, !flags.getBoolean(i));
        });
    return List.of(flags, bytes, shorts, ints, longs, halves, floats, vectors).stream()
        .map(Buffer::toString)
        .map(text -> text + describe(particles.read()))
        .toList();
  }

  private static List<String> describe(Particle[] particles) {
    return Arrays.stream(particles)
        .map(p -> p.position() + " " + p.isAlive() + " " + p.level() + Arrays.toString(p.color()))
        .toList();
  }
}
