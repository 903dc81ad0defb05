package dev.cleat.internal.copy;

import dev.cleat.Type;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.types.ElementTypes;
import java.util.Objects;

/** Transfers one element of a buffer, or one lane of it, in an array of length 1. */
public final class ElementAccess {
  private ElementAccess() {}

  public static <E> E read(BufferStorage<?> buffer, long index, Class<E> arrayClass) {
    ElementTypes.checkAccess(buffer.getType(), arrayClass.getComponentType(), false);
    return arrayClass.cast(sliceElement(buffer, index).read());
  }

  public static <E> E readLane(BufferStorage<?> buffer, long index, int lane, Class<E> arrayClass) {
    ElementTypes.checkAccess(buffer.getType(), arrayClass.getComponentType(), true);
    return arrayClass.cast(sliceLane(buffer, index, lane).read());
  }

  public static void write(BufferStorage<?> buffer, long index, Object element) {
    ElementTypes.checkAccess(buffer.getType(), element.getClass().getComponentType(), false);
    writeRounded(sliceElement(buffer, index), element);
  }

  public static void writeLane(BufferStorage<?> buffer, long index, int lane, Object element) {
    ElementTypes.checkAccess(buffer.getType(), element.getClass().getComponentType(), true);
    writeRounded(sliceLane(buffer, index, lane), element);
  }

  private static BufferStorage<?> sliceElement(BufferStorage<?> buffer, long index) {
    Objects.checkIndex(index, buffer.getLength());
    return buffer.slice(index, index + 1);
  }

  private static BufferStorage<?> sliceLane(BufferStorage<?> buffer, long index, int lane) {
    Objects.checkIndex(lane, buffer.getType().lanes());
    return sliceElement(buffer, index)
        .reinterpret(ElementTypes.getLaneType(buffer.getType()))
        .slice(lane, lane + 1L);
  }

  /** Rounds a {@code half} as a device does, so that a large value becomes an infinity. */
  private static <A> void writeRounded(BufferStorage<A> target, Object element) {
    if (target.getType().equals(Type.HALF) && element instanceof float[] values) {
      values[0] = Float.float16ToFloat(Float.floatToFloat16(values[0]));
    }
    BufferWriter.write(target, target.getType().arrayClass().cast(element));
  }
}
