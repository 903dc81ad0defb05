package dev.cleat.internal.launch;

import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.launch.KernelArgument.BytesArgument;
import dev.cleat.internal.launch.KernelArgument.NullArgument;
import dev.cleat.internal.launch.KernelArgument.ScalarArgument;
import dev.cleat.internal.range.launch.LaunchProof;
import dev.cleat.internal.range.launch.LaunchValues;
import dev.cleat.internal.range.launch.ProofResult;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a kernel's {@link LaunchProof} for its launches. It presents each launch through its
 * own fields, so that an evaluation allocates nothing. It is thread-safe.
 */
final class LaunchProver implements LaunchValues {
  private static final KernelArgument[] NO_ARGUMENTS = {};

  private final LaunchProof proof;

  // The launch that is being evaluated. Guarded by this.
  private @Nullable NdRange range;
  private long[] localSize = {};
  private KernelArgument[] arguments = NO_ARGUMENTS;
  private @Nullable Object[] values = NO_ARGUMENTS;

  LaunchProver(LaunchProof proof) {
    this.proof = proof;
  }

  /** Returns the same instance as the last call did, unless the result differs. */
  synchronized ProofResult evaluate(
      NdRange launchRange,
      long[] launchLocalSize,
      KernelArgument[] launchArguments,
      @Nullable Object[] launchValues) {
    range = launchRange;
    localSize = launchLocalSize;
    arguments = launchArguments;
    values = launchValues;
    try {
      return proof.evaluate(this);
    } finally {
      // A kernel must not keep the buffers of its last launch reachable.
      arguments = NO_ARGUMENTS;
      values = NO_ARGUMENTS;
    }
  }

  @Override
  public int getDimensionCount() {
    return localSize.length;
  }

  @Override
  public long getGlobalOffset(int dimension) {
    return Objects.requireNonNull(range).offset()[dimension];
  }

  @Override
  public long getGlobalSize(int dimension) {
    return Objects.requireNonNull(range).globalSize()[dimension];
  }

  @Override
  public long getLocalSize(int dimension) {
    return localSize[dimension];
  }

  @Override
  public long getInteger(int parameter, int byteOffset, int byteCount) {
    if (arguments[parameter] instanceof ScalarArgument scalar) {
      return scalar.bits();
    }
    byte[] littleEndian = ((BytesArgument) arguments[parameter]).bytes();
    long bits = 0;
    for (int i = byteCount - 1; i >= 0; i--) {
      bits = bits << Byte.SIZE | Byte.toUnsignedLong(littleEndian[byteOffset + i]);
    }
    return bits;
  }

  @Override
  public long getByteSize(int parameter) {
    return arguments[parameter].getAccessibleBytes();
  }

  @Override
  public boolean isNull(int parameter) {
    return arguments[parameter] instanceof NullArgument;
  }

  @Override
  public long getImageSize(int parameter, int axis) {
    ImageStorage<?> image =
        Objects.requireNonNull(ApiUnwrapper.get().unwrapImage(values[parameter]));
    return image.getShape().getSizes().get(axis);
  }
}
