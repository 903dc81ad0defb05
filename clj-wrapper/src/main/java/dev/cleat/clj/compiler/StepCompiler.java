package dev.cleat.clj.compiler;

import dev.cleat.Type;
import dev.cleat.array.Code;
import dev.cleat.clj.semantics.Elements;
import dev.cleat.clj.semantics.Elements.StructFactory;
import dev.cleat.clj.semantics.Emitter;
import dev.cleat.clj.semantics.Predicates;
import dev.cleat.clj.semantics.Scalar;
import dev.cleat.clj.semantics.Scalar.Kind;
import dev.cleat.clj.semantics.Value;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.IrUnit;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.fusion.IrStep;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compiles a function to a step of a pipeline. */
public final class StepCompiler {
  /** What a step computes from the function's result. */
  public enum Output {
    VALUE,
    IS_TRUTHY,
    IS_FALSY
  }

  /**
   * A compiled function with the current values of its arguments.
   *
   * @param resultKinds what a bool result may represent, or null for any other result
   */
  public record Step(IrStep step, List<Object> arguments, @Nullable Set<Kind> resultKinds) {
    /** Returns the code and the constants for a pipeline. */
    public Code toCode() {
      return step.bind(arguments);
    }

    /** Returns the function in OpenCL C, for display. */
    public String getSource() {
      return step.formatReadable();
    }
  }

  private record Key(ElementFunction function, Output output) {}

  private record Compiled(IrStep step, @Nullable Set<Kind> resultKinds) {}

  private record Lowered(
      IrUnit unit, IrStep.Signature signature, @Nullable Set<Kind> resultKinds) {}

  private StepCompiler() {}

  /**
   * Compiles {@code function}, unless its form has been compiled for the same input types.
   *
   * @param operands the source of each argument: an {@link InputType.Element}, an {@link
   *     InputType.Index} or a value
   * @param elementTypes the type of each element among the operands
   * @throws IllegalArgumentException if the function does not accept these types
   */
  public static Step compile(
      Closure function,
      List<?> operands,
      List<Type<?>> elementTypes,
      Output output,
      StructFactory structFactory) {
    List<Object> arguments = new ArrayList<>();
    Key key = new Key(ElementFunction.of(function, operands, elementTypes, arguments), output);
    Compiled compiled =
        function
            .form()
            .computeIfAbsent(
                key,
                _ -> {
                  Lowered lowered =
                      key.function.compile(emitter -> lower(emitter, key, structFactory));
                  return new Compiled(
                      IrStep.generate(lowered.unit, lowered.signature), lowered.resultKinds);
                });
    return new Step(compiled.step, arguments, compiled.resultKinds);
  }

  private static Lowered lower(Emitter emitter, Key key, StructFactory structFactory) {
    ElementFunction function = key.function;
    List<List<Expression>> elements = new ArrayList<>();
    for (Type<?> type : function.elementTypes()) {
      List<Expression> scalars = new ArrayList<>();
      for (ScalarType scalarType : ElementLayout.of(type).getFieldTypes()) {
        scalars.add(emitter.builder.addParameter(scalarType, getElementName(function, elements)));
      }
      elements.add(scalars);
    }
    Expression index = emitter.builder.addParameter(ScalarType.LONG, "index");
    InputBinder binder = function.createBinder(emitter);
    Value value = function.emitCall(emitter, binder, elements, index);
    Value result =
        switch (key.output) {
          case VALUE -> value;
          case IS_TRUTHY -> Predicates.toBoolean(value);
          case IS_FALSY -> Predicates.negate(emitter, value);
        };
    Type<?> type =
        Elements.inferType(emitter, result, function.getInputTypes(binder), structFactory);
    emitter.builder.emitReturn(Elements.toScalars(emitter, type, result));
    return new Lowered(
        emitter.build(ElementLayout.of(type).getFieldTypes()),
        new IrStep.Signature(function.elementTypes(), binder.getParameterTypes(), type),
        result instanceof Scalar scalar && scalar.number() == null ? scalar.kinds() : null);
  }

  /** Returns the name of the parameter that receives the element after {@code preceding}. */
  private static @Nullable String getElementName(ElementFunction function, List<?> preceding) {
    if (!(function.function().form().function instanceof Form.Lambda(List<String> names, _))) {
      return null;
    }
    int elementCount = 0;
    for (int i = 0; i < Math.min(names.size(), function.operands().size()); i++) {
      if (function.operands().get(i) instanceof InputType.Element
          && elementCount++ == preceding.size()) {
        return names.get(i);
      }
    }
    return null;
  }
}
