package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An image file loads with the pixels that a viewer shows, or fails. */
class ImageFileTest extends DeviceTestBase {
  private static final int TIFF_DATA_OFFSET = 8;

  @TempDir Path directory;

  @BeforeEach
  void assumeImageSupport() {
    assumeTrue(cl.device().nativeDevice.maxImageWidth > 0, "the device has no images");
  }

  /** The stored image has the rows 0 1 2 and 3 4 5. */
  @ParameterizedTest
  @CsvSource({
    "1, 3, 012345",
    "2, 3, 210543",
    "3, 3, 543210",
    "4, 3, 345012",
    "5, 2, 031425",
    "6, 2, 304152",
    "7, 2, 524130",
    "8, 2, 251403",
    "0, 3, 012345"
  })
  void theOrientationTagIsApplied(int orientation, int expectedWidth, String expectedOrder)
      throws IOException {
    BufferedImage stored = createNoise(3, 2, BufferedImage.TYPE_3BYTE_BGR);
    byte[] exif = createTiff(new byte[0], new int[][] {{274, orientation}});
    byte[] jpeg = encodeImage(stored, "jpeg", "");
    byte[] png = encodeImage(stored, "png", "");
    byte[] gray = {0, 40, 80, 120, 100, 20};
    byte[] app1 =
        ByteBuffer.allocate(10)
            .putShort((short) 0xFFE1)
            .putShort((short) (8 + exif.length))
            .put("Exif".getBytes(StandardCharsets.US_ASCII))
            .array();
    List<byte[]> untagged = List.of(jpeg, png, createGrayTiff(gray, 1, 1));
    List<byte[]> tagged =
        List.of(
            insertBytes(jpeg, 2, concatenate(app1, exif)),
            insertBytes(png, png.length - 12, createChunk("eXIf", exif)),
            createGrayTiff(gray, 1, orientation));
    for (int i = 0; i < untagged.size(); i++) {
      ByteBuffer pixels = ByteBuffer.wrap(loadPixels(untagged.get(i)));
      ByteBuffer expected = ByteBuffer.allocate(pixels.capacity());
      expectedOrder.chars().forEach(digit -> expected.putInt(pixels.getInt(4 * (digit - '0'))));
      try (Image2D<byte[]> image = loadImage(tagged.get(i))) {
        assertThat(image.width()).isEqualTo(expectedWidth);
        assertThat(image.read()).isEqualTo(expected.array());
      }
    }
  }

  @Test
  void malformedExifDataLeavesTheStoredPixels() throws IOException {
    byte[] jpeg = encodeImage(createNoise(3, 2, BufferedImage.TYPE_3BYTE_BGR), "jpeg", "");
    byte[] tagged = insertBytes(jpeg, 2, HexFormat.of().parseHex("ffe1000b4578696600004d4d00"));
    assertThat(loadPixels(tagged)).isEqualTo(loadPixels(jpeg));
  }

  @ParameterizedTest
  @CsvSource({
    "png, '', 5",
    "png, '', 13",
    "jpeg, '', 5",
    "gif, '', 13",
    "bmp, '', 5",
    "bmp, BI_RLE8, 13",
    "wbmp, '', 12",
    "tiff, '', 5",
    "tiff, LZW, 13",
    "tiff, Deflate, 5",
    "tiff, PackBits, 10",
    "tiff, JPEG, 5",
    "tiff, CCITT T.6, 12"
  })
  void aTruncatedFileFailsOrHasAllItsPixels(String format, String compression, int type)
      throws IOException {
    byte[] file = encodeImage(createNoise(24, 20, type), format, compression);
    byte[] expected = loadPixels(file);
    Random random = new Random(1);
    for (int trial = 1; trial <= 48; trial++) {
      int length = trial <= 24 ? file.length - trial : random.nextInt(file.length);
      assertFailsOrLoads(Arrays.copyOf(file, length), expected, "length " + length);
    }
  }

