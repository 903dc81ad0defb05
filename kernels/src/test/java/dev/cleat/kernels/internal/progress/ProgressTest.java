package dev.cleat.kernels.internal.progress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.bits.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private final List<String> reports = new ArrayList<>();
  private final Progress listener =
      (operation, fraction) -> reports.add(operation + " " + fraction);
  private long nowNanos;

  @Test
  void longOperationReportsFractionsAndCompletion() {
    listener.during(() -> simulateOperation("long", ProgressTracker.REPORT_INTERVAL.toNanos() / 2));
    assertThat(reports).containsExactly("long 0.5", "long 0.999", "long 1.0");
  }

  @Test
  void shortOperationReportsNothing() {
    listener.during(() -> simulateOperation("short", 1000));
    assertThat(reports).isEmpty();
  }

  @Test
  void onlyTheOutermostOperationReports() {
    listener.during(() -> {
      try (ProgressTracker outer = new ProgressTracker("outer", 2, () -> nowNanos)) {
        simulateOperation("inner", ProgressTracker.REPORT_INTERVAL.toNanos());
        outer.advance(1);
      }
      return null;
    });
    assertThat(reports).containsExactly("outer 0.5", "outer 1.0");
  }

  @Test
  void defaultListenerAppliesOnlyOutsideDuring() {
    listener.makeDefault();
    try {
      Progress.silent()
          .during(() -> simulateOperation("scoped", ProgressTracker.REPORT_INTERVAL.toNanos()));
      simulateOperation("default", ProgressTracker.REPORT_INTERVAL.toNanos());
    } finally {
      Progress.bar().makeDefault();
    }
    assertThat(reports).hasSize(5).allMatch(report -> report.startsWith("default"));
  }

  @Test
  void interruptCancelsTheOperationAndStaysSet() {
    try (ProgressTracker tracker = ProgressTracker.start("closure", 1)) {
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> tracker.advance(1))
          .isInstanceOf(CancellationException.class)
          .hasMessageContaining("closure");
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void barSkipsTheFirstReportsAndIsErasedAtTheEnd() {
    Progress bar = new ProgressBar(reports::add);
    for (int i = 0; i <= ProgressBar.SKIPPED_REPORT_COUNT; i++) {
      bar.update("rank", 0.5);
    }
    bar.update("rank", 1);
    String line = "rank [###############---------------] 50%";
    assertThat(reports).containsExactly("\r" + line, "\r" + " ".repeat(line.length()) + "\r");
  }

  private String simulateOperation(String operation, long nanosPerStep) {
    try (ProgressTracker tracker = new ProgressTracker(operation, 4, () -> nowNanos)) {
      for (int step = 0; step < 4; step++) {
        nowNanos += nanosPerStep;
        tracker.advance(1);
      }
    }
    return operation;
  }
}
