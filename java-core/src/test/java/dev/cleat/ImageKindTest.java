package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.cleat.Image2D.Format;
import dev.cleat.internal.driver.ImageShape.Kind;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Tests each kind of image with each pixel format. */
class ImageKindTest extends DeviceTestBase {
  private static final int WIDTH = 5;
  private static final int HEIGHT = 3;
  private static final int DEPTH = 2;

  /** Each kernel's name ends in an image type and the suffix of its read function. */
  private static final String SOURCE =
      """
      #define XY (int2)(get_global_id(0), get_global_id(1))
      #define XYZ (int4)(XY, (int) get_global_id(2), 0)
      #define INDEX ((get_global_id(2) * 3 + get_global_id(1)) * 5 + get_global_id(0))
      #define DEFINE_READ(type, suffix, coord) \\
        kernel void read_##type##suffix(read_only type image, global float4* out) { \\
          out[INDEX] = convert_float4(read_image##suffix(image, coord)); \\
        }
      DEFINE_READ(image2d_t, f, XY)
      DEFINE_READ(image2d_t, ui, XY)
      DEFINE_READ(image3d_t, f, XYZ)
      DEFINE_READ(image3d_t, ui, XYZ)
      DEFINE_READ(image2d_array_t, f, XYZ)
      DEFINE_READ(image2d_array_t, ui, XYZ)
      kernel void write_layers(write_only image2d_array_t image) {
        write_imagef(image, XYZ, (float4) INDEX);
      }
      #ifdef cl_khr_3d_image_writes
      #pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
      kernel void write_slices(write_only image3d_t image) {
        write_imagef(image, XYZ, (float4) INDEX);
      }
      #endif
      """;

  @BeforeEach
  void assumeImageSupport() {
    assumeTrue(cl.device().nativeDevice.maxImageWidth > 0, "no image support");
  }

  @TestFactory
  Stream<DynamicTest> kernelReadsTheChannelsThatTheHostWrote() {
    Program program = cl.program(SOURCE);
    return Stream.of(Kind.values())
        .flatMap(kind ->
            Format.all().stream()
                .map(format ->
                    dynamicTest(
                        format + " " + kind.typeName,
                        () -> assertChannelsAreRead(program, kind, format))));
  }

  @Test
  void kernelWritesAnImageArray() {
    assertPixelsAreWritten("write_layers", Kind.IMAGE_2D_ARRAY);
  }

  @Test
  void kernelWritesA3DImage() {
    assumeTrue(cl.device().extensions().contains("cl_khr_3d_image_writes"), "no 3D image writes");
    assertPixelsAreWritten("write_slices", Kind.IMAGE_3D);
  }

  @Test
  void coordinateBeyondTheLastSliceOrLayerIsAFault() {
    Program program = cl.program(SOURCE);
    Buffer<float[]> out = cl.buffer(Type.FLOAT.vector(4), WIDTH * HEIGHT * (DEPTH + 1));
    for (Kind kind : List.of(Kind.IMAGE_3D, Kind.IMAGE_2D_ARRAY)) {
      DeviceImage<float[]> image = createImage(kind, Format.RGBA_FLOAT);
      Kernel kernel = program.kernel("read_" + kind.typeName + "f");
      assertThatThrownBy(() -> kernel.run(Range.of(WIDTH, HEIGHT, DEPTH + 1), image, out))
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining(kind == Kind.IMAGE_3D ? "depth" : "layer count");
    }
  }

