package dev.cleat.internal.driver.os;

import java.lang.foreign.Linker;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Calls functions of the C library by name. The arguments are those of {@link CFunction#callLong}.
 */
public final class Libc {
  private static final long RTLD_DEFAULT = 0;
  private static final Map<String, Optional<CFunction>> FUNCTIONS_BY_NAME =
      new ConcurrentHashMap<>();

  private Libc() {}

  /** Calls a function that returns an {@code int}. */
  public static int call(String functionName, Object... arguments) {
    return (int) callLong(functionName, arguments);
  }

  /** Calls a function that returns a {@code long} or an address. */
  static long callLong(String functionName, Object... arguments) {
    return getFunction(functionName).callLong(arguments);
  }

  /** As {@link #findFunction}, but throws {@link UnsatisfiedLinkError} if it is missing. */
  public static CFunction getFunction(String functionName) {
    return findFunction(functionName).orElseThrow(() -> new UnsatisfiedLinkError(functionName));
  }

  /** Looks a function up. On Linux this searches all global symbols of the process, as C would. */
  public static Optional<CFunction> findFunction(String functionName) {
    return FUNCTIONS_BY_NAME.computeIfAbsent(
        functionName,
        OperatingSystem.IS_LINUX ? Libc::findInProcess : Libc::findInStandardLibraries);
  }

  private static Optional<CFunction> findInStandardLibraries(String functionName) {
    return Linker.nativeLinker().defaultLookup().find(functionName).map(CFunction::new);
  }

  private static Optional<CFunction> findInProcess(String functionName) {
    long address =
        findInStandardLibraries("dlsym").orElseThrow().callLong(RTLD_DEFAULT, functionName);
    return address == 0 ? Optional.empty() : Optional.of(CFunction.at(address));
  }
}
