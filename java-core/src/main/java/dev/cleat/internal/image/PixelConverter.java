package dev.cleat.internal.image;

import dev.cleat.Type;
import dev.cleat.internal.transfer.ChunkCopier;
import dev.cleat.internal.types.Codec;
import java.awt.color.ColorSpace;
import java.awt.color.ICC_ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.Raster;
import java.awt.image.WritableRaster;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Converts between the pixels of a {@link BufferedImage} and those of a device image, one row at a
 * time and on the threads of a transfer. It never obtains the image's backing array, since Java 2D
 * stops accelerating an image once that array is exposed.
 */
public final class PixelConverter {
  private interface RowConverter {
    /** Converts {@code count} pixels from column {@code x} of row {@code y} of the device image. */
    void convertPixels(int x, int y, int count, ByteBuffer devicePixels);
  }

  private static final Type<byte[]> RGBA8 = Type.UCHAR.vector(4);
  private static final int MAX_LEVEL = 255;
  private static final float MAX_SHORT_LEVEL = 65_535;
  private static final int OPAQUE_ALPHA = MAX_LEVEL << 24;

  /** Multiplying a gray level by this repeats it in the red, green and blue bytes. */
  private static final int GRAY_TO_RGB = 0x010101;

  private static final VarHandle INT_VIEW =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private PixelConverter() {}

  /** Returns the source for an upload of {@code image}, in this orientation, as RGBA8 pixels. */
  public static ChunkCopier createSource(BufferedImage image, ImageOrientation orientation) {
    BufferedImage source = hasDirectlyReadableLayout(image) ? image : convertToArgb(image);
    return splitIntoRows(
        orientation.getDisplayWidth(source),
        RGBA8.bytes(),
        () -> createRowReader(source, orientation));
  }

  /** Returns the sink for a download of {@code pixelType} into an image of TYPE_INT_ARGB. */
  public static ChunkCopier createSink(Type<?> pixelType, BufferedImage target) {
    return splitIntoRows(
        target.getWidth(), pixelType.bytes(), () -> createRowWriter(pixelType, target.getRaster()));
  }

  /** Each chunk gets its own converter, which may therefore hold scratch arrays. */
  private static ChunkCopier splitIntoRows(
      int width, int pixelBytes, Supplier<RowConverter> converterFactory) {
    return (byteOffset, chunk) -> {
      RowConverter converter = converterFactory.get();
      for (int offset = 0; offset < chunk.limit(); ) {
        long pixelIndex = (byteOffset + offset) / pixelBytes;
        int x = (int) (pixelIndex % width);
        int count = Math.min(width - x, (chunk.limit() - offset) / pixelBytes);
        ByteBuffer pixels = chunk.slice(offset, count * pixelBytes).order(chunk.order());
        converter.convertPixels(x, (int) (pixelIndex / width), count, pixels);
        offset += count * pixelBytes;
      }
    };
  }

  private static boolean hasDirectlyReadableLayout(BufferedImage image) {
    return image.getClass() == BufferedImage.class
        && !image.isAlphaPremultiplied()
        && switch (image.getType()) {
          case BufferedImage.TYPE_INT_ARGB,
              BufferedImage.TYPE_INT_RGB,
              BufferedImage.TYPE_4BYTE_ABGR,
              BufferedImage.TYPE_3BYTE_BGR,
              BufferedImage.TYPE_BYTE_GRAY ->
              true;
          default -> false;
        };
  }

  private static RowConverter createRowReader(BufferedImage source, ImageOrientation orientation) {
    int width = orientation.getDisplayWidth(source);
    int height = orientation.getDisplayHeight(source);
    int bandCount = source.getRaster().getNumDataElements();
    boolean packedInts = source.getRaster().getTransferType() == DataBuffer.TYPE_INT;
    // A raster copies a row as one block only if its bands are in storage order.
    int[] storageOrder =
        packedInts ? null : IntStream.range(0, bandCount).map(i -> bandCount - 1 - i).toArray();
    Raster raster =
        source
            .getRaster()
            .createChild(0, 0, source.getWidth(), source.getHeight(), 0, 0, storageOrder);
    int alphaMask = source.getColorModel().hasAlpha() ? 0 : OPAQUE_ALPHA;
    int[] row = new int[width];
    // The extra byte lets the last three-byte pixel be read as an int.
    byte[] samples = new byte[packedInts ? 0 : width * bandCount + 1];
    return (x, y, count, devicePixels) -> {
      int flippedX = orientation.flipX() ? width - x - count : x;
      int flippedY = orientation.flipY() ? height - 1 - y : y;
      if (orientation.transpose()) {
        raster.getDataElements(flippedY, flippedX, 1, count, packedInts ? row : samples);
      } else {
        raster.getDataElements(flippedX, flippedY, count, 1, packedInts ? row : samples);
      }
      if (!packedInts) {
        packSamples(samples, bandCount, row, count);
      }
      if (orientation.flipX()) {
        reversePixels(row, count);
      }
      swapRedAndBlue(row, count, alphaMask);
      devicePixels.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().put(row, 0, count);
    };
  }

