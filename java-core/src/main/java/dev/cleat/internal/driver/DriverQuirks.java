package dev.cleat.internal.driver;

import dev.cleat.internal.driver.os.OperatingSystem;
import java.util.Locale;

/**
 * The known defects and deviations of one device's driver.
 *
 * <p>This is the only class that identifies vendors and driver versions. Other code asks it about
 * behaviour, so a workaround applies to a further driver by changing one method here.
 */
public final class DriverQuirks {
  /** The part of a driver thread's stack that is left for small variables and call frames. */
  private static final long RESERVED_STACK_BYTES = 16L << 20;

  private static final int UNKNOWN_VERSION = -1;

  private final boolean isNvidia;
  private final boolean isPocl;
  private final int poclMajorVersion;
  private final boolean isIntelCpu;
  private final boolean isRusticl;
  private final boolean isApple;
  private final boolean isAppleSilicon;
  private final boolean isGpu;
  private final boolean isSimulator;

  DriverQuirks(
      String platformName,
      String vendor,
      String version,
      String driverVersion,
      boolean hasNvidiaComputeCapability,
      boolean isCpu,
      boolean isGpu) {
    isNvidia = hasNvidiaComputeCapability;
    isPocl = version.toLowerCase(Locale.ROOT).contains("pocl");
    poclMajorVersion = isPocl ? parseMajorVersion(driverVersion) : UNKNOWN_VERSION;
    isIntelCpu = isCpu && !isPocl && vendor.startsWith("Intel");
    isRusticl = platformName.equals("rusticl");
    isApple = platformName.equals("Apple");
    isAppleSilicon = isApple && vendor.equals("Apple");
    this.isGpu = isGpu;
    isSimulator = isCpu && isGpu;
  }

  // Compilation

  /** NVIDIA's compiler accepts only ASCII in identifiers. */
  public boolean requiresAsciiIdentifiers() {
    return isNvidia;
  }

  /** NVIDIA applies {@code -Werror} and {@code -w} to all later builds in the process. */
  public boolean retainsWarningOptions() {
    return isNvidia;
  }

  /** NVIDIA returns an empty build log for a source that it finds in its own cache. */
  public boolean losesBuildLogOnCacheHit() {
    return isNvidia;
  }

  /** NVIDIA's assembler can reject a kernel without parameters, with "Parsing error near '}'". */
  public boolean failsOnEmptyParameterLists() {
    return isNvidia;
  }

  /** NVIDIA's program binaries are PTX text, which can be edited and loaded again. */
  public boolean hasPtxBinaries() {
    return isNvidia;
  }

  /** rusticl keeps the compiler's messages only if the build fails. */
  public boolean discardsLogOfSuccessfulBuild() {
    return isRusticl;
  }

  /** rusticl rounds down the offset of a misaligned field in a struct that is passed by value. */
  public boolean misreadsMisalignedArgumentFields() {
    return isRusticl;
  }

  /** rusticl's llvmpipe crashes on a load through NULL, even in a branch that is not taken. */
  public boolean crashesOnNullArguments() {
    return isRusticl;
  }

  /** rusticl forwards a {@code vstore_half} to a load of the same address without rounding it. */
  public boolean forwardsUnroundedHalfStores() {
    return isRusticl;
  }

  /** Intel's CPU compiler hangs on some {@code char3} arithmetic when it vectorizes 16 wide. */
  public boolean hangsOnWideChar3Vectorization() {
    return isIntelCpu;
  }

  /** PoCL emits {@code -Wpsabi} warnings about its own built-in functions. */
  public boolean warnsAboutVectorAbi() {
    return isPocl;
  }

  /** PoCL 4 and 5 fail an assertion on inline assembly. */
  public boolean abortsOnInlineAssembly() {
    return isPocl(4, 5);
  }

  /** PoCL 7 cannot link a call such as {@code get_global_id(d)} unless {@code d} is a constant. */
  public boolean requiresConstantDimensionIndex() {
    return isPocl(7, 7);
  }

  /** PoCL before version 7 miscompiles the last branches of a kernel that can skip a barrier. */
  public boolean miscompilesReturnsBeforeBarriers() {
    return isPocl(0, 6);
  }

  /** PoCL's compiler overflows its stack on recursion, instead of reporting an error. */
  public boolean crashesOnRecursion() {
    return isPocl;
  }

  /**
   * Processes that build one program concurrently can delete each other's files in PoCL's cache.
   */
  public boolean failsBuildsSpuriously() {
    return isPocl;
  }

  /**
   * To produce a binary, PoCL compiles every kernel and blocks all launches meanwhile. Building
   * from source again is faster, since PoCL finds the program in its own cache.
   */
  public boolean prefersSourceOverBinary() {
    return isPocl;
  }

  /** PoCL's own cache notices an edit to a header that its compiler includes. Mesa's does not. */
  public boolean tracksIncludesInCache() {
    return isPocl;
  }

