package dev.cleat.kernels.internal.keyed;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.compact.StreamCompaction;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.map.Mapping;
import dev.cleat.kernels.internal.reduce.ReduceOperator;
import dev.cleat.kernels.internal.reduce.ReduceOperator.BuiltIn;
import dev.cleat.kernels.internal.reduce.ReductionPlan;
import dev.cleat.kernels.internal.select.RowSelection;
import dev.cleat.kernels.internal.sort.SortBuffers;
import dev.cleat.kernels.internal.sort.Sorting;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reduces the values of each key, in their order. Integer keys in a small range index accumulators
 * directly, and any others are sorted. No accumulator ever holds values of two keys.
 */
public final class KeyedReduction {
  /** The distinct keys in ascending order, and the total of each. */
  public record Result(Buffer<?> keys, Buffer<?> totals) {}

  private KeyedReduction() {}

  /** Returns new buffers. The totals have the type that a scan would give. */
  public static Result reduce(Buffer<?> keys, Buffer<?> values, ReduceOperator operator) {
    ElementTypes.checkScalar(keys.type(), "keys");
    try (Scope scope = keys.context().scope()) {
      Result result = reduceWide(keys, values, operator, limit -> KeyRange.find(keys, limit));
      Buffer<?> totals = result.totals;
      if (operator instanceof BuiltIn
          && ElementTypes.isFloatingPoint(values.type())
          && !totals.type().equals(values.type())) {
        totals = Mapping.mapToBuffer(readBuffers(totals).mapValue(values.type(), "v"));
      }
      return new Result(scope.keep(result.keys), scope.keep(totals));
    }
  }

  /**
   * Returns totals in the type of the accumulator. Call it in a scope.
   *
   * @param rangeFinder returns a range with at most the given number of keys, or null
   */
  static Result reduceWide(
      Buffer<?> keys,
      Buffer<?> values,
      ReduceOperator operator,
      LongFunction<@Nullable KeyRange> rangeFinder) {
    BufferOperands.checkSameLength(keys, values);
    Context context = keys.context();
    BoundPipeline pairs = readBuffers(values, keys);
    ReductionPlan plan = ReductionPlan.of(pairs, operator);
    if (keys.isEmpty()) {
      return new Result(keys.copy(), context.uninitialized(plan.totalType(), 0));
    }
    if (DeviceCapabilities.of(context).prefersCpuKernels()) {
      KeyRange range = rangeFinder.apply(KeyTables.getMaxKeyCount(plan));
      if (range != null) {
        return removeAbsentKeys(KeyTables.reduce(plan, range), range, keys.type());
      }
    } else if (operator == BuiltIn.SUM && ExactBins.canSum(pairs)) {
      ExactBins bins = new ExactBins(pairs);
      KeyRange range = rangeFinder.apply(bins.getMaxKeyCount());
      if (range != null) {
        return removeAbsentKeys(bins.sum(range), range, keys.type());
      }
    }
    return reduceBySorting(keys, values, operator);
  }

  private static Result removeAbsentKeys(DenseTotals dense, KeyRange range, Type<?> keyType) {
    Buffer<?> indices =
        StreamCompaction.compact(
            readBuffers(dense.presence()).filterValue("v").mapValue(Type.LONG, "index"));
    return new Result(
        Mapping.mapToBuffer(readBuffers(indices).mapValue(keyType, "(ulong)v + a", range.minKey())),
        gather(dense.totals(), indices));
  }

  private static Result reduceBySorting(Buffer<?> keys, Buffer<?> values, ReduceOperator operator) {
    Type<?> keyType = keys.type();
    // Equal keys must have equal bits, so there is one zero and one NaN.
    Buffer<?> canonicalKeys =
        ElementTypes.isFloatingPoint(keyType)
            ? Mapping.mapToBuffer(
                readBuffers(keys).mapValue(keyType, "v == 0 ? 0 : v != v ? NAN : v"))
            : keys;
    SortBuffers sorted = Sorting.sortByKey(canonicalKeys, values);
    Buffer<?> keyBits = sorted.keys().reinterpret(ElementTypes.getUnsignedType(keyType.bytes()));
    Buffer<?> runStarts =
        StreamCompaction.compact(
            readBuffers(keyBits)
                .filterValue("index == 0 || v != a[index - 1]", keyBits)
                .mapValue(Type.LONG, "index"));
    ReductionPlan plan = ReductionPlan.of(readBuffers(sorted.payload(), keyBits), operator);
    return new Result(
        gather(sorted.keys(), runStarts), SegmentReduction.reduceRuns(plan, runStarts));
  }

  /** The indices are valid, so this need not wait for a bounds check. */
  private static Buffer<?> gather(Buffer<?> values, Buffer<?> indices) {
    return RowSelection.gatherInRows(values, values.length(), indices, indices.length());
  }

  private static BoundPipeline readBuffers(Buffer<?>... buffers) {
    return BoundPipeline.ofBuffers(List.of(buffers));
  }
}
