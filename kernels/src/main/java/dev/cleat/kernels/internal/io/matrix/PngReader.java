package dev.cleat.kernels.internal.io.matrix;

import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.io.text.Quoting;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.InflaterInputStream;

/**
 * Streams a PNG of one bit per pixel into a matrix, in which a black pixel is a set bit. ImageIO is
 * not used, because it needs java.desktop, holds the entire image on the heap, and is limited to
 * 46,340 × 46,340 pixels.
 */
public final class PngReader {
  /** One of the seven subimages of an Adam7-interlaced image. */
  private record InterlacePass(int firstColumn, int firstRow, int columnStep, int rowStep) {}

  private static final List<InterlacePass> ADAM7_PASSES =
      List.of(
          new InterlacePass(0, 0, 8, 8),
          new InterlacePass(4, 0, 8, 8),
          new InterlacePass(0, 4, 4, 8),
          new InterlacePass(2, 0, 4, 4),
          new InterlacePass(0, 2, 2, 4),
          new InterlacePass(1, 0, 2, 2),
          new InterlacePass(0, 1, 1, 2));

  private static final int HEADER_LENGTH = 13;
  private static final int COLOR_TYPE_GRAYSCALE = 0;
  private static final int COLOR_TYPE_INDEXED = 3;

  private static final int FILTER_NONE = 0;
  private static final int FILTER_SUB = 1;
  private static final int FILTER_UP = 2;
  private static final int FILTER_AVERAGE = 3;
  private static final int FILTER_PAETH = 4;

  private final PngChunkReader chunks;

  /** For the pixel values 0 and 1: a word with all bits set if that value is black, else 0. */
  private final long[] blackMasks = {-1, 0};

  /** Checks the PNG signature of {@code input}. {@code file} is for messages only. */
  public PngReader(Path file, InputStream input) throws IOException {
    chunks = new PngChunkReader(file, input);
  }

  /** Returns whether {@code prefix}, the first bytes of a file, starts with the PNG signature. */
  public static boolean hasSignature(byte[] prefix) {
    byte[] signature = PngChunkReader.SIGNATURE;
    return Arrays.equals(Arrays.copyOf(prefix, signature.length), signature);
  }

  /** Reads the image into a new matrix. */
  public DeviceMatrix readMatrix(Context context) throws IOException {
    if (!chunks.getChunkType().equals("IHDR") || chunks.getRemainingByteCount() != HEADER_LENGTH) {
      throw chunks.createError(
          "The first chunk must be IHDR with %s bytes, but was %s with %s."
              .formatted(
                  HEADER_LENGTH,
                  Quoting.quoteText(chunks.getChunkType()),
                  chunks.getRemainingByteCount()));
    }
    ByteBuffer header = ByteBuffer.wrap(chunks.readChunk());
    int width = header.getInt();
    int height = header.getInt();
    int bitDepth = header.get();
    int colorType = header.get();
    int compressionAndFilterMethods = header.getShort();
    int interlaceMethod = header.get();
    if (bitDepth != 1 || (colorType != COLOR_TYPE_GRAYSCALE && colorType != COLOR_TYPE_INDEXED)) {
      throw chunks.createError(
          ("The image must have 1 bit per pixel, but has %s-bit samples of color type %s. Save it in"
                  + " black and white.")
              .formatted(bitDepth, colorType));
    }
    if (width <= 0
        || height <= 0
        || compressionAndFilterMethods != 0
        || (interlaceMethod & ~1) != 0) {
      throw chunks.createError(
          ("The IHDR chunk, for %s x %s pixels, has an invalid size or an unknown compression, filter"
                  + " or interlace method.")
              .formatted(width, height));
    }
    readBlackMasks(colorType == COLOR_TYPE_INDEXED);
    MatrixUploader uploader = new MatrixUploader(context, height, width, chunks::createError);
    try (InputStream imageData =
        new BufferedInputStream(new InflaterInputStream(chunks.openImageData()))) {
      if (interlaceMethod == 0) {
        readRows(imageData, uploader, width, height);
      } else {
        for (InterlacePass pass : ADAM7_PASSES) {
          readInterlacePass(imageData, uploader, width, height, pass);
        }
      }
      if (imageData.read() >= 0) {
        throw chunks.createError(
            "The image has data for more than its " + width + " x " + height + " pixels.");
      }
    }
    chunks.skipToEnd();
    return uploader.finishUpload();
  }

