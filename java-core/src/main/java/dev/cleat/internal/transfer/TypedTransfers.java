package dev.cleat.internal.transfer;

import dev.cleat.internal.driver.os.SegmentAccess;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.NumericCodec;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Transfers the elements in a range of device memory to and from a memory segment or an NIO buffer,
 * on or off the heap and in either byte order. An NIO buffer is used from its position, which does
 * not change.
 *
 * <p>A target may be larger than the range, but a source must have exactly its size. Otherwise the
 * transfer throws an {@link IndexOutOfBoundsException}.
 */
public final class TypedTransfers {
  private enum Direction {
    UPLOAD,
    DOWNLOAD
  }

  /**
   * The host's side of a transfer.
   *
   * @param itemLayout the size and byte order of the numbers in {@code segment}
   * @param needsConversion whether {@code segment} has the layout of a host array that differs from
   *     the device's, as for {@code half} and three-lane vectors
   */
  private record HostRegion(
      MemorySegment segment, ValueLayout itemLayout, boolean needsConversion) {}

  private TypedTransfers() {}

  /** Reads {@code range} into a ByteBuffer, or an NIO buffer of the host array's primitive. */
  public static void download(
      TransferExecutor transfers, Span range, Codec<?> codec, Buffer target) {
    download(transfers, range, codec, wrapBuffer(range, codec, target, Direction.DOWNLOAD));
  }

  /** Reads {@code range} into a segment, in the device's layout. */
  public static void download(
      TransferExecutor transfers, Span range, Codec<?> codec, MemorySegment target) {
    download(transfers, range, codec, wrapSegment(range, codec, target, Direction.DOWNLOAD));
  }

  /** Overwrites {@code range}. If a float overflows a half, it throws and writes nothing. */
  public static void upload(TransferExecutor transfers, Span range, Codec<?> codec, Buffer source) {
    HostRegion host = wrapBuffer(range, codec, source, Direction.UPLOAD);
    if (source instanceof FloatBuffer floats && codec instanceof NumericCodec<?> numeric) {
      numeric.checkBufferOverflow(floats);
    }
    transfers.upload(range, codec.getByteSize(), createCopier(codec, host, Direction.UPLOAD));
  }

  /** Overwrites {@code range} from a segment in the device's layout. */
  public static void upload(
      TransferExecutor transfers, Span range, Codec<?> codec, MemorySegment source) {
    HostRegion host = wrapSegment(range, codec, source, Direction.UPLOAD);
    transfers.upload(range, codec.getByteSize(), createCopier(codec, host, Direction.UPLOAD));
  }

  /**
   * Returns the remaining bytes of {@code bytes} as a segment that the device can read unconverted.
   *
   * @throws IllegalArgumentException if the byte order matters and is not the native one
   */
  public static MemorySegment toNativeOrderSegment(Codec<?> codec, ByteBuffer bytes) {
    boolean singleBytes =
        codec instanceof NumericCodec<?> numeric && numeric.getKind().getByteSize() == 1;
    if (bytes.order() != ByteOrder.nativeOrder() && !singleBytes) {
      throw new IllegalArgumentException(
          ("The device would misread %s in %s order. Call order(ByteOrder.nativeOrder()) on the"
                  + " ByteBuffer before filling it.")
              .formatted(codec, bytes.order()));
    }
    return MemorySegment.ofBuffer(bytes);
  }

  /**
   * Checks that {@code segment} can back a shared buffer, and returns its number of elements.
   *
   * @throws IllegalArgumentException if it is on the heap, is read-only or ends within an element
   */
  public static long countSharedElements(Codec<?> codec, MemorySegment segment) {
    if (!segment.isNative() || segment.isReadOnly()) {
      throw new IllegalArgumentException(
          "Only writable native memory can be shared, since the garbage collector moves heap"
              + " memory. Use an Arena or ByteBuffer.allocateDirect, or copy the values.");
    }
    SegmentAccess.checkUsable(segment);
    return codec.countElementsInBytes("The shared memory", segment.byteSize());
  }

  private static void download(
      TransferExecutor transfers, Span range, Codec<?> codec, HostRegion target) {
    if (target.segment.isReadOnly()) {
      throw new IllegalArgumentException(
          "Cannot read " + formatLabel(range, codec) + " into read-only memory.");
    }
    transfers.download(
        range, codec.getByteSize(), createCopier(codec, target, Direction.DOWNLOAD), false);
  }

  private static HostRegion wrapSegment(
      Span range, Codec<?> codec, MemorySegment segment, Direction direction) {
    if (!isSizeValid(range.bytes(), segment.byteSize(), direction)) {
      throw new IndexOutOfBoundsException(
          "%s needs %s bytes, but %s has %s."
              .formatted(formatLabel(range, codec), range.bytes(), segment, segment.byteSize()));
    }
    return new HostRegion(segment, ValueLayout.JAVA_BYTE, false);
  }

