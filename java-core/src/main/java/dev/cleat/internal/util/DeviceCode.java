package dev.cleat.internal.util;

/** Lets a method of Cleat have one implementation for the host and another for compiled lambdas. */
public final class DeviceCode {
  private DeviceCode() {}

  /** Returns false. The Java front end replaces a call with true, and skips the other branch. */
  public static boolean isOnDevice() {
    return false;
  }
}