  /** Reads the chunks before the image data, and sets the masks. Transparent counts as white. */
  private void readBlackMasks(boolean isIndexed) throws IOException {
    byte[] palette = {};
    byte[] transparency = {};
    while (!chunks.getChunkType().equals("IDAT")) {
      switch (chunks.getChunkType()) {
        case "PLTE" -> palette = chunks.readChunk();
        case "tRNS" -> transparency = chunks.readChunk();
        case "IEND" -> throw chunks.createError("The image has no pixel data (IDAT chunk).");
        default -> chunks.nextChunk();
      }
    }
    if (!isIndexed) {
      // In a grayscale image, tRNS holds the 16-bit sample value that is transparent.
      blackMasks[0] = Arrays.equals(transparency, new byte[2]) ? 0 : -1;
      return;
    }
    if (palette.length < 3) {
      throw chunks.createError("The indexed-color image has no palette (PLTE chunk).");
    }
    for (int i = 0; i < Math.min(2, palette.length / 3); i++) {
      boolean isOpaque = i >= transparency.length || (transparency[i] & 0xFF) > 0x7F;
      blackMasks[i] = isOpaque && isDark(palette, 3 * i) ? -1 : 0;
    }
    if (blackMasks[0] == blackMasks[1]
        && palette.length >= 6
        && !Arrays.equals(palette, 0, 3, palette, 3, 6)) {
      throw chunks.createError(
          "The palette must have one dark and one light color, but both are %s."
              .formatted(blackMasks[0] == 0 ? "light or transparent" : "dark"));
    }
  }

  /** Returns whether the RGB color at {@code offset} has less than half the luma of white. */
  private static boolean isDark(byte[] palette, int offset) {
    int red = palette[offset] & 0xFF;
    int green = palette[offset + 1] & 0xFF;
    int blue = palette[offset + 2] & 0xFF;
    return 0.3 * red + 0.59 * green + 0.11 * blue < 128;
  }

  private void readRows(InputStream imageData, MatrixUploader uploader, int width, int height)
      throws IOException {
    ScanlineDecoder decoder = new ScanlineDecoder(imageData, width);
    for (int row = 0; row < height; row++) {
      uploader.appendRow(decoder.decodeScanline());
    }
  }

  private void readInterlacePass(
      InputStream imageData, MatrixUploader uploader, int width, int height, InterlacePass pass)
      throws IOException {
    int passWidth = Math.ceilDiv(width - pass.firstColumn, pass.columnStep);
    ScanlineDecoder decoder = new ScanlineDecoder(imageData, passWidth);
    for (long row = pass.firstRow; row < height && passWidth > 0; row += pass.rowStep) {
      long[] words = decoder.decodeScanline();
      for (int x = 0; x < passWidth; x++) {
        if ((words[x / Long.SIZE] >>> x & 1) != 0) {
          uploader.setBit(row, pass.firstColumn + (long) x * pass.columnStep);
        }
      }
    }
  }

  /** Reverses the filters of successive scanlines, and converts their pixels to matrix words. */
  private final class ScanlineDecoder {
    private final InputStream imageData;
    private final int width;
    private final int byteCount;
    private final long[] words;
    private byte[] currentLine;
    private byte[] previousLine;

    ScanlineDecoder(InputStream imageData, int width) {
      this.imageData = imageData;
      this.width = width;
      this.byteCount = Math.ceilDiv(width, Byte.SIZE);
      this.words = new long[Math.ceilDiv(byteCount, Long.BYTES)];
      this.currentLine = new byte[words.length * Long.BYTES];
      this.previousLine = currentLine.clone();
    }

    /** Returns the next scanline, in an array that the next call overwrites. */
    long[] decodeScanline() throws IOException {
      byte[] reusedLine = previousLine;
      previousLine = currentLine;
      currentLine = reusedLine;
      int filterType = imageData.read();
      if (imageData.readNBytes(currentLine, 0, byteCount) < byteCount) {
        throw new EOFException();
      }
      for (int i = 0; filterType != FILTER_NONE && i < byteCount; i++) {
        currentLine[i] += (byte) predictByte(filterType, i);
      }
      // PNG stores the leftmost pixel in the highest bit, and a matrix in the lowest.
      ByteBuffer bigEndianLine = ByteBuffer.wrap(currentLine);
      for (int i = 0; i < words.length; i++) {
        long pixels = Long.reverse(bigEndianLine.getLong());
        words[i] = (~pixels & blackMasks[0]) | (pixels & blackMasks[1]);
      }
      // Clears the bits beyond the last column. Java takes the shift distance modulo 64.
      words[words.length - 1] &= -1L >>> -width;
      return words;
    }

    private int predictByte(int filterType, int index) {
      int left = index == 0 ? 0 : currentLine[index - 1] & 0xFF;
      int above = previousLine[index] & 0xFF;
      return switch (filterType) {
        case FILTER_SUB -> left;
        case FILTER_UP -> above;
        case FILTER_AVERAGE -> (left + above) / 2;
        case FILTER_PAETH ->
            predictPaeth(left, above, index == 0 ? 0 : previousLine[index - 1] & 0xFF);
        default ->
            throw chunks.createError(
                "A scanline's filter type must be from 0 to 4, but was " + filterType + ".");
      };
    }

    private static int predictPaeth(int left, int above, int upperLeft) {
      int leftDistance = Math.abs(above - upperLeft);
      int aboveDistance = Math.abs(left - upperLeft);
      int upperLeftDistance = Math.abs(left + above - 2 * upperLeft);
      if (leftDistance <= Math.min(aboveDistance, upperLeftDistance)) {
        return left;
      }
      return aboveDistance <= upperLeftDistance ? above : upperLeft;
    }
  }
}
