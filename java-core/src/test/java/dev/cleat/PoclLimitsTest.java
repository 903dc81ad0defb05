package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cleat throws where PoCL would abort for lack of a resource. Each test runs in a child JVM. */
class PoclLimitsTest {
  /** Exhausts a resource between launches, and then frees it. */
  static final class ExhaustResource {
    public static void main(String[] args) throws Exception {
      Path directory = Path.of(args[1]);
      try (Context cl = Context.open()) {
        Buffer<int[]> x = cl.buffer(Type.INT, 8);
        Kernel add = cl.kernel(DeviceTestBase.ADD_SOURCE);
        add.run(Range.of(8).local(1), x, 1);
        cl.finish();
        try (var _ =
            args[0].equals("disk") ? fillDisk(directory) : exhaustMemoryMappings(directory)) {
          runAndPrintOutcome(() -> add.run(Range.of(4).local(1), x, 1), x);
          runAndPrintOutcome(() -> add.run(Range.of(8).local(2), x, 1), x);
          runAndPrintOutcome(() -> cl.kernel(DeviceTestBase.SAXPY_SOURCE), x);
        }
        runAndPrintOutcome(() -> add.run(Range.of(8).local(2), x, 1), x);
      }
    }

    private static void runAndPrintOutcome(Runnable action, Buffer<int[]> x) {
      try {
        action.run();
        System.out.println("result " + x.get(0));
      } catch (CleatException e) {
        System.out.println(e.getMessage());
      }
    }

    /** Closing the result deletes all files, those of PoCL included. */
    private static AutoCloseable fillDisk(Path directory) throws IOException {
      try (OutputStream out = Files.newOutputStream(directory.resolve("filler"))) {
        out.write(new byte[(int) directory.toFile().getUsableSpace()]);
      }
      return () -> {
        try (Stream<Path> files = Files.walk(directory)) {
          files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
        }
      };
    }

    @SuppressWarnings("MustBeClosedChecker") // The caller closes the arena.
    private static AutoCloseable exhaustMemoryMappings(Path directory) throws IOException {
      Arena arena = Arena.ofConfined();
      long availableCount =
          getMaxMappingCount() - Files.readAllLines(Path.of("/proc/self/maps")).size();
      try (FileChannel channel =
          FileChannel.open(Files.write(directory.resolve("page"), new byte[1]))) {
        for (long i = 0; i < availableCount - 300; i++) {
          channel.map(FileChannel.MapMode.READ_ONLY, 0, 1, arena);
        }
      }
      return arena;
    }
  }

  /** Builds a program of three kernels, and launches one. */
  static final class LaunchOneOfThreeKernels {
    public static void main(String[] args) {
      try (Context cl = Context.open()) {
        Buffer<int[]> x = cl.buffer(Type.INT, 1);
        cl.kernel(
                DeviceTestBase.ADD_SOURCE
                    + DeviceTestBase.SAXPY_SOURCE
                    + DeviceTestBase.SLOW_SOURCE,
                "add")
            .run(Range.of(1), x, 42);
        System.out.println("result " + x.get(0));
      }
    }
  }

  @TempDir Path directory;

  @BeforeEach
  void assumePocl() {
    assumeTrue(
        DeviceTestBase.assumeCpuDevice().nativeDevice.quirks.isPocl(),
        "the CPU's driver is not PoCL");
  }

  @Test
  void aCacheDiskThatIsFullAtTheStartIsAvoided(@TempDir Path tempDirectory) throws Exception {
    ChildJvm child =
        new ChildJvm(LaunchOneOfThreeKernels.class, "-Djava.io.tmpdir=" + tempDirectory)
            .withCpuDevice();
    assertThat(useDirectoryForCaches(child).withTmpfs(directory, "size=120k").awaitOutput())
        .contains("result 42");
    // Only the kernel that was launched has been compiled to machine code.
    try (Stream<Path> files = Files.walk(tempDirectory)) {
      assertThat(
              files.map(file -> file.getFileName().toString()).filter(name -> name.endsWith(".so")))
          .containsExactly("add.so");
    }
  }

  @Test
  void aCacheDiskThatFillsUpThrowsUntilThereIsSpace() throws Exception {
    ChildJvm child =
        new ChildJvm(ExhaustResource.class, "disk", directory.toString()).withCpuDevice();
    assertThat(useDirectoryForCaches(child).withTmpfs(directory, "size=24m").awaitOutput().lines())
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo("result 2"),
            line -> assertThat(line).contains(directory.toString(), "the disk is full"),
            line -> assertThat(line).contains(directory.toString(), "the disk is full"),
            line -> assertThat(line).isEqualTo("result 3"));
  }

  @Test
  void pocl3ThrowsBeforeItRunsOutOfMappings() throws Exception {
    assumeTrue(
        DeviceTestBase.assumeCpuDevice().nativeDevice.quirks.isPocl(0, 3),
        "later versions unload their kernels");
    assumeTrue(getMaxMappingCount() < 2_000_000, "vm.max_map_count is too high to reach");
    assertThat(
            new ChildJvm(ExhaustResource.class, "maps", directory.toString())
                .withCpuDevice()
                .awaitOutput()
                .lines())
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo("result 2"),
            line -> assertThat(line).contains("cannot load the kernel add", "vm.max_map_count"),
            line -> assertThat(line).isEqualTo("result 2"),
            line -> assertThat(line).isEqualTo("result 3"));
  }

  private ChildJvm useDirectoryForCaches(ChildJvm child) {
    return child
        .withEnvironmentVariable("CLEAT_CACHE", directory.resolve("cleat"))
        .withEnvironmentVariable("POCL_CACHE_DIR", directory.resolve("pocl"));
  }

  private static long getMaxMappingCount() throws IOException {
    return Long.parseLong(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).getFirst());
  }
}
