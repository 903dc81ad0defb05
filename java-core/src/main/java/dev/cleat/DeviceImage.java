package dev.cleat;

import dev.cleat.Image2D.Format;
import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.copy.ImageCopier;
import dev.cleat.internal.driver.ImageShape;
import java.util.List;
import java.util.function.Supplier;

/**
 * An OpenCL image of any kind. Its pixels are transferred like a buffer's elements, row by row from
 * the top, and then slice by slice or layer by layer. A method that accesses the pixels throws
 * {@link IllegalStateException} if the image is closed.
 *
 * @param <A> the Java array type that holds the channels on the host
 */
public abstract sealed class DeviceImage<A> implements Resource
    permits Image2D, Image3D, Image2DArray {
  final ImageStorage<A> storage;
  private final Context context;
  private final Format<A> format;

  /** Allocates an image whose pixels are undefined. */
  DeviceImage(Context context, Format<A> format, ImageShape shape) {
    this.context = context;
    this.format = format;
    this.storage = new ImageStorage<>(context.state, format.layout, shape);
  }

  /** {@return the context that owns this image} */
  public Context context() {
    return context;
  }

  /** {@return the pixel format} */
  public Format<A> format() {
    return format;
  }

  /** {@return the number of columns} */
  public long width() {
    return storage.getShape().width();
  }

  /** {@return the number of rows} */
  public long height() {
    return storage.getShape().height();
  }

  /** {@return the width, the height, and the depth or the number of layers if there is one} */
  public List<Long> sizes() {
    return storage.getShape().getSizes();
  }

  /**
   * Waits for the commands that write this image, and reads it.
   *
   * @return a new array with the channels of all pixels
   */
  public A read() {
    try (Buffer<A> pixels = toBuffer()) {
      return pixels.read();
    }
  }

  /**
   * Replaces all pixels.
   *
   * @param channels the channels of all pixels
   * @return this image
   * @throws IllegalArgumentException if {@code channels} has the wrong length
   */
  public DeviceImage<A> write(A channels) {
    try (Buffer<A> pixels = context.buffer(format.pixel(), channels)) {
      return copyFrom(pixels);
    }
  }

  /**
   * Replaces all pixels with a copy on the device.
   *
   * @param pixels a buffer of the {@linkplain Format#pixel pixel type}
   * @return this image
   * @throws IllegalArgumentException if {@code pixels} has the wrong type, size or context
   */
  public DeviceImage<A> copyFrom(Buffer<A> pixels) {
    context.checkSameContext(pixels.context(), pixels);
    ImageCopier.copyFromBuffer(pixels.storage, storage);
    return this;
  }

  /** {@return a new buffer with the pixels, copied on the device} */
  public Buffer<A> toBuffer() {
    return new Buffer<>(context, ImageCopier.copyToNewBuffer(storage));
  }

  /**
   * {@return a new image of the same kind, format and size, with the pixels copied on the device}
   */
  public abstract DeviceImage<A> copy();

  @Override
  public boolean isClosed() {
    return storage.isClosed();
  }

  @Override
  public void close() {
    storage.close();
  }

  @Override
  public String toString() {
    return (isClosed() ? "closed " : "") + storage.getLabel();
  }

  /** Copies the pixels into a newly allocated {@code target}, and returns it. */
  <I extends DeviceImage<A>> I copyInto(I target) {
    return initializeOrClose(target, this::toBuffer);
  }

  /** Sets all channels of a newly allocated {@code image} to zero, and returns it. */
  static <A, I extends DeviceImage<A>> I fillWithZeros(I image) {
    long pixelCount = image.storage.getShape().getPixelCount();
    return initializeOrClose(
        image, () -> image.context().buffer(image.format().pixel(), pixelCount));
  }

  private static <A, I extends DeviceImage<A>> I initializeOrClose(
      I image, Supplier<Buffer<A>> createPixels) {
    try (Buffer<A> pixels = createPixels.get()) {
      image.copyFrom(pixels);
      return image;
    } catch (RuntimeException e) {
      image.close();
      throw e;
    }
  }
}
