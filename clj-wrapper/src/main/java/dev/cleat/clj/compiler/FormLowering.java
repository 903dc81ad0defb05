package dev.cleat.clj.compiler;

import dev.cleat.clj.semantics.DeviceFunction;
import dev.cleat.clj.semantics.Emitter;
import dev.cleat.clj.semantics.Operator;
import dev.cleat.clj.semantics.Scalar;
import dev.cleat.clj.semantics.Value;
import dev.cleat.internal.ir.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Infers the types of forms and emits their IR, in one traversal that inlines every call. A form
 * whose value is not used needs no common type for its branches.
 */
final class FormLowering {
  /** Abandons the rest of a branch, after a form that always recurs or throws. */
  static final class UnreachableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnreachableException() {
      super(null, null, false, false);
    }
  }

  private static final int MAX_CALL_DEPTH = 64;

  private final Emitter emitter;
  private final ConditionalLowering conditionals;
  private final LoopLowering loops;
  private int callDepth;

  FormLowering(Emitter emitter) {
    this.emitter = emitter;
    this.conditionals = new ConditionalLowering(emitter, this::lowerBranch);
    this.loops = new LoopLowering(emitter, this::lowerBranch);
  }

  /** Lowers a form into a branch of its own. */
  interface BranchLowering {
    Branch lower(Form form, Environment environment, boolean isValueUsed);
  }

  /** Returns the function that inlines {@code lambda} at each call. */
  private DeviceFunction createFunction(Form.Lambda lambda, Environment environment) {
    return (_, arguments) -> {
      int arity = lambda.parameters().size();
      String error = Operator.findArityError(arity, arity, arguments.size());
      if (error != null) {
        throw emitter.createError(error);
      } else if (callDepth == MAX_CALL_DEPTH) {
        throw emitter.createError(
            "calls are nested more than %s deep. Use recur for recursion."
                .formatted(MAX_CALL_DEPTH));
      }
      callDepth++;
      try {
        return lower(lambda.body(), environment.bindAll(lambda.parameters(), arguments), true);
      } finally {
        callDepth--;
      }
    };
  }

  /** Emits the body of {@code kernel} for its effects. */
  void lowerKernel(Form.Lambda kernel, Environment environment, List<Value> indices) {
    Environment inner = environment.bindAll(kernel.parameters(), indices);
    emitter.builder.emitAll(lowerBranch(kernel.body(), inner, false).statements());
  }

  /** Returns the statements that {@code body} emits, and its value unless that is unreachable. */
  static Branch collect(Emitter emitter, Supplier<Value> body) {
    AtomicReference<@Nullable Value> result = new AtomicReference<>();
    List<Statement> statements =
        emitter.builder.collect(() -> {
          try {
            result.set(body.get());
          } catch (UnreachableException _) {
            result.set(null);
          }
        });
    return new Branch(statements, result.get());
  }

  private Branch lowerBranch(Form form, Environment environment, boolean isValueUsed) {
    return collect(
        emitter,
        () -> {
          Value value = lower(form, environment, isValueUsed);
          return isValueUsed ? value : Scalar.NIL;
        });
  }

  /** Emits {@code form}, and returns its value. */
  Value lower(Form form, Environment environment, boolean isValueUsed) {
    return switch (form) {
      case Form.Literal literal -> InputType.toConstant(literal.value());
      case Form.Local(String name) -> environment.getLocal(name);
      case Form.Capture(int index) -> environment.captures().get(index);
      case Form.Let(List<String> names, List<Form> values, Form body) -> {
        Environment inner = environment;
        for (int i = 0; i < names.size(); i++) {
          inner =
              inner.bind(names.get(i), nameArray(lower(values.get(i), inner, true), names.get(i)));
        }
        yield lower(body, inner, isValueUsed);
      }
      case Form.Do(List<Form> effects, Form result) -> {
        effects.forEach(effect -> lower(effect, environment, false));
        yield lower(result, environment, isValueUsed);
      }
      case Form.If conditional ->
          emit(emitter, conditionals.lower(conditional, environment, isValueUsed));
      case Form.Loop loop ->
          emitter.callAt(
              loop.position(), () -> emit(emitter, loops.lower(loop, environment, isValueUsed)));
      case Form.Recur(List<Form> values) -> {
        loops.emitRecur(lowerAll(values, environment));
        throw new UnreachableException();
      }
      case Form.Call call ->
          emitter.callAt(
              call.position(),
              () ->
                  DeviceFunction.invoke(
                      emitter,
                      lower(call.callee(), environment, true),
                      lowerAll(call.arguments(), environment)));
      case Form.MapLiteral(List<String> keys, List<Form> values) ->
          new Value.Struct(keys, lowerAll(values, environment));
      case Form.Lambda lambda -> createFunction(lambda, environment);
      case Form.Throw throwForm ->
          emitter.callAt(
              throwForm.position(),
              () -> {
                ThrowLowering.emit(emitter, throwForm, lowerAll(throwForm.values(), environment));
                throw new UnreachableException();
              });
    };
  }

  private List<Value> lowerAll(List<Form> forms, Environment environment) {
    List<Value> values = new ArrayList<>();
    for (Form form : forms) {
      values.add(lower(form, environment, true));
    }
    return values;
  }

  /** Appends the statements of {@code branch} to the function, and returns its value. */
  static Value emit(Emitter emitter, Branch branch) {
    emitter.builder.emitAll(branch.statements());
    Value value = branch.value();
    if (value == null) {
      throw new UnreachableException();
    }
    return value;
  }

  /** Gives a new local or private array the name of its first binding, for error messages. */
  private static Value nameArray(Value value, String name) {
    return value instanceof Value.DeviceArray array
            && array.name().equals(Value.DeviceArray.ANONYMOUS)
        ? new Value.DeviceArray(array.array(), array.elementType(), name)
        : value;
  }
}
