package dev.cleat.kernels.internal.fusion;

import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.PipelineSignature.ConstantType;
import dev.cleat.kernels.internal.fusion.PipelineSignature.Passing;
import dev.cleat.kernels.internal.fusion.PipelineSignature.Step;
import dev.cleat.kernels.internal.fusion.PipelineSignature.StepKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Generates the OpenCL C that precedes a .cl file and fuses a pipeline into its kernels. The
 * algorithms stay in the .cl files, and reach the pipeline through these names:
 *
 * <ul>
 *   <li>{@code value_t}, {@code stored_t} and {@code STORE_VALUE}: the type of the values, the type
 *       that a pointer to them has, and the statement that stores one
 *   <li>{@code PIPELINE_PARAMETERS}: the kernel parameters for the length, buffers and constants,
 *       which {@code OPERANDS_INITIALIZER} packs into an {@code operands_t}
 *   <li>{@code load_inputs}: reads an element of each input buffer into an {@code inputs_t}
 *   <li>{@code apply_steps}: computes the value, and returns whether it passes the filters
 *   <li>{@code apply_maps}: computes the value of an element that is known to pass without a fault
 *   <li>{@code combine_values}: the user's reducer, if there is one
 * </ul>
 */
public final class PreludeGenerator {
  private final Set<Type<?>> structTypes = new LinkedHashSet<>();
  private final StepFunctionWriter stepFunctions = new StepFunctionWriter();
  private final StringBuilder applyStepsBody = new StringBuilder();
  private final StringBuilder applyMapsBody = new StringBuilder();
  private final List<String> kernelParameters = new ArrayList<>(List.of("ulong length"));
  private final List<String> operandFields = new ArrayList<>(List.of("ulong length"));
  private final List<String> operandInitializers = new ArrayList<>(List.of("length"));
  private final List<String> inputFields = new ArrayList<>(List.of("long index"));
  private final List<String> inputLoads = new ArrayList<>(List.of("i"));
  private String combineFunction = "";

  /** The expressions that are the arguments of the next step. */
  private List<String> currentValues = List.of("inputs.index");

  private PreludeGenerator() {}

  /**
   * Returns the prelude for a pipeline.
   *
   * @param kernelMacros the directives that specialize the .cl file. They follow the user's code,
   *     so that neither sees the other's macros.
   */
  public static String generate(PipelineSignature signature, String kernelMacros) {
    PreludeGenerator generator = new PreludeGenerator();
    generator.addInputs(signature.inputTypes());
    generator.addSteps(signature);
    return generator.formatPrelude(signature.getValueType(), kernelMacros);
  }

  private void addInputs(List<Type<?>> inputTypes) {
    List<String> values = new ArrayList<>();
    for (Type<?> type : inputTypes) {
      String field = "v" + values.size();
      inputFields.add(declareComputeType(type) + " " + field);
      String buffer = addOperand("buffer", new ConstantType(type, Passing.CONST_POINTER), false);
      inputLoads.add(ElementTypes.formatLoad(type, buffer, "i"));
      values.add("inputs." + field);
    }
    if (!values.isEmpty()) {
      currentValues = values;
    }
  }

  private void addSteps(PipelineSignature signature) {
    PipelineSignature preceding = new PipelineSignature(signature.inputTypes(), List.of());
    String pendingCondition = "true";
    for (Step step : signature.steps()) {
      // The core checks only the functions with this prefix, and those that they call.
      String name =
          (step.isChecked() ? "cleat_checked_step" : "cleat_step") + preceding.steps().size();
      if (step.kind() == StepKind.COMBINE) {
        List<Type<?>> operandTypes = Collections.nCopies(2, preceding.getValueType());
        String call = addStepFunction(name, step, operandTypes, List.of("a", "b"), "-1");
        combineFunction =
            "INLINE value_t combine_values(const operands_t* operands, value_t a, value_t b,"
                + " uint* fault) { return %s; }".formatted(call);
        break;
      }
      String call =
          addStepFunction(name, step, preceding.getOutputTypes(), currentValues, "inputs.index");
      // A filter branches only to hide a rejected element from a later step.
      if (!pendingCondition.equals("true")) {
        applyStepsBody.append("  if (!" + pendingCondition + ") return false;\n");
      }
      pendingCondition = step.kind() == StepKind.FILTER ? call : "true";
      if (step.kind() == StepKind.MAP) {
        currentValues = List.of("after_" + name);
        String assignment =
            "  %s after_%s = %s;\n".formatted(declareComputeType(step.resultType()), name, call);
        applyStepsBody.append(assignment);
        applyMapsBody.append(assignment);
      }
      preceding = preceding.withStep(step);
    }
    applyStepsBody.append(
        "  *value = %s;\n  return %s;\n".formatted(currentValues.getFirst(), pendingCondition));
  }

