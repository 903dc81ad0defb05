package dev.cleat.kernels.internal.sort;

import dev.cleat.Buffer;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import dev.cleat.kernels.internal.gather.Gather;
import dev.cleat.kernels.internal.map.Mapping;
import java.util.List;

/** The entry points of the sort, which choose the payload that moves with the keys. */
public final class Sorting {
  private Sorting() {}

  /** Returns a new buffer with the keys in order. */
  public static Buffer<?> sortKeys(Buffer<?> keys) {
    try (Scope scope = keys.context().scope()) {
      return scope.keep(new RadixSort(keys, null).sort().keys());
    }
  }

  /** Returns new buffers with the keys in order, and their values as the payload. */
  public static SortBuffers sortByKey(Buffer<?> keys, Buffer<?> values) {
    BufferOperands.checkSameLength(keys, values);
    int valueBytes = values.type().bytes();
    // The kernels move a payload of 1, 2, 4 or 8 bytes. Other values are gathered by index.
    boolean movesValues = valueBytes <= Long.BYTES && Integer.bitCount(valueBytes) == 1;
    try (Scope scope = keys.context().scope()) {
      SortBuffers sorted = new RadixSort(keys, movesValues ? values : createIndices(keys)).sort();
      return new SortBuffers(
          scope.keep(sorted.keys()),
          scope.keep(movesValues ? sorted.payload() : Gather.gather(values, sorted.payload())));
    }
  }

  /** Returns the permutation that sorts the keys, as a new buffer of longs. */
  public static Buffer<?> argsort(Buffer<?> keys) {
    try (Scope scope = keys.context().scope()) {
      SortBuffers sorted = new RadixSort(keys, createIndices(keys)).sort();
      sorted.keys().close();
      Buffer<?> indices = sorted.payload();
      return scope.keep(
          indices.type().equals(Type.LONG)
              ? indices
              : Mapping.mapToBuffer(BoundPipeline.ofBuffers(List.of(indices)).convert(Type.LONG)));
    }
  }

  /** Indices of 32 bits move faster, which pays for widening them later unless there are few. */
  private static Buffer<?> createIndices(Buffer<?> keys) {
    boolean usesUint = keys.length() > MergeSort.MAX_LENGTH && keys.length() >> Integer.SIZE == 0;
    BoundPipeline indices = BoundPipeline.ofIndices(keys.context(), keys.length());
    return Mapping.mapToBuffer(usesUint ? indices.map(Fn.of(Type.UINT, "i -> i")) : indices);
  }
}
