package dev.cleat.internal.driver;

import dev.cleat.internal.driver.os.Libc;
import java.util.List;
import org.jocl.CL;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/**
 * The driver queries about one platform and its devices. Each method throws if its call fails.
 * Tests override them to simulate other hardware.
 */
class PlatformQueries {
  /** {@code CL_DEVICE_TYPE_ALL}. JOCL sign-extends it to -1, which rusticl rejects. */
  private static final long ALL_DEVICE_TYPES = 0xFFFF_FFFFL;

  final cl_platform_id id;

  PlatformQueries(cl_platform_id id) {
    this.id = id;
  }

  InfoValue getPlatformInfo(int key) {
    return new InfoValue(
        "clGetPlatformInfo",
        (size, value, returnedSize) -> CL.clGetPlatformInfo(id, key, size, value, returnedSize));
  }

  InfoValue getDeviceInfo(cl_device_id device, int key) {
    return new InfoValue(
        "clGetDeviceInfo",
        (size, value, returnedSize) -> CL.clGetDeviceInfo(device, key, size, value, returnedSize));
  }

  /** The platform's devices. A driver that is installed without its hardware has none. */
  final List<cl_device_id> listDevices() {
    int[] count = new int[1];
    int status = countDevices(count);
    if (status == CL.CL_DEVICE_NOT_FOUND) {
      return List.of();
    }
    StatusCodes.check("clGetDeviceIDs", status);
    cl_device_id[] ids = new cl_device_id[count[0]];
    if (ids.length > 0) {
      StatusCodes.check(
          "clGetDeviceIDs", () -> CL.clGetDeviceIDs(id, ALL_DEVICE_TYPES, ids.length, ids, null));
    }
    return List.of(ids);
  }

  /** Stores the number of devices in {@code count[0]}, and returns the status. */
  int countDevices(int[] count) {
    return StatusCodes.getStatus(() -> CL.clGetDeviceIDs(id, ALL_DEVICE_TYPES, 0, null, count));
  }

  /** The nanoseconds in one tick of {@code mach_absolute_time}. macOS only. */
  Timebase getMachTimebase() {
    // The struct is two 32-bit words: the numerator, and then the denominator.
    long[] words = new long[1];
    Libc.call("mach_timebase_info", words);
    return new Timebase(words[0] & 0xFFFF_FFFFL, words[0] >>> Integer.SIZE);
  }
}
