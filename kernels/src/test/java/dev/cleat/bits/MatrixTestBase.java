package dev.cleat.bits;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Runs each test in its own scope of a shared context, and provides seeded random matrices. */
public abstract class MatrixTestBase {
  /** One context for the CPU variants and one for the GPU variants, so kernels are built once. */
  private static final Map<Boolean, Context> CONTEXTS = new HashMap<>();

  protected final SplittableRandom random = new SplittableRandom(2027);
  protected Context cl;
  private Scope scope;

  /** Whether to test the CPU variants of the kernels. By default, the device decides. */
  protected boolean usesCpuVariants() {
    return DeviceCapabilities.detect(Device.preferred()).prefersCpuKernels();
  }

  @BeforeEach
  protected void openScope() {
    cl = CONTEXTS.computeIfAbsent(usesCpuVariants(), TestContexts::open);
    scope = cl.scope();
  }

  @AfterEach
  protected void closeScope() {
    if (scope != null) {
      scope.close();
      cl.finish();
    }
  }

  /** Returns a random matrix with a density of one half. */
  protected ReferenceMatrix createRandom(int rows, int columns) {
    return ReferenceMatrix.ofRandom(random, rows, columns, 0.5);
  }

  /** Sets all bits of the pooled block that the next matrix of this shape is likely to receive. */
  protected void poisonPool(long rows, long columns) {
    cl.uninitialized(Type.LONG, rows * BitLayout.computeStride(columns)).fill(-1L).close();
  }

  /** Returns a target with all bits set, including the padding, to expose unwritten words. */
  protected BitMatrix createPoisoned(long rows, long columns) {
    return BitMatrix.wrap(
        DeviceMatrix.create(
            cl, rows, columns, matrix -> matrix.buffer().reinterpret(Type.LONG).fill(-1L)));
  }
}
