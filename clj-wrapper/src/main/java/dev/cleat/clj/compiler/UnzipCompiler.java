package dev.cleat.clj.compiler;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.clj.semantics.Elements;
import dev.cleat.clj.semantics.Elements.StructFactory;
import dev.cleat.clj.semantics.Emitter;
import dev.cleat.clj.semantics.Value;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrUnit;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.parallel.ParallelKernel;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Maps a function that returns a vector or a map, with one output buffer for each member. */
public final class UnzipCompiler {
  /**
   * The outputs of a launch.
   *
   * @param keys the key of each buffer if the function returns a map, and otherwise null
   */
  public record Outputs(@Nullable List<String> keys, List<Buffer<?>> buffers) {}

  private record Lowered(IrUnit unit, @Nullable List<String> keys, List<Type<?>> outputTypes) {}

  private record Compiled(
      ParallelKernel kernel,
      boolean canFault,
      @Nullable List<String> keys,
      List<Type<?>> outputTypes) {}

  private UnzipCompiler() {}

  /**
   * Applies {@code function} to each element of {@code inputs}, which must have equal lengths. Like
   * a pipeline, it waits for the device if the function can throw.
   *
   * @param operands as for {@link StepCompiler#compile}
   */
  public static Outputs map(
      Closure function, List<?> operands, List<Buffer<?>> inputs, StructFactory structFactory) {
    Buffer<?> first = inputs.getFirst();
    inputs.forEach(input -> BufferOperands.checkSameLength(first, input));
    List<Object> arguments = new ArrayList<>(inputs);
    List<Type<?>> types = inputs.stream().<Type<?>>map(Buffer::type).toList();
    Compiled compiled =
        function
            .form()
            .computeIfAbsent(
                ElementFunction.of(function, operands, types, arguments),
                key -> compile(key, structFactory));
    Context context = first.context();
    try (Scope scope = context.scope()) {
      List<Buffer<?>> outputs = new ArrayList<>();
      compiled.outputTypes.forEach(
          type -> outputs.add(context.uninitialized(type, first.length())));
      arguments.addAll(outputs);
      compiled.kernel.run(context, Range.of(first.length()), arguments.toArray());
      if (compiled.canFault) {
        context.finish();
      }
      return new Outputs(compiled.keys, outputs.stream().<Buffer<?>>map(scope::keep).toList());
    }
  }

  private static Compiled compile(ElementFunction function, StructFactory structFactory) {
    Lowered lowered = function.compile(emitter -> lower(emitter, function, structFactory));
    return new Compiled(
        ParallelKernel.compile(lowered.unit, 1, ScalarType.LONG),
        !lowered.unit.debugInfo().sites().isEmpty(),
        lowered.keys,
        lowered.outputTypes);
  }

  /** The inputs and outputs have the length of the range, so their accesses need no checks. */
  private static Lowered lower(
      Emitter emitter, ElementFunction function, StructFactory structFactory) {
    InputBinder binder = function.createBinder(emitter);
    Expression index = emitter.builder.evaluate(new WorkItem(WorkItem.Query.GLOBAL_ID, 0));
    List<List<Expression>> elements = new ArrayList<>();
    for (Type<?> type : function.elementTypes()) {
      elements.add(emitter.builder.loadElement(binder.bindArray(type, "input").array(), index));
    }
    Value result = function.emitCall(emitter, binder, elements, index);
    List<Value> members =
        switch (result) {
          case Value.Vector vector -> vector.items();
          case Value.Struct struct -> struct.values();
          default -> throw emitter.createTypeError("a vector or a map as its result", result);
        };
    List<Type<?>> inputTypes = binder.getParameterTypes();
    List<Type<?>> outputTypes = new ArrayList<>();
    for (Value member : members) {
      Type<?> type = Elements.inferType(emitter, member, inputTypes, structFactory);
      emitter.builder.storeElement(
          binder.bindArray(type, "output").array(),
          index,
          Elements.toScalars(emitter, type, member));
      outputTypes.add(type);
    }
    List<String> keys = result instanceof Value.Struct struct ? struct.keys() : null;
    return new Lowered(emitter.build(List.of()), keys, outputTypes);
  }
}
