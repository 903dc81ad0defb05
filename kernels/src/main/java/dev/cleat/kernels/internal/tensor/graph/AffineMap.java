package dev.cleat.kernels.internal.tensor.graph;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An immutable affine function from variables to the indices of a node's axes. A view's variables
 * are its own indices, and a kernel's are its loop counters. Variables of extent 1 have no
 * coefficients, so equal functions have equal maps.
 */
public final class AffineMap {
  private final long[] offsets;

  /** One row for each axis. A row may be shorter than the variable count; the rest is zero. */
  private final long[][] coefficients;

  /** Takes ownership of the arrays. */
  public AffineMap(long[] offsets, long[][] coefficients) {
    this.offsets = offsets;
    this.coefficients = coefficients;
  }

  /** Returns the map in which variable {@code i} is the index of axis {@code i}. */
  public static AffineMap createIdentity(long[] shape) {
    long[][] coefficients = new long[shape.length][shape.length];
    for (int axis = 0; axis < shape.length; axis++) {
      coefficients[axis][axis] = shape[axis] > 1 ? 1 : 0;
    }
    return new AffineMap(new long[shape.length], coefficients);
  }

  /**
   * Returns the map to the row-major position {@code offset + strides . variables} of a node. Only
   * the node's innermost axis is indexed, beyond its size, so the node must be {@linkplain
   * Node#isFlat flat}.
   */
  public static AffineMap createFlat(long[] nodeShape, long offset, long[] strides) {
    long[] offsets = new long[nodeShape.length];
    long[][] coefficients = new long[nodeShape.length][0];
    for (int axis = nodeShape.length - 1; axis >= 0; axis--) {
      if (nodeShape[axis] > 1) {
        offsets[axis] = offset;
        coefficients[axis] = strides;
        break;
      }
    }
    return new AffineMap(offsets, coefficients);
  }

  /** Returns the map that applies {@code inner}, whose axes are this map's variables, first. */
  public AffineMap compose(AffineMap inner) {
    long[] newOffsets = new long[offsets.length];
    long[][] newCoefficients = new long[offsets.length][];
    for (int axis = 0; axis < offsets.length; axis++) {
      newOffsets[axis] = offsets[axis] + inner.getOffset(coefficients[axis]);
      newCoefficients[axis] = inner.getStrides(coefficients[axis], inner.getVariableCount());
    }
    return new AffineMap(newOffsets, newCoefficients);
  }

  /** Returns this map with a new axis, whose index is {@code variable}, or 0 if that is -1. */
  public AffineMap insertAxis(int axis, int variable) {
    long[] newOffsets = new long[offsets.length + 1];
    long[][] newCoefficients = new long[offsets.length + 1][];
    for (int i = 0; i < offsets.length; i++) {
      newOffsets[i < axis ? i : i + 1] = offsets[i];
      newCoefficients[i < axis ? i : i + 1] = coefficients[i];
    }
    newCoefficients[axis] = new long[variable + 1];
    if (variable >= 0) {
      newCoefficients[axis][variable] = 1;
    }
    return new AffineMap(newOffsets, newCoefficients);
  }

  /** Returns the address at which all variables are 0, given the stride of each axis. */
  public long getOffset(long[] axisStrides) {
    long offset = 0;
    for (int axis = 0; axis < axisStrides.length; axis++) {
      offset += axisStrides[axis] * offsets[axis];
    }
    return offset;
  }

  /** Returns the stride of each variable, given the stride of each axis. */
  public long[] getStrides(long[] axisStrides, int variableCount) {
    long[] strides = new long[variableCount];
    for (int axis = 0; axis < axisStrides.length; axis++) {
      for (int variable = 0; variable < coefficients[axis].length; variable++) {
        strides[variable] += axisStrides[axis] * coefficients[axis][variable];
      }
    }
    return strides;
  }

  /** Whether the index of any axis depends on the variable. */
  public boolean dependsOn(int variable) {
    for (long[] row : coefficients) {
      if (variable < row.length && row[variable] != 0) {
        return true;
      }
    }
    return false;
  }

  private int getVariableCount() {
    int count = 0;
    for (long[] row : coefficients) {
      count = Math.max(count, row.length);
    }
    return count;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof AffineMap map) || !Arrays.equals(offsets, map.offsets)) {
      return false;
    }
    for (int axis = 0; axis < offsets.length; axis++) {
      int length = Math.max(coefficients[axis].length, map.coefficients[axis].length);
      for (int variable = 0; variable < length; variable++) {
        if (getCoefficient(axis, variable) != map.getCoefficient(axis, variable)) {
          return false;
        }
      }
    }
    return true;
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(offsets);
  }

  private long getCoefficient(int axis, int variable) {
    return variable < coefficients[axis].length ? coefficients[axis][variable] : 0;
  }
}
