package dev.cleat.internal.driver.os;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Bounds a cache directory by deleting its least recently used entries. An entry is a file or a
 * directory tree. Other processes may add and delete entries at any time, so this class uses {@link
 * File}, which reports a missing file as an empty one.
 */
public final class CacheEviction {
  private record Entry(File root, long bytes, long lastModifiedMillis) {}

  private static final int MAX_ENTRY_COUNT = 4096;

  /** The number of scans per {@code maxBytes} bytes added. */
  private static final int SCANS_PER_TURNOVER = 64;

  private final Supplier<List<File>> listEntries;
  private final long maxBytes;
  private final long minAgeMillis;

  /** The bytes added since the last scan. It starts at random, so that short processes scan too. */
  private long unscannedBytes;

  /**
   * Creates the policy for one directory.
   *
   * @param minAgeMillis entries that changed more recently than this may be in use, and are kept
   */
  public CacheEviction(Supplier<List<File>> listEntries, long maxBytes, long minAgeMillis) {
    this.listEntries = listEntries;
    this.maxBytes = maxBytes;
    this.minAgeMillis = minAgeMillis;
    this.unscannedBytes = ThreadLocalRandom.current().nextLong(maxBytes / SCANS_PER_TURNOVER + 1);
  }

  /** The files of a directory whose names match a regular expression. A missing one has none. */
  public static List<File> listFiles(File directory, String regex) {
    Pattern pattern = Pattern.compile(regex);
    File[] files = directory.listFiles((_, name) -> pattern.matcher(name).matches());
    return files == null ? List.of() : List.of(files);
  }

  /**
   * Records a new entry of {@code bytes} bytes. Scanning a full cache is slow, so only some of
   * these calls evict.
   */
  public synchronized void recordAddition(long bytes) {
    unscannedBytes += Math.max(bytes, maxBytes / MAX_ENTRY_COUNT);
    if (unscannedBytes >= maxBytes / SCANS_PER_TURNOVER) {
      unscannedBytes = 0;
      evictBeyond(maxBytes);
    }
  }

  /** Deletes all but the most recently used entries that fit in {@code retainedBytes}. */
  public void evictBeyond(long retainedBytes) {
    List<Entry> entries =
        listEntries.get().stream()
            .map(CacheEviction::measureEntry)
            .sorted(Comparator.comparingLong(Entry::lastModifiedMillis).reversed())
            .toList();
    long totalBytes = 0;
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      totalBytes += entry.bytes;
      // The entry is measured again, since another process may have used it during the scan.
      if ((totalBytes > retainedBytes || i >= MAX_ENTRY_COUNT)
          && measureEntry(entry.root).lastModifiedMillis
              <= System.currentTimeMillis() - minAgeMillis) {
        deleteTree(entry.root);
      }
    }
  }

  private static Entry measureEntry(File root) {
    long bytes = root.length();
    long lastModifiedMillis = root.lastModified();
    for (File child : listChildren(root)) {
      Entry childEntry = measureEntry(child);
      bytes += childEntry.bytes;
      lastModifiedMillis = Math.max(lastModifiedMillis, childEntry.lastModifiedMillis);
    }
    return new Entry(root, bytes, lastModifiedMillis);
  }

  private static void deleteTree(File root) {
    listChildren(root).forEach(CacheEviction::deleteTree);
    var _ = root.delete();
  }

  private static List<File> listChildren(File file) {
    return Files.isDirectory(file.toPath(), LinkOption.NOFOLLOW_LINKS)
        ? listFiles(file, "(?s).*")
        : List.of();
  }
}
