package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.WorkItem;
import dev.cleat.bits.BitMatrix;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class JavaLambdaTest extends KernelVariantTestBase {
  record Affine(int scale, int shift) {
    Affine andThen(Affine next) {
      return new Affine(scale * next.scale, (shift * next.scale) + next.shift);
    }
  }

  @Test
  @Tag("small")
  void filtersAndMapsSeveralInputsAsJavaDoes() {
    for (int n : LENGTHS) {
      int[] x = generateInts(n);
      int[] y = generateInts(n);
      Pipeline<long[]> pipeline =
          Pipeline.of(cl.buffer(x), cl.buffer(y))
              .filterInt((a, b) -> a < b)
              .mapLong((a, b) -> (a * b) + n)
              .mapLong(Math::abs);
      assertThat(pipeline.toBuffer().read())
          .isEqualTo(
              IntStream.range(0, n)
                  .filter(i -> x[i] < y[i])
                  .mapToLong(i -> Math.abs(((long) x[i] * y[i]) + n))
                  .toArray());
    }
  }

  @Test
  void reducesRecordsInOrder() {
    int[] scales = generateInts(5000);
    byte[] shifts = new byte[scales.length];
    random.nextBytes(shifts);
    Pipeline<Affine[]> transforms =
        Pipeline.of(cl.buffer(scales), cl.buffer(shifts))
            .map(Type.struct(Affine.class), (Integer a, Byte b) -> new Affine(a | 1, b))
            .filterBy((Affine f) -> f.shift() > 0);
    assertThat(transforms.reduce(Reducer.of(Affine::andThen)))
        .isEqualTo(
            IntStream.range(0, scales.length)
                .mapToObj(i -> new Affine(scales[i] | 1, shifts[i]))
                .filter(f -> f.shift() > 0)
                .reduce(Affine::andThen));
  }

  @Test
  void eachTerminalOperationReadsTheCapturedMemoryAgain() {
    int[] array = {1, 2};
    char[] characters = {'a', '\uffff'};
    int[][] rows = {{0, 10}, {0, 20}};
    Affine[] records = {new Affine(100, 0), new Affine(200, 0)};
    Buffer<int[]> buffer = cl.buffer(new int[] {0, 1000, 2000}).slice(1, 3);
    BitMatrix matrix = BitMatrix.identity(cl, 2);
    Affine offset = new Affine(0, 7);
    boolean isNegated = random.nextInt(1) == 0;
    char base = characters[0];
    Pipeline<long[]> pipeline =
        Pipeline.indices(cl, 2)
            .mapLong(index -> {
              int i = (int) index;
              int sum = array[i] + rows[i][1] + records[i].scale() + buffer.getInt(i);
              sum += characters[i] - base + offset.shift();
              return matrix.get(i, 0) == isNegated ? -sum : sum;
            });
    assertThat(pipeline.toBuffer().read()).containsExactly(-1118, 2229 + 65_535 - 'a');
    array[0] = 2;
    rows[0][1] = 30;
    buffer.setInt(0, 3000);
    assertThat(pipeline.toBuffer().read()[0]).isEqualTo(-3139);
  }

  @Test
  void newCapturedValuesChangeOnlyTheConstants() {
    List<Code> codes =
        Arrays.stream(new int[] {2, 3})
            .mapToObj(k -> Fn.ofFloat(v -> v * (float) k).compile(List.of(Type.FLOAT)))
            .toList();
    assertThat(codes.getFirst().body()).isEqualTo(codes.getLast().body()).doesNotContain("fault");
    assertThat(codes.getLast().constants()).containsExactly(new Type.Value(Type.INT, 3));
  }

  @Test
  void rejectsSideEffectsAndMismatchedTypes() {
    Pipeline<int[]> x = Pipeline.of(cl.buffer(new int[] {1}));
    int[] counter = {0};
    Buffer<?> longs = cl.buffer(Type.LONG, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.mapInt(v -> counter[0] += v))
        .withMessageContaining("no side effects");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.mapInt(v -> v + WorkItem.getLocalId(0)))
        .withMessageContaining("work-item ID");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.mapInt(v -> longs.getInt(v)))
        .withMessageContaining("long, not int");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.mapInt((a, b) -> a + b))
        .withMessageContaining("takes 2 operands");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.mapFloat(v -> v).mapInt(v -> v))
        .withMessageContaining("type float");
  }
}
