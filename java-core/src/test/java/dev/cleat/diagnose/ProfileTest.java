package dev.cleat.diagnose;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import dev.cleat.Buffer;
import dev.cleat.CommandQueue;
import dev.cleat.DeviceTestBase;
import dev.cleat.Event;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Step;
import dev.cleat.Step.Kind;
import dev.cleat.Type;
import dev.cleat.internal.util.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProfileTest extends DeviceTestBase {
  private static final int LENGTH = 3 << 20;

  @Test
  void everyKernelAndTransferIsOneStepWithItsByteCount() {
    Kernel saxpy = cl.kernel(SAXPY_SOURCE);
    Profile profile =
        Profile.of(
            cl,
            () -> {
              Buffer<float[]> x = cl.buffer(new float[LENGTH]);
              Buffer<float[]> y = cl.uninitialized(Type.FLOAT, LENGTH).fill(1);
              saxpy.run(Range.of(LENGTH), 2, x, y);
              saxpy.run(Range.of(LENGTH), 2, y, y);
              y.copyTo(x);
              x.slice(0, 100).read();
            });
    String label = "float[" + LENGTH + "]";
    assertThat(profile.steps())
        .extracting(Step::kind, Step::name, Step::bytes)
        .containsExactly(
            tuple(Kind.UPLOAD, label, 4L * LENGTH),
            tuple(Kind.FILL, label, 4L * LENGTH),
            tuple(Kind.KERNEL, "saxpy", 8L * LENGTH),
            tuple(Kind.KERNEL, "saxpy", 4L * LENGTH),
            tuple(Kind.COPY, label, 4L * LENGTH),
            tuple(Kind.DOWNLOAD, label, 400L));
    Duration previousEnd = Duration.ZERO;
    for (Step step : profile.steps()) {
      assertThat(step.start()).isGreaterThanOrEqualTo(previousEnd);
      assertThat(step.duration()).isPositive();
      previousEnd = step.start().plus(step.duration());
    }
    assertThat(profile.totals())
        .filteredOn(total -> total.kind() == Kind.KERNEL)
        .extracting(Profile.Total::count, Profile.Total::bytes)
        .containsExactly(tuple(2L, 12L * LENGTH));
    assertThat(profile.toString()).containsPattern("kernel +saxpy +2 .* 36.0 MiB .*B/s");
  }

  @Test
  void stepsRecordTheirQueueAndEventsKeepTheirDuration() {
    Kernel add = cl.kernel(ADD_SOURCE);
    Buffer<int[]> x = cl.buffer(new int[LENGTH]);
    CommandQueue secondQueue = cl.newQueue();
    List<Event> events = new ArrayList<>();
    List<Step> steps =
        cl.trace(() -> {
          events.add(secondQueue.submit(() -> add.run(Range.of(LENGTH), x, 1)));
          add.run(Range.of(LENGTH), x, 1);
          x.readAsync().join();
        });
    assertThat(steps)
        .extracting(Step::kind, Step::queue)
        .containsExactly(
            tuple(Kind.KERNEL, 1),
            tuple(Kind.KERNEL, 0),
            tuple(Kind.COPY, 0),
            tuple(Kind.DOWNLOAD, 2));
    assertThat(events.get(0).duration()).isEqualTo(steps.get(0).duration());
  }

  @Test
  void tracesNestAndRecordThousandsOfSteps() {
    Kernel add = cl.kernel(ADD_SOURCE);
    Buffer<int[]> x = cl.buffer(new int[1]);
    List<Step> inner = new ArrayList<>();
    List<Step> outer =
        cl.trace(() -> {
          for (int i = 0; i < 3000; i++) {
            add.run(Range.of(1), x, 1);
          }
          inner.addAll(cl.trace(() -> add.run(Range.of(1), x, 1)));
        });
    assertThat(inner).hasSize(1);
    assertThat(outer).hasSize(3001);
    assertThat(x.read()).containsExactly(3001);
  }

  @Test
  void exceptionInTheBodyEndsTheTrace() {
    Buffer<int[]> x = cl.buffer(new int[4]);
    assertThatIllegalStateException()
        .isThrownBy(() ->
            cl.trace(() -> {
              x.fill(7);
              throw new IllegalStateException();
            }));
    assertThat(x.read()).containsOnly(7);
    assertThat(Profile.of(cl, () -> {}).toString()).startsWith("0 steps took 0 ns");
  }

  @Test
  void tablesAlignNumbersToTheRight() {
    List<List<String>> rows =
        List.of(
            List.of("a", Units.formatDuration(Duration.ofNanos(999_600))),
            List.of("long name", Units.formatDuration(Duration.ofNanos(12))));
    assertThat(new Table(List.of("name", "time"), rows))
        .hasToString("name          time\na          1.00 ms\nlong name    12 ns");
  }
}