  @Test
  void imageOfAnotherKindIsRejected() {
    Kernel kernel = cl.program(SOURCE).kernel("read_image3d_tf");
    DeviceImage<byte[]> array = createImage(Kind.IMAGE_2D_ARRAY, Format.RGBA8);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(Range.of(1), array, cl.buffer(Type.FLOAT, 4)))
        .withMessageContainingAll("needs a 3D image, but got", "rgba8 image array 5 x 3 x 2");
  }

  @Test
  void unsupportedSizeIsRejectedWithTheLimit() {
    long maxLayerCount = (Long) cl.device().info().get("max-image-layers");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Image2DArray.create(cl, Format.RGBA8, 1, 1, maxLayerCount + 1))
        .withMessageEndingWith(" x " + maxLayerCount + " pixels.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Image3D.create(cl, Format.RGBA8, 2, 2, 0))
        .withMessageContainingAll(
            "Cannot create rgba8 3D image 2 x 2 x 0", "supports 1 x 1 x 1 to");
  }

  @Test
  void unsupportedFormatIsRejectedByName() {
    List<Format<?>> unsupported =
        Format.all().stream().filter(format -> !Image2D.supports(cl, format)).toList();
    assumeTrue(!unsupported.isEmpty(), "the device supports all formats");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Image2D.create(cl, unsupported.getFirst(), 1, 1))
        .withMessageContaining(
            "does not support the format " + unsupported.getFirst() + " for image2d_t");
  }

  @Test
  void scopeClosesImagesAndThePoolKeepsTheirKindsApart() {
    DeviceImage<byte[]> kept;
    DeviceImage<byte[]> closed;
    try (Scope scope = cl.scope()) {
      kept = scope.keep(createImage(Kind.IMAGE_2D_ARRAY, Format.RGBA8));
      closed = createImage(Kind.IMAGE_3D, Format.RGBA8);
    }
    assertThat(kept.isClosed()).isFalse();
    assertThat(closed).hasToString("closed rgba8 3D image 5 x 3 x 2");
    long pooledBytes = cl.memory().pooledBytes();
    createImage(Kind.IMAGE_2D_ARRAY, Format.RGBA8);
    assertThat(cl.memory().pooledBytes()).isEqualTo(pooledBytes);
    createImage(Kind.IMAGE_3D, Format.RGBA8);
    assertThat(cl.memory().pooledBytes()).isEqualTo(pooledBytes - 4 * WIDTH * HEIGHT * DEPTH);
  }

  @Test
  void toPictureScalesSixteenBitChannels() {
    assumeTrue(Image2D.supports(cl, Format.GRAY16), "no gray16 images");
    Image2D<short[]> image =
        Image2D.create(cl, Format.GRAY16, 2, 1).write(new short[] {0x3333, -1});
    assertThat(Pictures.toPicture(image).getRGB(0, 0, 2, 1, null, 0, 2))
        .containsExactly(0xFF333333, 0xFFFFFFFF);
  }

  @Test
  void toPictureShowsTwoChannelsAsRedAndGreen() {
    assumeTrue(Image2D.supports(cl, Format.RG8), "no rg8 images");
    Image2D<byte[]> image = Image2D.create(cl, Format.RG8, 2, 1).write(new byte[] {1, 2, 3, -1});
    assertThat(Pictures.toPicture(image).getRGB(0, 0, 2, 1, null, 0, 2))
        .containsExactly(0xFF010200, 0xFF03FF00);
  }

  private <A> void assertChannelsAreRead(Program program, Kind kind, Format<A> format) {
    DeviceImage<A> image = createImage(kind, format);
    int depth = kind == Kind.IMAGE_2D ? 1 : DEPTH;
    int channelCount = format.pixel().lanes();
    boolean is16Bit = format.toString().endsWith("16");
    int[] values =
        IntStream.range(0, WIDTH * HEIGHT * depth * channelCount)
            .map(i -> is16Bit ? 65_535 - 500 * i : 255 - 2 * i)
            .toArray();
    A channels = format.pixel().toArray(values);
    DeviceImage<A> copy = image.write(channels).copy();
    assertThat(copy.read()).isEqualTo(channels);

    boolean isInteger = format.toString().contains("uint");
    boolean isNormalized = !isInteger && !(channels instanceof float[]);
    float scale = !isNormalized ? 1 : is16Bit ? 65_535 : 255;
    Buffer<float[]> out = cl.buffer(Type.FLOAT.vector(4), (long) WIDTH * HEIGHT * depth);
    program
        .kernel("read_" + kind.typeName + (isInteger ? "ui" : "f"))
        .run(Range.of(WIDTH, HEIGHT, depth), copy, out);
    float[] pixels = out.read();
    for (int i = 0; i < values.length; i++) {
      assertThat(pixels[i / channelCount * 4 + i % channelCount])
          .as("channel %d", i)
          .isCloseTo(values[i] / scale, within(1e-6f));
    }
  }

  private void assertPixelsAreWritten(String kernelName, Kind kind) {
    DeviceImage<float[]> image = createImage(kind, Format.GRAY_FLOAT);
    cl.program(SOURCE).kernel(kernelName).run(Range.of(WIDTH, HEIGHT, DEPTH), image);
    assertThat(image.read())
        .isEqualTo(Type.FLOAT.toArray(IntStream.range(0, WIDTH * HEIGHT * DEPTH).toArray()));
  }

  /** Skips the test if the device lacks the format. */
  private <A> DeviceImage<A> createImage(Kind kind, Format<A> format) {
    boolean isSupported =
        switch (kind) {
          case IMAGE_2D -> Image2D.supports(cl, format);
          case IMAGE_3D -> Image3D.supports(cl, format);
          case IMAGE_2D_ARRAY -> Image2DArray.supports(cl, format);
        };
    assumeTrue(isSupported, "no " + format + " " + kind.typeName);
    return switch (kind) {
      case IMAGE_2D -> Image2D.create(cl, format, WIDTH, HEIGHT);
      case IMAGE_3D -> Image3D.create(cl, format, WIDTH, HEIGHT, DEPTH);
      case IMAGE_2D_ARRAY -> Image2DArray.create(cl, format, WIDTH, HEIGHT, DEPTH);
    };
  }
}
