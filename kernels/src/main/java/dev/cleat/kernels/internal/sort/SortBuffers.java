package dev.cleat.kernels.internal.sort;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The input or the output of a sorting pass.
 *
 * @param payload the values that move with the keys, or the keys again if there are none
 */
public record SortBuffers(Buffer<?> keys, Buffer<?> payload) {
  /** Allocates uninitialized buffers of the same types and length, in the caller's scope. */
  SortBuffers allocateLike(boolean hasPayload) {
    Context context = keys.context();
    Buffer<?> newKeys = context.uninitialized(keys.type(), keys.length());
    return new SortBuffers(
        newKeys, hasPayload ? context.uninitialized(payload.type(), keys.length()) : newKeys);
  }

  /**
   * Returns the kernel arguments for {@code SORT_PARAMETERS} with these buffers as the input,
   * followed by {@code extraArguments}.
   */
  Object[] createArguments(SortBuffers output, Object... extraArguments) {
    Buffer.Placement keyPlacement = BufferOperands.getAlignedPlacement(keys);
    Buffer.Placement payloadPlacement =
        payload.equals(keys) ? keyPlacement : BufferOperands.getAlignedPlacement(payload);
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                keyPlacement,
                keyPlacement.offset(),
                payloadPlacement,
                payloadPlacement.offset(),
                output.keys,
                output.payload));
    Collections.addAll(arguments, extraArguments);
    return arguments.toArray();
  }

  void close() {
    keys.close();
    payload.close();
  }
}
