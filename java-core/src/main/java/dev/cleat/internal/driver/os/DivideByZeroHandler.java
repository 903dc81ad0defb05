package dev.cleat.internal.driver.os;

import java.nio.ByteBuffer;
import java.util.HexFormat;

/**
 * Lets a kernel on an x86-64 CPU divide an integer by zero, as OpenCL allows, while Java code still
 * throws {@link ArithmeticException}.
 *
 * <p>Both raise SIGFPE, which has one handler per process. This handler passes the signal to the
 * JVM, and skips the division if the JVM does not recognize it. A signal handler cannot be Java
 * code, so it is machine code.
 */
public final class DivideByZeroHandler {
  private static final int SIGFPE = 8;
  private static final int PAGE_BYTES = 4096;
  private static final int PROT_READ = 1;
  private static final int PROT_WRITE = 2;
  private static final int PROT_EXEC = 4;
  private static final int MAP_PRIVATE_ANONYMOUS = 0x22;

  /** The assembled {@code divide_by_zero_handler.s}, which is in the same source directory. */
  static final String MACHINE_CODE =
      "57565231c9837e08010f95c1ff15430000005a5e5f85c0753b488bb2a8000000"
          + "ac24fe3cf675f9ac89c1c0e90680f903741b24073c047503ac240780f901740a"
          + "77043c0575074883c60348ffc64889b2a8000000c3";

  private DivideByZeroHandler() {}

  /** Installs the handler, unless the JVM is not HotSpot or the system forbids executable pages. */
  public static void install() {
    CFunction jvmHandler =
        OperatingSystem.IS_LINUX_X86_64
            ? Libc.findFunction("JVM_handle_linux_signal").orElse(null)
            : null;
    if (jvmHandler == null) {
      return;
    }
    long pageAddress =
        Libc.callLong(
            "mmap", 0L, (long) PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0L);
    if (pageAddress == -1) {
      return;
    }
    ByteBuffer code = HostMemory.asByteBuffer(pageAddress, PAGE_BYTES);
    code.put(HexFormat.of().parseHex(MACHINE_CODE)).putLong(jvmHandler.address().address());
    // The handler's address is the first field of a struct sigaction. The JVM's flags are kept.
    long[] action = new long[SignalHandlerGuard.SIGACTION_WORD_COUNT];
    if (Libc.call("mprotect", pageAddress, (long) PAGE_BYTES, PROT_READ | PROT_EXEC) == 0
        && Libc.call("sigaction", SIGFPE, 0, action) == 0) {
      action[0] = pageAddress;
      Libc.call("sigaction", SIGFPE, action, 0);
    }
  }
}
