package dev.cleat.kernels.internal.tensor.graph;

import dev.cleat.internal.ir.ScalarType;
import java.util.List;

/**
 * The OpenCL C of a user's function of scalars, which accesses no memory.
 *
 * @param parameters the name of each input
 * @param body statements that end in a {@code return}
 * @param preludes the functions and includes that the body needs
 * @param canFault whether the body uses {@code uint* fault}
 */
public record UserFunction(
    List<String> parameters,
    List<ScalarType> parameterTypes,
    ScalarType resultType,
    String body,
    List<String> preludes,
    boolean canFault) {}
