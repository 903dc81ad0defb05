package dev.cleat.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Range;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Splits a range over two distinct devices, as opposed to two contexts on one device. */
class MultipleDevicesTest {
  private static final int WIDTH = 64;
  private static final int HEIGHT = 4001;
  private static final int LAUNCH_COUNT = 4;

  @Test
  void twoDevicesOfPoclShareARange(@TempDir Path directory) throws Exception {
    assumeTrue(!findPoclDevices().isEmpty(), "no PoCL");
    String driver = findPoclDevices().get(0).name().startsWith("pthread") ? "pthread" : "cpu";
    Path logFile = directory.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                MultipleDevicesTest.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(logFile.toFile());
    builder.environment().put("POCL_DEVICES", driver + " " + driver);
    Process child = builder.start();
    try {
      assertThat(child.waitFor(3, TimeUnit.MINUTES)).isTrue();
      assertThat(child.exitValue()).as(Files.readString(logFile)).isZero();
    } finally {
      child.destroyForcibly();
    }
  }

  @Test
  void theCpuAndTheGpuShareARange() {
    List<Device.Kind> kinds = Device.all().stream().map(Device::kind).toList();
    assumeTrue(kinds.containsAll(List.of(Device.Kind.GPU, Device.Kind.CPU)), "no GPU beside a CPU");
    assertSplitsAcross(Device.select("gpu"), Device.select("cpu"));
  }

  /** Runs in a child JVM, since PoCL reads POCL_DEVICES only once in a process. */
  public static void main(String[] args) {
    assertThat(findPoclDevices()).hasSize(2);
    assertSplitsAcross(findPoclDevices().get(0), findPoclDevices().get(1));
  }

  private static List<Device> findPoclDevices() {
    return Device.all().stream()
        .filter(device -> device.platform().name().contains("Portable Computing Language"))
        .toList();
  }

  private static void assertSplitsAcross(Device first, Device second) {
    try (Context firstContext = Context.open(first);
        Context secondContext = Context.open(second)) {
      SplitKernel split =
          SplitKernel.of(
              firstContext.kernel(
                  """
                  kernel void add_mirror(global const int* in, global int* out) {
                    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
                    out[i] += in[get_global_size(0) * get_global_size(1) - 1 - i];
                  }\
                  """),
              List.of(firstContext, secondContext));
      int[] in = IntStream.range(0, WIDTH * HEIGHT).toArray();
      int[] out = new int[in.length];
      List<Double> initialShares = split.shares();
      for (int i = 0; i < LAUNCH_COUNT; i++) {
        split.run(Range.of(WIDTH, HEIGHT), in, out);
      }
      assertThat(out)
          .isEqualTo(IntStream.of(in).map(i -> LAUNCH_COUNT * (in.length - 1 - i)).toArray());
      DeviceGroup.of(List.of(firstContext, secondContext))
          .parallelFor(Range.of(in.length), i -> out[i] -= LAUNCH_COUNT * in[in.length - 1 - i]);
      assertThat(out).containsOnly(0);
      assertThat(split.shares()).isNotEqualTo(initialShares);
      assertThat(List.of(firstContext, secondContext))
          .allMatch(context -> context.memory().peakBytes() > 0);
    }
  }
}
