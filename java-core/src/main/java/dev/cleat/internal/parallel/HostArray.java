package dev.cleat.internal.parallel;

import dev.cleat.Type;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.range.Footprint;
import dev.cleat.internal.memory.Allocation;
import dev.cleat.internal.memory.DeviceAllocator.InitialContent;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalOperation;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.ElementClasses;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One Java array of a launch, and its copy in pooled device memory. Only the interval of elements
 * that the launch may access is transferred, so threads can work on separate parts of an array.
 */
final class HostArray {
  private final Engine engine;
  private final Object array;
  private final Type<?> type;
  private final List<ArrayParameter> parameters = new ArrayList<>(1);
  private @Nullable Allocation allocation;
  private Interval results = Interval.EMPTY;

  HostArray(Engine engine, Object array, Type<?> type) {
    this.engine = engine;
    this.array = array;
    this.type = type;
  }

  /** Returns the type of an element, or null unless this is an array of primitives or records. */
  static @Nullable Type<?> findElementType(Object value) {
    Class<?> element = value.getClass().componentType();
    return element == null ? null : ElementClasses.findType(element);
  }

  void addParameter(ArrayParameter parameter) {
    parameters.add(parameter);
  }

  /** Allocates the copy, fills the part that the launch does not overwrite, and binds it. */
  void upload(Map<Array, Footprint> footprints, Launch launch) {
    int length = java.lang.reflect.Array.getLength(array);
    var indices = new Interval(0, length - 1L);
    Interval accessed = Interval.EMPTY;
    boolean isOverwritten = false;
    for (ArrayParameter parameter : parameters) {
      Footprint footprint = Objects.requireNonNull(footprints.get(parameter.array));
      Interval writes = IntervalOperation.INTERSECT.apply(footprint.writes(), indices);
      Interval reads = IntervalOperation.INTERSECT.apply(footprint.reads(), indices);
      results = IntervalOperation.HULL.apply(results, writes);
      accessed =
          IntervalOperation.HULL.apply(accessed, IntervalOperation.HULL.apply(reads, writes));
      isOverwritten = parameters.size() == 1 && footprint.isOverwritten();
    }
    allocation =
        engine.allocator.allocateBuffer(
            (long) length * type.bytes(),
            Codec.of(type).formatLabel(length),
            isOverwritten ? InitialContent.UNINITIALIZED : InitialContent.UPLOAD);
    if (!isOverwritten && !accessed.equals(Interval.EMPTY)) {
      uploadElements(accessed);
    }
    for (ArrayParameter parameter : parameters) {
      launch.setSpan(parameter, allocation.createSpan(this));
    }
  }

  /** Returns whether the kernel has a store to the array, even if a fault is sure to precede it. */
  boolean isWritten() {
    return parameters.stream().anyMatch(parameter -> parameter.isWritten);
  }

  void download() {
    if (!results.equals(Interval.EMPTY)) {
      engine.transfers.download(
          getSpan(results),
          type.bytes(),
          (offset, chunk) -> decode(Codec.of(type), toIndex(results, offset), chunk),
          /* retainsFailures= */ false);
    }
  }

  void release() {
    if (allocation != null) {
      engine.allocator.release(allocation);
    }
  }

  private void uploadElements(Interval indices) {
    checkElements(indices);
    engine.transfers.upload(
        getSpan(indices),
        type.bytes(),
        (offset, chunk) -> encode(Codec.of(type), toIndex(indices, offset), chunk));
  }

  private void checkElements(Interval indices) {
    if (array instanceof Object[] elements) {
      for (int i = (int) indices.low(); i <= indices.high(); i++) {
        if (elements[i] == null) {
          throw new NullPointerException(
              ("%s has null at index %s, but the device has no null records. An element can be null"
                      + " only if each work-item always writes its own, and none is read.")
                  .formatted(parameters.getFirst().subject, i));
        }
      }
    }
  }

  private Span getSpan(Interval indices) {
    long length = indices.high() - indices.low() + 1;
    return Objects.requireNonNull(allocation)
        .createSpan(this)
        .slice(indices.low() * type.bytes(), length * type.bytes());
  }

  private int toIndex(Interval indices, long byteOffset) {
    return (int) (indices.low() + (byteOffset / type.bytes()));
  }

  private <A> void encode(Codec<A> codec, int firstIndex, ByteBuffer chunk) {
    if (array instanceof char[] characters) {
      chunk.asCharBuffer().put(characters, firstIndex, chunk.remaining() / Character.BYTES);
    } else {
      codec.encode(codec.getArrayClass().cast(array), firstIndex, chunk);
    }
  }

  private <A> void decode(Codec<A> codec, int firstIndex, ByteBuffer chunk) {
    if (array instanceof char[] characters) {
      chunk.asCharBuffer().get(characters, firstIndex, chunk.remaining() / Character.BYTES);
    } else {
      codec.decode(chunk, codec.getArrayClass().cast(array), firstIndex);
    }
  }
}
