package dev.cleat.kernels.internal.keyed;

import dev.cleat.Buffer;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.StepChecks;
import dev.cleat.kernels.internal.gather.IndexBounds;
import dev.cleat.kernels.internal.map.Mapping;
import dev.cleat.kernels.internal.reduce.ReduceOperator.BuiltIn;
import dev.cleat.kernels.internal.scatter.Scatter;
import java.util.List;

/** Adds values to a buffer by index: it sums the values of each index, and then adds each sum. */
public final class ScatterAdd {
  private ScatterAdd() {}

  /** Leaves {@code target} unchanged if an index is out of bounds, or an integer overflows. */
  @SuppressWarnings({"try", "unchecked"}) // The scope closes temporaries of the target's type.
  public static <A> void addValues(Buffer<?> values, Buffer<?> indices, Buffer<A> target) {
    Scatter.checkOperands(values, indices, target);
    Type<A> type = target.type();
    if (ElementTypes.isBool(type)) {
      throw new IllegalArgumentException(
          "target must hold numbers, but was " + target.label() + ".");
    }
    BufferOperands.checkSameLength(values, indices);
    if (values.isEmpty()) {
      return;
    }
    try (Scope scope = target.context().scope()) {
      long maxIndex = findMaxIndex(indices, target.length(), target.label());
      KeyedReduction.Result sums =
          KeyedReduction.reduceWide(
              indices,
              values,
              BuiltIn.SUM,
              limit -> maxIndex < limit ? new KeyRange(0, maxIndex + 1) : null);
      Scatter.scatter((Buffer<A>) addToTarget(sums, target), sums.keys(), target);
    }
  }

  /** Returns the greatest index or 0, and throws unless all are from 0 to {@code length - 1}. */
  public static long findMaxIndex(Buffer<?> indices, long length, String targetLabel) {
    ElementTypes.checkInteger(indices.type(), "indices");
    if (indices.isEmpty()) {
      return 0;
    }
    long maxIndex = KeyRange.findUnsignedMax(indices);
    if (maxIndex < 0 || maxIndex >= length) {
      throw IndexBounds.createError(BoundPipeline.ofBuffers(List.of(indices)), length, targetLabel);
    }
    return maxIndex;
  }

  /** Returns the new value of the target at each key. */
  private static Buffer<?> addToTarget(KeyedReduction.Result sums, Buffer<?> target) {
    Type<?> type = target.type();
    Type<?> sumType = sums.totals().type();
    String element = ElementTypes.formatLoad(type, "target", "key");
    BoundPipeline pairs = BoundPipeline.ofBuffers(List.of(sums.totals(), sums.keys()));
    boolean isInteger = ElementTypes.isInteger(type);
    String addition =
        !isInteger
            ? "sum + ELEMENT"
            : sumType.equals(Type.ULONG)
                ? "(fault_if(ELEMENT > ~sum, FAULT_OVERFLOW, fault), sum + ELEMENT)"
                : "add_exact(sum, ELEMENT, fault)";
    String lambda = "(sum, key, target) -> " + addition.replace("ELEMENT", element);
    Fn add = Fn.of(isInteger ? sumType : type, lambda, target);
    return Mapping.mapToBuffer(pairs.map(StepChecks.markTrusted(add)).convert(type));
  }
}
