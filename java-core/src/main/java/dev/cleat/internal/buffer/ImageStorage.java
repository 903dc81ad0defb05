package dev.cleat.internal.buffer;

import dev.cleat.Type;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.driver.ImageShape;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.driver.NativeMemory.ChannelType;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.memory.Allocation;
import dev.cleat.internal.memory.Cleanup;
import dev.cleat.internal.memory.DeviceAllocator;
import dev.cleat.internal.memory.Span;
import java.util.List;

/**
 * The device memory of an image of any kind.
 *
 * @param <A> the Java array type that holds the channels on the host
 */
public final class ImageStorage<A> {
  /**
   * The layout of a pixel.
   *
   * @param name the name of the format in messages
   * @param pixelType the buffer element type that has one lane for each channel
   * @param channelType how the device stores and converts one channel
   */
  public record PixelFormat<A>(String name, Type<A> pixelType, ChannelType channelType) {}

  private final DeviceContext context;
  private final PixelFormat<A> format;
  private final ImageShape shape;
  private final Span span;
  private final Cleanup cleanup;

  /** Allocates an image whose pixels are undefined. */
  public ImageStorage(DeviceContext context, PixelFormat<A> format, ImageShape shape) {
    checkSupported(context, format, shape);
    this.context = context;
    this.format = format;
    this.shape = shape;
    Engine engine = context.getEngine();
    DeviceAllocator allocator = engine.allocator;
    int channelCount = format.pixelType.lanes();
    Allocation allocation =
        allocator.allocateCustom(
            shape.getPixelCount() * format.pixelType.bytes(),
            getLabel(),
            List.of(format.name, shape),
            () ->
                NativeMemory.createImage(engine.context, shape, channelCount, format.channelType));
    this.span = allocation.createSpan(this);
    this.cleanup = context.registerResource(this, () -> allocator.release(allocation));
  }

  /** Throws {@link IllegalArgumentException} if the device lacks the format or the size. */
  public static void checkSupported(
      DeviceContext context, PixelFormat<?> format, ImageShape shape) {
    NativeDevice device = context.getDevice();
    ImageShape limit = device.queryMaxImageShape(shape.kind());
    String reason;
    if (limit.width() == 0) {
      reason = "does not support " + shape.kind().label + "s";
    } else if (!shape.fitsWithin(limit)) {
      ImageShape smallest = new ImageShape(shape.kind(), 1, 1, 1);
      reason = "supports %s to %s pixels".formatted(smallest.formatSizes(), limit.formatSizes());
    } else if (!isFormatSupported(context, format, shape.kind())) {
      reason =
          "does not support the format %s for %s".formatted(format.name, shape.kind().typeName)
              + (format.pixelType.lanes() < 4 ? ". Use a format with four channels" : "");
    } else {
      return;
    }
    throw new IllegalArgumentException(
        "Cannot create %s: %s %s.".formatted(formatLabel(format, shape), device.name, reason));
  }

  /** Whether the device supports images of {@code kind} with {@code format}. */
  public static boolean isFormatSupported(
      DeviceContext context, PixelFormat<?> format, ImageShape.Kind kind) {
    Engine engine = context.getEngine();
    return context.getDevice().maxImageWidth > 0
        && engine.callWhileOpen(() ->
            engine.context.supportsImageFormat(kind, format.pixelType.lanes(), format.channelType));
  }

  public DeviceContext getContext() {
    return context;
  }

  public PixelFormat<A> getFormat() {
    return format;
  }

  public ImageShape getShape() {
    return shape;
  }

  public Span getSpan() {
    return span;
  }

  /** Returns the name of the image in messages, such as {@code rgba8 image 640 x 480}. */
  public String getLabel() {
    return formatLabel(format, shape);
  }

  public boolean isClosed() {
    return cleanup.isClosed();
  }

  public void close() {
    cleanup.close();
  }

  private static String formatLabel(PixelFormat<?> format, ImageShape shape) {
    return format.name + " " + shape.kind().label + " " + shape.formatSizes();
  }
}
