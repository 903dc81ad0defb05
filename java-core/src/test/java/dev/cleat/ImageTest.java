package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Image2D.Format;
import dev.cleat.Sampler.Edge;
import dev.cleat.Sampler.Filter;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageTest extends DeviceTestBase {
  private static final String SAMPLE_SOURCE =
      "kernel void sample(read_only image2d_t in, sampler_t s, float x, global float* out) {"
          + " out[0] = read_imagef(in, s, (float2)(x, 0.5f)).x; }";

  @BeforeEach
  void assumeImageSupport() {
    assumeTrue(cl.device().nativeDevice.maxImageWidth > 0, "no image support");
  }

  @Test
  void kernelMirrorsABufferedImage() {
    int[] pixels = new Random(6).ints(37 * 5).toArray();
    BufferedImage source = new BufferedImage(37, 5, BufferedImage.TYPE_4BYTE_ABGR);
    source.setRGB(0, 0, 37, 5, pixels, 0, 37);
    Image2D<float[]> out = Image2D.create(cl, Format.RGBA_FLOAT, 37, 5);
    cl.kernel(
            """
            kernel void mirror(read_only image2d_t in, write_only image2d_t out) {
              int x = get_global_id(0), y = get_global_id(1);
              write_imagef(out, (int2)(get_image_width(in) - 1 - x, y), read_imagef(in, (int2)(x, y)));
            }\
            """)
        .run(Range.of(37, 5), Pictures.toImage(cl, source), out);
    BufferedImage mirrored = Pictures.toPicture(out);
    for (int i = 0; i < pixels.length; i++) {
      assertThat(mirrored.getRGB(36 - i % 37, i / 37)).isEqualTo(pixels[i]);
    }
  }

  @Test
  void imageFunctionsMustMatchTheChannelType() {
    Program program =
        cl.program(
            Source.of(
                """
                float4 load(read_only image2d_t image) { return read_imagef(image, (int2)(0)); }
                kernel void copy(read_only image2d_t in, write_only image2d_t out) {
                  write_imageui(out, (int2)(0), convert_uint4(load(in)));
                }
                kernel void adapt(read_only image2d_t in, int is_float, global float* out) {
                  *out = is_float ? load(in).x : read_imageui(in, (int2)(0)).x;
                }
                """,
                "k.cl",
                1));
    Image2D<float[]> floats =
        Image2D.create(cl, Format.RGBA_FLOAT, 1, 1).write(new float[] {1, 2, 3, 4});
    Image2D<byte[]> integers = Image2D.create(cl, Format.RGBA_UINT8, 1, 1);
    Kernel copy = program.kernel("copy");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> copy.run(Range.of(1), integers, integers))
        .withMessageContainingAll("copy (k.cl:1) calls read_imagef on in", "requires read_imageui");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> copy.run(Range.of(1), floats, floats))
        .withMessageContainingAll("(k.cl:3) calls write_imageui on out", "requires write_imagef");
    copy.run(Range.of(1), floats, integers);
    Buffer<float[]> out = cl.buffer(Type.FLOAT, 1);
    program.kernel("adapt").run(Range.of(1), integers, 0, out);
    assertThat(out.read()).containsExactly(1);
  }

  @Test
  void imagePremultipliedInPlaceKeepsItsColors() {
    for (int type : new int[] {BufferedImage.TYPE_INT_ARGB, BufferedImage.TYPE_4BYTE_ABGR}) {
      BufferedImage source = new BufferedImage(1, 1, type);
      source.setRGB(0, 0, 0x33FF6400);
      source.coerceData(true);
      assertThat(Pictures.toImage(cl, source).read()).containsExactly(255, 100, 0, 0x33);
    }
  }

  @Test
  void grayLevelsKeepTheirValues() {
    BufferedImage gray = new BufferedImage(1, 1, BufferedImage.TYPE_BYTE_GRAY);
    gray.getRaster().setSample(0, 0, 0, 100);
    assertThat(Pictures.toImage(cl, gray).read()).containsExactly(100, 100, 100, 255);
    assertThat(
            Pictures.toPicture(Image2D.create(cl, Format.GRAY8, 1, 1).write(new byte[] {100}))
                .getRGB(0, 0))
        .isEqualTo(0xFF646464);
  }

  @Test
  void everyBufferedImageTypeAndItsSubimageRoundTrips() {
    for (int type = BufferedImage.TYPE_INT_RGB; type <= BufferedImage.TYPE_BYTE_INDEXED; type++) {
      if (type == BufferedImage.TYPE_USHORT_GRAY) {
        continue;
      }
      // The transfer's chunks end inside rows.
      BufferedImage parent =
          new BufferedImage(701, type == BufferedImage.TYPE_3BYTE_BGR ? 400 : 9, type);
      int width = parent.getWidth();
      int[] colors = new Random(type).ints((long) width * parent.getHeight()).toArray();
      parent.setRGB(0, 0, width, parent.getHeight(), colors, 0, width);
      for (BufferedImage source : List.of(parent, parent.getSubimage(3, 2, 37, 5))) {
        int[] expected = getArgbPixels(source);
        if (type == BufferedImage.TYPE_BYTE_GRAY) {
          source.getRaster().getSamples(0, 0, source.getWidth(), source.getHeight(), 0, expected);
          Arrays.setAll(expected, i -> new Color(expected[i], expected[i], expected[i]).getRGB());
        }
        Image2D<byte[]> image = Pictures.toImage(cl, source);
        IntBuffer rgba = ByteBuffer.wrap(image.read()).asIntBuffer();
        int[] actual = new int[expected.length];
        Arrays.setAll(actual, i -> Integer.rotateRight(rgba.get(i), 8));
        assertThat(actual).as("type %d", type).isEqualTo(expected);
        assertThat(getArgbPixels(Pictures.toPicture(image)))
            .as("type %d", type)
            .isEqualTo(expected);
      }
    }
  }

  @Test
  void toPictureClampsAndRoundsFloats() {
    float[] levels = {-1, 0.5f, 7, 0.2f};
    assertThat(
            getArgbPixels(
                Pictures.toPicture(Image2D.create(cl, Format.GRAY_FLOAT, 2, 2).write(levels))))
        .containsExactly(0xFF000000, 0xFF808080, 0xFFFFFFFF, 0xFF333333);
    assertThat(
            getArgbPixels(
                Pictures.toPicture(Image2D.create(cl, Format.RGBA_FLOAT, 1, 1).write(levels))))
        .containsExactly(0x330080FF);
  }

  @Test
  void samplersApplyTheirFilterAndEdgeMode() {
    Image2D<float[]> image =
        Image2D.create(cl, Format.GRAY_FLOAT, 2, 1).write(new float[] {10, 20});
    Kernel kernel = cl.kernel(SAMPLE_SOURCE);
    Buffer<float[]> out = cl.buffer(Type.FLOAT, 1);
    Object[][] cases = {
      {new Sampler(Filter.LINEAR, Edge.CLAMP, false), 1.0, 15f},
      {new Sampler(Filter.NEAREST, Edge.CLAMP, false), 5.5, 20f},
      {new Sampler(Filter.NEAREST, Edge.BORDER, false), 5.5, 0f},
      {new Sampler(Filter.NEAREST, Edge.REPEAT, true), 1.25, 10f},
      {new Sampler(Filter.NEAREST, Edge.MIRROR, true), 1.25, 20f},
    };
    for (Object[] testCase : cases) {
      kernel.run(Range.of(1), image, testCase[0], testCase[1], out);
      assertThat(out.read()[0]).as("%s", testCase[0]).isCloseTo((Float) testCase[2], within(0.1f));
    }
  }

  @Test
  void newImageIsZeroedAndInvalidArgumentsAreRejected() {
    Image2D<byte[]> image = Image2D.create(cl, Format.RGBA_UINT8, 3, 2);
    assertThat(image.read()).hasSize(24).containsOnly(0);
    Kernel kernel = cl.kernel(SAMPLE_SOURCE);
    Buffer<float[]> out = cl.buffer(Type.FLOAT, 1);
    Sampler sampler = new Sampler(Filter.NEAREST, Edge.CLAMP, false);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(Range.of(1), out, sampler, 0, out));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(Range.of(1), image, 0L, 0, out));
    assertThatIllegalArgumentException().isThrownBy(() -> image.write(new byte[4]));
    assertThatIllegalArgumentException().isThrownBy(() -> Image2D.create(cl, Format.RGBA8, 0, 1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Image2D.create(cl, Format.RGBA8, 1L << 40, 1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Sampler(Filter.LINEAR, Edge.REPEAT, false));
  }

  @Test
  void pooledImageIsReusedOnlyForTheSameFormatAndSizeAndIsCleared() {
    byte[] ones = new byte[8 * 32 * 4];
    Arrays.fill(ones, (byte) 1);
    Image2D.create(cl, Format.RGBA8, 8, 32).write(ones).close();
    Scope scope = cl.scope();
    try (scope) {
      assertThat(cl.buffer(ones).read()).isEqualTo(ones);
      assertThat(Image2D.create(cl, Format.RGBA8, 32, 8).write(ones).read()).isEqualTo(ones);
      assertThat(Image2D.create(cl, Format.GRAY_FLOAT, 8, 32).read()).containsOnly(0);
    }
    long pooledBytes = cl.memory().pooledBytes();
    Image2D<byte[]> reused = new Image2D<>(cl, Format.RGBA8, 8, 32);
    assertThat(cl.memory().pooledBytes()).isEqualTo(pooledBytes - ones.length);
    reused.close();
    assertThat(Image2D.create(cl, Format.RGBA8, 8, 32).read()).containsOnly(0);
  }

  @Test
  void imageRoundTripsThroughAPngFile(@TempDir Path directory) throws IOException {
    byte[] channels = {1, 2, 3, 4, -1, -2, -3, 0};
    Path file = directory.resolve("a b.PNG");
    Pictures.save(Image2D.create(cl, Format.RGBA8, 1, 2).write(channels), file);
    assertThat(ImageIO.read(file.toFile()).getRGB(0, 0, 1, 2, null, 0, 1))
        .containsExactly(0x04010203, 0x00FFFEFD);
    Image2D<byte[]> loaded = Pictures.load(cl, file);
    assertThat(loaded.height()).isEqualTo(2);
    assertThat(loaded.read()).isEqualTo(channels);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pictures.save(loaded, directory.resolve("a.jpg")))
        .withMessageContaining("End the name in .png");
  }

  @Test
  void invalidImageFileIsRejectedWithoutLeakingMemory(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("a.png");
    int liveCount = cl.memory().live().size();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pictures.load(cl, file))
        .withMessageContaining("no regular file");
    Files.writeString(file, "text");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pictures.load(cl, file))
        .withMessageContaining("a.png is not an image");

    writeTruncatedPng(file, 9);
    assertThatThrownBy(() -> Pictures.load(cl, file))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("Cannot read " + file);
    // The size is checked before decoding, which would report the truncation instead.
    writeTruncatedPng(file, (int) cl.device().nativeDevice.maxImageWidth + 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pictures.load(cl, file))
        .withMessageContaining("Cannot create rgba8 image");
    assertThat(cl.memory().live()).hasSizeLessThanOrEqualTo(liveCount);
  }

  @Test
  void truncatedJpegIsRejected(@TempDir Path directory) throws IOException {
    BufferedImage noise = new BufferedImage(64, 64, BufferedImage.TYPE_INT_RGB);
    noise.setRGB(0, 0, 64, 64, new Random(1).ints(64 * 64).toArray(), 0, 64);
    Path file = directory.resolve("a.jpg");
    ImageIO.write(noise, "jpg", file.toFile());
    assertThat(Pictures.load(cl, file).width()).isEqualTo(64);
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) / 2));
    assertThatThrownBy(() -> Pictures.load(cl, file))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("Cannot read " + file);
  }

  @Test
  void cmykWithoutAProfileKeepsItsBrightness(@TempDir Path directory) throws IOException {
    // A TIFF of one pixel. Its tags give the size, 8 bits, CMYK, and the offset of the four
    // samples.
    int[][] tags = {{256, 1}, {257, 1}, {258, 8}, {262, 5}, {273, 8}, {277, 4}, {279, 4}};
    ByteBuffer tiff = ByteBuffer.allocate(128).putInt(0x4D4D002A).putInt(12);
    tiff.put(new byte[] {55, (byte) 155, (byte) 205, 51}).putShort((short) tags.length);
    for (int[] tag : tags) {
      tiff.putShort((short) tag[0]).putShort((short) 3).putInt(1).putInt(tag[1] << 16);
    }
    assertThat(Pictures.load(cl, Files.write(directory.resolve("a.tif"), tiff.array())).read())
        .containsExactly(160, 80, 40, 255);
  }

  private static int[] getArgbPixels(BufferedImage source) {
    int width = source.getWidth();
    return source.getRGB(0, 0, width, source.getHeight(), null, 0, width);
  }

  /** Writes a PNG that ends just after its header. */
  private static void writeTruncatedPng(Path file, int width) throws IOException {
    ImageIO.write(new BufferedImage(width, 1, BufferedImage.TYPE_INT_RGB), "png", file.toFile());
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 44));
  }
}
