package dev.cleat.internal.driver.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Optional;

/** Loads shared libraries, and explains why one does not load. */
@SuppressWarnings("restricted")
public final class NativeLibraries {
  private static final int RTLD_LAZY = 1;

  private NativeLibraries() {}

  /** Loads a library if possible. It is never unloaded, because drivers crash if they are. */
  public static Optional<SymbolLookup> tryLoad(String library) {
    try {
      return Optional.of(SymbolLookup.libraryLookup(library, Arena.global()));
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  /** Tries to load a library, and returns the dynamic linker's error message if that fails. */
  public static Optional<String> findLoadError(String library) {
    return tryLoad(library).isPresent() ? Optional.empty() : Optional.of(readLoadError(library));
  }

  /** The JDK does not report the dynamic linker's message, so this repeats the {@code dlopen}. */
  private static String readLoadError(String library) {
    if (!OperatingSystem.IS_WINDOWS) {
      // This lookup comes first, because it would clear the error.
      CFunction dlerror = Libc.getFunction("dlerror");
      long message = Libc.callLong("dlopen", library, RTLD_LAZY) == 0 ? dlerror.callLong() : 0;
      if (message != 0) {
        return MemorySegment.ofAddress(message).reinterpret(Integer.MAX_VALUE).getString(0);
      }
    }
    return library + " does not load";
  }
}
