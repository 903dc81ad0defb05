package dev.cleat.internal.driver;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.jocl.CL;
import org.jocl.cl_device_id;

/** The platform of a real device, with some properties overridden to simulate other hardware. */
public final class FakePlatform extends PlatformQueries {
  private record Failure(int status) {}

  private final cl_device_id deviceId;
  private final Map<Integer, Object> overrides = new HashMap<>();
  private int enumerationStatus = CL.CL_SUCCESS;

  public FakePlatform(NativeDevice realDevice) {
    super(realDevice.platformId);
    deviceId = realDevice.id;
  }

  /** A GPU of Apple silicon, with the properties that clinfo prints for an M1. */
  public static FakePlatform createAppleSilicon(NativeDevice realDevice) {
    return new FakePlatform(realDevice)
        .set(CL.CL_PLATFORM_NAME, "Apple")
        .set(CL.CL_DEVICE_VENDOR, "Apple")
        .set(CL.CL_DEVICE_TYPE, CL.CL_DEVICE_TYPE_GPU)
        .set(CL.CL_DEVICE_MEM_BASE_ADDR_ALIGN, 32_768);
  }

  /** Overrides the value of a {@code CL_PLATFORM_} or {@code CL_DEVICE_} key. */
  public FakePlatform set(int key, Object value) {
    overrides.put(key, value);
    return this;
  }

  /** The device with the overridden properties. Its commands run on the real one. */
  public NativeDevice createDevice() {
    return new NativeDevice(this, getPlatformInfo(CL.CL_PLATFORM_NAME).asString(), deviceId);
  }

  FakePlatform failQuery(int key, int status) {
    return set(key, new Failure(status));
  }

  FakePlatform failEnumeration(int status) {
    enumerationStatus = status;
    return this;
  }

  @Override
  InfoValue getPlatformInfo(int key) {
    return overrides.containsKey(key)
        ? encodeOverride("clGetPlatformInfo", key)
        : super.getPlatformInfo(key);
  }

  @Override
  InfoValue getDeviceInfo(cl_device_id device, int key) {
    return overrides.containsKey(key)
        ? encodeOverride("clGetDeviceInfo", key)
        : super.getDeviceInfo(device, key);
  }

  @Override
  int countDevices(int[] count) {
    return enumerationStatus == CL.CL_SUCCESS ? super.countDevices(count) : enumerationStatus;
  }

  @Override
  Timebase getMachTimebase() {
    return new Timebase(125, 3);
  }

  private InfoValue encodeOverride(String call, int key) {
    return switch (overrides.get(key)) {
      case Failure(int status) -> new InfoValue(call, (_, _, _) -> status);
      case Number number ->
          new InfoValue(
              ByteBuffer.allocate(Long.BYTES)
                  .order(ByteOrder.nativeOrder())
                  .putLong(0, number.longValue()));
      case Object text -> new InfoValue(StandardCharsets.UTF_8.encode(text.toString()));
    };
  }
}
