package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.Type;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.tensor.graph.ElementFunction;
import dev.cleat.kernels.internal.tensor.graph.UserFunction;
import java.util.List;

/**
 * One step of a fused kernel, without sizes or values. Operands are the positions of earlier
 * instructions, and {@code access} is the position of an {@link Access}.
 */
public sealed interface Instruction {
  /** Returns the type of the result. */
  ScalarType getType();

  default List<Integer> operands() {
    return List.of();
  }

  /** Reads an element. */
  record Load(Type<?> elementType, int access) implements Instruction {
    @Override
    public ScalarType getType() {
      return ElementFunction.getComputeType(elementType);
    }
  }

  /** Reads the element that is {@code displacement} elements beyond the access's. */
  record Gather(Type<?> elementType, int access, int displacement) implements Instruction {
    @Override
    public ScalarType getType() {
      return ElementFunction.getComputeType(elementType);
    }

    @Override
    public List<Integer> operands() {
      return List.of(displacement);
    }
  }

  /** The address of an access that has no buffer. */
  record Position(int access) implements Instruction {
    @Override
    public ScalarType getType() {
      return ScalarType.LONG;
    }
  }

  /** The next scalar argument. */
  record Scalar(ScalarType type) implements Instruction {
    @Override
    public ScalarType getType() {
      return type;
    }
  }

  /** Applies a function. */
  record Apply(ElementFunction function, List<Integer> operands) implements Instruction {
    @Override
    public ScalarType getType() {
      return function.getBody().type();
    }
  }

  /** Calls a user's function. */
  record Call(UserFunction function, List<Integer> operands) implements Instruction {
    @Override
    public ScalarType getType() {
      return function.resultType();
    }
  }

  /**
   * Reduces {@code operand}.
   *
   * @param positionAccess the access that numbers the elements for argmin and argmax, or -1
   * @param innerLoop the inner dimension that a work-item reduces alone, or {@link #NO_INNER_LOOP}
   *     to reduce the kernel's reduced dimensions
   */
  record Reduce(Accumulator accumulator, int operand, int positionAccess, int innerLoop)
      implements Instruction {
    public static final int NO_INNER_LOOP = -1;

    @Override
    public ScalarType getType() {
      return accumulator.operator().findsPosition() ? ScalarType.LONG : accumulator.type();
    }

    @Override
    public List<Integer> operands() {
      return List.of(operand);
    }
  }

  /** Writes {@code operand} to an output. */
  record Store(Type<?> elementType, int access, int operand) implements Instruction {
    @Override
    public ScalarType getType() {
      return ElementFunction.getComputeType(elementType);
    }

    @Override
    public List<Integer> operands() {
      return List.of(operand);
    }
  }
}
