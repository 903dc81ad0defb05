package dev.cleat.kernels.internal.fusion;

import dev.cleat.BuildException;
import dev.cleat.Device;
import dev.cleat.Diagnostic;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.fusion.PipelineSignature.ConstantType;
import dev.cleat.kernels.internal.fusion.PipelineSignature.Step;
import java.util.List;
import java.util.regex.Pattern;

/** Explains what in a pipeline needs doubles on a device without fp64, and how to avoid them. */
public final class Fp64Diagnostics {
  /** The advice for data of type double. */
  public static final String TYPE_ADVICE = "Use float instead, or choose a device that has it.";

  private static final String FUNCTION_ADVICE =
      "Compute in float, or choose a device that has it. In OpenCL C, write float for double and"
          + " 0.5f for 0.5. In ar/fn, an integer is promoted to double when the other operand is a"
          + " double, or is a float while the integer may exceed 2^24: cast it with (float n),"
          + " which keeps 24 bits.";

  /** Matches the type's name, and helpers such as {@code cleat_ir_round_double}. */
  private static final Pattern DOUBLE_MENTION = Pattern.compile("double|fp64");

  private Fp64Diagnostics() {}

  /** Throws if the device lacks fp64, and a type in the signature or among the defines needs it. */
  static void checkTypes(Device device, PipelineSignature signature, List<Object> defines) {
    if (Fp64.isSupported(device)) {
      return;
    }
    signature.inputTypes().forEach(type -> Fp64.checkType(device, type, TYPE_ADVICE));
    for (Step step : signature.steps()) {
      if (Fp64.isRequiredBy(step.resultType())) {
        throw Fp64.createError(device, "a result of type " + step.resultType(), FUNCTION_ADVICE);
      }
      for (ConstantType constant : step.constants()) {
        if (Fp64.isRequiredBy(constant.type())) {
          throw Fp64.createError(device, "a constant of type " + constant.type(), FUNCTION_ADVICE);
        }
      }
    }
    for (Object value : defines) {
      if (value instanceof Type<?> type) {
        Fp64.checkType(device, type, TYPE_ADVICE);
      }
    }
  }

  /**
   * Returns the exception to throw for a pipeline that does not build. Only the compiler can tell
   * whether a function's body uses doubles, since macros may rename or exclude them.
   */
  static RuntimeException translateBuildError(Device device, BuildException failure) {
    if (Fp64.isSupported(device)
        || failure.diagnostics().stream().noneMatch(Fp64Diagnostics::isErrorAboutDoubles)) {
      return failure;
    }
    RuntimeException error = Fp64.createError(device, "a function's body", FUNCTION_ADVICE);
    error.addSuppressed(failure);
    return error;
  }

  private static boolean isErrorAboutDoubles(Diagnostic diagnostic) {
    return diagnostic.severity().equals("error")
        && DOUBLE_MENTION.matcher(diagnostic.message()).find();
  }
}
