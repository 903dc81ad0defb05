package dev.cleat.tensor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cleat.Context;
import dev.cleat.Type;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("driver-independent")
class NpyTest {
  @AutoClose private static final Context CL = Context.open();

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "|b1, bool", "|i1, char", "|u1, uchar", "<i2, short", ">u2, ushort", ">i4, int", "<u4, uint",
    "<i8, long", ">u8, ulong", ">f2, half", "<f2, half", ">f4, float", "<f8, double", ">f8, double"
  })
  void readsAndWritesEachTypeBitForBit(String descriptor, String typeName) throws IOException {
    Type<?> type = Type.named(typeName);
    ByteOrder order = descriptor.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    ByteBuffer data = ByteBuffer.allocate(6 * type.bytes()).order(order);
    for (int i = 0; i < 6; i++) {
      switch (typeName) {
        case "bool" -> data.put((byte) (i % 2));
        case "char", "uchar" -> data.put((byte) i);
        case "short", "ushort" -> data.putShort((short) i);
        case "int", "uint" -> data.putInt(i);
        case "half" -> data.putShort(Float.floatToFloat16(i));
        case "float" -> data.putFloat(i);
        case "double" -> data.putDouble(i);
        default -> data.putLong(i);
      }
    }
    Path file = write(1, formatHeader(descriptor, "False", "(2, 3)"), data.array());
    Tensor tensor = Tensor.readNpy(CL, file);
    assertThat(tensor.dtype()).isEqualTo(type);
    assertThat(tensor.shape()).containsExactly(2, 3);
    assertThat(tensor.buffer().get(5).toString()).isIn("5", "5.0", "true");
    Path copy = directory.resolve("copy.npy");
    tensor.writeNpy(copy, false, order);
    assertThat(copy).hasSameBinaryContentAs(file);
  }

  @Test
  void readsAndWritesFortranOrder() throws IOException {
    Path file = write(1, formatHeader("|i1", "True", "(2, 3)"), new byte[] {1, 4, 2, 5, 3, 6});
    assertThat((byte[]) Tensor.readNpy(CL, file).buffer().read()).containsExactly(1, 2, 3, 4, 5, 6);
    Path copy = directory.resolve("copy.npy");
    Tensor.of(CL, new byte[] {1, 2, 3, 4, 5, 6}, 2, 3).writeNpy(copy, true, ByteOrder.BIG_ENDIAN);
    assertThat(copy).hasSameBinaryContentAs(file);
  }

  @Test
  void readsScalarsEmptyArraysAndOtherHeaderStyles() throws IOException {
    Tensor scalar =
        Tensor.readNpy(CL, write(3, formatHeader("|i1", "False", "()"), new byte[] {7}));
    assertThat(scalar.ndim()).isZero();
    assertThat((byte[]) scalar.buffer().read()).containsExactly(7);
    String reordered = "{\"shape\":(0L,3L),\"fortran_order\":False,\"descr\":\"<f4\"}";
    assertThat(Tensor.readNpy(CL, write(2, reordered, new byte[0])).shape()).containsExactly(0, 3);
  }

  @Test
  void roundTripsSeveralChunksOfASlice() {
    int[] values = new Random(1).ints(5_000_011).toArray();
    Path file = directory.resolve("large.npy");
    Tensor.of(CL, values).slice(0, 1, values.length).writeNpy(file, false, ByteOrder.BIG_ENDIAN);
    assertThat((int[]) Tensor.readNpy(CL, file).buffer().read())
        .isEqualTo(Arrays.copyOfRange(values, 1, values.length));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "<f4; (3,); 11; truncated",
        "<f4; (4000000000, 4000000000); 4; truncated",
        "<f4; (3,); 13; Data follows",
        "<f4; (-1,); 4; non-negative",
        "<c8; (1,); 8; complex numbers",
        "|O; (1,); 8; pickled",
        "<U3; (1,); 12; strings",
        "<f16; (1,); 16; f16"
      })
  void rejectsAFileWithItsCause(String descriptor, String shape, int byteCount, String cause)
      throws IOException {
    Path file = write(1, formatHeader(descriptor, "False", shape), new byte[byteCount]);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tensor.readNpy(CL, file))
        .withMessageContainingAll("data.npy", cause);
  }

  @Test
  void rawLoadPointsToTheReader() throws IOException {
    Path file = write(1, formatHeader("<f4", "False", "(1,)"), new byte[4]);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CL.load(Type.FLOAT, file))
        .withMessageContaining("read-npy");
    Path raw = Files.write(directory.resolve("raw.bin"), "\u0093NUMPY\1\0".getBytes(ISO_8859_1));
    assertThat(CL.load(Type.INT, raw).length()).isEqualTo(2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tensor.readNpy(CL, raw))
        .withMessageContaining("truncated");
  }

  private static String formatHeader(String descriptor, String fortranOrder, String shape) {
    return "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }"
        .formatted(descriptor, fortranOrder, shape);
  }

  /** Writes a file whose data starts at byte 128. */
  private Path write(int version, String header, byte[] data) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(128 + data.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.put("\u0093NUMPY".getBytes(ISO_8859_1)).put((byte) version).put((byte) 0);
    if (version == 1) {
      bytes.putShort((short) 118);
    } else {
      bytes.putInt(116);
    }
    String padding = " ".repeat(127 - bytes.position() - header.length()) + "\n";
    bytes.put((header + padding).getBytes(ISO_8859_1)).put(data);
    return Files.write(directory.resolve("data.npy"), bytes.array());
  }
}
