package dev.cleat.internal.driver;

import dev.cleat.CleatException;
import dev.cleat.Device;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Picks a device by a selector, as {@link Device#select} specifies. */
public final class DeviceSelector {
  /**
   * Ascending preference: by kind, then discrete above integrated, then by estimated throughput.
   */
  private static final Comparator<NativeDevice> PREFERENCE =
      Comparator.comparing(NativeDevice::getKind)
          .thenComparing(device -> !device.hasUnifiedMemory)
          .thenComparingLong(device -> device.computeUnitCount * device.clockMhz);

  private DeviceSelector() {}

  /** The value of {@code CLEAT_DEVICE}, or the empty selector, which matches every device. */
  public static String getDefaultSelector() {
    return System.getenv().getOrDefault("CLEAT_DEVICE", "");
  }

  /** Starts the drivers, and returns the device of the default selector. */
  public static NativeDevice selectPreferred() {
    List<NativeDevice> devices = OpenClLoader.listDevices(OpenClLoader.getPlatforms());
    return devices.get(selectIndex(devices, getDefaultSelector()));
  }

  /**
   * Returns the index of the most preferred of {@code devices} that matches {@code selector}.
   *
   * @throws IllegalArgumentException if none matches
   * @throws CleatException if {@code devices} is empty
   */
  public static int selectIndex(List<NativeDevice> devices, String selector) {
    if (devices.isEmpty()) {
      throw new CleatException(InstallationDiagnostics.explainMissingDevices());
    }
    String query = selector.strip().toLowerCase(Locale.ROOT);
    // One or two digits are an index. A longer number is part of a model name, as in "4090".
    boolean isIndex = query.matches("\\d{1,2}");
    int bestIndex = -1;
    for (int i = 0; i < devices.size(); i++) {
      NativeDevice device = devices.get(i);
      if ((isIndex ? i == Integer.parseInt(query) : matchesQuery(device, query))
          && (bestIndex < 0 || PREFERENCE.compare(device, devices.get(bestIndex)) > 0)) {
        bestIndex = i;
      }
    }
    if (bestIndex < 0) {
      throw new IllegalArgumentException(
          "No device matches \""
              + selector
              + "\". The selector must be gpu, cpu, an index or part of a name:"
              + IntStream.range(0, devices.size())
                  .mapToObj(i -> "\n  " + i + ": " + devices.get(i))
                  .collect(Collectors.joining()));
    }
    return bestIndex;
  }

  private static boolean matchesQuery(NativeDevice device, String lowerCaseQuery) {
    return switch (lowerCaseQuery) {
      case "gpu" -> device.getKind() == Device.Kind.GPU;
      case "cpu" -> device.getKind() == Device.Kind.CPU;
      default ->
          (device.name + "\n" + device.platformName)
              .toLowerCase(Locale.ROOT)
              .contains(lowerCaseQuery);
    };
  }
}
