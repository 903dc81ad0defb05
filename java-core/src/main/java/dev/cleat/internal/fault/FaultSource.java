package dev.cleat.internal.fault;

import java.nio.ByteBuffer;

/**
 * What the {@link FaultMonitor} needs to know about a checked kernel variant. The engine holds it,
 * so it must not refer to the context.
 */
public interface FaultSource {
  /** Returns the kernel's name in the source. */
  String getKernelName();

  /** Returns whether a loop of the variant polls the interrupt flag. */
  boolean isInterruptible();

  /** Returns the exception for a {@code record} that holds a fault. It may be a checked one. */
  Throwable createException(ByteBuffer record);
}
