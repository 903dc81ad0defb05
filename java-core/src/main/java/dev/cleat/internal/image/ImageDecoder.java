package dev.cleat.internal.image;

import com.twelvemonkeys.imageio.metadata.jpeg.JPEG;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEGSegment;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEGSegmentUtil;
import java.awt.Dimension;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;

/** Decodes an image file with ImageIO, and throws where ImageIO alone would give wrong pixels. */
public final class ImageDecoder {
  /** The stored pixels, and how to display them. */
  public record Result(BufferedImage pixels, ImageOrientation orientation) {}

  /**
   * The warnings after which the JPEG and fax decoders fill in pixels. Stray bytes between two JPEG
   * segments are harmless.
   */
  private static final Pattern DATA_LOSS_WARNING =
      Pattern.compile(
          "Truncated|Corrupt JPEG data: (?!\\d+ extraneous)|Premature EOL|Input exhausted|Sync loss"
              + "|Unknown coding mode|Decoded row \\d+ too long|Error \\d");

  private ImageDecoder() {}

  /**
   * Decodes the first image, after passing its stored size to {@code sizeCheck}, which may throw.
   */
  public static Result decode(Path file, Consumer<Dimension> sizeCheck) throws IOException {
    try (InputStream bytes = Files.newInputStream(file);
        ImageInputStream in = createStream(bytes, Files.size(file))) {
      Iterator<ImageReader> readers = ImageIO.getImageReaders(in);
      if (!readers.hasNext()) {
        throw new IllegalArgumentException(
            file
                + " is not an image in a known format. Convert it to PNG, JPEG, GIF, BMP or TIFF.");
      }
      ImageReader reader = readers.next();
      try {
        reader.setInput(in, true, true);
        sizeCheck.accept(
            callReader(reader, () -> new Dimension(reader.getWidth(0), reader.getHeight(0))));
        return callReader(reader, () -> readImage(reader, file));
      } finally {
        reader.dispose();
      }
    }
  }

  /** Inspects the file through a second stream, since the reader discards what it has read. */
  private static Result readImage(ImageReader reader, Path file) throws IOException {
    try (InputStream bytes = Files.newInputStream(file);
        ImageInputStream in = createStream(bytes, Files.size(file))) {
      return switch (reader.getFormatName().toLowerCase(Locale.ROOT)) {
        case "png" -> readPng(reader, in);
        case "tif", "tiff" -> readTiff(reader, in);
        case "jpeg" -> new Result(reader.read(0), readJpegOrientation(in));
        default -> new Result(reader.read(0), ImageOrientation.IDENTITY);
      };
    }
  }

  private static Result readPng(ImageReader reader, ImageInputStream in) throws IOException {
    PngChunks chunks = PngChunks.read(in);
    BufferedImage pixels = reader.read(0);
    chunks.applyTransparency(pixels);
    return new Result(pixels, chunks.orientation());
  }

  private static Result readTiff(ImageReader reader, ImageInputStream in) throws IOException {
    ImageOrientation orientation = ImageOrientation.fromDirectory(TiffVerifier.verify(in));
    BufferedImage pixels = reader.read(0);
    // ImageIO labels the RGB that it computes from YCbCr as linear, but it is gamma-encoded.
    ColorSpace linear = ColorSpace.getInstance(ColorSpace.CS_LINEAR_RGB);
    if (pixels.getColorModel().getColorSpace().equals(linear)) {
      ColorSpace srgb = ColorSpace.getInstance(ColorSpace.CS_sRGB);
      ColorModel model =
          new ComponentColorModel(srgb, false, false, Transparency.OPAQUE, DataBuffer.TYPE_BYTE);
      pixels = new BufferedImage(model, pixels.getRaster(), false, null);
    }
    return new Result(pixels, orientation);
  }

  private static ImageOrientation readJpegOrientation(ImageInputStream in) throws IOException {
    List<JPEGSegment> segments = JPEGSegmentUtil.readSegments(in, JPEG.APP1, "Exif");
    if (segments.isEmpty()) {
      return ImageOrientation.IDENTITY;
    }
    InputStream exif = segments.getFirst().data();
    var _ = exif.read(); // A padding byte follows the identifier.
    return ImageOrientation.fromExif(exif.readAllBytes());
  }

  /** Reports the file's length, by which ImageIO recognizes a format that has no signature. */
  private static ImageInputStream createStream(InputStream bytes, long size) {
    return new MemoryCacheImageInputStream(bytes) {
      @Override
      public long length() {
        return size;
      }
    };
  }

  /** Converts the unchecked exceptions and warnings that corrupt data causes to IOException. */
  private static <T> T callReader(ImageReader reader, Callable<T> operation) throws IOException {
    List<String> warnings = new ArrayList<>();
    reader.addIIOReadWarningListener((_, warning) -> warnings.add(warning));
    T result;
    try {
      result = operation.call();
    } catch (Exception e) {
      throw e instanceof IOException failure
          ? failure
          : new IOException("the image data is corrupt", e);
    }
    for (String warning : warnings) {
      if (DATA_LOSS_WARNING.matcher(warning).lookingAt()) {
        throw new IOException(warning);
      }
    }
    return result;
  }
}
