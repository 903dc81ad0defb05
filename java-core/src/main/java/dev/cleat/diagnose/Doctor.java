package dev.cleat.diagnose;

import dev.cleat.internal.diagnose.InstallationChecker;

/** Checks the OpenCL loader, the drivers and the devices, and explains how to fix a problem. */
public final class Doctor {
  /**
   * The result of {@link #examine}.
   *
   * @param healthy whether the default device runs a kernel correctly
   * @param text the report, for people to read
   */
  public record Report(boolean healthy, String text) {}

  private Doctor() {}

  /**
   * Examines this machine, and builds and runs a small kernel on every device.
   *
   * @return the report, which describes a missing loader, driver or device instead of throwing
   */
  public static Report examine() {
    StringBuilder text = new StringBuilder();
    boolean healthy = InstallationChecker.checkInstallation(text);
    return new Report(healthy, text.toString().stripTrailing());
  }

  /**
   * Prints the report, and exits with status 0 if it is healthy and 1 otherwise.
   *
   * @param args ignored
   */
  public static void main(String[] args) {
    Report report = examine();
    System.out.println(report.text);
    System.exit(report.healthy ? 0 : 1);
  }
}
