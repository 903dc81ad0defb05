package dev.cleat.kernels.internal.render;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AxisTest {
  @Test
  void ticksAreRoundNumbers() {
    assertThat(new Axis(-0.25, 0.31, false).computeTicks(6).stream().map(Axis.Tick::label))
        .containsExactly("-0.2", "-0.1", "0", "0.1", "0.2", "0.3");
    assertThat(new Axis(0, 3e8, true).computeTicks(3).stream().map(Axis.Tick::label))
        .containsExactly("0", "100M", "200M", "300M");
    assertThat(new Axis(-0.5, 1.5, true).computeTicks(9))
        .containsExactly(new Axis.Tick(0.25, "0"), new Axis.Tick(0.75, "1"));
  }

  @Test
  void endLabelsHaveEnoughDigitsToDiffer() {
    assertThat(LabelFormatter.formatNumberPair(1000.001, 1000.003))
        .containsExactly("1,000.001", "1,000.003");
  }
}
