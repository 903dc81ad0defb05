package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.analysis.KernelFeatures;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Templates;
import dev.cleat.internal.range.launch.RangeGuard;
import java.util.List;
import java.util.stream.Stream;

/**
 * Lets a kernel run over a range that is rounded up to whole work-groups. Work-items beyond the end
 * of the unpadded range return at once, and {@code get_global_size} returns the unpadded size.
 */
public final class RangeGuardPass {
  private static final String END_PARAMETER = "cleat_end";
  private static final String UNPADDED_SIZE_FUNCTION =
      """
      size_t cleat_get_unpadded_size(ulong4 end, uint d) {
        return d > 2 ? 1 : (d == 0 ? end.x : d == 1 ? end.y : end.z) - get_global_offset(d);
      }
      """;

  private RangeGuardPass() {}

  /**
   * Returns whether the range of a kernel can be padded without changing its results.
   *
   * @throws UnsupportedSourceException if the kernel was not parsed
   */
  public static boolean canPad(ParsedProgram program, String kernelName) {
    KernelFeatures features = new KernelFeatures(program, program.getKernel(kernelName));
    return features.findOpaqueCode().isEmpty()
        && !features.usesProgramVariables()
        && !features.dependsOnLocalSize()
        && !features.usesLocalMemory()
        && !features.callsBuiltin("get_global_linear_id");
  }

  static void apply(VariantBuilder variant, VariantSpec spec) {
    VariantSpec.Padding padding = spec.padding();
    if (padding == null) {
      return;
    }
    if (!canPad(variant.getProgram(), variant.getKernel().name())) {
      throw new UnsupportedSourceException(
          "its results may depend on its work-groups", variant.getKernel().location());
    }
    Expression end =
        variant.addHiddenParameter(
            new HiddenParameter.RangeEnd(),
            QualifiedType.of(new CType.Vector(CType.Scalar.ULONG, 4)),
            END_PARAMETER);
    variant.addPrelude(UNPADDED_SIZE_FUNCTION);
    variant.replaceBuiltinCalls(
        "get_global_size"::equals,
        List.of(end),
        (call, arguments) ->
            Templates.createExpression(
                call.location(), call.type(), "cleat_get_unpadded_size($0, $1)", end, arguments));
    variant.prependStatement(Templates.createStatement(end.location(), formatGuard(padding)));
  }

  private static String formatGuard(VariantSpec.Padding padding) {
    List<String> ends =
        Stream.of(".x", ".y", ".z")
            .limit(padding.dimensionCount())
            .map(END_PARAMETER::concat)
            .toList();
    return RangeGuard.format(ends, padding.testsGroupFirst());
  }
}