  private static void reversePixels(int[] row, int count) {
    for (int left = 0, right = count - 1; left < right; left++, right--) {
      int pixel = row[left];
      row[left] = row[right];
      row[right] = pixel;
    }
  }

  /** Packs gray, BGR or ABGR samples as ARGB. The alpha is arbitrary if the source has none. */
  private static void packSamples(byte[] samples, int bandCount, int[] row, int count) {
    if (bandCount == 1) {
      for (int i = 0; i < count; i++) {
        row[i] = (samples[i] & MAX_LEVEL) * GRAY_TO_RGB;
      }
    } else {
      int rotation = bandCount == 4 ? Byte.SIZE : 0;
      for (int i = 0; i < count; i++) {
        row[i] = Integer.rotateRight((int) INT_VIEW.get(samples, bandCount * i), rotation);
      }
    }
  }

  private static <A> RowConverter createRowWriter(Type<A> pixelType, WritableRaster target) {
    int[] row = new int[target.getWidth()];
    boolean isRgba8 = pixelType.equals(RGBA8);
    int channelCount = pixelType.lanes();
    Codec<A> codec = Codec.of(pixelType);
    A channels = codec.createArray(isRgba8 ? 0 : row.length);
    return (x, y, count, devicePixels) -> {
      if (isRgba8) {
        devicePixels.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(row, 0, count);
        swapRedAndBlue(row, count, 0);
      } else {
        codec.decode(devicePixels, channels, 0);
        for (int i = 0; i < count; i++) {
          row[i] =
              switch (channelCount) {
                case 1 -> OPAQUE_ALPHA | toLevel(channels, i) * GRAY_TO_RGB;
                case 2 ->
                    OPAQUE_ALPHA
                        | toLevel(channels, 2 * i) << 16
                        | toLevel(channels, 2 * i + 1) << 8;
                default -> packArgb(channels, 4 * i);
              };
        }
      }
      target.setDataElements(x, y, count, 1, row);
    };
  }

  /** Converts ARGB to little-endian RGBA or back, and sets the bits of {@code alphaMask}. */
  private static void swapRedAndBlue(int[] row, int count, int alphaMask) {
    for (int i = 0; i < count; i++) {
      int pixel = row[i];
      row[i] = (pixel & 0xFF00FF00) | (pixel >>> 16 & 0xFF) | (pixel & 0xFF) << 16 | alphaMask;
    }
  }

  /** Runs on the calling thread, since color models fill their lookup tables without a lock. */
  private static BufferedImage convertToArgb(BufferedImage image) {
    int[] row = new int[image.getWidth()];
    BufferedImage argb =
        new BufferedImage(row.length, image.getHeight(), BufferedImage.TYPE_INT_ARGB);
    for (int y = 0; y < image.getHeight(); y++) {
      readArgbRow(image, y, row);
      argb.getRaster().setDataElements(0, y, row.length, 1, row);
    }
    return argb;
  }

  /**
   * Avoids {@code getRGB} for gray samples and for CMYK without an ICC profile. It treats those as
   * linear and brightens them, although files store them gamma-encoded.
   */
  private static void readArgbRow(BufferedImage image, int y, int[] row) {
    ColorModel model = image.getColorModel();
    ColorSpace space = model.getColorSpace();
    boolean isCmyk = space.getType() == ColorSpace.TYPE_CMYK && !(space instanceof ICC_ColorSpace);
    if (model instanceof ComponentColorModel
        && (isCmyk || space.getType() == ColorSpace.TYPE_GRAY)) {
      float[] components = new float[model.getNumComponents()];
      float[] rgba = new float[4];
      Object pixel = null;
      for (int x = 0; x < row.length; x++) {
        pixel = image.getRaster().getDataElements(x, y, pixel);
        model.getNormalizedComponents(pixel, components, 0);
        for (int channel = 0; channel < 3; channel++) {
          rgba[channel] = isCmyk ? (1 - components[channel]) * (1 - components[3]) : components[0];
        }
        rgba[3] = model.hasAlpha() ? components[components.length - 1] : 1;
        row[x] = packArgb(rgba, 0);
      }
    } else {
      image.getRGB(0, y, row.length, 1, row, 0, row.length);
    }
  }

  /** Packs the four RGBA channels from {@code redIndex} on. */
  private static int packArgb(Object channels, int redIndex) {
    return toLevel(channels, redIndex + 3) << 24
        | toLevel(channels, redIndex) << 16
        | toLevel(channels, redIndex + 1) << 8
        | toLevel(channels, redIndex + 2);
  }

  /** Scales an unsigned byte or short, or a float that is clamped to [0, 1], to 0 to 255. */
  private static int toLevel(Object channels, int index) {
    if (channels instanceof byte[] bytes) {
      return bytes[index] & MAX_LEVEL;
    }
    float intensity =
        channels instanceof short[] shorts
            ? Short.toUnsignedInt(shorts[index]) / MAX_SHORT_LEVEL
            : ((float[]) channels)[index];
    return Math.round(MAX_LEVEL * Math.max(0, Math.min(intensity, 1)));
  }
}
