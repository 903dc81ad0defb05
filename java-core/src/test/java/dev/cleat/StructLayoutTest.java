package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Type.Attributes;
import dev.cleat.Type.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests multi-dimensional array fields, and packed and aligned structs. */
@SuppressWarnings("ArrayRecordComponent") // Array components map to the array fields of structs.
class StructLayoutTest extends DeviceTestBase {
  @Packed
  record Header(byte tag, int length, long weight) {}

  @Aligned(32)
  record Frame(
      byte flag,
      @Packed int id,
      @Aligned(16) short level,
      @As(dimensions = {2, 3}) float[][] matrix,
      @As(
              value = "int2",
              dimensions = {2, 2})
          int[] corners,
      @As(dimensions = {1, 2}) Header[][] headers) {}

  private static final String SOURCE =
      """
      typedef struct __attribute__((packed)) { char tag; int length; long weight; } Header;
      typedef struct {
        char flag;
        int id __attribute__((packed));
        short level __attribute__((aligned(16)));
        float matrix[2][3];
        int2 corners[2][2];
        Header headers[1][2];
      } __attribute__((aligned(32))) Frame;
      typedef struct { char flag; float cells[2][3][2]; } Grid;
      kernel void update(global Frame* frames) {
        global Frame* frame = frames + get_global_id(0);
        frame->matrix[1][0] += frame->matrix[0][2] + frame->corners[1][0].y + frame->level;
        frame->headers[0][1].length += frame->id + 3;
      }
      kernel void unwrap(Header header, global int* out) { *out = header.length; }
      kernel void grow(global Header* headers) { headers[get_global_id(0)].length += 1; }
      kernel void pick(global const Grid* grid, global float* out) { *out = grid->cells[1][2][0]; }
      """;

  @Test
  void kernelAccessesPackedAlignedAndMultiDimensionalFields() {
    Header header = new Header((byte) 1, 100, 5);
    Frame frame =
        new Frame(
            (byte) 1,
            20,
            (short) 300,
            new float[][] {{1, 2, 3}, {4, 5, 6}},
            new int[] {10, 11, 12, 13, 14, 15, 16, 17},
            new Header[][] {{header, header}});
    Buffer<Frame[]> frames = cl.buffer(Type.struct(Frame.class), new Frame[] {frame, frame});
    cl.program(SOURCE).kernel("update").run(Range.of(2), frames);
    Frame actual = frames.read()[1];
    assertThat(actual.matrix()).isDeepEqualTo(new float[][] {{1, 2, 3}, {322, 5, 6}});
    assertThat(actual.corners()).isEqualTo(frame.corners());
    assertThat(actual.headers()[0]).containsExactly(header, new Header((byte) 1, 123, 5));
  }

  @Test
  void packedStructIsPassedByValue() {
    assumeFalse(cl.device().nativeDevice.quirks.misreadsMisalignedArgumentFields(), "driver fault");
    assertThat(passHeaderByValue(1234)).isEqualTo(1234);
  }

