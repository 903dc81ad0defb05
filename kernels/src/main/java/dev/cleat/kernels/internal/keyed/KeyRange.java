package dev.cleat.kernels.internal.keyed;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.reduce.ReduceOperator.BuiltIn;
import dev.cleat.kernels.internal.reduce.Reduction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code keyCount} consecutive integers from {@code minKey}, which include all keys. */
record KeyRange(long minKey, long keyCount) {
  /** Returns a range of at most {@code maxKeyCount} integers, or null if the keys need more. */
  static @Nullable KeyRange find(Buffer<?> keys, long maxKeyCount) {
    if (!ElementTypes.isIntegerOrBool(keys.type())) {
      return null;
    }
    // One pass suffices for the usual keys, which are small and not negative.
    long unsignedMax = findUnsignedMax(keys);
    if (unsignedMax >= 0 && unsignedMax < maxKeyCount) {
      return new KeyRange(0, unsignedMax + 1);
    }
    long minKey = findExtremum(keys, BuiltIn.MIN);
    long difference = findExtremum(keys, BuiltIn.MAX) - minKey;
    return difference >= 0 && difference < maxKeyCount
        ? new KeyRange(minKey, difference + 1)
        : null;
  }

  /** Returns the greatest key by the unsigned order of longs, in which negative keys are huge. */
  static long findUnsignedMax(Buffer<?> keys) {
    BoundPipeline unsignedKeys = BoundPipeline.ofBuffers(List.of(keys)).mapValue(Type.ULONG, "v");
    return ((Number) Reduction.reduce(unsignedKeys, BuiltIn.MAX).total()).longValue();
  }

  private static long findExtremum(Buffer<?> keys, BuiltIn operator) {
    BoundPipeline wideKeys =
        BoundPipeline.ofBuffers(List.of(keys))
            .mapValue(ElementTypes.widenTo64Bits(keys.type()), "v");
    return ((Number) Reduction.reduce(wideKeys, operator).total()).longValue();
  }
}
