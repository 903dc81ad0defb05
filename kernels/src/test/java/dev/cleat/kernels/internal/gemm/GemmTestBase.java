package dev.cleat.kernels.internal.gemm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.bits.TestContexts;
import dev.cleat.kernels.internal.device.Fp64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Shares one context for the CPU kernels and one for the GPU kernels, and checks for leaks. */
abstract class GemmTestBase {
  private static final Map<Boolean, Context> CONTEXTS = new HashMap<>();

  final SplittableRandom random = new SplittableRandom(2027);
  private final boolean usesCpuKernels;
  Context cl;
  private Scope scope;

  GemmTestBase(boolean usesCpuKernels) {
    this.usesCpuKernels = usesCpuKernels;
  }

  @BeforeEach
  void openScope() {
    cl = CONTEXTS.computeIfAbsent(usesCpuKernels, TestContexts::open);
    scope = cl.scope();
  }

  @AfterEach
  void closeScope() {
    if (scope != null) {
      scope.close();
      cl.finish();
      assertThat(cl.memory().liveBytes()).isZero();
    }
  }

  void assumeSupported(Type<?> type) {
    assumeTrue(Fp64.isSupported(cl.device()) || !Fp64.isRequiredBy(type), "There is no fp64.");
  }

  void assertProduct(HostOperand left, HostOperand right, Function<Product, Multiplier> selector) {
    try (Scope _ = cl.scope()) {
      Buffer<?> result = Gemm.multiply(left.upload(cl), right.upload(cl), selector);
      assertThat(Objects.deepEquals(result.read(), left.multiply(right)))
          .as("the product of %s and %s is correct", left, right)
          .isTrue();
    }
  }
}
