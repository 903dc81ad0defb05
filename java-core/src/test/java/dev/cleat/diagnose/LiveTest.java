package dev.cleat.diagnose;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.MemoryUse;
import java.util.List;
import org.junit.jupiter.api.Test;

class LiveTest {
  @Test
  void rowsAreSortedByTheTotalSizeOfEqualBuffers() {
    MemoryUse.Entry large = new MemoryUse.Entry("int[3]", 12);
    MemoryUse.Entry small = new MemoryUse.Entry("int[2]", 8);
    assertThat(new Live(List.of(large, small, small), 0, 100).table().rows())
        .containsExactly(List.of("int[2]", "2", "16 B"), List.of("int[3]", "1", "12 B"));
  }
}
