package dev.cleat.array;

import dev.cleat.Type;
import java.util.List;

/**
 * The OpenCL C of a {@link Fn}, for arguments of known types. Two instances share a built program
 * if they differ only in the values of their constants.
 *
 * <p>Besides its parameters, the body can use {@code long index}, the element's position in the
 * pipeline's buffers, and {@code uint* fault}. Passing {@code fault} to the functions of {@code
 * dev/cleat/array/exact.h} makes the terminal operation throw. It is declared only if the body or a
 * prelude mentions it, and the terminal operation then waits for the device.
 *
 * @param parameters the names of the arguments, followed by those of the constants
 * @param body statements that end in a {@code return}
 * @param result the type of the returned value
 * @param constants numbers, vectors and structs, which are passed as kernel arguments, and buffers,
 *     which are passed as pointers to their elements
 * @param preludes functions and includes that the body needs; equal ones are emitted once
 */
public record Code(
    List<String> parameters,
    String body,
    Type<?> result,
    List<Type.Value> constants,
    List<String> preludes) {
  /**
   * Makes immutable copies of the lists.
   *
   * @throws NullPointerException if a list or one of its elements is null
   */
  public Code {
    parameters = List.copyOf(parameters);
    constants = List.copyOf(constants);
    preludes = List.copyOf(preludes);
  }
}
