package dev.cleat.internal.driver;

import dev.cleat.CleatException;
import dev.cleat.internal.driver.os.Libc;
import dev.cleat.internal.driver.os.OperatingSystem;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Configures PoCL, and throws where it would abort the process for lack of a resource. */
public final class PoclSupport {
  /** The memory mappings to leave for the JVM's threads and heap, and for queued launches. */
  private static final int RESERVED_MAPPING_COUNT = 1024;

  private static volatile @Nullable PoclCache cache;

  private PoclSupport() {}

  /**
   * Sets the variables that PoCL reads while it compiles. POSIX only.
   *
   * @return the variables that it reads only as it starts
   */
  static Map<String, String> configureEnvironment() {
    // PoCL 7 would repeat a load after a barrier, when the memory has changed (its PR 2269).
    Libc.call("setenv", "POCL_PREGION_VALUE_REMAT", "0", 0);
    // PoCL 7 would add barriers to a loop that only some work-items reach, as the one after
    // `if (flag && id >= n) return;`, and then run it in all. Its cache key omits this variable.
    Libc.call("setenv", "POCL_FORCE_PARALLEL_OUTER_LOOP", "0", 1);
    PoclCache currentCache = PoclCache.select();
    cache = currentCache;
    return Map.of(PoclCache.DIRECTORY_VARIABLE, currentCache.directory.toString());
  }

  /**
   * Adds the settings that depend on PoCL's version. In a kernel that has barriers, PoCL 7's
   * default method adds more to loops that only some work-items reach. Continuation-based
   * synchronization adds none.
   */
  static void configureFor(List<NativeDevice> devices) {
    if (!OperatingSystem.IS_WINDOWS
        && devices.stream().anyMatch(device -> device.quirks.addsBarriersToDivergentLoops())) {
      Libc.call("setenv", "POCL_WORK_GROUP_METHOD", "cbs", 0);
    }
  }

  /**
   * Records that a program was compiled for {@code device}, which may evict others from PoCL's
   * cache.
   */
  public static void recordProgram(NativeDevice device) {
    PoclCache currentCache = cache;
    if (currentCache != null && device.quirks.compilesThroughCacheDirectory()) {
      currentCache.recordProgram();
    }
  }

  /** Throws if a build on {@code device} would abort the process. */
  static void checkCanCompile(NativeDevice device) {
    PoclCache currentCache = cache;
    if (currentCache != null && device.quirks.compilesThroughCacheDirectory()) {
      currentCache.checkWritable();
    }
  }

  /**
   * Throws if a launch that compiles and loads a new variant of a kernel would abort the process.
   */
  public static void checkCanLoad(NativeDevice device, String kernelName) {
    checkCanCompile(device);
    // Before version 4, each launch leaks a reference to the kernel's shared library.
    if (OperatingSystem.IS_LINUX && device.quirks.neverUnloadsKernels()) {
      long mappingCount = readProcFile("/proc/self/maps").count();
      long maxMappingCount =
          readProcFile("/proc/sys/vm/max_map_count")
              .mapToLong(Long::parseLong)
              .findAny()
              .orElse(Long.MAX_VALUE);
      if (mappingCount > maxMappingCount - RESERVED_MAPPING_COUNT) {
        throw new CleatException(
            "PoCL %s cannot load the kernel %s: it never unloads one, and the process has %d memory mappings of the %d that vm.max_map_count allows. Restart the JVM, and pass changing values as arguments instead of generating source. PoCL 4 and later have no such limit."
                .formatted(device.driverVersion, kernelName, mappingCount, maxMappingCount));
      }
    }
  }

  /** The lines of a file, or none where /proc is not mounted. */
  private static Stream<String> readProcFile(String path) {
    try {
      return Files.readAllLines(Path.of(path), StandardCharsets.ISO_8859_1).stream();
    } catch (IOException _) {
      return Stream.empty();
    }
  }
}
