package dev.cleat.internal.driver;

/** The length of one tick of a device's profiling clock, as a fraction of nanoseconds. */
public record Timebase(long numerator, long denominator) {
  /** The tick that OpenCL specifies. */
  static final Timebase NANOSECONDS = new Timebase(1, 1);

  /** Converts a time or a duration. Dividing first keeps a large timestamp from overflowing. */
  public long toNanos(long ticks) {
    return ticks / denominator * numerator + ticks % denominator * numerator / denominator;
  }
}
