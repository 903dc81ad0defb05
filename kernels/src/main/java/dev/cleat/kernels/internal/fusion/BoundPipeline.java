package dev.cleat.kernels.internal.fusion;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Code;
import dev.cleat.array.Fn;
import dev.cleat.kernels.internal.fusion.PipelineSignature.ConstantType;
import dev.cleat.kernels.internal.fusion.PipelineSignature.Passing;
import dev.cleat.kernels.internal.fusion.PipelineSignature.Step;
import dev.cleat.kernels.internal.fusion.PipelineSignature.StepKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A pipeline's signature, bound to the buffers and constants that its kernels take as arguments.
 *
 * @param length the number of elements that enter the first step
 * @param operands the input buffers, followed by the constants of each step. A {@link PipelineRun}
 *     must replace those that are {@link CapturedArray}s before a launch.
 */
public record BoundPipeline(
    Context context, long length, PipelineSignature signature, List<Object> operands) {
  /** Returns a pipeline without steps over buffers of the same length. */
  public static BoundPipeline ofBuffers(List<Buffer<?>> buffers) {
    Buffer<?> first = buffers.getFirst();
    List<Type<?>> types = new ArrayList<>();
    for (Buffer<?> buffer : buffers) {
      BufferOperands.checkSameLength(first, buffer);
      types.add(buffer.type());
    }
    return new BoundPipeline(
        first.context(),
        first.length(),
        new PipelineSignature(types, List.of()),
        List.copyOf(buffers));
  }

  /** Returns a pipeline without steps whose elements are their own indices. */
  public static BoundPipeline ofIndices(Context context, long length) {
    if (length < 0) {
      throw new IllegalArgumentException("length must be non-negative, but was " + length + ".");
    }
    return new BoundPipeline(
        context, length, new PipelineSignature(List.of(), List.of()), List.of());
  }

  public Type<?> getValueType() {
    return signature.getValueType();
  }

  /** Returns the same pipeline over the first {@code prefixLength} elements. */
  public BoundPipeline withLength(long prefixLength) {
    return new BoundPipeline(context, prefixLength, signature, operands);
  }

  /** Appends a map. */
  public BoundPipeline map(Fn function) {
    return appendStep(StepKind.MAP, function, signature.getOutputTypes());
  }

  /** Appends a filter. */
  public BoundPipeline filter(Fn predicate) {
    return appendStep(StepKind.FILTER, predicate, signature.getOutputTypes());
  }

  /**
   * Appends a map of the value alone, which ignores any further input buffers.
   *
   * @param expression OpenCL C in which the value is {@code v}, and the constants are {@code a},
   *     {@code b} and so on
   */
  public BoundPipeline mapValue(Type<?> resultType, String expression, Object... constants) {
    return map(createValueFunction(resultType, expression, List.of(), constants));
  }

  /** Appends a filter whose expression is written as for {@link #mapValue}. */
  public BoundPipeline filterValue(String expression, Object... constants) {
    return filter(createValueFunction(Type.INT, expression, List.of(), constants));
  }

  /** Appends a conversion that faults on a value that {@code targetType} cannot hold. */
  public BoundPipeline convert(Type<?> targetType) {
    if (getValueType().equals(targetType)) {
      return this;
    }
    String conversion = TypeConversions.formatConversion(getValueType(), targetType, "v");
    return map(createValueFunction(targetType, conversion, TypeConversions.PRELUDES));
  }

  /**
   * Appends the function of a reduction or scan, after converting the values to its result type.
   */
  public BoundPipeline combine(Fn function) {
    Type<?> valueType = ElementTypes.getComputeType(getValueType());
    Type<?> operandType =
        ElementTypes.getComputeType(function.compile(List.of(valueType, valueType)).result());
    BoundPipeline combined =
        (operandType.equals(valueType) ? this : convert(operandType))
            .appendStep(StepKind.COMBINE, function, List.of(operandType, operandType));
    Type<?> resultType =
        ElementTypes.getComputeType(combined.signature.steps().getLast().resultType());
    if (!resultType.equals(operandType)) {
      throw new IllegalArgumentException(
          "A reducer must return the type of its arguments, %s, but returned %s."
              .formatted(operandType, resultType));
    }
    return combined;
  }

  /**
   * Returns the kernel arguments for {@code PIPELINE_PARAMETERS}, followed by {@code
   * extraArguments}. Call it in a scope, since it copies misaligned buffers.
   */
  public Object[] createArguments(Object... extraArguments) {
    List<Object> arguments = new ArrayList<>();
    arguments.add(length);
    int operandIndex = 0;
    while (operandIndex < signature.inputTypes().size()) {
      addArgument(arguments, operands.get(operandIndex++), false);
    }
    for (Step step : signature.steps()) {
      for (int i = 0; i < step.constants().size(); i++) {
        addArgument(arguments, operands.get(operandIndex++), step.isChecked());
      }
    }
    Collections.addAll(arguments, extraArguments);
    return arguments.toArray();
  }

  /** Whether the byte offset of every buffer is a multiple of {@code alignment}. */
  boolean isAlignedTo(int alignment) {
    return operands.stream()
        .allMatch(operand ->
            !(operand instanceof Buffer<?> buffer) || buffer.placement().offset() % alignment == 0);
  }

  /**
   * A placement has the bounds of its whole allocation, so a checked step gets the buffer itself.
   */
  private static void addArgument(List<Object> arguments, Object operand, boolean isChecked) {
    if (operand instanceof StepFaultRecord) {
      return;
    }
    if (!(operand instanceof Buffer<?> buffer)) {
      arguments.add(operand);
    } else if (isChecked) {
      arguments.add(BufferOperands.getDeviceAligned(buffer));
    } else {
      Buffer.Placement placement = BufferOperands.getAlignedPlacement(buffer);
      arguments.add(placement);
      arguments.add(placement.offset());
    }
  }

  private static Fn createValueFunction(
      Type<?> resultType, String expression, List<String> preludes, Object... constants) {
    return StepChecks.markTrusted(argumentTypes -> {
      List<String> parameters = new ArrayList<>(List.of("v"));
      while (parameters.size() < argumentTypes.size()) {
        parameters.add("unused" + parameters.size());
      }
      List<Type.Value> values = new ArrayList<>();
      for (Object constant : constants) {
        parameters.add(Character.toString('a' + values.size()));
        values.add(Constants.toTypedValue(constant));
      }
      return new Code(parameters, "return " + expression + ";", resultType, values, preludes);
    });
  }

  private BoundPipeline appendStep(StepKind kind, Fn function, List<Type<?>> argumentTypes) {
    Code code =
        function.compile(
            argumentTypes.stream().<Type<?>>map(ElementTypes::getComputeType).toList());
    int constantCount = code.constants().size();
    if (code.parameters().size() != argumentTypes.size() + constantCount) {
      throw new IllegalArgumentException(
          ("The function must have one parameter for each of the elements %s and for its %s"
                  + " constant%s, but had the parameters %s.")
              .formatted(
                  argumentTypes, constantCount, constantCount == 1 ? "" : "s", code.parameters()));
    }
    List<Object> allOperands = new ArrayList<>(operands);
    List<ConstantType> constantTypes = new ArrayList<>();
    for (Type.Value constant : code.constants()) {
      if (constant.element() instanceof Buffer<?> buffer) {
        BufferOperands.checkContext(context, buffer);
        String name = code.parameters().get(argumentTypes.size() + constantTypes.size());
        boolean isRecord = name.equals(StepFaultRecord.PARAMETER_NAME);
        constantTypes.add(
            new ConstantType(
                buffer.type(), isRecord ? Passing.FAULT_RECORD : Passing.CONST_POINTER));
        allOperands.add(buffer);
      } else if (constant.element() instanceof DeferredBuffer deferred) {
        boolean isRecord = deferred instanceof StepFaultRecord;
        constantTypes.add(
            new ConstantType(
                constant.type(), isRecord ? Passing.NO_FAULT_RECORD : Passing.CONST_POINTER));
        allOperands.add(deferred);
      } else {
        constantTypes.add(new ConstantType(constant.type(), Passing.VALUE));
        allOperands.add(Constants.toKernelArgument(constant));
      }
    }
    Step step =
        new Step(
            kind,
            code.parameters(),
            code.body(),
            code.result(),
            constantTypes,
            code.preludes(),
            StepChecks.needsChecks(function, code));
    return new BoundPipeline(context, length, signature.withStep(step), allOperands);
  }
}
