package dev.cleat.internal.driver;

import dev.cleat.CleatException;
import dev.cleat.internal.driver.os.CacheEviction;
import dev.cleat.internal.driver.os.PrivateDirectories;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The directory through which PoCL compiles, and in which it caches its programs.
 *
 * <p>PoCL has no device if it cannot create the directory, aborts the process if it cannot write
 * there, and never deletes an entry. So Cleat gives it a directory that no other program uses,
 * bounds its size, and checks it before each compilation.
 */
final class PoclCache {
  static final String DIRECTORY_VARIABLE = "POCL_CACHE_DIR";

  private static final long MAX_BYTES = 512L << 20;
  private static final long TYPICAL_PROGRAM_BYTES = 128 << 10;

  /** Enough for the temporary files of a large program, and for launches that are queued. */
  private static final long MIN_FREE_BYTES = 16 << 20;

  /** PoCL aborts if a file is deleted between being compiled and being loaded. */
  private static final long MIN_AGE_MILLIS = 60_000;

  private static final FileAttribute<?> OWNER_ONLY_PERMISSIONS =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

  final Path directory;
  private final CacheEviction eviction;

  PoclCache(Path directory, long maxBytes) {
    this.directory = directory;
    this.eviction = new CacheEviction(this::listEntries, maxBytes, MIN_AGE_MILLIS);
  }

  /**
   * The subdirectory {@code cleat} of PoCL's default cache, or a private one in the temporary
   * directory if that is read-only or full. POSIX only.
   */
  static PoclCache select() {
    PoclCache preferred = new PoclCache(getDefaultDirectory().resolve("cleat"), MAX_BYTES);
    try {
      return preferred.reclaimSpace()
          ? preferred
          : new PoclCache(createTemporaryDirectory(), MAX_BYTES);
    } catch (IOException _) {
      // Other drivers do not need it, and checkWritable reports the cause to users of PoCL.
      return preferred;
    }
  }

  /** Records a program that PoCL has not compiled before. */
  void recordProgram() {
    eviction.recordAddition(TYPICAL_PROGRAM_BYTES);
  }

  /** Throws unless PoCL can write its files. It restores a directory that has been deleted. */
  void checkWritable() {
    try {
      Files.createDirectories(directory, OWNER_ONLY_PERMISSIONS);
      if (!reclaimSpace()) {
        throw new IOException(
            Files.isWritable(directory)
                ? "the disk is full: expected %d bytes free, got %d"
                    .formatted(MIN_FREE_BYTES, directory.toFile().getUsableSpace())
                : "it is read-only");
      }
      // The free space does not show an exhausted quota or inode table.
      Path probeFile = Files.createTempFile(directory, "tempfile", null);
      try {
        Files.write(probeFile, new byte[(int) TYPICAL_PROGRAM_BYTES]);
      } finally {
        Files.deleteIfExists(probeFile);
      }
    } catch (IOException e) {
      throw new CleatException(
          "PoCL cannot compile, because it cannot write to %s (%s). Free space there, or set %s to another directory and restart."
              .formatted(directory, e.getMessage(), DIRECTORY_VARIABLE));
    }
  }

  /** Empties the cache if its disk is full, and returns whether there is writable space now. */
  private boolean reclaimSpace() {
    File nearestExisting = directory.toFile();
    while (!nearestExisting.exists() && nearestExisting.getParentFile() != null) {
      nearestExisting = nearestExisting.getParentFile();
    }
    if (nearestExisting.getUsableSpace() < MIN_FREE_BYTES) {
      eviction.evictBeyond(0);
    }
    return nearestExisting.isDirectory()
        && nearestExisting.canWrite()
        && nearestExisting.getUsableSpace() >= MIN_FREE_BYTES;
  }

  /** A program's directory is its hash, split after two letters. A crash leaves temporary files. */
  private List<File> listEntries() {
    List<File> entries = new ArrayList<>(CacheEviction.listFiles(directory.toFile(), "temp.*"));
    for (File prefix : CacheEviction.listFiles(directory.toFile(), "[A-P]{2}")) {
      entries.addAll(CacheEviction.listFiles(prefix, "[A-P]+"));
    }
    return entries;
  }

  private static Path getDefaultDirectory() {
    Map<String, String> env = System.getenv();
    String override = env.getOrDefault(DIRECTORY_VARIABLE, "");
    String cacheHome = env.getOrDefault("XDG_CACHE_HOME", "");
    if (cacheHome.isEmpty()) {
      cacheHome = env.getOrDefault("HOME", System.getProperty("user.home")) + "/.cache";
    }
    return (override.isEmpty() ? Path.of(cacheHome, "pocl") : Path.of(override)).toAbsolutePath();
  }

  private static Path createTemporaryDirectory() throws IOException {
    String name = "cleat-pocl-" + PrivateDirectories.getUserId();
    Path directory = Path.of(System.getProperty("java.io.tmpdir"), name).toAbsolutePath();
    try {
      return Files.createDirectory(directory, OWNER_ONLY_PERMISSIONS);
    } catch (FileAlreadyExistsException _) {
      return PrivateDirectories.isPrivate(directory)
          ? directory
          : Files.createTempDirectory(directory.getParent(), name + "-");
    }
  }
}
