package dev.cleat.internal.driver;

import dev.cleat.internal.driver.os.CFunction;
import dev.cleat.internal.driver.os.DivideByZeroHandler;
import dev.cleat.internal.driver.os.Libc;
import dev.cleat.internal.driver.os.NativeLibraries;
import dev.cleat.internal.driver.os.OperatingSystem;
import dev.cleat.internal.driver.os.SignalHandlerGuard;
import dev.cleat.internal.driver.os.ThreadStacks;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jocl.CL;
import org.jocl.cl_platform_id;
import org.jspecify.annotations.Nullable;

/** Loads OpenCL and initializes its drivers, once per process. */
public final class OpenClLoader {
  /** The system's ICD loader, under the same name that JOCL opens. */
  public static final String ICD_LOADER_LIBRARY =
      OperatingSystem.IS_LINUX
          ? "libOpenCL.so.1"
          : OperatingSystem.IS_WINDOWS
              ? "OpenCL.dll"
              : "/System/Library/Frameworks/OpenCL.framework/OpenCL";

  /**
   * PoCL keeps the private arrays of a whole work-group on the stack of a worker thread. This size
   * reserves address space only.
   */
  static final long DRIVER_THREAD_STACK_BYTES = 256L << 20;

  private static @Nullable List<NativePlatform> platforms;

  private OpenClLoader() {}

  /** The installed platforms. The list is empty if the ICD loader or all drivers are missing. */
  public static synchronized List<NativePlatform> getPlatforms() {
    if (platforms == null) {
      if (NativeLibraries.tryLoad(ICD_LOADER_LIBRARY).isEmpty()) {
        return List.of();
      }
      JoclLibrary.load();
      platforms = OperatingSystem.IS_WINDOWS ? startDrivers() : startDriversOnPosix();
      List<NativeDevice> devices = listDevices(platforms);
      PoclSupport.configureFor(devices);
      if (devices.stream().anyMatch(device -> device.isCpu)) {
        DivideByZeroHandler.install();
      }
    }
    return platforms;
  }

  /** The class path of Cleat's core and JOCL for a child JVM, whichever loader loaded them here. */
  public static String getCoreClassPath() {
    return Stream.of(OpenClLoader.class, CL.class)
        .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
        .map(location -> Path.of(URI.create(location.toString().replace(" ", "%20"))).toString())
        .distinct()
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Makes the JVM exit in progress end the process before any native destructor. glibc only. */
  public static void skipNativeDestructors() {
    try {
      Libc.call("fflush", 0L);
      // The newest handler runs first, and receives the exit status as its first argument.
      Libc.call("on_exit", Libc.getFunction("_exit").address().address(), 0L);
    } catch (UnsatisfiedLinkError _) {
      // This C library has no on_exit, so the destructors run as they would without Cleat.
    }
  }

  static List<NativeDevice> listDevices(List<NativePlatform> platforms) {
    return platforms.stream().flatMap(platform -> platform.devices.stream()).toList();
  }

  /**
   * Starts the drivers, and then restores the environment that child processes inherit. Khronos's
   * ICD loader, which CUDA ships, truncates its list variables after the first entry as it reads
   * them.
   */
  private static List<NativePlatform> startDriversOnPosix() {
    Map<String, String> overrides = PoclSupport.configureEnvironment();
    overrides.forEach(OpenClLoader::setEnvironmentVariable);
    try {
      return startDrivers();
    } finally {
      Stream.concat(overrides.keySet().stream(), Stream.of("OCL_ICD_FILENAMES", "OPENCL_LAYERS"))
          .forEach(name -> setEnvironmentVariable(name, System.getenv(name)));
    }
  }

  /** The first query of the platforms loads all drivers, which then start their worker threads. */
  private static List<NativePlatform> startDrivers() {
    if (!OperatingSystem.IS_LINUX) {
      return SignalHandlerGuard.runGuarded(OpenClLoader::queryPlatforms);
    }
    startNvidiaDriver();
    return SignalHandlerGuard.runGuarded(() ->
        ThreadStacks.callWithMinimumDefaultSize(
            DRIVER_THREAD_STACK_BYTES, OpenClLoader::queryPlatforms));
  }

  /**
   * NVIDIA's driver may run the setuid program {@code nvidia-modprobe} as it starts, which a thread
   * with a seccomp filter cannot. It installs no signal handlers, so it starts first, unguarded.
   */
  private static void startNvidiaDriver() {
    long getPlatformIdsAddress =
        NativeLibraries.tryLoad("libnvidia-opencl.so.1")
            .flatMap(library -> library.find("clGetExtensionFunctionAddress"))
            .map(symbol -> new CFunction(symbol).callLong("clIcdGetPlatformIDsKHR"))
            .orElse(0L);
    if (getPlatformIdsAddress != 0) {
      CFunction.at(getPlatformIdsAddress).call(0, 0, new long[1]);
    }
  }

  /** Sets a variable of the native environment, or removes it if {@code value} is null. */
  private static void setEnvironmentVariable(String name, @Nullable String value) {
    if (value == null) {
      Libc.call("unsetenv", name);
    } else {
      Libc.call("setenv", name, value, 1);
    }
  }

  private static List<NativePlatform> queryPlatforms() {
    int[] count = new int[1];
    int status = StatusCodes.getStatus(() -> CL.clGetPlatformIDs(0, null, count));
    if (status == StatusCodes.PLATFORM_NOT_FOUND || (status == CL.CL_SUCCESS && count[0] == 0)) {
      return List.of();
    }
    StatusCodes.check("clGetPlatformIDs", status);
    cl_platform_id[] ids = new cl_platform_id[count[0]];
    StatusCodes.check("clGetPlatformIDs", () -> CL.clGetPlatformIDs(ids.length, ids, null));
    List<NativePlatform> result = new ArrayList<>();
    for (cl_platform_id id : ids) {
      result.add(new NativePlatform(id));
    }
    return List.copyOf(result);
  }
}
