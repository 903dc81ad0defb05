package dev.cleat.kernels.internal.device;

import dev.cleat.Device;
import dev.cleat.Type;

/** Double precision, which is optional in OpenCL. Apple's and many Intel GPUs lack it. */
public final class Fp64 {
  private Fp64() {}

  /** Whether kernels on the device can compute with doubles. */
  public static boolean isSupported(Device device) {
    return device.extensions().contains("cl_khr_fp64");
  }

  /** Whether a type is double, a vector of doubles, or a struct that contains either. */
  public static boolean isRequiredBy(Type<?> type) {
    return type.arrayClass() == double[].class
        || type.offsets().keySet().stream().anyMatch(field -> isRequiredBy(field.type()));
  }

  /**
   * Throws unless kernels on the device can declare the type.
   *
   * @param advice a sentence that tells the user how to do without doubles
   */
  public static void checkType(Device device, Type<?> type, String advice) {
    if (!isSupported(device) && isRequiredBy(type)) {
      throw createError(device, "the type " + type, advice);
    }
  }

  /**
   * Creates the error for a device without fp64.
   *
   * @param cause a noun phrase for what needs doubles
   * @param advice a sentence that tells the user how to do without doubles
   */
  public static IllegalArgumentException createError(Device device, String cause, String advice) {
    return new IllegalArgumentException(
        "%s has no double precision (cl_khr_fp64), which %s needs. %s"
            .formatted(device.name(), cause, advice));
  }
}
