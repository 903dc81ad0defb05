package dev.cleat.internal.copy;

import dev.cleat.Step;
import dev.cleat.Type;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.NumericCodec;

/** Copies between images and buffers of packed pixel rows, on the device. */
public final class ImageCopier {
  private ImageCopier() {}

  /** Overwrites all of {@code image} with {@code pixels}, which belongs to the same context. */
  public static <A> void copyFromBuffer(BufferStorage<A> pixels, ImageStorage<A> image) {
    checkPixelsMatch(pixels, image);
    Span from = pixels.getSpan();
    if (from.offset() != 0) {
      // Drivers have their own restrictions on this command's source offset.
      try (BufferStorage<A> unsliced = BufferCopier.duplicate(pixels)) {
        copyFromBuffer(unsliced, image);
      }
      return;
    }
    Span to = image.getSpan();
    Engine engine = image.getContext().getEngine();
    engine.scheduler.enqueueCommand(
        Step.Kind.COPY,
        queue ->
            queue.enqueueCopyToImage(
                from.getNativeMemory(), to.getNativeMemory(), image.getShape()),
        from.toAccess(AccessMode.READ),
        to.toAccess(AccessMode.OVERWRITE));
    engine.faults.recordCopy(from.toRegion(), to.toRegion());
  }

  /** Returns a new buffer with the pixels of {@code image}. */
  public static <A> BufferStorage<A> copyToNewBuffer(ImageStorage<A> image) {
    BufferStorage<A> pixels =
        BufferStorage.allocateUninitialized(
            image.getContext(), image.getFormat().pixelType(), image.getShape().getPixelCount());
    Span from = image.getSpan();
    Span to = pixels.getSpan();
    Engine engine = image.getContext().getEngine();
    return pixels.initializeOrClose(() -> {
      engine.scheduler.enqueueCommand(
          Step.Kind.COPY,
          queue ->
              queue.enqueueCopyFromImage(
                  from.getNativeMemory(), image.getShape(), to.getNativeMemory()),
          from.toAccess(AccessMode.READ),
          to.toAccess(AccessMode.OVERWRITE));
      engine.faults.recordCopy(from.toRegion(), to.toRegion());
    });
  }

  private static void checkPixelsMatch(BufferStorage<?> pixels, ImageStorage<?> image) {
    Type<?> pixelType = image.getFormat().pixelType();
    boolean isCompatibleType =
        pixels.getCodec() instanceof NumericCodec<?> actual
            && Codec.of(pixelType) instanceof NumericCodec<?> expected
            && expected.isCompatibleWith(actual);
    if (!isCompatibleType || pixels.getByteSize() != image.getSpan().bytes()) {
      throw new IllegalArgumentException(
          "%s needs %s, but got %s."
              .formatted(
                  image.getLabel(),
                  Codec.of(pixelType).formatLabel(image.getShape().getPixelCount()),
                  pixels.getLabel()));
    }
  }
}
