package dev.cleat;

import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.buffer.ImageStorage.PixelFormat;
import dev.cleat.internal.driver.ImageShape;
import dev.cleat.internal.driver.NativeMemory.ChannelType;
import java.util.List;

/**
 * The argument for an {@code image2d_t} parameter. {@link Pictures} converts from and to {@code
 * BufferedImage}.
 *
 * @param <A> the Java array type that holds the channels on the host
 */
public final class Image2D<A> extends DeviceImage<A> {
  /**
   * The channels of a pixel, and how they are stored. Every kind of image uses these formats.
   *
   * @param <A> the Java array type that holds the channels on the host
   */
  public static final class Format<A> {
    /** One byte, which {@code read_imagef} returns as 0 to 1 in {@code x}. */
    public static final Format<byte[]> GRAY8 =
        new Format<>("gray8", Type.UCHAR, ChannelType.NORMALIZED_BYTE);

    /** Two bytes, which {@code read_imagef} returns as 0 to 1 in {@code xy}. */
    public static final Format<byte[]> RG8 =
        new Format<>("rg8", Type.UCHAR.vector(2), ChannelType.NORMALIZED_BYTE);

    /** Four bytes, which {@code read_imagef} returns as 0 to 1. */
    public static final Format<byte[]> RGBA8 =
        new Format<>("rgba8", Type.UCHAR.vector(4), ChannelType.NORMALIZED_BYTE);

    /** One unsigned short, which {@code read_imagef} returns as 0 to 1 in {@code x}. */
    public static final Format<short[]> GRAY16 =
        new Format<>("gray16", Type.USHORT, ChannelType.NORMALIZED_SHORT);

    /** Two unsigned shorts, which {@code read_imagef} returns as 0 to 1 in {@code xy}. */
    public static final Format<short[]> RG16 =
        new Format<>("rg16", Type.USHORT.vector(2), ChannelType.NORMALIZED_SHORT);

    /** Four unsigned shorts, which {@code read_imagef} returns as 0 to 1. */
    public static final Format<short[]> RGBA16 =
        new Format<>("rgba16", Type.USHORT.vector(4), ChannelType.NORMALIZED_SHORT);

    /** One byte, which {@code read_imageui} returns as 0 to 255 in {@code x}. */
    public static final Format<byte[]> GRAY_UINT8 =
        new Format<>("gray-uint8", Type.UCHAR, ChannelType.UNSIGNED_BYTE);

    /** Two bytes, which {@code read_imageui} returns as 0 to 255 in {@code xy}. */
    public static final Format<byte[]> RG_UINT8 =
        new Format<>("rg-uint8", Type.UCHAR.vector(2), ChannelType.UNSIGNED_BYTE);

    /** Four bytes, which {@code read_imageui} returns as 0 to 255. */
    public static final Format<byte[]> RGBA_UINT8 =
        new Format<>("rgba-uint8", Type.UCHAR.vector(4), ChannelType.UNSIGNED_BYTE);

    /** One unsigned short, which {@code read_imageui} returns as 0 to 65,535 in {@code x}. */
    public static final Format<short[]> GRAY_UINT16 =
        new Format<>("gray-uint16", Type.USHORT, ChannelType.UNSIGNED_SHORT);

    /** Two unsigned shorts, which {@code read_imageui} returns as 0 to 65,535 in {@code xy}. */
    public static final Format<short[]> RG_UINT16 =
        new Format<>("rg-uint16", Type.USHORT.vector(2), ChannelType.UNSIGNED_SHORT);

    /** Four unsigned shorts, which {@code read_imageui} returns as 0 to 65,535. */
    public static final Format<short[]> RGBA_UINT16 =
        new Format<>("rgba-uint16", Type.USHORT.vector(4), ChannelType.UNSIGNED_SHORT);

    /** One 16-bit float, which {@code read_imagef} returns unchanged in {@code x}. */
    public static final Format<float[]> GRAY_HALF =
        new Format<>("gray-half", Type.HALF, ChannelType.HALF);

    /** Two 16-bit floats, which {@code read_imagef} returns unchanged in {@code xy}. */
    public static final Format<float[]> RG_HALF =
        new Format<>("rg-half", Type.HALF.vector(2), ChannelType.HALF);

    /** Four 16-bit floats, which {@code read_imagef} returns unchanged. */
    public static final Format<float[]> RGBA_HALF =
        new Format<>("rgba-half", Type.HALF.vector(4), ChannelType.HALF);

    /** One float, which {@code read_imagef} returns unchanged in {@code x}. */
    public static final Format<float[]> GRAY_FLOAT =
        new Format<>("gray-float", Type.FLOAT, ChannelType.FLOAT);

    /** Two floats, which {@code read_imagef} returns unchanged in {@code xy}. */
    public static final Format<float[]> RG_FLOAT =
        new Format<>("rg-float", Type.FLOAT.vector(2), ChannelType.FLOAT);

    /** Four floats, which {@code read_imagef} returns unchanged. */
    public static final Format<float[]> RGBA_FLOAT =
        new Format<>("rgba-float", Type.FLOAT.vector(4), ChannelType.FLOAT);

    final PixelFormat<A> layout;

    private Format(String name, Type<A> pixelType, ChannelType channelType) {
      this.layout = new PixelFormat<>(name, pixelType, channelType);
    }

    /** {@return all formats, including those that a device does not support} */
    public static List<Format<?>> all() {
      return List.of(
          GRAY8,
          RG8,
          RGBA8,
          GRAY16,
          RG16,
          RGBA16,
          GRAY_UINT8,
          RG_UINT8,
          RGBA_UINT8,
          GRAY_UINT16,
          RG_UINT16,
          RGBA_UINT16,
          GRAY_HALF,
          RG_HALF,
          RGBA_HALF,
          GRAY_FLOAT,
          RG_FLOAT,
          RGBA_FLOAT);
    }

    /** {@return the element type of a buffer of pixels in this format} */
    public Type<A> pixel() {
      return layout.pixelType();
    }

    @Override
    public String toString() {
      return layout.name();
    }
  }

  /** Allocates an image whose pixels are undefined. */
  Image2D(Context context, Format<A> format, long width, long height) {
    super(context, format, ImageShape.of2D(width, height));
  }

  /**
   * Allocates an image of zeros.
   *
   * @param <A> the Java array type of the channels
   * @param context the context that owns the image
   * @param format the pixel format
   * @param width the number of columns
   * @param height the number of rows
   * @return the new image
   * @throws IllegalArgumentException if the device does not support this format or size
   * @throws CleatException if device memory is exhausted
   */
  public static <A> Image2D<A> create(Context context, Format<A> format, long width, long height) {
    return fillWithZeros(new Image2D<>(context, format, width, height));
  }

  /**
   * Tests whether a device supports a format for this kind of image.
   *
   * @param context an open context on the device
   * @param format the pixel format
   * @return whether {@link #create} accepts {@code format}
   */
  public static boolean supports(Context context, Format<?> format) {
    return ImageStorage.isFormatSupported(context.state, format.layout, ImageShape.Kind.IMAGE_2D);
  }

  @Override
  public Image2D<A> write(A channels) {
    super.write(channels);
    return this;
  }

  @Override
  public Image2D<A> copyFrom(Buffer<A> pixels) {
    super.copyFrom(pixels);
    return this;
  }

  @Override
  public Image2D<A> copy() {
    return copyInto(new Image2D<>(context(), format(), width(), height()));
  }
}