  private static HostRegion wrapBuffer(
      Span range, Codec<?> codec, Buffer buffer, Direction direction) {
    if (buffer instanceof ByteBuffer bytes) {
      checkRemaining(range, codec, range.bytes(), bytes, direction);
      if (codec instanceof NumericCodec<?> numeric) {
        ValueLayout layout = getIntegerLayout(numeric.getKind().getByteSize());
        return new HostRegion(
            MemorySegment.ofBuffer(bytes), layout.withOrder(bytes.order()), false);
      }
      return new HostRegion(toNativeOrderSegment(codec, bytes), ValueLayout.JAVA_BYTE, false);
    }
    ValueLayout layout = getItemLayout(buffer);
    if (!(codec instanceof NumericCodec<?> numeric)
        || layout.carrier() != codec.getArrayClass().componentType()) {
      throw new IllegalArgumentException(
          "%s needs a ByteBuffer or an NIO buffer of its array's primitive type, but got %s."
              .formatted(formatLabel(range, codec), buffer));
    }
    long itemCount = range.bytes() / codec.getByteSize() * codec.getLaneCount();
    checkRemaining(range, codec, itemCount, buffer, direction);
    return new HostRegion(MemorySegment.ofBuffer(buffer), layout, !numeric.hasHostArrayLayout());
  }

  private static void checkRemaining(
      Span range, Codec<?> codec, long itemCount, Buffer buffer, Direction direction) {
    if (!isSizeValid(itemCount, buffer.remaining(), direction)) {
      throw new IndexOutOfBoundsException(
          "%s needs %s remaining items, but %s has %s."
              .formatted(formatLabel(range, codec), itemCount, buffer, buffer.remaining()));
    }
  }

  private static boolean isSizeValid(long deviceSize, long hostSize, Direction direction) {
    return direction == Direction.UPLOAD ? hostSize == deviceSize : hostSize >= deviceSize;
  }

  private static <A> ChunkCopier createCopier(
      Codec<A> codec, HostRegion host, Direction direction) {
    MemorySegment segment = SegmentAccess.shareWithWorkerThreads(host.segment);
    ValueLayout hostLayout = host.itemLayout;
    if (host.needsConversion) {
      return (byteOffset, chunk) -> {
        int elementCount = chunk.remaining() / codec.getByteSize();
        int itemCount = elementCount * codec.getLaneCount();
        long hostOffset =
            byteOffset / codec.getByteSize() * codec.getLaneCount() * hostLayout.byteSize();
        A array = codec.createArray(elementCount);
        if (direction == Direction.UPLOAD) {
          MemorySegment.copy(segment, hostLayout, hostOffset, array, 0, itemCount);
          codec.encode(array, 0, chunk);
        } else {
          codec.decode(chunk, array, 0);
          MemorySegment.copy(array, 0, segment, hostLayout, hostOffset, itemCount);
        }
      };
    }
    ValueLayout deviceLayout = hostLayout.withOrder(ByteOrder.nativeOrder());
    return (byteOffset, chunk) -> {
      MemorySegment device = MemorySegment.ofBuffer(chunk);
      long itemCount = device.byteSize() / hostLayout.byteSize();
      if (direction == Direction.UPLOAD) {
        MemorySegment.copy(segment, hostLayout, byteOffset, device, deviceLayout, 0, itemCount);
      } else {
        MemorySegment.copy(device, deviceLayout, 0, segment, hostLayout, byteOffset, itemCount);
      }
    };
  }

  private static ValueLayout getItemLayout(Buffer buffer) {
    return switch (buffer) {
      case ShortBuffer shorts -> ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(shorts.order());
      case IntBuffer ints -> ValueLayout.JAVA_INT_UNALIGNED.withOrder(ints.order());
      case LongBuffer longs -> ValueLayout.JAVA_LONG_UNALIGNED.withOrder(longs.order());
      case FloatBuffer floats -> ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(floats.order());
      case DoubleBuffer doubles -> ValueLayout.JAVA_DOUBLE_UNALIGNED.withOrder(doubles.order());
      default -> ValueLayout.JAVA_CHAR; // A CharBuffer, which matches no element type.
    };
  }

  private static ValueLayout getIntegerLayout(int byteSize) {
    return switch (byteSize) {
      case 1 -> ValueLayout.JAVA_BYTE;
      case 2 -> ValueLayout.JAVA_SHORT_UNALIGNED;
      case 4 -> ValueLayout.JAVA_INT_UNALIGNED;
      default -> ValueLayout.JAVA_LONG_UNALIGNED;
    };
  }

  private static String formatLabel(Span range, Codec<?> codec) {
    return codec.formatLabel(range.bytes() / codec.getByteSize());
  }
}
