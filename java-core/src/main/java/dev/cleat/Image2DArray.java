package dev.cleat;

import dev.cleat.Image2D.Format;
import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.driver.ImageShape;

/**
 * The argument for an {@code image2d_array_t} parameter: 2D layers of one size and format. A
 * sampler filters within a layer, and never between layers.
 *
 * @param <A> the Java array type that holds the channels on the host
 */
public final class Image2DArray<A> extends DeviceImage<A> {
  /** Allocates an image whose pixels are undefined. */
  private Image2DArray(Context context, Format<A> format, long width, long height, long layers) {
    super(context, format, new ImageShape(ImageShape.Kind.IMAGE_2D_ARRAY, width, height, layers));
  }

  /**
   * Allocates an image of zeros.
   *
   * @param <A> the Java array type of the channels
   * @param context the context that owns the image
   * @param format the pixel format
   * @param width the number of columns
   * @param height the number of rows
   * @param layers the number of layers
   * @return the new image
   * @throws IllegalArgumentException if the device does not support this format or size
   * @throws CleatException if device memory is exhausted
   */
  public static <A> Image2DArray<A> create(
      Context context, Format<A> format, long width, long height, long layers) {
    return fillWithZeros(new Image2DArray<>(context, format, width, height, layers));
  }

  /**
   * Tests whether a device supports a format for this kind of image.
   *
   * @param context an open context on the device
   * @param format the pixel format
   * @return whether {@link #create} accepts {@code format}
   */
  public static boolean supports(Context context, Format<?> format) {
    return ImageStorage.isFormatSupported(
        context.state, format.layout, ImageShape.Kind.IMAGE_2D_ARRAY);
  }

  /** {@return the number of layers} */
  public long layers() {
    return storage.getShape().depth();
  }

  @Override
  public Image2DArray<A> write(A channels) {
    super.write(channels);
    return this;
  }

  @Override
  public Image2DArray<A> copyFrom(Buffer<A> pixels) {
    super.copyFrom(pixels);
    return this;
  }

  @Override
  public Image2DArray<A> copy() {
    return copyInto(new Image2DArray<>(context(), format(), width(), height(), layers()));
  }
}