  /** PoCL compiles through a cache directory, and aborts if it cannot write there. */
  boolean compilesThroughCacheDirectory() {
    return isPocl;
  }

  /** PoCL 7's default work-group method adds barriers to loops that only some work-items reach. */
  boolean addsBarriersToDivergentLoops() {
    return isPocl(7, 7);
  }

  // Launches

  /** PoCL compiles and loads a variant of a kernel at the first launch that needs it. */
  public boolean compilesVariantsAtLaunch() {
    return isPocl;
  }

  /** PoCL 4 and 5 abort if two variants of one kernel run concurrently. */
  public boolean abortsOnConcurrentVariants() {
    return isPocl(4, 5);
  }

  /** Before version 4, PoCL leaks a reference to the kernel's shared library at each launch. */
  boolean neverUnloadsKernels() {
    return isPocl(0, 3);
  }

  /**
   * Returns how many bytes of private variables a work-group may have. PoCL keeps them all on one
   * thread's stack, neither reports nor checks their size, and crashes if the stack overflows.
   */
  public long getMaxGroupPrivateBytes() {
    return isPocl && OperatingSystem.IS_LINUX
        ? OpenClLoader.DRIVER_THREAD_STACK_BYTES - RESERVED_STACK_BYTES
        : Long.MAX_VALUE;
  }

  /** Intel's CPU runtime keeps private memory on a small stack, and crashes if that overflows. */
  public boolean hasSmallWorkItemStack() {
    return isIntelCpu;
  }

  /**
   * Intel's CPU compiler turns a plain test of the global ID into the bound of its work-item loop.
   */
  public boolean convertsRangeGuardToLoopBound() {
    return isIntelCpu;
  }

  /** NVIDIA's IDs have 64 bits, but it keeps offsets and global sizes in signed 32-bit integers. */
  public boolean hasSigned32BitOffsetsAndSizes() {
    return isNvidia;
  }

  /**
   * NVIDIA's assembler checks the local memory that a kernel declares, and for some targets allows
   * more than {@code CL_DEVICE_LOCAL_MEM_SIZE}.
   */
  public boolean checksDeclaredLocalMemoryAtBuild() {
    return isNvidia;
  }

  /**
   * NVIDIA reports a work-group limit of 256 for every kernel. It runs larger groups if the
   * registers suffice, and rejects the launch otherwise.
   */
  boolean underreportsWorkGroupSize() {
    return isNvidia;
  }

  // Memory

  /** NVIDIA crashes when it releases a sub-buffer that overlaps another. */
  public boolean requiresDisjointSubBuffers() {
    return isNvidia;
  }

  /** NVIDIA faults on a fill that ends more than 2 GiB into a buffer. */
  public boolean faultsOnFillsBeyond2Gib() {
    return isNvidia;
  }

  /** PoCL fills single bytes with {@code memset}, and wider patterns in a slow loop. */
  public boolean hasSlowMultiByteFills() {
    return isPocl;
  }

  /** PoCL copies a buffer on one core, so a kernel can be faster. */
  public boolean copiesOnSingleThread() {
    return isPocl;
  }

  /** Apple's driver can leave garbage in a buffer if a fill requests no event. */
  boolean requiresFillEvents() {
    return isApple;
  }

  // Queues and events

  /**
   * Whether a command may not start until its queue is flushed, which OpenCL allows. NVIDIA and
   * PoCL start commands without a flush, and Oclgrind's flush would run them on the calling thread.
   */
  boolean requiresFlushToStartCommands() {
    return !isNvidia && !isPocl && !isSimulator;
  }

  /**
   * PoCL 3.1 lists images of one half channel, but reads wrong values from them. PoCL 7 is right.
   */
  boolean misreadsSingleHalfChannel() {
    return isPocl(0, 6);
  }

  /** Apple's GPUs can leave the profiling timestamps of a marker zero. */
  public boolean lacksMarkerTimestamps() {
    return isApple && isGpu;
  }

  /** Apple silicon reports Mach ticks where OpenCL specifies nanoseconds. */
  boolean reportsMachTicks() {
    return isAppleSilicon;
  }

  // Identity, for the assumptions of tests. Production code asks the questions above instead.

  public boolean isPocl() {
    return isPocl;
  }

  /** Whether the driver is PoCL, with a major version in this inclusive range. */
  public boolean isPocl(int minMajorVersion, int maxMajorVersion) {
    return isPocl && minMajorVersion <= poclMajorVersion && poclMajorVersion <= maxMajorVersion;
  }

  /** Whether the driver is Intel's own runtime for CPUs. */
  public boolean isIntelCpu() {
    return isIntelCpu;
  }

  /** Whether the driver is Mesa's rusticl. */
  public boolean isRusticl() {
    return isRusticl;
  }

  private static int parseMajorVersion(String driverVersion) {
    try {
      return Integer.parseInt(driverVersion, 0, Math.max(0, driverVersion.indexOf('.')), 10);
    } catch (NumberFormatException _) {
      return UNKNOWN_VERSION;
    }
  }
}
