package dev.cleat;

/**
 * Functions that {@link Math} lacks and that a device computes directly. They also run on the host.
 * On a device they have the device's accuracy, so the last bits can differ from the host's.
 */
public final class DeviceMath {
  private DeviceMath() {}

  /**
   * {@return 1 / sqrt(value), within 2 ulps} A GPU computes this with one instruction, whereas a
   * correctly rounded square root and division take about twenty.
   *
   * @param value any number. A zero gives an infinity, and a negative number gives NaN
   */
  public static float rsqrt(float value) {
    return (float) rsqrt((double) value);
  }

  /**
   * {@return 1 / sqrt(value), within 2 ulps}
   *
   * @param value any number. A zero gives an infinity, and a negative number gives NaN
   */
  public static double rsqrt(double value) {
    return 1 / Math.sqrt(value);
  }
}
