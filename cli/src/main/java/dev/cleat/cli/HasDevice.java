package dev.cleat.cli;

import dev.cleat.CleatException;
import dev.cleat.Device;

/** Reports through its exit status whether the launcher should install an OpenCL driver. */
public final class HasDevice {
  /** Differs from 1, the exit status of a JVM that fails to start. */
  private static final int EXIT_NO_DEVICE = 42;

  private HasDevice() {}

  /**
   * Exits with status 42 if there is no OpenCL device. Any other failure is printed and exits with
   * 0, since installing a driver would not fix it.
   *
   * @param args ignored
   */
  public static void main(String[] args) {
    try {
      System.exit(Device.all().isEmpty() ? EXIT_NO_DEVICE : 0);
    } catch (CleatException e) {
      System.err.println("cleat: " + e.getMessage());
    }
  }
}
