package dev.cleat.internal.image;

import com.twelvemonkeys.imageio.metadata.CompoundDirectory;
import com.twelvemonkeys.imageio.metadata.Directory;
import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFReader;
import java.io.EOFException;
import java.io.IOException;
import java.lang.reflect.Array;
import java.util.Set;
import java.util.stream.IntStream;
import javax.imageio.stream.ImageInputStream;

/**
 * Rejects the TIFF files that ImageIO decodes to wrong pixels without an error: truncated ones,
 * those with a wrong Deflate checksum, and those in an encoding that it misinterprets.
 */
final class TiffVerifier {
  private static final Set<Long> DEFLATE_COMPRESSIONS = Set.of(8L, 32946L);
  private static final Set<Long> JPEG_COMPRESSIONS = Set.of(6L, 7L);
  private static final long CMYK = 5;
  private static final Set<Long> LAB_COLOR_SPACES = Set.of(8L, 9L, 10L);
  private static final long REVERSED_FILL_ORDER = 2;

  private final ImageInputStream in;
  private final Directory directory;

  private TiffVerifier(ImageInputStream in, Directory directory) {
    this.in = in;
    this.directory = directory;
  }

  /** Verifies the first image of the file, and returns its tags. */
  static Directory verify(ImageInputStream in) throws IOException {
    in.seek(0);
    Directory directory = ((CompoundDirectory) new TIFFReader().read(in)).getDirectory(0);
    TiffVerifier verifier = new TiffVerifier(in, directory);
    verifier.checkTags();
    verifier.checkEncoding();
    verifier.checkSegments(TIFF.TAG_STRIP_OFFSETS, TIFF.TAG_STRIP_BYTE_COUNTS);
    verifier.checkSegments(TIFF.TAG_TILE_OFFSETS, TIFF.TAG_TILE_BYTE_COUNTS);
    return directory;
  }

  /** ImageIO uses the default for a tag whose value lies past the end of the file. */
  private void checkTags() throws IOException {
    for (Entry entry : directory) {
      if (entry.getValue() instanceof EOFException) {
        throw new IOException(
            "the TIFF is truncated before the value of tag " + entry.getIdentifier());
      }
    }
  }

  private void checkEncoding() throws IOException {
    long photometric = getValue(TIFF.TAG_PHOTOMETRIC_INTERPRETATION, -1);
    long compression = getValue(TIFF.TAG_COMPRESSION, 1);
    if (JPEG_COMPRESSIONS.contains(compression) && getValue(TIFF.TAG_SAMPLES_PER_PIXEL, 1) > 3) {
      throw createUnsupportedError("JPEG-compressed " + (photometric == CMYK ? "CMYK" : "RGBA"));
    }
    if (LAB_COLOR_SPACES.contains(photometric)) {
      throw createUnsupportedError("CIELAB");
    }
    if (DEFLATE_COMPRESSIONS.contains(compression)
        && getValue(TIFF.TAG_FILL_ORDER, 1) == REVERSED_FILL_ORDER) {
      throw createUnsupportedError("bit-reversed Deflate");
    }
  }

  private static IOException createUnsupportedError(String encoding) {
    return new IOException(
        "a TIFF with %s pixels is not supported; convert it to PNG".formatted(encoding));
  }

  /** Checks the strips or the tiles. */
  private void checkSegments(int offsetsTag, int byteCountsTag) throws IOException {
    long[] offsets = getValues(offsetsTag);
    long[] byteCounts = getValues(byteCountsTag);
    boolean deflated = DEFLATE_COMPRESSIONS.contains(getValue(TIFF.TAG_COMPRESSION, 1));
    try (ZlibVerifier zlib = new ZlibVerifier()) {
      for (int i = 0; i < Math.min(offsets.length, byteCounts.length); i++) {
        long end = offsets[i] + byteCounts[i];
        if (end > in.length()) {
          throw new IOException(
              "the TIFF is truncated: expected at least %s bytes, got %s"
                  .formatted(end, in.length()));
        }
        if (deflated && byteCounts[i] > 0) {
          byte[] segment = new byte[Math.toIntExact(byteCounts[i])];
          in.seek(offsets[i]);
          in.readFully(segment);
          zlib.update(segment, segment.length);
          zlib.finish();
        }
      }
    }
  }

  private long getValue(int tag, long defaultValue) {
    long[] values = getValues(tag);
    return values.length > 0 ? values[0] : defaultValue;
  }

  /** TwelveMonkeys returns a number for one value, and a primitive array for several. */
  private long[] getValues(int tag) {
    Entry entry = directory.getEntryById(tag);
    if (entry == null) {
      return new long[0];
    }
    Object value = entry.getValue();
    return value instanceof Number number
        ? new long[] {number.longValue()}
        : IntStream.range(0, entry.valueCount()).mapToLong(i -> Array.getLong(value, i)).toArray();
  }
}
