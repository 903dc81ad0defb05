package dev.cleat.clj.compiler;

import dev.cleat.Type;
import dev.cleat.clj.semantics.DeviceFunction;
import dev.cleat.clj.semantics.Elements;
import dev.cleat.clj.semantics.Emitter;
import dev.cleat.clj.semantics.IntegerRange;
import dev.cleat.clj.semantics.Numeric;
import dev.cleat.clj.semantics.Scalar;
import dev.cleat.clj.semantics.Value;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.ScalarType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A function that is applied to each element of some buffers: all that determines its code.
 *
 * @param function the function
 * @param operands the source of each of its arguments
 * @param elementTypes the type of each operand that is an {@link InputType.Element}
 */
record ElementFunction(
    InputType.ClosureOf function, List<InputType> operands, List<Type<?>> elementTypes) {
  /** No device's memory has more elements. */
  static final long MAX_INDEX = (1L << 48) - 1;

  /** Returns the input types of a call, and appends its arguments to {@code arguments}. */
  static ElementFunction of(
      Closure function, List<?> operands, List<Type<?>> elementTypes, List<Object> arguments) {
    List<InputType> operandTypes = InputType.ofEach(operands, arguments);
    return new ElementFunction(
        InputType.ofClosure(function, arguments), operandTypes, List.copyOf(elementTypes));
  }

  /** Returns the result of {@code compiler} with an emitter of the appropriate precision. */
  <T> T compile(Function<Emitter, T> compiler) {
    return Precision.compile(
        function.form(),
        Emitter.Target.FUNCTION,
        hasInput(ScalarType.FLOAT) && !hasInput(ScalarType.DOUBLE),
        compiler);
  }

  /** Creates the binder for the function's arguments. */
  InputBinder createBinder(Emitter emitter) {
    // Code without floats takes every integer as a long, so that it has one build for all values.
    boolean usesFloats = hasInput(ScalarType.FLOAT) || hasScalarFloat();
    return new InputBinder(emitter, usesFloats ? IntegerRange.FLOAT_PRECISION : 0);
  }

  /** Emits the call for {@code index} and the scalars of each element, and returns its result. */
  Value emitCall(
      Emitter emitter, InputBinder binder, List<List<Expression>> elements, Expression index) {
    Iterator<Type<?>> types = elementTypes.iterator();
    Iterator<List<Expression>> scalars = elements.iterator();
    List<Value> values = new ArrayList<>();
    for (InputType operand : operands) {
      values.add(
          switch (operand) {
            case InputType.Element(var kinds) -> {
              Value element = Elements.fromScalars(emitter, types.next(), scalars.next());
              yield kinds == null
                  ? element
                  : Scalar.of(kinds, Scalar.toCondition(element).truth(), null);
            }
            case InputType.Index(var bound) ->
                Scalar.ofNumber(
                    Numeric.ofInteger(index, InputBinder.getIndexRange(MAX_INDEX, bound)));
            default -> binder.bind(operand, "operand");
          });
    }
    try {
      return DeviceFunction.invoke(emitter, binder.bind(function, "function"), values);
    } catch (FormLowering.UnreachableException _) {
      throw emitter.createError("it always throws.");
    }
  }

  /** Returns the types of the elements and of the closed-over buffers. */
  List<Type<?>> getInputTypes(InputBinder binder) {
    return Stream.concat(elementTypes.stream(), binder.getParameterTypes().stream()).toList();
  }

  private boolean hasInput(ScalarType type) {
    return elementTypes.stream().anyMatch(t -> ElementLayout.of(t).getFieldTypes().contains(type))
        || InputType.flatten(function).anyMatch(input -> input.isArrayOf(type));
  }

  private boolean hasScalarFloat() {
    return Stream.concat(operands.stream(), InputType.flatten(function))
        .anyMatch(InputType.ScalarOf.FLOAT::equals);
  }
}
