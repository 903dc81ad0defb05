package dev.cleat.internal.driver.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Collections;

/**
 * A C function whose parameters and result are integers or addresses.
 *
 * <p>The linker generates code for each signature, which takes milliseconds. So every function is
 * called as if it took ten 64-bit words and returned one. The calling conventions of x86-64 and
 * AArch64 allow that: an integer fills a register or a slot of its own, and the caller pops any
 * arguments that the function ignores. The exception is macOS on AArch64, for variadic functions
 * and for integers narrower than a word after the eighth parameter. Cleat calls neither there.
 */
@SuppressWarnings("restricted")
public record CFunction(MemorySegment address) {
  private static final int PARAMETER_COUNT = 10;
  private static final MethodHandle DOWNCALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG,
                  Collections.nCopies(PARAMETER_COUNT, JAVA_LONG).toArray(MemoryLayout[]::new)));

  public static CFunction at(long address) {
    return new CFunction(MemorySegment.ofAddress(address));
  }

  /** Calls a function that returns an {@code int}. See {@link #callLong}. */
  public int call(Object... arguments) {
    return (int) callLong(arguments);
  }

  /**
   * Calls a function that returns a {@code long} or an address. An argument is a number, a string
   * or a {@code long[]}. An array is copied to native memory, and copied back after the call.
   */
  public long callLong(Object... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      long[] words = new long[PARAMETER_COUNT];
      for (int i = 0; i < arguments.length; i++) {
        words[i] =
            switch (arguments[i]) {
              case long[] array -> arena.allocateFrom(JAVA_LONG, array).address();
              case String text -> arena.allocateFrom(text).address();
              case Object number -> ((Number) number).longValue();
            };
      }
      long result =
          invoke(
              words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7],
              words[8], words[9]);
      for (int i = 0; i < arguments.length; i++) {
        if (arguments[i] instanceof long[] array) {
          HostMemory.asByteBuffer(words[i], array.length * Long.BYTES).asLongBuffer().get(array);
        }
      }
      return result;
    }
  }

  /** As {@link #call}, without allocation, for up to four integers. Unused ones are 0. */
  public int invoke(long arg0, long arg1, long arg2, long arg3) {
    return (int) invoke(arg0, arg1, arg2, arg3, 0, 0, 0, 0, 0, 0);
  }

  /** As {@link #call}, without allocation, for up to nine integers. Unused ones are 0. */
  public int invoke(
      long arg0,
      long arg1,
      long arg2,
      long arg3,
      long arg4,
      long arg5,
      long arg6,
      long arg7,
      long arg8) {
    return (int) invoke(arg0, arg1, arg2, arg3, arg4, arg5, arg6, arg7, arg8, 0);
  }

  private long invoke(
      long arg0,
      long arg1,
      long arg2,
      long arg3,
      long arg4,
      long arg5,
      long arg6,
      long arg7,
      long arg8,
      long arg9) {
    try {
      return (long)
          DOWNCALL.invokeExact(address, arg0, arg1, arg2, arg3, arg4, arg5, arg6, arg7, arg8, arg9);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }
}
