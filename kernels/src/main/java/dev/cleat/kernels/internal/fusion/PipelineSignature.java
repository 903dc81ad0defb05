package dev.cleat.kernels.internal.fusion;

import dev.cleat.Type;
import dev.cleat.array.Code;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The part of a pipeline that determines its generated code: types and function bodies, but no
 * buffers or constant values. Pipelines with equal signatures share their programs.
 *
 * @param inputTypes the element types of the input buffers; with none, the element is its index
 * @param steps the functions, in the order in which they are applied
 */
public record PipelineSignature(List<Type<?>> inputTypes, List<Step> steps) {
  /** How the result of a step's function is used. */
  enum StepKind {
    MAP,
    FILTER,
    /** Combines two values of the pipeline, for a reduction or scan. It is always the last step. */
    COMBINE
  }

  /** The type of a constant, which for a buffer is a pointer to elements of {@code type}. */
  record ConstantType(Type<?> type, Passing passing) {
    boolean isPointer() {
      return passing != Passing.VALUE;
    }
  }

  /** How a step receives a constant. */
  enum Passing {
    VALUE,
    CONST_POINTER,
    /** The {@link StepFaultRecord} of a run that records faults. */
    FAULT_RECORD,
    /** A null pointer for the record, so that the compiler removes the code that writes it. */
    NO_FAULT_RECORD
  }

  /**
   * A {@link Code} without the values of its constants.
   *
   * @param isChecked whether the function is bounds-checked, and its loops can be interrupted
   */
  record Step(
      StepKind kind,
      List<String> parameters,
      String body,
      Type<?> resultType,
      List<ConstantType> constants,
      List<String> preludes,
      boolean isChecked) {
    Step withFaultRecord() {
      List<ConstantType> types =
          constants.stream()
              .map(constant ->
                  constant.passing == Passing.NO_FAULT_RECORD
                      ? new ConstantType(constant.type, Passing.FAULT_RECORD)
                      : constant)
              .toList();
      return new Step(kind, parameters, body, resultType, types, preludes, isChecked);
    }

    boolean canFault() {
      return mentionsFault(body) || preludes.stream().anyMatch(PipelineSignature::mentionsFault);
    }
  }

  private static final Pattern FAULT_IDENTIFIER = Pattern.compile("\\bfault\\b");

  /** Returns the type of the values that leave the last step. */
  public Type<?> getValueType() {
    return getOutputTypes().getFirst();
  }

  public boolean hasFilter() {
    return steps.stream().anyMatch(step -> step.kind == StepKind.FILTER);
  }

  public boolean hasMapAfterFilter() {
    return steps.stream()
        .dropWhile(step -> step.kind != StepKind.FILTER)
        .anyMatch(step -> step.kind == StepKind.MAP);
  }

  /** Whether any step can report a fault, in which case the host must wait for the kernel. */
  public boolean canFault() {
    return steps.stream().anyMatch(Step::canFault);
  }

  /** Returns the private memory that one element takes, as inputs or as a value, in bytes. */
  public int getBytesPerElement() {
    int inputBytes = 0;
    for (Type<?> inputType : inputTypes) {
      inputBytes += ElementTypes.getComputeType(inputType).bytes();
    }
    return Math.max(inputBytes, ElementTypes.getComputeType(getValueType()).bytes());
  }

  /** Whether any step is bounds-checked, and can be interrupted. */
  public boolean hasCheckedStep() {
    for (Step step : steps) {
      if (step.isChecked) {
        return true;
      }
    }
    return false;
  }

  /** Returns the signature in which each step with checks writes its fault record. */
  PipelineSignature withFaultRecords() {
    return new PipelineSignature(inputTypes, steps.stream().map(Step::withFaultRecord).toList());
  }

  PipelineSignature withStep(Step step) {
    return new PipelineSignature(
        inputTypes, Stream.concat(steps.stream(), Stream.of(step)).toList());
  }

  /** Returns the argument types of a further step: the last map's result, or else the inputs. */
  List<Type<?>> getOutputTypes() {
    for (int i = steps.size() - 1; i >= 0; i--) {
      if (steps.get(i).kind == StepKind.MAP) {
        return List.of(steps.get(i).resultType);
      }
    }
    return inputTypes.isEmpty() ? List.of(Type.LONG) : inputTypes;
  }

  private static boolean mentionsFault(String code) {
    return code.contains("fault") && FAULT_IDENTIFIER.matcher(code).find();
  }
}
