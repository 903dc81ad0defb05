package dev.cleat;

import dev.cleat.internal.driver.DeviceSelector;
import dev.cleat.internal.driver.ImageShape;
import dev.cleat.internal.driver.NativeDevice;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * An OpenCL device: a GPU, a CPU or another processor that runs kernels. Instances are immutable,
 * and hold nothing that needs to be released. Pass one to {@link Context#open(Device)} to use it.
 */
public final class Device {
  /** The kind of processor. The constants are in ascending order of preference. */
  public enum Kind {
    /** An interpreter for debugging, such as Oclgrind. */
    SIMULATOR,
    /** The host's processor. */
    CPU,
    /** A device that is neither a CPU nor a GPU, such as an FPGA. */
    ACCELERATOR,
    /** A discrete or integrated GPU. */
    GPU
  }

  final NativeDevice nativeDevice;
  private final Platform platform;

  Device(Platform platform, NativeDevice nativeDevice) {
    this.platform = platform;
    this.nativeDevice = nativeDevice;
  }

  /**
   * Lists the usable devices of all platforms. A device is omitted if it is unavailable, has no
   * compiler, predates OpenCL 1.2 or fails a query; {@code cleat doctor} lists those with the
   * reason.
   *
   * @return an unmodifiable list, whose indices are valid {@linkplain #select selectors}
   * @throws CleatException as {@link Platform#all} does
   */
  public static List<Device> all() {
    return Platform.all().stream().flatMap(platform -> platform.devices().stream()).toList();
  }

  /**
   * Returns the default device.
   *
   * @return the device that the environment variable {@code CLEAT_DEVICE} {@linkplain #select
   *     selects}, or the most preferred device if it is unset
   * @throws IllegalArgumentException if no device matches {@code CLEAT_DEVICE}
   * @throws CleatException if there is no usable device; the message says what to install
   */
  public static Device preferred() {
    return select(DeviceSelector.getDefaultSelector());
  }

  /**
   * Selects a device. If several match, this prefers the highest {@link Kind}, then a discrete
   * device over one that shares host memory, and then the highest product of compute units and
   * clock frequency.
   *
   * @param selector {@code gpu}, {@code cpu}, an index of one or two digits into {@link #all}, or
   *     part of a device's or platform's name. Letter case is ignored.
   * @return the most preferred matching device
   * @throws IllegalArgumentException if no device matches {@code selector}
   * @throws CleatException if there is no usable device; the message says what to install
   */
  public static Device select(String selector) {
    List<Device> devices = all();
    List<NativeDevice> nativeDevices = devices.stream().map(device -> device.nativeDevice).toList();
    return devices.get(DeviceSelector.selectIndex(nativeDevices, selector));
  }

  /** {@return the platform that this device belongs to} */
  public Platform platform() {
    return platform;
  }

  /** {@return the device's name, as the driver reports it} */
  public String name() {
    return nativeDevice.name;
  }

  /** {@return the vendor's name, as the driver reports it} */
  public String vendor() {
    return nativeDevice.vendor;
  }

  /** {@return the kind of processor} */
  public Kind kind() {
    return nativeDevice.getKind();
  }

  /** {@return the number of compute units: cores on a CPU, multiprocessors on a GPU} */
  public long computeUnits() {
    return nativeDevice.computeUnitCount;
  }

  /** {@return the size of global memory, in bytes} */
  public long globalMemory() {
    return nativeDevice.globalMemoryBytes;
  }

  /** {@return the maximum size of one buffer, in bytes} */
  public long maxAllocation() {
    return nativeDevice.maxAllocationBytes;
  }

  /** {@return the size of the local memory of one work-group, in bytes} */
  public long localMemory() {
    return nativeDevice.localMemoryBytes;
  }

  /** {@return the maximum number of work-items in a work-group} A kernel's limit may be lower. */
  public long maxGroupSize() {
    return nativeDevice.maxWorkGroupSize;
  }

  /**
   * {@return the alignment, in bytes, of the offsets at which the driver can create a sub-buffer} A
   * slice at another offset can be passed only to a kernel that Cleat can analyze.
   */
  public long alignment() {
    return nativeDevice.alignmentBytes;
  }

  /** {@return the names of the supported OpenCL extensions, such as {@code cl_khr_fp64}} */
  public Set<String> extensions() {
    return nativeDevice.extensions;
  }

  /**
   * {@return whether the device supports the build option {@code
   * -cl-fp32-correctly-rounded-divide-sqrt}} With it, {@code float} division gives the same results
   * as in Java.
   */
  public boolean roundsDivision() {
    return nativeDevice.hasCorrectlyRoundedDivision;
  }

  /**
   * {@return NVIDIA's compute capability times ten, such as 90 for an H100, or 0 for other vendors}
   */
  public int computeCapability() {
    return nativeDevice.computeCapability;
  }

  /**
   * Returns the device's properties as data, including some that have no accessor.
   *
   * @return an unmodifiable map with keys such as {@code "compute-units"} and {@code
   *     "driver-version"}. Memory sizes are in bytes.
   */
  public Map<String, Object> info() {
    Map<String, Object> info = new LinkedHashMap<>();
    info.put("name", name());
    info.put("kind", kind());
    info.put("vendor", vendor());
    info.put("platform", platform.name());
    info.put("version", nativeDevice.version);
    info.put("driver-version", nativeDevice.driverVersion);
    info.put("compute-units", computeUnits());
    info.put("clock-mhz", nativeDevice.clockMhz);
    info.put("compute-capability", computeCapability());
    info.put("global-memory", globalMemory());
    info.put("max-allocation", maxAllocation());
    info.put("local-memory", localMemory());
    info.put("constant-memory", nativeDevice.constantMemoryBytes);
    info.put("unified-memory", nativeDevice.hasUnifiedMemory);
    info.put("rounds-division", roundsDivision());
    info.put("alignment", alignment());
    info.put("max-group-size", maxGroupSize());
    info.put("max-group-shape", Arrays.stream(nativeDevice.maxWorkItemSizes).boxed().toList());
    info.put("max-image-size", List.of(nativeDevice.maxImageWidth, nativeDevice.maxImageHeight));
    info.put(
        "max-image-3d-size", nativeDevice.queryMaxImageShape(ImageShape.Kind.IMAGE_3D).getSizes());
    info.put(
        "max-image-layers",
        nativeDevice.queryMaxImageShape(ImageShape.Kind.IMAGE_2D_ARRAY).depth());
    info.put("extensions", new TreeSet<>(extensions()));
    return Collections.unmodifiableMap(info);
  }

  /** {@return the name, the kind, the number of compute units, the memory size and the platform} */
  @Override
  public String toString() {
    return nativeDevice.toString();
  }
}
