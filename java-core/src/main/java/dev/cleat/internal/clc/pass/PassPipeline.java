package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.clc.analysis.KernelFeatures;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.ast.Declaration;
import java.util.List;
import java.util.function.BiConsumer;

/** Runs the tree-to-tree passes that produce a kernel variant. */
public final class PassPipeline {
  /**
   * The passes, in order. Each does nothing unless the {@link VariantSpec} selects it. Statements
   * that a pass prepends to the kernel run before those of all earlier passes.
   */
  private static final List<BiConsumer<VariantBuilder, VariantSpec>> PASSES =
      List.of(
          CheckInsertionPass::apply,
          ExitMergePass::apply,
          PrintfPass::apply,
          PartitionPass::apply,
          RangeGuardPass::apply);

  private PassPipeline() {}

  /**
   * Returns the variant of a kernel that {@code spec} describes.
   *
   * @throws dev.cleat.internal.clc.UnsupportedSourceException if a pass cannot be applied
   */
  public static VariantSource createVariant(
      ParsedProgram program, String kernelName, VariantSpec spec) {
    return runPasses(program, kernelName, spec).build();
  }

  static VariantBuilder runPasses(ParsedProgram program, String kernelName, VariantSpec spec) {
    Declaration.Function kernel = program.getKernel(kernelName);
    new KernelFeatures(program, kernel).checkNoProgramVariables();
    return LargeStack.call(() -> {
      VariantBuilder variant = new VariantBuilder(program, kernel);
      PASSES.forEach(pass -> pass.accept(variant, spec));
      return variant;
    });
  }
}
