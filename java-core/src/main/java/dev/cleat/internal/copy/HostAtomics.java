package dev.cleat.internal.copy;

import dev.cleat.internal.buffer.BufferStorage;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.util.function.UnaryOperator;

/** The atomic updates of a kernel body that runs on the host. Each returns the previous value. */
@SuppressWarnings("unchecked") // T is the boxed element type of the array or buffer.
public final class HostAtomics {
  private static final Object BUFFER_LOCK = new Object();

  private HostAtomics() {}

  public static <T> T updateArray(Object array, int index, UnaryOperator<T> update) {
    VarHandle element = MethodHandles.arrayElementVarHandle(array.getClass());
    T previous;
    do {
      previous = (T) element.getVolatile(array, index);
    } while (!element.compareAndSet(array, index, previous, update.apply(previous)));
    return previous;
  }

  public static <T> T updateBuffer(
      BufferStorage<?> buffer, long index, Class<?> arrayClass, UnaryOperator<T> update) {
    synchronized (BUFFER_LOCK) {
      Object element = ElementAccess.read(buffer, index, arrayClass);
      T previous = (T) Array.get(element, 0);
      Array.set(element, 0, update.apply(previous));
      ElementAccess.write(buffer, index, element);
      return previous;
    }
  }
}
