package dev.cleat.internal.build;

import dev.cleat.internal.driver.os.CacheEviction;
import dev.cleat.internal.driver.os.PrivateDirectories;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;

/**
 * A key-value store in a directory that only the user can access, with least-recently-used
 * eviction.
 *
 * <p>An entry is one file: the SHA-256 of its key and content, followed by the content. It is
 * published by an atomic rename, so processes need no lock. A wrong checksum counts as a miss. The
 * cache is disposable, so I/O failures are logged and not thrown.
 */
public final class DiskCache {
  /** The current user's cache of programs and probe results. */
  public static final DiskCache USER =
      new DiskCache(findUserDirectory().resolve("programs"), 256L << 20);

  private static final int DIGEST_BYTES = 32;
  private static final String ENTRY_NAME_PATTERN = "\\p{XDigit}{64}(\\d+\\.partial)?";

  private final Path directory;
  private final long maxBytes;
  private final CacheEviction eviction;

  DiskCache(Path directory, long maxBytes) {
    this.directory = directory;
    this.maxBytes = maxBytes;
    this.eviction =
        new CacheEviction(
            () -> CacheEviction.listFiles(directory.toFile(), ENTRY_NAME_PATTERN), maxBytes, 0);
  }

  /** Returns the SHA-256 of the length-prefixed {@code parts}, in hexadecimal. */
  static String computeKey(String... parts) {
    MessageDigest digest = createSha256Digest();
    for (String part : parts) {
      digest.update((part.length() + ":" + part).getBytes(StandardCharsets.UTF_8));
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  /** Returns the content stored under {@code key}, and marks the entry as recently used. */
  Optional<byte[]> get(String key) {
    Path file = directory.resolve(key);
    try {
      if (!Files.isRegularFile(file)
          || Files.size(file) > maxBytes
          || !PrivateDirectories.isPrivate(directory)) {
        return Optional.empty();
      }
      byte[] entry = Files.readAllBytes(file);
      byte[] content =
          Arrays.copyOfRange(entry, Math.min(DIGEST_BYTES, entry.length), entry.length);
      if (!Arrays.equals(Arrays.copyOf(entry, DIGEST_BYTES), computeChecksum(key, content))) {
        return Optional.empty();
      }
      Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
      return Optional.of(content);
    } catch (IOException e) {
      logFailure(e);
      return Optional.empty();
    }
  }

  /** Whether entries can be stored. Creates the directory if it does not exist. */
  public boolean isUsable() {
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory.getParent());
        if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
          Files.createDirectories(
              directory,
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } else {
          Files.createDirectories(directory);
        }
      }
      return PrivateDirectories.isPrivate(directory) && Files.isWritable(directory);
    } catch (IOException e) {
      logFailure(e);
      return false;
    }
  }

  /** Stores {@code content}, unless it exceeds half of the capacity. */
  void put(String key, byte[] content) {
    if (content.length > maxBytes / 2 || !isUsable()) {
      return;
    }
    try {
      byte[] entry = Arrays.copyOf(computeChecksum(key, content), DIGEST_BYTES + content.length);
      System.arraycopy(content, 0, entry, DIGEST_BYTES, content.length);
      Path partialFile = Files.createTempFile(directory, key, ".partial");
      try {
        Files.move(
            Files.write(partialFile, entry),
            directory.resolve(key),
            StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partialFile);
      }
      eviction.recordAddition(entry.length);
    } catch (IOException e) {
      logFailure(e);
    }
  }

  private static void logFailure(Exception failure) {
    System.getLogger("dev.cleat")
        .log(System.Logger.Level.DEBUG, "The program cache failed", failure);
  }

  private static byte[] computeChecksum(String key, byte[] content) {
    MessageDigest digest = createSha256Digest();
    digest.update(key.getBytes(StandardCharsets.UTF_8));
    return digest.digest(content);
  }

  private static MessageDigest createSha256Digest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256.", e);
    }
  }

  private static Path findUserDirectory() {
    return findPathInEnvironment("CLEAT_CACHE")
        .orElseGet(() ->
            findPathInEnvironment("XDG_CACHE_HOME")
                .or(() -> findPathInEnvironment("LOCALAPPDATA"))
                .orElse(Path.of(System.getProperty("user.home"), ".cache"))
                .resolve("cleat"))
        .toAbsolutePath();
  }

  private static Optional<Path> findPathInEnvironment(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isBlank()).map(Path::of);
  }
}
