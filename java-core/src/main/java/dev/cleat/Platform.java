package dev.cleat;

import dev.cleat.internal.driver.NativePlatform;
import dev.cleat.internal.driver.OpenClLoader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An OpenCL platform: one installed driver and its devices. Instances are immutable. */
public final class Platform {
  private static @Nullable List<Platform> allPlatforms;

  private final String name;
  private final String vendor;
  private final String version;
  private final List<Device> devices;

  private Platform(NativePlatform platform) {
    name = platform.name;
    vendor = platform.vendor;
    version = platform.version;
    devices = platform.devices.stream().map(device -> new Device(this, device)).toList();
  }

  /**
   * Lists the installed platforms. The first call loads and initializes all drivers.
   *
   * @return an unmodifiable list, which is empty if OpenCL is not installed
   * @throws CleatException if JOCL's native library does not load, or the platforms cannot be
   *     queried
   */
  public static synchronized List<Platform> all() {
    if (allPlatforms == null) {

      allPlatforms = OpenClLoader.getPlatforms().stream().map(Platform::new).toList();
    }
    return allPlatforms;
  }

  /** {@return the platform's name, as the driver reports it} */
  public String name() {
    return name;
  }

  /** {@return the vendor's name, as the driver reports it} */
  public String vendor() {
    return vendor;
  }

  /**
   * {@return the version string, which starts with the OpenCL version, such as {@code OpenCL 3.0}}
   */
  public String version() {
    return version;
  }

  /** {@return the platform's usable devices} See {@link Device#all} for those that are omitted. */
  public List<Device> devices() {
    return devices;
  }

  /** {@return the platform's name} */
  @Override
  public String toString() {
    return name;
  }
}
