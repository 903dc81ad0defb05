package dev.cleat.tensor;

import dev.cleat.Context;
import dev.cleat.kernels.internal.device.Fp64;
import java.util.Arrays;

/** One context for all tensor tests, so that they share builds. */
abstract class TensorTestBase {
  static final Context CL = Context.open();

  static final boolean HAS_DOUBLES = Fp64.isSupported(CL.device());

  /** Returns a float tensor of 1, 2, 3 and so on. */
  static Tensor createSequence(long... shape) {
    float[] values = new float[(int) Arrays.stream(shape).reduce(1, Math::multiplyExact)];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) (i + 1);
    }
    return Tensor.of(CL, values).reshape(shape);
  }
}
