package dev.cleat.kernels.internal.gather;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.map.Mapping;
import java.util.List;

/** Gathers elements by index, as a map over the indices. */
public final class Gather {
  private Gather() {}

  /** Returns a new buffer with {@code values[indices[i]]} at each position {@code i}. */
  public static <A> Buffer<A> gather(Buffer<A> values, Buffer<?> indices) {
    ElementTypes.checkInteger(indices.type(), "indices");
    Context context = values.context();
    BufferOperands.checkContext(context, indices);
    Buffer<?> source = reinterpretForCopying(values);
    BoundPipeline indexPipeline = BoundPipeline.ofBuffers(List.of(indices));
    try (Scope scope = context.scope()) {
      // An invalid index reads element 0, which must therefore exist.
      Buffer<?> nonEmptySource = source.isEmpty() ? context.buffer(source.type(), 1) : source;
      String checkedLoad = "b[" + IndexBounds.CHECK_EXPRESSION + " ? v : 0]";
      BoundPipeline gathered =
          indexPipeline.mapValue(source.type(), checkedLoad, values.length(), nonEmptySource);
      Buffer<A> result = context.uninitialized(values.type(), indices.length());
      return IndexBounds.callWithIndexErrors(
          indexPipeline,
          values.length(),
          values.label(),
          () -> {
            Mapping.writeValues(gathered, result);
            return scope.keep(result);
          });
    }
  }

  /** Reinterprets halves and doubles as integers, which every device copies bit for bit. */
  public static Buffer<?> reinterpretForCopying(Buffer<?> buffer) {
    Type<?> type = buffer.type();
    Type<?> laneType = ElementTypes.getLaneType(type);
    return laneType.equals(Type.HALF) || laneType.equals(Type.DOUBLE)
        ? buffer.reinterpret(ElementTypes.getUnsignedType(laneType.bytes()).vector(type.lanes()))
        : buffer;
  }
}
