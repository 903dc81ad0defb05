package dev.cleat.kernels.internal.plot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.cleat.Step;
import dev.cleat.diagnose.Profile;
import dev.cleat.kernels.internal.render.Figure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class TimelinePlotTest {
  @Test
  void aggregationPreservesTheUtilizationOfAQueue() {
    SplittableRandom random = new SplittableRandom(6);
    List<Step> steps = new ArrayList<>();
    // Each of the 16 queues is busy for 4 of every 16 microseconds.
    for (int i = 0; i < 100_000; i++) {
      String name = "k" + random.nextInt(20);
      Duration start = Duration.ofNanos(1000L * i);
      steps.add(new Step(Step.Kind.KERNEL, name, i % 16, start, Duration.ofNanos(4000), 0));
    }
    Figure figure = TimelinePlot.createFigure(new Profile(steps, Duration.ofSeconds(1)));
    double[][] buckets = ((TimelinePlot) figure.panels().getFirst()).computeUtilization(50)[3];
    assertThat(Arrays.stream(buckets).mapToDouble(bucket -> Arrays.stream(bucket).sum()))
        .allSatisfy(utilization -> assertThat(utilization).isCloseTo(0.25, within(0.005)));
  }
}
