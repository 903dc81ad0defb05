package dev.cleat.spark.internal;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the device behind one of Spark's GPU addresses. A discovery script numbers one vendor's
 * GPUs as {@code nvidia-smi} does, which ignores {@code CUDA_VISIBLE_DEVICES}. The OpenCL driver
 * obeys that variable, and lists its devices in the variable's order.
 */
public final class GpuAddress {
  private static final String INDEX_PATTERN = "\\d{1,9}";

  private GpuAddress() {}

  /**
   * Returns the device that {@code address} names.
   *
   * @param devices the devices of one vendor, in their driver's order
   * @param visibleDevices {@code CUDA_VISIBLE_DEVICES}, if it is set and applies to that vendor
   */
  public static <D> D resolveDevice(
      String address, List<D> devices, @Nullable String visibleDevices) {
    List<String> visibleIds =
        visibleDevices == null
            ? List.of()
            : Arrays.stream(visibleDevices.split(",", -1)).map(String::strip).toList();
    // If the variable is unset or lists UUIDs, a numeric address indexes the visible devices.
    boolean isDirectIndex =
        address.matches(INDEX_PATTERN)
            && visibleIds.stream().noneMatch(id -> id.matches(INDEX_PATTERN));
    int index = isDirectIndex ? Integer.parseInt(address) : visibleIds.indexOf(address);
    if (index < 0 || index >= devices.size()) {
      throw new IllegalStateException(
          "Spark assigned the GPU \"%s\", but this executor has the devices %s%s.\n"
                  .formatted(
                      address,
                      devices,
                      visibleDevices == null ? "" : " under CUDA_VISIBLE_DEVICES=" + visibleDevices)
              + "Have the discovery script list them by their numbers from 0, or as"
              + " CUDA_VISIBLE_DEVICES does where that is set.");
    }
    return devices.get(index);
  }
}
