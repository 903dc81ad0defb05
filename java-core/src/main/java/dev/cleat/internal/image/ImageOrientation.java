package dev.cleat.internal.image;

import com.twelvemonkeys.imageio.metadata.Directory;
import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFReader;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;

/**
 * The transform from an image's stored pixels to the displayed ones, which the orientation tag of
 * EXIF and TIFF describes. The transposition comes first, and the flips apply to its result.
 */
public record ImageOrientation(boolean transpose, boolean flipX, boolean flipY) {
  public static final ImageOrientation IDENTITY = new ImageOrientation(false, false, false);

  public int getDisplayWidth(BufferedImage stored) {
    return transpose ? stored.getHeight() : stored.getWidth();
  }

  public int getDisplayHeight(BufferedImage stored) {
    return transpose ? stored.getWidth() : stored.getHeight();
  }

  /** A missing or undefined tag gives the identity. */
  static ImageOrientation fromDirectory(Directory directory) {
    Entry entry = directory.getEntryById(TIFF.TAG_ORIENTATION);
    int value = entry != null && entry.getValue() instanceof Number number ? number.intValue() : 1;
    return switch (value) {
      case 2 -> new ImageOrientation(false, true, false);
      case 3 -> new ImageOrientation(false, true, true);
      case 4 -> new ImageOrientation(false, false, true);
      case 5 -> new ImageOrientation(true, false, false);
      case 6 -> new ImageOrientation(true, true, false);
      case 7 -> new ImageOrientation(true, true, true);
      case 8 -> new ImageOrientation(true, false, true);
      default -> IDENTITY;
    };
  }

  /** Malformed EXIF data gives the identity, as in image viewers, since the pixels are intact. */
  static ImageOrientation fromExif(byte[] exif) {
    try (ImageInputStream in = new MemoryCacheImageInputStream(new ByteArrayInputStream(exif))) {
      return fromDirectory(new TIFFReader().read(in));
    } catch (IOException | RuntimeException malformed) {
      return IDENTITY;
    }
  }
}
