package dev.cleat;

import java.time.Duration;

/**
 * One kernel launch or transfer in a trace, timed by the device. See {@link Context#trace}.
 *
 * @param kind the kind of operation
 * @param name the kernel's name, or the label of the buffer or image
 * @param queue the queue's index: 0 for the default queue, and from 1 on for the others, in the
 *     order of their first use
 * @param start the time from the start of the trace's first step to the start of this one
 * @param duration the time from this step's start to its end
 * @param bytes the number of bytes transferred, or the total size of a kernel's buffer and image
 *     arguments
 */
public record Step(
    Kind kind, String name, int queue, Duration start, Duration duration, long bytes) {
  /** The kind of operation. */
  public enum Kind {
    /** A kernel launch. */
    KERNEL,
    /** A transfer from the host to the device. */
    UPLOAD,
    /** A transfer from the device to the host. */
    DOWNLOAD,
    /** A copy within the device. */
    COPY,
    /** A fill of device memory with a repeated value. */
    FILL
  }

  /** {@return the bytes per second, or 0 if the step was too short for the device's clock} */
  public double rate() {
    return duration.isZero() ? 0 : bytes * 1e9 / (double) duration.toNanos();
  }
}
