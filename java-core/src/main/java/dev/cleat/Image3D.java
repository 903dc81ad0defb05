package dev.cleat;

import dev.cleat.Image2D.Format;
import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.driver.ImageShape;

/**
 * The argument for an {@code image3d_t} parameter. A kernel can write it only if the device has the
 * extension {@code cl_khr_3d_image_writes}.
 *
 * @param <A> the Java array type that holds the channels on the host
 */
public final class Image3D<A> extends DeviceImage<A> {
  /** Allocates an image whose pixels are undefined. */
  private Image3D(Context context, Format<A> format, long width, long height, long depth) {
    super(context, format, new ImageShape(ImageShape.Kind.IMAGE_3D, width, height, depth));
  }

  /**
   * Allocates an image of zeros.
   *
   * @param <A> the Java array type of the channels
   * @param context the context that owns the image
   * @param format the pixel format
   * @param width the number of columns
   * @param height the number of rows
   * @param depth the number of slices
   * @return the new image
   * @throws IllegalArgumentException if the device does not support this format or size
   * @throws CleatException if device memory is exhausted
   */
  public static <A> Image3D<A> create(
      Context context, Format<A> format, long width, long height, long depth) {
    return fillWithZeros(new Image3D<>(context, format, width, height, depth));
  }

  /**
   * Tests whether a device supports a format for this kind of image.
   *
   * @param context an open context on the device
   * @param format the pixel format
   * @return whether {@link #create} accepts {@code format}
   */
  public static boolean supports(Context context, Format<?> format) {
    return ImageStorage.isFormatSupported(context.state, format.layout, ImageShape.Kind.IMAGE_3D);
  }

  /** {@return the number of slices} */
  public long depth() {
    return storage.getShape().depth();
  }

  @Override
  public Image3D<A> write(A channels) {
    super.write(channels);
    return this;
  }

  @Override
  public Image3D<A> copyFrom(Buffer<A> pixels) {
    super.copyFrom(pixels);
    return this;
  }

  @Override
  public Image3D<A> copy() {
    return copyInto(new Image3D<>(context(), format(), width(), height(), depth()));
  }
}