  private String formatPrelude(Type<?> valueType, String kernelMacros) {
    return """
    #include "dev/cleat/array/exact.h"
    #pragma clang diagnostic error "-Wreturn-type"
    %s
    %s#include "dev/cleat/kernels/internal/fusion/common.h"

    typedef %s value_t;
    typedef %s stored_t;
    typedef struct { %s; } operands_t;
    typedef struct { %s; } inputs_t;
    #define PIPELINE_PARAMETERS %s
    #define OPERANDS_INITIALIZER {%s}
    #define STORE_VALUE(v, i, to) %s

    INLINE inputs_t load_inputs(const operands_t* operands, ulong i) {
      return (inputs_t){%s};
    }

    INLINE bool apply_steps(const operands_t* operands, inputs_t inputs, value_t* value, uint* fault) {
    %s}

    INLINE value_t apply_maps(const operands_t* operands, inputs_t inputs) {
      uint unused = 0, *fault = &unused;
    %s  return %s;
    }
    %s
    #include "dev/cleat/kernels/internal/fusion/zero_value.h"
    """
        .formatted(
            formatStructDeclarations() + stepFunctions.formatFunctions(),
            kernelMacros,
            declareComputeType(valueType),
            ElementTypes.getStorageName(valueType),
            String.join("; ", operandFields),
            String.join("; ", inputFields),
            String.join(", ", kernelParameters),
            String.join(", ", operandInitializers),
            ElementTypes.formatStore(valueType),
            String.join(", ", inputLoads),
            applyStepsBody,
            applyMapsBody,
            currentValues.getFirst(),
            combineFunction);
  }

  /** Defines the function of a step, and returns the expression that calls it. */
  private String addStepFunction(
      String name, Step step, List<Type<?>> valueTypes, List<String> values, String index) {
    List<String> declarations =
        new ArrayList<>(valueTypes.stream().map(this::declareComputeType).toList());
    List<String> arguments = new ArrayList<>(values);
    for (ConstantType constant : step.constants()) {
      declarations.add(declareConstantType(constant));
      arguments.add(
          addOperand(step.parameters().get(arguments.size()), constant, step.isChecked()));
    }
    for (int i = 0; i < declarations.size(); i++) {
      declarations.set(i, declarations.get(i) + " " + step.parameters().get(i));
    }
    if (!step.parameters().contains("index")) {
      declarations.add("long index");
      arguments.add(index);
    }
    if (step.canFault() && !step.parameters().contains("fault")) {
      declarations.add("uint* fault");
      arguments.add("fault");
    }
    String returnType =
        step.kind() == StepKind.FILTER || ElementTypes.isBool(step.resultType())
            ? "bool"
            : declareComputeType(step.resultType());
    stepFunctions.addFunction(
        step.preludes(),
        "\nINLINE %s %s(%s) {\n%s\n}\n"
            .formatted(returnType, name, String.join(", ", declarations), step.body()));
    return name + "(" + String.join(", ", arguments) + ")";
  }

  /** Adds a kernel parameter, and returns the expression that reads it from {@code operands}. */
  private String addOperand(String namePrefix, ConstantType constant, boolean isChecked) {
    if (constant.passing() == Passing.NO_FAULT_RECORD) {
      return "0";
    }
    String name = namePrefix + "_" + operandFields.size();
    // With this prefix, the bounds checks know which parameter a field points to.
    String field = constant.isPointer() && isChecked ? "cleat_argument_" + name : name;
    operandFields.add(declareConstantType(constant) + " " + field);
    if (constant.isPointer() && !isChecked) {
      kernelParameters.add(
          "%svoid* %s_base, ulong %2$s_offset".formatted(formatQualifiers(constant), name));
      operandInitializers.add(
          "AT_BYTE_OFFSET(%s, %s_base, %2$s_offset)"
              .formatted(declareStorageType(constant.type()), name));
    } else {
      kernelParameters.add(declareConstantType(constant) + " " + name);
      operandInitializers.add(name);
    }
    return "operands->" + field;
  }

  private static String formatQualifiers(ConstantType pointer) {
    return pointer.passing() == Passing.CONST_POINTER ? "global const " : "global ";
  }

  // Each of the next three returns a type's name, and registers a struct for declaration.

  private String declareConstantType(ConstantType constant) {
    return constant.isPointer()
        ? formatQualifiers(constant) + declareStorageType(constant.type()) + "*"
        : declareComputeType(constant.type());
  }

  private String declareComputeType(Type<?> type) {
    return declareStorageType(ElementTypes.getComputeType(type));
  }

  private String declareStorageType(Type<?> type) {
    if (ElementTypes.isStruct(type)) {
      structTypes.add(type);
    }
    return ElementTypes.getStorageName(type);
  }

  /** Wraps all structs in one, whose declaration has each once, even if several contain it. */
  private String formatStructDeclarations() {
    List<Type.Field> fields = new ArrayList<>();
    structTypes.forEach(type -> fields.add(new Type.Field("field" + fields.size(), type, 0)));
    return fields.isEmpty()
        ? ""
        : Type.struct("all_structs_t", fields, fieldValues -> fieldValues, _ -> new Object[0])
            .declaration();
  }
}
