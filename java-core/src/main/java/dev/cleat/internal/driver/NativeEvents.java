package dev.cleat.internal.driver;

import org.jocl.CL;

/** Operations on raw {@code cl_event} addresses. */
public final class NativeEvents {
  private NativeEvents() {}

  /** Blocks until the event's command has ended, and throws if it failed. */
  public static void await(long event) {
    int status = DirectCalls.WAIT_FOR_EVENTS.call(1, new long[] {event});
    if (status == CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
      // A status below -1 is the specific error; -1 is only a generic failure.
      int cause = getExecutionStatus(event);
      status = cause < -1 ? cause : status;
    }
    StatusCodes.check("clWaitForEvents", status);
  }

  /** Positive while the event's command has not ended, 0 if it completed, else an error code. */
  public static int getExecutionStatus(long event) {
    long[] executionStatus = new long[1];
    int status =
        DirectCalls.GET_EVENT_INFO.call(
            event, CL.CL_EVENT_COMMAND_EXECUTION_STATUS, Integer.BYTES, executionStatus, 0);
    return status == CL.CL_SUCCESS ? (int) executionStatus[0] : status;
  }

  /** When a completed command started, in ticks of the device's {@link Timebase}. */
  public static long getStartTicks(long event) {
    return queryTimestamp(event, CL.CL_PROFILING_COMMAND_START);
  }

  /** When a completed command ended, in ticks of the device's {@link Timebase}. */
  public static long getEndTicks(long event) {
    return queryTimestamp(event, CL.CL_PROFILING_COMMAND_END);
  }

  /** Increments the event's reference count, and returns {@code event}. */
  public static long retain(long event) {
    StatusCodes.check("clRetainEvent", DirectCalls.RETAIN_EVENT.invoke(event, 0, 0, 0));
    return event;
  }

  /**
   * Decrements the event's reference count. Like every release, it ignores a faulted device's
   * error.
   */
  public static void release(long event) {
    DirectCalls.RELEASE_EVENT.invoke(event, 0, 0, 0);
  }

  private static long queryTimestamp(long event, int key) {
    long[] ticks = new long[1];
    StatusCodes.check(
        "clGetEventProfilingInfo",
        DirectCalls.GET_EVENT_PROFILING_INFO.call(event, key, Long.BYTES, ticks, 0));
    return ticks[0];
  }
}
