package dev.cleat.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.cleat.Type;
import dev.cleat.array.Buffers;
import dev.cleat.view.View;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests creation, type promotion, conversions and the errors at the call. */
@Tag("driver-independent")
class TensorTest extends TensorTestBase {
  @Test
  void promotesTypesAsTheStandardDoes() {
    String table =
        """
        char uchar short;  short uchar short;  int ushort int;  char uint long;  uint ulong ulong
        half float float;  long half float;  bool uchar uchar;  bool float float;  int long long\
        """;
    for (String row : table.lines().flatMap(line -> Stream.of(line.split("; +"))).toList()) {
      List<Type<?>> types = Stream.of(row.split(" ")).<Type<?>>map(Type::named).toList();
      Tensor left = Tensor.zeros(CL, types.get(0));
      Tensor right = Tensor.zeros(CL, types.get(1));
      assertThat(List.of(left.add(right).dtype(), right.add(left).dtype()))
          .as(row)
          .containsOnly(types.get(2));
    }
  }

  @Test
  void plainNumbersTakeTheTensorsType() {
    Tensor bytes = Tensor.of(CL, Type.UCHAR, List.of(0, 200));
    Type<?> realType = HAS_DOUBLES ? Type.DOUBLE : Type.FLOAT;
    assertThat(createSequence(2).multiply(0.1).dtype()).isEqualTo(Type.FLOAT);
    assertThat(Tensor.scalar(CL, 1).subtract(bytes).dtype()).isEqualTo(Type.UCHAR);
    assertThat(Tensor.where(bytes, bytes, 7).dtype()).isEqualTo(Type.UCHAR);
    assertThat(bytes.greater(0).add(1).dtype()).isEqualTo(Type.LONG);
    assertThat(bytes.multiply(0.5).dtype()).isEqualTo(realType);
    assertThat(bytes.divide(256).dtype()).isEqualTo(realType);
    assertThat(bytes.greater(-1).toBooleanArray()).containsExactly(true, true);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> bytes.add(256))
        .withMessageContainingAll("uchar", "256");
  }

  @Test
  void errorsAtTheCallNameBothShapesOrTypes() {
    Tensor x = createSequence(2, 3);
    Tensor y = createSequence(4, 5);
    List<Runnable> calls =
        List.of(
            () -> x.add(y),
            () -> Tensor.where(x, y, 0),
            () -> x.matmul(y),
            () -> x.vecdot(y),
            () -> x.tensordot(y, 1),
            () -> x.reshape(4, 5),
            () -> x.broadcastTo(4, 5),
            () -> x.mask(y.greater(0)),
            () -> x.takeAlongAxis(y.astype(Type.INT), 0),
            () -> Tensor.concat(List.of(x, y), 0),
            () -> Tensor.stack(List.of(x, y), 0));
    for (Runnable call : calls) {
      assertThatIllegalArgumentException()
          .isThrownBy(call::run)
          .withMessageContainingAll("[2, 3]", "[4, 5]");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.astype(Type.ULONG).add(x.astype(Type.INT)))
        .withMessageContaining("ulong and int");
    assertThatIllegalArgumentException()
        .isThrownBy(x::bitwiseInvert)
        .withMessageContaining("but got float");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.sum(2))
        .withMessage("axis must be between -2 and 1 for shape [2, 3], but was 2.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.sum(1, -1))
        .withMessageContaining("distinct");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.reshape(-1, -1))
        .withMessageContaining("one -1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.squeeze(0))
        .withMessageContaining("size 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.get(0, 0, 0))
        .withMessageContaining("at most 2");
    assertThatIllegalArgumentException().isThrownBy(() -> Tensor.zeros(CL, Type.FLOAT, 2, -3));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tensor.zeros(CL, Type.FLOAT.vector(2), 1));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> x.get(0, 3));
    assertThatIllegalStateException().isThrownBy(x::item).withMessageContaining("[2, 3]");
  }

  @Test
  void createsRangesAndIdentities() {
    assertThat(Tensor.arange(CL, Type.INT, 5, -2, -3).toIntArray()).containsExactly(5, 2, -1);
    assertThat(Tensor.arange(CL, Type.INT, 5, 5, 1).shape()).containsExactly(0);
    assertThat(Tensor.arange(CL, Type.FLOAT, 0, 1, 0.3).size()).isEqualTo(4);
    assertThat(Tensor.linspace(CL, Type.FLOAT, -1, 1, 5).toFloatArray())
        .containsExactly(-1, -0.5f, 0, 0.5f, 1);
    assertThat(Tensor.eye(CL, Type.INT, 2, 3, 1).toIntArray()).containsExactly(0, 1, 0, 0, 0, 1);
    assertThat(Tensor.normal(CL, Type.FLOAT, 7, 2, 3).toFloatArray())
        .isEqualTo(Buffers.normal(CL, Type.FLOAT, 6, 7).read());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tensor.arange(CL, Type.UCHAR, 0, 300, 1))
        .withMessage("The range must fit type uchar, but was 0 to 299.");
  }

  @Test
  void scansDifferencesAndFindsNonzeros() {
    Tensor x = Tensor.of(CL, new long[][] {{3, 0, 4}, {0, 5, 0}});
    assertThat(x.cumulativeSum(1, true).toLongArray()).containsExactly(0, 3, 3, 7, 0, 0, 5, 5);
    assertThat(x.diff(-1, 2).toLongArray()).containsExactly(7, -10);
    assertThat(x.nonzero())
        .extracting(Tensor::toLongArray)
        .containsExactly(new long[] {0, 0, 1}, new long[] {0, 2, 1});
  }

  @Test
  void nestedDataRoundTrips() {
    float[][][] values = {{{1, 2}, {3, 4}, {5, 6}}, {{7, 8}, {9, 10}, {11, 12}}};
    Tensor x = Tensor.of(CL, values);
    assertThat(x.shape()).containsExactly(2, 3, 2);
    assertThat(x.toNestedArray(float[][][].class)).isDeepEqualTo(values);
    assertThat(Tensor.of(CL, x.toList()).toFloatArray()).isEqualTo(x.toFloatArray());
    assertThat(x.get(1, -1, 0).toLong()).isEqualTo(11);
    assertThat(x.toIntArray()).startsWith(1, 2);
    assertThat(Tensor.of(CL, new int[2][0]).toList()).containsExactly(List.of(), List.of());
    assertThat(Tensor.of(CL, List.of(1, 2L)).dtype()).isEqualTo(Type.LONG);
    assertThatIllegalArgumentException().isThrownBy(() -> x.toNestedArray(float[][].class));
  }

  @Test
  void rejectsDataThatWouldChange() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tensor.of(CL, new int[][] {{1, 2}, {3}}))
        .withMessage(
            "values must be rectangular with shape [2, 2], but item 1 at depth 1 had length 1.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tensor.of(CL, Type.INT, List.of(List.of(1), List.of(1.5))))
        .withMessageContainingAll("Row 1", "1.5");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tensor.of(CL, new long[] {1L << 40}).toIntArray());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tensor.of(CL, new float[] {0.5f}).toLong());
    Object[] cycle = new Object[1];
    cycle[0] = cycle;
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tensor.of(CL, cycle))
        .withMessageContaining("nested");
  }

  @Test
  void copiesFromSegmentsNioBuffersAndReadOnlyMappings(@TempDir Path directory) throws IOException {
    float[] values = {1, 2, 3, 4};
    ByteBuffer bigEndian = ByteBuffer.allocate(values.length * Float.BYTES);
    bigEndian.asFloatBuffer().put(values);
    Path file = Files.write(directory.resolve("values.bin"), bigEndian.array());
    try (FileChannel channel = FileChannel.open(file)) {
      ByteBuffer mapping = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
      for (Object memory :
          List.of(mapping, FloatBuffer.wrap(values), MemorySegment.ofArray(values).asReadOnly())) {
        assertThat(Tensor.of(CL, Type.FLOAT, memory, -1, 2).toList())
            .containsExactly(List.of(1f, 2f), List.of(3f, 4f));
      }
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tensor.of(CL, Type.FLOAT, ByteBuffer.allocate(7)))
        .withMessage("values must have a multiple of 4 bytes for type float, but had 7.");
  }

  @Test
  void printsAsNumPyDoes() {
    assertThat(Tensor.of(CL, new float[][] {{1, -2.5f}, {Float.NaN, 0.125f}}))
        .hasToString("tensor([[ 1.   , -2.5  ],\n        [   nan,  0.125]], dtype=float)");
    assertThat(Tensor.of(CL, new float[] {1e-5f, 120}))
        .hasToString("tensor([1.0e-05, 1.2e+02], dtype=float)");
    assertThat(Tensor.of(CL, new boolean[] {true, false}))
        .hasToString("tensor([ true, false], dtype=bool)");
    assertThat(Tensor.of(CL, Type.HALF, List.of(0.1))).hasToString("tensor([0.1], dtype=half)");
    assertThat(createSequence()).hasToString("tensor(1., dtype=float)");
    assertThat(createSequence(0, 3)).hasToString("tensor([], shape=[0, 3], dtype=float)");
  }

  @Test
  void printsOnlyTheEdgesOfAHugeTensor() {
    assertThat(Tensor.arange(CL, 1L << 40))
        .hasToString(
            """
            tensor([            0,             1,             2, ..., 1099511627773,
                    1099511627774, 1099511627775], shape=[1099511627776], dtype=long)\
            """);
  }

  @Test
  void viewDrawsVectorsAndMatrices() {
    Tensor x = createSequence(2, 3);
    assertThat(View.of(x).html()).isEqualTo(View.heatMap(CL.buffer(x.toFloatArray()), 3).html());
    assertThat(View.of(x.get(0, 1))).hasToString("tensor(2., dtype=float)");
  }
}
