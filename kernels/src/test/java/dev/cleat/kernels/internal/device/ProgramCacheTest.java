package dev.cleat.kernels.internal.device;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Source;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgramCacheTest {
  private final List<String> builtKeys = new ArrayList<>();

  @Test
  void evictsLeastRecentlyUsedProgramWithoutClosingItsKernel() {
    try (Context cl = Context.open()) {
      ProgramCache cache = new ProgramCache(cl, 3);
      getKernel(cache, "a");
      Kernel evicted = getKernel(cache, "b");
      for (String key : List.of("c", "a", "d", "a", "c", "b")) {
        getKernel(cache, key);
      }
      assertThat(builtKeys).containsExactly("a", "b", "c", "d", "b");
      Buffer<int[]> x = cl.buffer(new int[] {41});
      evicted.run(Range.of(1), x);
      assertThat(x.read()).containsExactly(42);
    }
  }

  @Test
  void evictedKernelsAreCollected() {
    try (Context cl = Context.open()) {
      ProgramCache cache = new ProgramCache(cl, 2);
      WeakReference<Kernel> first = new WeakReference<>(getKernel(cache, "first"));
      for (int i = 0; i < 4; i++) {
        getKernel(cache, "key " + i);
      }
      assertThat(first.get()).isNull();
    }
  }

  private Kernel getKernel(ProgramCache cache, String key) {
    return cache.getKernel(
        key,
        () -> {
          builtKeys.add(key);
          return Source.of("kernel void increment(global int* x) { x[0]++; }");
        },
        "increment",
        false);
  }
}
