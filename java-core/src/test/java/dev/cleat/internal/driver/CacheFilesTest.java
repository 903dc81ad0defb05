package dev.cleat.internal.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files that PoCL and JOCL leave on disk. */
class CacheFilesTest {
  @TempDir Path directory;

  @Test
  void poclsCacheKeepsTheRecentProgramsThatFit() throws IOException {
    Path oldest = createFile("AB/CDEF/add/1-1-1/add.so", Duration.ofDays(3));
    Path leftover = createFile("tempfile-12-34.cl", Duration.ofDays(2));
    Path unrelated = createFile("notes/AB.txt", Duration.ofDays(9));
    Path reused = createFile("AB/GHIJ/program.bc", Duration.ofDays(5));
    createFile("AB/GHIJ/last_accessed", Duration.ofHours(1));
    new PoclCache(directory, 250_000).recordProgram();
    assertThat(directory.resolve("AB/CDEF")).doesNotExist();
    assertThat(oldest).doesNotExist();
    assertThat(leftover).doesNotExist();
    assertThat(reused).exists();
    assertThat(unrelated).exists();
  }

  @Test
  void aProgramThatMayBeCompilingIsKept() throws IOException {
    Path compiling = createFile("AB/CDEF/program.bc", Duration.ZERO);
    new PoclCache(directory, 1000).recordProgram();
    assertThat(compiling).exists();
  }

  @Test
  void onlyJoclsOldRandomlyNamedDllsAreDeleted() throws IOException {
    String prefix = "JOCL_2_0_6-windows-x86_64";
    createFile(prefix + "-" + UUID.randomUUID() + ".dll", Duration.ofDays(1));
    Path recent = createFile(prefix + "-" + UUID.randomUUID() + ".dll", Duration.ZERO);
    Path fixedName = createFile(prefix + ".dll", Duration.ofDays(1));
    JoclLibrary.deleteLeftovers(directory.toFile());
    assertThat(directory.toFile().listFiles())
        .containsExactlyInAnyOrder(recent.toFile(), fixedName.toFile());
  }

  @Test
  void aPlatformWithoutAJoclLibraryIsNotBlamedOnTheTempDirectory() {
    String error = "java.io.IOException: No resource found with name '/lib/JOCL-windows-arm64.dll'";
    assertThat(JoclLibrary.explainFailure(error, directory.toFile()))
        .contains("no native library for")
        .doesNotContain("tmpdir");
  }

  /**
   * Creates a file of 100,000 bytes, and backdates it and its parent directories by {@code age}.
   */
  private Path createFile(String name, Duration age) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    Files.write(file, new byte[100_000]);
    for (Path path = file; !path.equals(directory); path = path.getParent()) {
      Files.setLastModifiedTime(path, FileTime.from(Instant.now().minus(age)));
    }
    return file;
  }
}
