package dev.cleat.internal.driver;

import dev.cleat.Device;
import dev.cleat.internal.util.Sizes;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import org.jocl.CL;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** A root {@code cl_device_id}, which needs no release, and its properties. */
public final class NativeDevice {
  private static final int COMPUTE_CAPABILITY_MAJOR_NV = 0x4000;
  private static final int COMPUTE_CAPABILITY_MINOR_NV = 0x4001;

  final cl_platform_id platformId;
  final String platformName;
  public final cl_device_id id;
  public final String name;
  public final String vendor;
  public final String version;
  public final String driverVersion;
  public final Set<String> extensions;
  public final boolean isCpu;
  public final boolean isGpu;
  public final boolean hasUnifiedMemory;
  public final boolean hasCorrectlyRoundedDivision;
  public final long computeUnitCount;
  public final long clockMhz;
  public final long globalMemoryBytes;
  public final long maxAllocationBytes;
  public final long localMemoryBytes;
  public final long constantMemoryBytes;
  public final long alignmentBytes;
  public final long maxWorkGroupSize;
  public final long[] maxWorkItemSizes;
  public final long addressBits;
  public final long maxImageWidth;
  public final long maxImageHeight;

  /** NVIDIA's compute capability times ten, or 0 for other vendors. */
  public final int computeCapability;

  /** The unit of its profiling timestamps. */
  public final Timebase timebase;

  public final DriverQuirks quirks;

  private final PlatformQueries queries;

  NativeDevice(PlatformQueries queries, String platformName, cl_device_id id) {
    this.queries = queries;
    this.platformId = queries.id;
    this.platformName = platformName;
    this.id = id;
    name = queryInfo(CL.CL_DEVICE_NAME).asString();
    vendor = queryInfo(CL.CL_DEVICE_VENDOR).asString();
    version = queryInfo(CL.CL_DEVICE_VERSION).asString();
    driverVersion = queryInfo(CL.CL_DRIVER_VERSION).asString();
    extensions =
        Arrays.stream(queryInfo(CL.CL_DEVICE_EXTENSIONS).asString().split("\\s+"))
            .collect(Collectors.toUnmodifiableSet());
    long typeBits = queryInfo(CL.CL_DEVICE_TYPE).asLong();
    isCpu = (typeBits & CL.CL_DEVICE_TYPE_CPU) != 0;
    isGpu = (typeBits & CL.CL_DEVICE_TYPE_GPU) != 0;
    hasUnifiedMemory = queryUnifiedMemory();
    hasCorrectlyRoundedDivision =
        (queryInfo(CL.CL_DEVICE_SINGLE_FP_CONFIG).asLong() & CL.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
            != 0;
    computeUnitCount = queryInfo(CL.CL_DEVICE_MAX_COMPUTE_UNITS).asLong();
    clockMhz = queryInfo(CL.CL_DEVICE_MAX_CLOCK_FREQUENCY).asLong();
    globalMemoryBytes = queryInfo(CL.CL_DEVICE_GLOBAL_MEM_SIZE).asLong();
    maxAllocationBytes = queryInfo(CL.CL_DEVICE_MAX_MEM_ALLOC_SIZE).asLong();
    localMemoryBytes = queryInfo(CL.CL_DEVICE_LOCAL_MEM_SIZE).asLong();
    constantMemoryBytes = queryInfo(CL.CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE).asLong();
    alignmentBytes = queryInfo(CL.CL_DEVICE_MEM_BASE_ADDR_ALIGN).asLong() / Byte.SIZE;
    maxWorkGroupSize = queryInfo(CL.CL_DEVICE_MAX_WORK_GROUP_SIZE).asLong();
    maxWorkItemSizes = queryInfo(CL.CL_DEVICE_MAX_WORK_ITEM_SIZES).asSizeArray();
    addressBits = queryInfo(CL.CL_DEVICE_ADDRESS_BITS).asLong();
    boolean supportsImages = queryInfo(CL.CL_DEVICE_IMAGE_SUPPORT).asLong() != 0;
    maxImageWidth = supportsImages ? queryInfo(CL.CL_DEVICE_IMAGE2D_MAX_WIDTH).asLong() : 0;
    maxImageHeight = supportsImages ? queryInfo(CL.CL_DEVICE_IMAGE2D_MAX_HEIGHT).asLong() : 0;
    computeCapability =
        extensions.contains("cl_nv_device_attribute_query")
            ? (int)
                (10 * queryInfo(COMPUTE_CAPABILITY_MAJOR_NV).asLong()
                    + queryInfo(COMPUTE_CAPABILITY_MINOR_NV).asLong())
            : 0;
    quirks =
        new DriverQuirks(
            platformName, vendor, version, driverVersion, computeCapability > 0, isCpu, isGpu);
    timebase = quirks.reportsMachTicks() ? queries.getMachTimebase() : Timebase.NANOSECONDS;
  }

  /** Returns the largest image of {@code kind}, whose width is 0 if images are not supported. */
  public ImageShape queryMaxImageShape(ImageShape.Kind kind) {
    if (maxImageWidth == 0) {
      return new ImageShape(kind, 0, 0, 0);
    }
    return switch (kind) {
      case IMAGE_2D -> ImageShape.of2D(maxImageWidth, maxImageHeight);
      case IMAGE_3D ->
          new ImageShape(
              kind,
              queryInfo(CL.CL_DEVICE_IMAGE3D_MAX_WIDTH).asLong(),
              queryInfo(CL.CL_DEVICE_IMAGE3D_MAX_HEIGHT).asLong(),
              queryInfo(CL.CL_DEVICE_IMAGE3D_MAX_DEPTH).asLong());
      case IMAGE_2D_ARRAY ->
          new ImageShape(
              kind,
              maxImageWidth,
              maxImageHeight,
              queryInfo(CL.CL_DEVICE_IMAGE_MAX_ARRAY_SIZE).asLong());
    };
  }

  /** Whether this is a simulator. Oclgrind reports all device types at once. */
  public boolean isSimulator() {
    return isCpu && isGpu;
  }

  /** Whether its buffers take memory from the host, as those of a CPU or an integrated GPU do. */
  public boolean usesHostMemory() {
    return isCpu || hasUnifiedMemory;
  }

  public Device.Kind getKind() {
    if (isSimulator()) {
      return Device.Kind.SIMULATOR;
    }
    return isGpu ? Device.Kind.GPU : isCpu ? Device.Kind.CPU : Device.Kind.ACCELERATOR;
  }

  @Override
  public String toString() {
    return name
        + " ("
        + getKind()
        + ", "
        + computeUnitCount
        + " compute units, "
        + Sizes.formatBytes(globalMemoryBytes)
        + ", "
        + platformName
        + ")";
  }

  @SuppressWarnings("deprecation") // The key has no successor, and drivers still support it.
  private boolean queryUnifiedMemory() {
    return queryInfo(CL.CL_DEVICE_HOST_UNIFIED_MEMORY).asLong() != 0;
  }

  private InfoValue queryInfo(int key) {
    return queries.getDeviceInfo(id, key);
  }
}
