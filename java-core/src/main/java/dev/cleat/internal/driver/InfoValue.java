package dev.cleat.internal.driver;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jspecify.annotations.Nullable;

/** The value that a function such as {@code clGetDeviceInfo} returns for one key. */
final class InfoValue {
  /** A call of such a function with all but its last three parameters, which they share, bound. */
  interface Query {
    /** Returns the status code. */
    int invoke(long valueSize, @Nullable Pointer value, long[] returnedSize);
  }

  private final ByteBuffer bytes;

  /** Queries the size and then the value. {@code functionName} appears in error messages. */
  InfoValue(String functionName, Query query) {
    long[] size = new long[1];
    StatusCodes.check(functionName, () -> query.invoke(0, null, size));
    // Direct memory, because JOCL would pin a heap array for the duration of the call.
    bytes = ByteBuffer.allocateDirect(Math.toIntExact(size[0])).order(ByteOrder.nativeOrder());
    if (size[0] > 0) {
      StatusCodes.check(functionName, () -> query.invoke(size[0], Pointer.to(bytes), new long[1]));
    }
  }

  InfoValue(ByteBuffer bytes) {
    this.bytes = bytes;
  }

  /** Decodes a C string. This consumes the value, so it may be called only once. */
  String asString() {
    return StandardCharsets.UTF_8.decode(bytes).toString().replace("\0", "").strip();
  }

  /** Decodes an unsigned integer of 32 or 64 bits. */
  long asLong() {
    return bytes.capacity() == Long.BYTES
        ? bytes.getLong(0)
        : Integer.toUnsignedLong(bytes.getInt(0));
  }

  /** Decodes an array of {@code size_t} values or of handles. */
  long[] asSizeArray() {
    long[] sizes = new long[bytes.capacity() / Sizeof.size_t];
    bytes.asLongBuffer().get(sizes);
    return sizes;
  }
}
