package dev.cleat.bits;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cleat.Context;
import java.awt.image.BufferedImage;
import java.awt.image.IndexColorModel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares the PNG reader and writer with the JDK's ImageIO. */
class PngTest {
  private static final int BLACK = 0xFF000000;
  private static final int WHITE = 0xFFFFFFFF;
  private static final byte[] SIGNATURE = HexFormat.of().parseHex("89504e470d0a1a0a");

  /** The offset after the signature and the IHDR chunk. */
  private static final int HEADER_END = 33;

  /** A chunk's length and type precede its content, and its CRC follows. */
  private static final int CHUNK_PREFIX_BYTES = 8;

  private static final int CHUNK_CRC_BYTES = 4;
  private static final int CHUNK_OVERHEAD_BYTES = CHUNK_PREFIX_BYTES + CHUNK_CRC_BYTES;

  @AutoClose private static final Context CL = Context.open();

  private final SplittableRandom random = new SplittableRandom(2027);
  private Path file;

  @BeforeEach
  void selectFile(@TempDir Path directory) {
    file = directory.resolve("image.png");
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, true, 0",
    "3, 2, true, 1",
    "67, 131, true, 0",
    "9, 64, false, 0",
    "67, 131, false, 1"
  })
  void blackIsASetBitForAnyPaletteAndInterlacing(
      int rows, int columns, boolean isInterlaced, int blackIndex) throws IOException {
    ReferenceMatrix bits = ReferenceMatrix.ofRandom(random, rows, columns, 0.5);
    byte[] grayLevels = {-1, -1};
    grayLevels[blackIndex] = 0;
    BufferedImage image =
        new BufferedImage(
            columns,
            rows,
            BufferedImage.TYPE_BYTE_BINARY,
            new IndexColorModel(1, 2, grayLevels, grayLevels, grayLevels));
    for (int i = 0; i < rows * columns; i++) {
      image.setRGB(i % columns, i / columns, bits.getBit(i / columns, i % columns) ? BLACK : WHITE);
    }
    ImageWriter writer = ImageIO.getImageWritersByFormatName("png").next();
    ImageWriteParam options = writer.getDefaultWriteParam();
    options.setProgressiveMode(
        isInterlaced ? ImageWriteParam.MODE_DEFAULT : ImageWriteParam.MODE_DISABLED);
    try (ImageOutputStream out = ImageIO.createImageOutputStream(file.toFile())) {
      writer.setOutput(out);
      writer.write(null, new IIOImage(image, null, null), options);
    }
    bits.assertMatches(BitFiles.read(CL, file), "image");
  }

  @Test
  void imageIoReadsAWrittenMatrix() throws IOException {
    BitMatrix matrix = BitMatrix.random(CL, 900, 777, 0.5, 1);
    BitFiles.write(matrix, file);
    readWithImageIo().assertMatches(matrix, "written");
  }

  @Test
  void everyFilterTypeIsDecoded() throws IOException {
    // Each scanline is a filter type from 0 to 4, followed by 70 pixels in 9 bytes.
    byte[] scanlines = new byte[200 * 10];
    random.nextBytes(scanlines);
    for (int row = 0; row < 200; row++) {
      scanlines[10 * row] = (byte) random.nextInt(5);
    }
    Files.write(file, encodePng(70, 200, 1, scanlines));
    readWithImageIo().assertMatches(BitFiles.read(CL, file), "filtered");
  }

  @Test
  void corruptAndUnsupportedFilesAreRejected() throws IOException {
    byte[] validPng = encodePng(8, 2, 1, new byte[4]);
    assertRejected(encodePng(1, 2, 8, new byte[4]), "8-bit");
    assertRejected(encodePng(8, 3, 1, new byte[4]), "truncated");
    assertRejected(encodePng(8, 1, 1, new byte[4]), "more than its 8 x 1 pixels");
    assertRejected(
        encodePng(8, 1, 1, new byte[] {5, 0}), "filter type must be from 0 to 4, but was 5");
    assertRejected(
        encodePng(Integer.MAX_VALUE, Integer.MAX_VALUE, 1, new byte[4]), "on this device");
    assertRejected("GIF89a".getBytes(US_ASCII), "does not start with the PNG signature");
    for (int i = SIGNATURE.length; i < validPng.length; i++) {
      byte[] corrupted = validPng.clone();
      corrupted[i] ^= 0x10;
      assertRejected(corrupted, "");
      assertRejected(Arrays.copyOf(validPng, i), "");
    }
  }

  @Test
  void aWrongOrMissingZlibChecksumIsRejected() throws IOException {
    byte[] validPng = encodePng(8, 2, 1, new byte[4]);
    byte[] data = extractPixelData(validPng);
    assertRejected(
        replaceBody(validPng, new byte[0], Arrays.copyOf(data, data.length - 4)), "truncated");
    data[data.length - 1]++;
    assertRejected(replaceBody(validPng, new byte[0], data), "corrupt");
  }

  @Test
  void anExifOrientationIsRejectedUnlessItIsTheIdentity() throws IOException {
    byte[] validPng = encodePng(8, 2, 1, new byte[4]);
    byte[] data = extractPixelData(validPng);
    // Little-endian TIFF with one entry: tag 0x0112 (orientation), value 6 (rotated 90 degrees).
    byte[] exif = HexFormat.of().parseHex("49492a00080000000100120103000100000006000000");
    assertRejected(replaceBody(validPng, exif, data), "EXIF orientation is 6");
    exif[exif.length - 4] = 1;
    Files.write(file, replaceBody(validPng, exif, data));
    assertThat(BitFiles.read(CL, file).cardinality()).isEqualTo(16);
  }

  /** Returns the content of the IDAT chunk of a PNG from {@link #encodePng}. */
  private static byte[] extractPixelData(byte[] png) {
    int endChunkOffset = png.length - CHUNK_OVERHEAD_BYTES;
    return Arrays.copyOfRange(
        png, HEADER_END + CHUNK_PREFIX_BYTES, endChunkOffset - CHUNK_CRC_BYTES);
  }

  /**
   * Returns a PNG with the header of {@code original}, {@code exif} if nonempty, and new pixels.
   */
  private static byte[] replaceBody(byte[] original, byte[] exif, byte[] pixelData) {
    ByteBuffer png = ByteBuffer.allocate(256).put(original, 0, HEADER_END);
    if (exif.length > 0) {
      appendChunk(png, "eXIf", exif);
    }
    appendChunk(png, "IDAT", pixelData);
    appendChunk(png, "IEND", new byte[0]);
    return Arrays.copyOf(png.array(), png.position());
  }

  private void assertRejected(byte[] content, String expectedMessage) throws IOException {
    Files.write(file, content);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BitFiles.read(CL, file))
        .withMessageContainingAll(file.toString(), expectedMessage);
  }

  private ReferenceMatrix readWithImageIo() throws IOException {
    BufferedImage image = ImageIO.read(file.toFile());
    assertThat(image.getColorModel().getPixelSize()).isOne();
    return ReferenceMatrix.of(
        image.getHeight(), image.getWidth(), (y, x) -> image.getRGB(x, y) == BLACK);
  }

  private static byte[] encodePng(int width, int height, int bitDepth, byte[] scanlines)
      throws IOException {
    ByteArrayOutputStream deflated = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(deflated)) {
      out.write(scanlines);
    }
    ByteBuffer png =
        ByteBuffer.allocate(HEADER_END + deflated.size() + 2 * CHUNK_OVERHEAD_BYTES).put(SIGNATURE);
    appendChunk(
        png,
        "IHDR",
        ByteBuffer.allocate(13).putInt(width).putInt(height).put((byte) bitDepth).array());
    appendChunk(png, "IDAT", deflated.toByteArray());
    appendChunk(png, "IEND", new byte[0]);
    return png.array();
  }

  private static void appendChunk(ByteBuffer png, String type, byte[] content) {
    CRC32 crc = new CRC32();
    crc.update(type.getBytes(US_ASCII));
    crc.update(content);
    png.putInt(content.length)
        .put(type.getBytes(US_ASCII))
        .put(content)
        .putInt((int) crc.getValue());
  }
}
