package dev.cleat.internal.driver;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jocl.CL;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** One installed driver. A query that fails affects only its own device or platform. */
public final class NativePlatform {
  public final String name;
  public final String vendor;
  public final String version;

  /** The devices that Cleat can use. */
  public final List<NativeDevice> devices;

  /**
   * For each unusable device, or for a failed enumeration, one line with the name and the reason.
   */
  final List<String> skipReasons;

  NativePlatform(cl_platform_id id) {
    this(new PlatformQueries(id));
  }

  NativePlatform(PlatformQueries queries) {
    String platformName = "unknown platform";
    String platformVendor = "";
    String platformVersion = "";
    List<cl_device_id> deviceIds = List.of();
    List<String> reasons = new ArrayList<>();
    try {
      platformName = queries.getPlatformInfo(CL.CL_PLATFORM_NAME).asString();
      platformVendor = queries.getPlatformInfo(CL.CL_PLATFORM_VENDOR).asString();
      platformVersion = queries.getPlatformInfo(CL.CL_PLATFORM_VERSION).asString();
      deviceIds = queries.listDevices();
    } catch (RuntimeException e) {
      reasons.add(platformName + ": " + e.getMessage());
    }
    name = platformName;
    vendor = platformVendor;
    version = platformVersion;

    List<NativeDevice> usableDevices = new ArrayList<>();
    for (cl_device_id id : deviceIds) {
      String deviceName = "unknown device";
      Optional<String> reason;
      try {
        deviceName = queries.getDeviceInfo(id, CL.CL_DEVICE_NAME).asString();
        reason = findUnmetRequirement(queries, id);
        if (reason.isEmpty()) {
          usableDevices.add(new NativeDevice(queries, name, id));
        }
      } catch (RuntimeException e) {
        reason = Optional.of(String.valueOf(e.getMessage()));
      }
      if (reason.isPresent()) {
        reasons.add(deviceName + " (" + name + "): " + reason.get());
      }
    }
    devices = List.copyOf(usableDevices);
    skipReasons = List.copyOf(reasons);
  }

  private static Optional<String> findUnmetRequirement(PlatformQueries queries, cl_device_id id) {
    String version = queries.getDeviceInfo(id, CL.CL_DEVICE_VERSION).asString();
    if (version.startsWith("OpenCL 1.0") || version.startsWith("OpenCL 1.1")) {
      return Optional.of("Cleat needs OpenCL 1.2 or later, but its version is " + version + ".");
    }
    if (queries.getDeviceInfo(id, CL.CL_DEVICE_AVAILABLE).asLong() == 0) {
      return Optional.of("The driver reports it as unavailable (CL_DEVICE_AVAILABLE is false).");
    }
    if (queries.getDeviceInfo(id, CL.CL_DEVICE_COMPILER_AVAILABLE).asLong() == 0) {
      return Optional.of("It has no compiler (CL_DEVICE_COMPILER_AVAILABLE is false).");
    }
    return Optional.empty();
  }
}
