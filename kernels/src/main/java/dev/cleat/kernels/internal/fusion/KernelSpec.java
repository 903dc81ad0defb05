package dev.cleat.kernels.internal.fusion;

import dev.cleat.BuildException;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One specialization of a .cl file, for a pipeline and a set of macro values. It is also the key of
 * the program in the context's cache.
 *
 * @param owner a class in the package that holds the file
 * @param signature the pipeline that is fused into the kernels, or null if they take none
 * @param defines alternating macro names and values
 */
public record KernelSpec(
    Class<?> owner, String fileName, @Nullable PipelineSignature signature, List<Object> defines) {
  /** The file name of the generated code in the compiler's messages. */
  static final String PRELUDE_NAME = "<pipeline>";

  /** Returns a specialization that defines {@code GROUP_SIZE} and {@code ITEMS_PER_THREAD}. */
  public static KernelSpec of(
      Class<?> owner, String fileName, @Nullable PipelineSignature signature, SpanLayout layout) {
    return new KernelSpec(
        owner,
        fileName,
        signature,
        List.of("GROUP_SIZE", layout.groupSize(), "ITEMS_PER_THREAD", layout.itemsPerThread()));
  }

  /** Returns the same specialization of another file in the same package. */
  public KernelSpec withFile(String otherFileName) {
    return new KernelSpec(owner, otherFileName, signature, defines);
  }

  /** Adds macros, as alternating names and values. A boolean becomes 0 or 1, a type its name. */
  public KernelSpec withDefines(Object... namesAndValues) {
    return withDefines(Arrays.asList(namesAndValues));
  }

  /** Adds macros, as {@link #withDefines(Object...)} does. */
  public KernelSpec withDefines(List<Object> namesAndValues) {
    List<Object> allDefines = new ArrayList<>(defines);
    allDefines.addAll(namesAndValues);
    return new KernelSpec(owner, fileName, signature, allDefines);
  }

  /** Returns a kernel of this specialization, which is built at its first use in the context. */
  public Kernel getKernel(Context context, String kernelName) {
    try {
      Supplier<Source> source = () -> createSource(context);
      return signature != null && signature.hasCheckedStep()
          ? KernelLaunches.getCheckedKernel(context, this, source, kernelName)
          : KernelLaunches.getKernel(context, this, source, kernelName);
    } catch (BuildException e) {
      throw Fp64Diagnostics.translateBuildError(
          context.device(), signature == null ? e : LambdaDiagnostics.relocateErrors(signature, e));
    }
  }

  private Source createSource(Context context) {
    if (signature != null) {
      Fp64Diagnostics.checkTypes(context.device(), signature, defines);
    }
    String macros =
        withDefines("CPU_VARIANT", DeviceCapabilities.of(context).prefersCpuKernels())
            .formatDefines();
    Source source =
        Source.resource(owner, fileName)
            .prelude(
                PRELUDE_NAME,
                signature == null ? macros : PreludeGenerator.generate(signature, macros));
    return context.device().roundsDivision()
        ? source.options("-cl-fp32-correctly-rounded-divide-sqrt")
        : source;
  }

  private String formatDefines() {
    StringBuilder directives = new StringBuilder();
    for (int i = 0; i < defines.size(); i += 2) {
      Object value =
          switch (defines.get(i + 1)) {
            case Boolean flag -> flag ? 1 : 0;
            case Type<?> type -> ElementTypes.getDeclaredName(type);
            case Object other -> other;
          };
      String nameAndParameters = (String) defines.get(i);
      String name = nameAndParameters.split("\\(", -1)[0];
      directives.append("#undef " + name + "\n#define " + nameAndParameters + " " + value + "\n");
    }
    return directives.toString();
  }
}
