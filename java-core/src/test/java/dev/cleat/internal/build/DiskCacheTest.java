package dev.cleat.internal.build;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Buffer;
import dev.cleat.ChildJvm;
import dev.cleat.Context;
import dev.cleat.Program;
import dev.cleat.Range;
import dev.cleat.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskCacheTest {
  @TempDir Path directory;

  static final class BuildAndRun {
    public static void main(String[] args) {
      try (Context cl = Context.open()) {
        Program program =
            cl.program("kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }");
        Buffer<int[]> x = cl.buffer(Type.INT, 1);
        program.kernel().run(Range.of(1), x, 42);
        System.out.println("cached " + program.isFromCache() + ", " + x);
      }
    }
  }

  @Test
  void processesShareTheCacheAndRebuildCorruptEntries() throws Exception {
    List<ChildJvm> concurrentBuilds = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      concurrentBuilds.add(createBuildProcess(directory).start());
    }
    for (ChildJvm child : concurrentBuilds) {
      assertThat(child.awaitOutput()).contains("[42]");
    }
    assertThat(createBuildProcess(directory).awaitOutput()).contains("cached true, int[1] [42]");
    Path entry = getOnlyFile(directory.resolve("programs"));
    Files.write(entry, Arrays.copyOf(Files.readAllBytes(entry), (int) Files.size(entry) / 2));
    assertThat(createBuildProcess(directory).awaitOutput()).contains("cached false, int[1] [42]");
  }

  @Test
  void programsBuildWithoutAUsableCacheDirectory() throws Exception {
    assertThat(createBuildProcess(Files.createFile(directory.resolve("file"))).awaitOutput())
        .contains("cached false, int[1] [42]");
  }

  @Test
  void corruptOrRenamedEntryIsAMiss() throws IOException {
    DiskCache cache = new DiskCache(directory.resolve("c"), 1000);
    String key = DiskCache.computeKey("a", "bc");
    cache.put(key, new byte[] {1, 2, 3});
    assertThat(cache.get(key).orElseThrow()).containsExactly(1, 2, 3);
    Path entry = getOnlyFile(directory.resolve("c"));
    Files.copy(entry, entry.resolveSibling(DiskCache.computeKey("ab", "c")));
    assertThat(cache.get(DiskCache.computeKey("ab", "c"))).isEmpty();
    byte[] original = Files.readAllBytes(entry);
    for (int i = 0; i < original.length; i++) {
      Files.write(entry, Arrays.copyOf(original, i));
      assertThat(cache.get(key)).isEmpty();
      byte[] flipped = original.clone();
      flipped[i] ^= 1;
      Files.write(entry, flipped);
      assertThat(cache.get(key)).isEmpty();
    }
  }

  @Test
  void leastRecentlyUsedEntriesAreEvicted() throws IOException {
    DiskCache cache = new DiskCache(directory.resolve("c"), 1000);
    for (String name : List.of("old", "used")) {
      cache.put(DiskCache.computeKey(name), new byte[400]);
      Files.setLastModifiedTime(
          directory.resolve("c").resolve(DiskCache.computeKey(name)), FileTime.fromMillis(0));
    }
    assertThat(cache.get(DiskCache.computeKey("used"))).isPresent();
    cache.put(DiskCache.computeKey("new"), new byte[400]);
    assertThat(
            Stream.of("old", "used", "new")
                .filter(name -> cache.get(DiskCache.computeKey(name)).isPresent()))
        .containsExactly("used", "new");
  }

  @Test
  void directoryAccessibleToOtherUsersIsNotUsed() throws IOException {
    Path cacheDirectory = directory.resolve("c");
    DiskCache cache = new DiskCache(cacheDirectory, 1000);
    cache.put(DiskCache.computeKey("k"), new byte[1]);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(cacheDirectory)))
        .isEqualTo("rwx------");
    Files.setPosixFilePermissions(cacheDirectory, PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThat(cache.get(DiskCache.computeKey("k"))).isEmpty();
    assertThat(cache.isUsable()).isFalse();
  }

  private static ChildJvm createBuildProcess(Path cache) {
    return new ChildJvm(BuildAndRun.class).withEnvironmentVariable("CLEAT_CACHE", cache);
  }

  private static Path getOnlyFile(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      List<Path> entries = files.toList();
      assertThat(entries).hasSize(1);
      return entries.getFirst();
    }
  }
}