  @Test
  void packedStructIsRejectedByValueWhereTheDriverMisreadsIt() {
    assumeTrue(
        cl.device().nativeDevice.quirks.misreadsMisalignedArgumentFields(), "no driver fault");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> passHeaderByValue(1234))
        .withMessageContaining("Pass it in a buffer");
  }

  @Test
  void packedRecordsHaveNoPaddingInBulkTransfersAndSlices() {
    Header[] headers =
        IntStream.range(0, 5000)
            .mapToObj(i -> new Header((byte) i, -i, 7L * i))
            .toArray(Header[]::new);
    Buffer<Header[]> buffer = cl.buffer(Type.struct(Header.class), headers);
    cl.program(SOURCE).kernel("grow").run(Range.of(2), buffer.slice(3, 5));
    ByteBuffer expected = ByteBuffer.allocate(13 * headers.length).order(ByteOrder.nativeOrder());
    for (int i = 0; i < headers.length; i++) {
      headers[i] = new Header((byte) i, i == 3 || i == 4 ? 1 - i : -i, 7L * i);
      expected.put(headers[i].tag()).putInt(headers[i].length()).putLong(headers[i].weight());
    }
    assertThat(buffer.reinterpret(Type.CHAR).read()).isEqualTo(expected.array());
    assertThat(buffer.read()).isEqualTo(headers);
  }

  @Test
  void declarationHasTheDimensionsAndAttributes() {
    Type<Frame[]> type = Type.struct(Frame.class);
    assertThat(type.declaration())
        .isEqualTo(
            """
            typedef struct __attribute__((packed)) {
              char tag;
              int length;
              long weight;
            } Header;
            typedef struct __attribute__((aligned(32))) {
              char flag;
              int id __attribute__((packed));
              short level __attribute__((aligned(16)));
              float matrix[2][3];
              int2 corners[2][2];
              Header headers[1][2];
            } Frame;
            """);
    assertThat(type.offsets().values()).containsExactly(0, 1, 16, 20, 48, 80);
    assertThat(type.bytes()).isEqualTo(128);
  }

  @Test
  void compilerAcceptsTheDeclarationOfAStructThatIsBothPackedAndAligned() {
    Type<Object[]> type =
        createStruct(
            new Attributes(true, 4),
            new Field("a", Type.CHAR, 0),
            new Field("b", Type.LONG, List.of(), Attributes.aligned(2)),
            new Field("c", Type.CHAR, 0),
            new Field("d", Type.FLOAT.vector(3), List.of(1, 2)));
    Object element =
        List.of((byte) 1, 2L, (byte) 3, List.of(List.of(List.of(4f, 5f, 6f), List.of(7f, 8f, 9f))));
    Buffer<Object[]> buffer = cl.buffer(type, 2);
    buffer.set(0, element);
    cl.kernel(type.declaration() + "kernel void k(global S* s) { s[1] = s[0]; }")
        .run(Range.of(1), buffer);
    assertThat(type.bytes()).isEqualTo(44);
    assertThat(buffer.get(1)).isEqualTo(element);
  }

  @Test
  void flatHostArrayMatchesADeviceArrayOfAnyRank() {
    Buffer<Object[]> grid = cl.buffer(createGrid(12), 1);
    grid.set(0, List.of(0, IntStream.range(0, 12).toArray()));
    Buffer<float[]> out = cl.buffer(Type.FLOAT, 1);
    cl.program(SOURCE).kernel("pick").run(Range.of(1), grid, out);
    assertThat(out.read()).containsExactly(10);
  }

  @Test
  void otherDimensionsOrAttributesAreALayoutMismatch() {
    record Unpacked(byte tag, int length, long weight) {}
    Program program = cl.program(SOURCE);
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            program
                .kernel("pick")
                .run(Range.of(1), cl.buffer(createGrid(3, 2, 2), 1), cl.buffer(Type.FLOAT, 1)))
        .withMessageContaining("the size of cells[0] is 24 on the device and 16 on the host");
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            program.kernel("grow").run(Range.of(1), cl.buffer(Type.struct(Unpacked.class), 1)))
        .withMessageContaining("the offset of length is 1 on the device and 4 on the host");
  }

  @Test
  void arrayValueMayBeNestedOrFlatButMustHaveTheRightShape() {
    Buffer<Object[]> grid = cl.buffer(createGrid(2, 2), 1);
    grid.set(0, List.of(0, List.of(1, 2, 3, 4)));
    assertThat(grid.get(0)).isEqualTo(List.of((byte) 0, List.of(List.of(1f, 2f), List.of(3f, 4f))));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> grid.set(0, List.of(0, new float[3][2])))
        .withMessageContaining("has a field cells that needs 2 rows, but got 3");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> grid.set(0, List.of(0, new float[][] {{1, 2}, {3}})))
        .withMessageContaining("has a row 1 that needs 2 elements, but got 1");
  }

  @Test
  void invalidDimensionsAndAlignmentsAreRejected() {
    record WrongRank(@As(length = 4) float[][] cells) {}
    record Ambiguous(
        @As(
                length = 4,
                dimensions = {2, 2})
            float[] cells) {}
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Type.struct(WrongRank.class))
        .withMessageContaining("WrongRank.cells is a float[][]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Type.struct(Ambiguous.class))
        .withMessageContaining("either a length or dimensions");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> createGrid(2, 0))
        .withMessageContaining("[2, 0]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> createGrid(1 << 16, 1 << 16))
        .withMessageContaining("below 2^31");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Attributes.aligned(12))
        .withMessage("alignment must be a power of two, but was 12.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> createStruct(Attributes.aligned(1 << 30), new Field("a", Type.INT, 0)))
        .withMessageContaining("above the limit");
  }

  /** Returns the length that a kernel reads from a header that has {@code length}. */
  private int passHeaderByValue(int length) {
    Buffer<int[]> out = cl.buffer(Type.INT, 1);
    cl.program(SOURCE).kernel("unwrap").run(Range.of(1), new Header((byte) 1, length, 2), out);
    return out.read()[0];
  }

  private static Type<Object[]> createGrid(Integer... dimensions) {
    return createStruct(
        Attributes.NONE,
        new Field("flag", Type.CHAR, 0),
        new Field("cells", Type.FLOAT, List.of(dimensions)));
  }

  private static Type<Object[]> createStruct(Attributes attributes, Field... fields) {
    return Type.struct(
        "S", List.of(fields), attributes, List::of, element -> ((List<?>) element).toArray());
  }
}
