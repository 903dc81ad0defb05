package dev.cleat;

import dev.cleat.Image2D.Format;
import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.driver.ImageShape;
import dev.cleat.internal.image.ImageDecoder;
import dev.cleat.internal.image.ImageOrientation;
import dev.cleat.internal.image.PixelConverter;
import dev.cleat.internal.io.AtomicFileWriter;
import dev.cleat.internal.io.FileErrors;
import dev.cleat.internal.transfer.ChunkCopier;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.Locale;
import javax.imageio.ImageIO;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/**
 * Converts device images to and from image files and {@link BufferedImage}. No other class of the
 * core's API needs the {@code java.desktop} module.
 */
public final class Pictures {
  private Pictures() {}

  /**
   * Copies a {@link BufferedImage} of any type to the device.
   *
   * @param context the context that owns the new image
   * @param source the pixels to copy
   * @return a new {@link Format#RGBA8 RGBA8} image, whose alpha is not premultiplied
   * @throws IllegalArgumentException if the device does not support an image of that size
   */
  public static Image2D<byte[]> toImage(Context context, BufferedImage source) {
    return uploadImage(context, source, ImageOrientation.IDENTITY);
  }

  /**
   * Loads an image file to the device. The image is rotated and mirrored as the orientation tag of
   * a JPEG, TIFF or PNG specifies.
   *
   * @param context the context that owns the new image
   * @param file a file that {@link ImageIO} reads, such as a PNG or a JPEG
   * @return a new {@link Format#RGBA8 RGBA8} image, whose alpha is not premultiplied
   * @throws IllegalArgumentException if {@code file} is missing or is not an image, or the device
   *     does not support its size, which is checked before any pixel is decoded
   * @throws UncheckedIOException if {@code file} is truncated, has a wrong checksum or an
   *     unsupported encoding, or cannot be read
   */
  public static Image2D<byte[]> load(Context context, Path file) {
    FileErrors.checkRegularFile(file);
    try {
      ImageDecoder.Result decoded =
          ImageDecoder.decode(
              file,
              size ->
                  ImageStorage.checkSupported(
                      context.state,
                      Format.RGBA8.layout,
                      ImageShape.of2D(size.width, size.height)));
      return uploadImage(context, decoded.pixels(), decoded.orientation());
    } catch (IOException e) {
      throw FileErrors.toUnchecked("read", file, e);
    }
  }

  /**
   * Saves a device image as a PNG file, converted as by {@link #toPicture}. The file is replaced
   * atomically, so a failure leaves its previous content intact.
   *
   * @param image an image of any format
   * @param file the file to write
   * @throws IllegalArgumentException if the name of {@code file} does not end in {@code .png}
   * @throws UncheckedIOException if {@code file} cannot be written
   */
  public static void save(Image2D<?> image, Path file) {
    if (!file.toString().toLowerCase(Locale.ROOT).endsWith(".png")) {
      throw new IllegalArgumentException(
          "An image is saved as a PNG, but got " + file + ". End the name in .png.");
    }
    BufferedImage pixels = toPicture(image);
    AtomicFileWriter.write(
        file,
        channel -> {
          try (ImageOutputStream out =
              new MemoryCacheImageOutputStream(Channels.newOutputStream(channel))) {
            ImageIO.write(pixels, "png", out);
          }
        });
  }

  /**
   * Copies a device image to the host. Floating-point channels are clamped to [0, 1], and 16-bit
   * integers are scaled to 8 bits. One channel becomes gray, and two become red and green.
   *
   * @param image an image of any format
   * @return a new image of {@link BufferedImage#TYPE_INT_ARGB}
   */
  public static BufferedImage toPicture(Image2D<?> image) {
    try (Buffer<?> pixels = image.toBuffer()) {
      BufferedImage target =
          new BufferedImage((int) image.width(), (int) image.height(), BufferedImage.TYPE_INT_ARGB);
      pixels.storage.downloadChunks(PixelConverter.createSink(pixels.type(), target));
      return target;
    }
  }

  private static Image2D<byte[]> uploadImage(
      Context context, BufferedImage source, ImageOrientation orientation) {
    long width = orientation.getDisplayWidth(source);
    long height = orientation.getDisplayHeight(source);
    try (Scope scope = context.scope()) {
      Image2D<byte[]> image = new Image2D<>(context, Format.RGBA8, width, height);
      ChunkCopier converter = PixelConverter.createSource(source, orientation);
      try (Buffer<byte[]> pixels = context.uninitialized(Format.RGBA8.pixel(), width * height)) {
        pixels.storage.uploadChunks(converter);
        return scope.keep(image.copyFrom(pixels));
      }
    }
  }
}
