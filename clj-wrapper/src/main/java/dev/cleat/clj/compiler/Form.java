package dev.cleat.clj.compiler;

import dev.cleat.clj.semantics.Position;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A Clojure form whose macros are expanded and whose names are resolved. */
public sealed interface Form {
  /** A constant, as {@link InputType#toConstant} accepts it. */
  record Literal(@Nullable Object value) implements Form {}

  /** A parameter, or a name that {@code let} or {@code loop} binds. */
  record Local(String name) implements Form {}

  /** A local or a var that the function closes over, by its index among those. */
  record Capture(int index) implements Form {}

  /** Binds each of {@code names} in turn, and evaluates {@code body}. */
  record Let(List<String> names, List<Form> values, Form body) implements Form {}

  /** Evaluates {@code effects}, and then {@code result}. */
  record Do(List<Form> effects, Form result) implements Form {}

  /** A conditional. */
  record If(Form test, Form ifTruthy, Form ifFalsy) implements Form {}

  /** A loop whose variables start with the values of the locals of the same {@code names}. */
  record Loop(Position position, List<String> names, Form body) implements Form {}

  /** Starts the next iteration of the innermost loop. It is in tail position. */
  record Recur(List<Form> values) implements Form {}

  /** A call of an operator, a function or a keyword. */
  record Call(Position position, Form callee, List<Form> arguments) implements Form {}

  /** A map whose keys are keywords. */
  record MapLiteral(List<String> keys, List<Form> values) implements Form {}

  /** An anonymous function. */
  record Lambda(List<String> parameters, Form body) implements Form {}

  /** Throws the exception that {@code factory} creates on the host, from the list of values. */
  record Throw(Position position, List<Form> values, Function<List<Object>, Throwable> factory)
      implements Form {}
}
