package dev.cleat.bench.harness;

/** How a table shows the time of one call: as a time or as a throughput. */
public interface Metric {
  /** Shows the time itself. */
  Metric TIME = Formats::formatTime;

  /** Shows {@code amountPerCall} divided by the time, for example gigabytes with "GB/s". */
  static Metric ofThroughput(double amountPerCall, String unit) {
    return seconds -> Formats.formatNumber(amountPerCall / seconds) + " " + unit;
  }

  /** Returns the text of a table cell for a call that takes {@code seconds}. */
  String format(double seconds);
}
