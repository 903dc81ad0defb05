package dev.cleat.internal.driver;

import dev.cleat.CleatException;
import dev.cleat.internal.driver.os.CFunction;
import dev.cleat.internal.driver.os.CacheEviction;
import dev.cleat.internal.driver.os.HostMemory;
import dev.cleat.internal.driver.os.OperatingSystem;
import dev.cleat.internal.driver.os.SignalHandlerGuard;
import java.io.File;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.Objects;
import org.jocl.CL;
import org.jspecify.annotations.Nullable;

/**
 * Loads JOCL's JNI library so that it leaves no file behind and retains no class loader.
 *
 * <p>By default JOCL extracts the library to a fixed name in the temporary directory, and loads
 * whatever file is there already. With {@code uniqueLibraryNames} it picks a random name, and
 * deletes the file in a shutdown hook. That hook cannot be added during a shutdown, does not run in
 * a killed JVM, and retains the class loader. So this class suppresses it and deletes the file.
 */
final class JoclLibrary {
  private static final String UNIQUE_NAMES_PROPERTY = "uniqueLibraryNames";
  private static final String TEMP_DIRECTORY_PROPERTY = "java.io.tmpdir";

  private static final String EXTRACTED_DLL_REGEX =
      "JOCL_[\\d_]+-windows-\\w+-[-\\p{XDigit}]{36}\\.dll";

  /** Another process may be about to load a file that is newer. */
  private static final long MIN_LEFTOVER_AGE_MILLIS = 60_000;

  /** The classes for which the library keeps a JNI global reference, in {@code NAME_Class}. */
  private static final String REFERENCED_CLASSES =
      "Pointer cl_command_queue cl_context cl_device_id cl_event cl_image_format cl_kernel cl_mem"
          + " cl_platform_id cl_program cl_sampler";

  // Indices into the function tables of the JNI specification.
  private static final int GET_ENV = 6;
  private static final int DELETE_GLOBAL_REF = 22;
  private static final int NEW_WEAK_GLOBAL_REF = 226;
  private static final int JNI_VERSION_1_6 = 0x10006;

  private JoclLibrary() {}

  /**
   * Loads the library, unless other code has already. On failure, the exception names the cause.
   */
  static void load() {
    File directory = new File(System.getProperty(TEMP_DIRECTORY_PROPERTY)).getAbsoluteFile();
    // JOCL passes the path to System.load, which rejects a relative one.
    String previousDirectory = System.setProperty(TEMP_DIRECTORY_PROPERTY, directory.getPath());
    String previousUniqueNames = System.setProperty(UNIQUE_NAMES_PROPERTY, "true");
    try {
      if (initializeWithoutHook()
          && !ClassLoader.getSystemClassLoader().equals(CL.class.getClassLoader())) {
        SignalHandlerGuard.runGuarded(JoclLibrary::weakenClassReferences);
      }
    } catch (ReflectiveOperationException | LinkageError e) {
      // After the first failure, the original error is the cause.
      throw new CleatException(
          explainFailure(Objects.requireNonNullElse(e.getCause(), e).toString(), directory));
    } finally {
      restoreProperty(TEMP_DIRECTORY_PROPERTY, previousDirectory);
      restoreProperty(UNIQUE_NAMES_PROPERTY, previousUniqueNames);
    }
    if (OperatingSystem.IS_WINDOWS) {
      deleteLeftovers(directory);
    }
  }

  /** Finds the cause in JOCL's error, whose message holds the stack traces of its attempts. */
  static String explainFailure(String error, File directory) {
    if (error.contains("No resource found with name")) {
      return "JOCL has no native library for %s on %s. It has them for Linux and macOS on x86-64 and AArch64, and for Windows on x86-64."
          .formatted(System.getProperty("os.name"), System.getProperty("os.arch"));
    }
    String cause =
        error
            .lines()
            .filter(line -> line.startsWith("java."))
            .reduce((_, last) -> last)
            .orElse(error);
    if (cause.startsWith("java.io.")) {
      return "JOCL cannot extract its native library into java.io.tmpdir, which is %s. Set it to a writable directory with free space. %s"
          .formatted(directory, cause);
    }
    return cause.contains("failed to map segment")
        ? "JOCL's native library cannot be executed in java.io.tmpdir, which is %s. Set it to a directory that is not mounted noexec. %s"
            .formatted(directory, cause)
        : "JOCL's native library does not load. " + cause;
  }

  /** Deletes the DLLs of earlier runs. Windows rejects the deletion of one that is still loaded. */
  static void deleteLeftovers(File directory) {
    new CacheEviction(
            () -> CacheEviction.listFiles(directory, EXTRACTED_DLL_REGEX),
            0,
            MIN_LEFTOVER_AGE_MILLIS)
        .evictBeyond(0);
  }

  /** Returns whether this call extracted the library, so that no other code has used it yet. */
  private static boolean initializeWithoutHook() throws ReflectiveOperationException {
    Class<?> tracker = Class.forName("org.jocl.LibTracker");
    Field hook = tracker.getDeclaredField("shutdownHook");
    Field files = tracker.getDeclaredField("libraryFiles");
    Field.setAccessible(new Field[] {hook, files}, true);
    Collection<?> extractedFiles = (Collection<?>) files.get(null);
    Object previousHook = hook.get(null);
    int previousCount = extractedFiles.size();
    hook.set(null, Thread.currentThread());
    try {
      Class.forName(CL.class.getName());
      return extractedFiles.size() > previousCount;
    } finally {
      hook.set(null, previousHook);
      extractedFiles.stream().skip(previousCount).map(File.class::cast).forEach(File::delete);
    }
  }

  /**
   * The library's global references to its classes are GC roots. This replaces them with weak ones,
   * which suffice since the library is unloaded with those classes. It returns false where the
   * variables are not exported, as on Windows.
   */
  private static boolean weakenClassReferences() {
    SymbolLookup symbols = SymbolLookup.loaderLookup();
    long jvm = symbols.find("globalJvm").map(symbol -> readWord(symbol.address())).orElse(0L);
    long[] env = new long[1];
    if (jvm == 0 || getJniFunction(jvm, GET_ENV).call(jvm, env, JNI_VERSION_1_6) != 0) {
      return false;
    }
    for (String name : REFERENCED_CLASSES.split(" ", -1)) {
      for (MemorySegment variable : symbols.find(name + "_Class").stream().toList()) {
        long strongReference = readWord(variable.address());
        long weakReference =
            getJniFunction(env[0], NEW_WEAK_GLOBAL_REF).callLong(env[0], strongReference);
        HostMemory.asByteBuffer(variable.address(), Long.BYTES).putLong(weakReference);
        getJniFunction(env[0], DELETE_GLOBAL_REF).call(env[0], strongReference);
      }
    }
    return true;
  }

  private static CFunction getJniFunction(long object, int index) {
    return CFunction.at(readWord(readWord(object) + (long) Long.BYTES * index));
  }

  private static long readWord(long address) {
    return HostMemory.asByteBuffer(address, Long.BYTES).getLong();
  }

  private static void restoreProperty(String name, @Nullable String value) {
    if (value == null) {
      System.clearProperty(name);
    } else {
      System.setProperty(name, value);
    }
  }
}
