package dev.cleat.internal.launch;

import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.clc.analysis.ImageUses;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.ast.Expression;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rejects an image whose channel type does not match the functions that a kernel applies to it,
 * such as {@code read_imagef} on an integer image. OpenCL leaves their results undefined.
 */
final class ImageFormatValidator {
  private static final List<String> FUNCTION_PREFIXES = List.of("read_image", "write_image");

  private final ParsedProgram program;
  private final String kernelName;
  private final ParameterBinder[] binders;
  private final ImageUses uses;

  ImageFormatValidator(ParsedProgram program, String kernelName, ParameterBinder[] binders) {
    this.program = program;
    this.kernelName = kernelName;
    this.binders = binders;
    this.uses = new ImageUses(program, program.getKernel(kernelName));
  }

  /** Throws {@link IllegalArgumentException} if an image among {@code values} does not match. */
  void checkFormats(@Nullable Object[] values) {
    for (int i = 0; i < values.length; i++) {
      ImageStorage<?> image = ApiUnwrapper.get().unwrapImage(values[i]);
      if (image != null) {
        for (String prefix : FUNCTION_PREFIXES) {
          checkCalls(i, image, prefix);
        }
      }
    }
  }

  /** One matching call suffices, since a kernel may select the function at run time. */
  private void checkCalls(int parameterIndex, ImageStorage<?> image, String prefix) {
    String suffix = image.getFormat().channelType().getFunctionSuffix();
    Expression.BuiltinCall mismatch = null;
    for (Expression.BuiltinCall call : uses.getCalls(parameterIndex)) {
      if (call.name().startsWith(prefix)) {
        // The half functions apply to the same channel types as the float functions.
        if (call.name().equals(prefix + suffix)
            || (suffix.equals("f") && call.name().endsWith("h"))) {
          return;
        }
        mismatch = mismatch == null ? call : mismatch;
      }
    }
    if (mismatch != null) {
      throw new IllegalArgumentException(
          "%s (%s) calls %s on %s, but the argument (%s) requires %s."
              .formatted(
                  kernelName,
                  program.source().formatLocation(mismatch.location()),
                  mismatch.name(),
                  binders[parameterIndex].getParameter().name(),
                  image.getLabel(),
                  prefix + suffix));
    }
  }
}