  @Test
  void aTiffWithItsTagsLastFailsOrHasAllItsPixelsWhenTruncated() throws IOException {
    // BitsPerSample has three values, which follow the directory.
    int[][] tags = {{256, 1}, {257, 1}, {258, 0}, {262, 2}, {273, 8}, {277, 3}, {279, 3}};
    byte[] head = createTiff(new byte[] {10, 20, 30, 0}, tags);
    ByteBuffer.wrap(head).putInt(14 + 2 * 12 + 4, 3).putInt(14 + 2 * 12 + 8, head.length);
    byte[] file = concatenate(head, new byte[] {0, 8, 0, 8, 0, 8});
    byte[] expected = {10, 20, 30, -1};
    assertThat(loadPixels(file)).isEqualTo(expected);
    for (int length = 0; length < file.length; length++) {
      assertFailsOrLoads(Arrays.copyOf(file, length), expected, "length " + length);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {BufferedImage.TYPE_BYTE_INDEXED, BufferedImage.TYPE_4BYTE_ABGR})
  void aPngWithAFlippedBitFails(int type) throws IOException {
    byte[] file = encodeImage(createNoise(8, 8, type), "png", "");
    Random random = new Random(2);
    for (int trial = 0; trial < 100; trial++) {
      byte[] corrupt = file.clone();
      corrupt[random.nextInt(file.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
      assertThatThrownBy(() -> loadImage(corrupt))
          .isInstanceOfAny(UncheckedIOException.class, IllegalArgumentException.class);
    }
  }

  @Test
  void corruptDeflateDataFailsOrHasAllItsPixels() throws IOException {
    byte[] pngData = deflate(new byte[] {0, 1, 2, 3, 4});
    byte[] tiffData = deflate(new byte[] {1, 2, 3, 4, 5, 6});
    byte[] pngPixels = loadPixels(createGrayPng(8, new byte[0], pngData));
    byte[] tiffPixels = loadPixels(createGrayTiff(tiffData, 8, 1));
    for (int bit = 0; bit < Byte.SIZE * pngData.length; bit++) {
      assertFailsOrLoads(createGrayPng(8, new byte[0], flipBit(pngData, bit)), pngPixels, "PNG");
      assertFailsOrLoads(createGrayTiff(flipBit(tiffData, bit), 8, 1), tiffPixels, "TIFF");
    }
    byte[] wrongChecksum = flipBit(pngData, Byte.SIZE * pngData.length - 1);
    assertThatThrownBy(() -> loadImage(createGrayPng(8, new byte[0], wrongChecksum)))
        .hasMessageContaining("pixel data is corrupt");
    assertThatThrownBy(() ->
            loadImage(createGrayPng(8, new byte[0], Arrays.copyOf(pngData, pngData.length - 4))))
        .hasMessageContaining("truncated before its checksum");
  }

  /** Each row has the samples 0, 1, 1, 0, and 1 is transparent. */
  @ParameterizedTest
  @CsvSource({"1, 0060", "2, 0014", "4, 000110", "8, 0000010100"})
  void theTransparentGrayLevelOfAPngIsApplied(int bitDepth, String row) throws IOException {
    byte[] transparency = createChunk("tRNS", new byte[] {0, 1});
    byte[] png = createGrayPng(bitDepth, transparency, deflate(HexFormat.of().parseHex(row)));
    int gray = 255 / ((1 << bitDepth) - 1);
    assertThat(loadPixels(png))
        .containsExactly(0, 0, 0, 255, gray, gray, gray, 0, gray, gray, gray, 0, 0, 0, 0, 255);
  }

  @Test
  void aYCbCrTiffKeepsItsBrightness() throws IOException {
    int[][] tags = {{256, 2}, {257, 2}, {258, 8}, {262, 6}, {273, 8}, {277, 3}, {279, 6}};
    byte[] tiff = createTiff(new byte[] {60, 60, 60, 60, -128, -128}, tags);
    assertThat(loadPixels(tiff)).startsWith(60, 60, 60, 255);
  }

  @ParameterizedTest
  @CsvSource({"7, 5, 4, JPEG-compressed CMYK", "7, 2, 4, JPEG-compressed RGBA", "1, 8, 3, CIELAB"})
  void aTiffThatImageIoWouldMisreadIsRejected(
      int compression, int photometric, int sampleCount, String encoding) {
    int[][] tags = {
      {256, 1},
      {257, 1},
      {258, 8},
      {259, compression},
      {262, photometric},
      {273, 8},
      {277, sampleCount},
      {279, 4}
    };
    assertThatThrownBy(() -> loadImage(createTiff(new byte[4], tags)))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining(encoding);
  }

  private void assertFailsOrLoads(byte[] file, byte[] expected, String description)
      throws IOException {
    byte[] pixels;
    try {
      pixels = loadPixels(file);
    } catch (UncheckedIOException | IllegalArgumentException e) {
      assertThat(e).as(description).hasMessageContaining(directory.toString());
      return;
    }
    assertThat(pixels).as(description).isEqualTo(expected);
  }

  private Image2D<byte[]> loadImage(byte[] file) throws IOException {
    return Pictures.load(cl, Files.write(directory.resolve("image"), file));
  }

  private byte[] loadPixels(byte[] file) throws IOException {
    try (Image2D<byte[]> image = loadImage(file)) {
      return image.read();
    }
  }

  private static BufferedImage createNoise(int width, int height, int type) {
    BufferedImage image = new BufferedImage(width, height, type);
    int[] pixels = new Random(3).ints((long) width * height).toArray();
    image.setRGB(0, 0, width, height, pixels, 0, width);
    return image;
  }

  private static byte[] encodeImage(BufferedImage image, String format, String compression)
      throws IOException {
    ImageWriter writer = ImageIO.getImageWritersByFormatName(format).next();
    ImageWriteParam parameters = writer.getDefaultWriteParam();
    if (!compression.isEmpty()) {
      parameters.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
      parameters.setCompressionType(compression);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
      writer.setOutput(out);
      writer.write(null, new IIOImage(image, null, null), parameters);
    }
    return bytes.toByteArray();
  }

  /** A TIFF of 3 x 2 gray pixels in one strip. */
  private static byte[] createGrayTiff(byte[] strip, int compression, int orientation) {
    int[][] tags = {
      {256, 3},
      {257, 2},
      {258, 8},
      {259, compression},
      {262, 1},
      {273, TIFF_DATA_OFFSET},
      {274, orientation},
      {279, strip.length}
    };
    return createTiff(strip, tags);
  }

  /** A big-endian TIFF: the header, {@code data}, and a directory of tags with one short each. */
  private static byte[] createTiff(byte[] data, int[][] tags) {
    ByteBuffer tiff = ByteBuffer.allocate(TIFF_DATA_OFFSET + data.length + 6 + 12 * tags.length);
    tiff.putInt(0x4D4D002A).putInt(TIFF_DATA_OFFSET + data.length).put(data);
    tiff.putShort((short) tags.length);
    for (int[] tag : tags) {
      tiff.putShort((short) tag[0]).putShort((short) 3).putInt(1).putInt(tag[1] << 16);
    }
    return tiff.array();
  }

  /** A PNG of 4 x 1 gray pixels. */
  private static byte[] createGrayPng(int bitDepth, byte[] ancillaryChunk, byte[] pixelData) {
    byte[] header = ByteBuffer.allocate(13).putInt(4).putInt(1).put((byte) bitDepth).array();
    return concatenate(
        HexFormat.of().parseHex("89504e470d0a1a0a"),
        createChunk("IHDR", header),
        ancillaryChunk,
        createChunk("IDAT", pixelData),
        createChunk("IEND", new byte[0]));
  }

  private static byte[] createChunk(String type, byte[] data) {
    byte[] body = concatenate(type.getBytes(StandardCharsets.US_ASCII), data);
    CRC32 crc = new CRC32();
    crc.update(body);
    ByteBuffer chunk = ByteBuffer.allocate(body.length + 8);
    return chunk.putInt(data.length).put(body).putInt((int) crc.getValue()).array();
  }

  private static byte[] deflate(byte[] data) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DeflaterOutputStream out = new DeflaterOutputStream(bytes)) {
      out.write(data);
    }
    return bytes.toByteArray();
  }

  private static byte[] flipBit(byte[] data, int bit) {
    byte[] copy = data.clone();
    copy[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
    return copy;
  }

  private static byte[] insertBytes(byte[] file, int offset, byte[] part) {
    return concatenate(
        Arrays.copyOf(file, offset), part, Arrays.copyOfRange(file, offset, file.length));
  }

  private static byte[] concatenate(byte[]... parts) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Arrays.stream(parts).forEach(bytes::writeBytes);
    return bytes.toByteArray();
  }
}
