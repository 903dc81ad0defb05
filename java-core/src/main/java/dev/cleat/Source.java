package dev.cleat;

import dev.cleat.internal.build.KernelSignatures;
import dev.cleat.internal.build.SourceSpec;
import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.types.MacroLiterals;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * OpenCL C with its defines, compiler options and include directories. A source is immutable, and
 * its files are read again for each build.
 *
 * <p>An {@code #include "name"} is searched for in the directory of the including file or resource,
 * then in the include directories, and then on the class path. For {@code #include <name>}, the
 * including file's directory comes last.
 */
public final class Source {
  final SourceSpec spec;

  private Source(SourceSpec spec) {
    this.spec = spec;
  }

  /**
   * Creates a source from text. Diagnostics name the calling line of Java code, and count lines
   * from the start of the text.
   *
   * @param text OpenCL C
   * @return the source
   * @throws IllegalArgumentException if {@code text} is the name of a {@code .cl} file
   */
  public static Source of(String text) {
    return of(text, "<source" + describeCaller() + ">", 1);
  }

  /**
   * Creates a source from text that is embedded in a larger file, to which diagnostics refer.
   *
   * @param text OpenCL C
   * @param file the file name for diagnostics
   * @param firstLine the line of that file on which {@code text} starts, from 1
   * @return the source
   * @throws IllegalArgumentException if {@code text} is the name of a {@code .cl} file
   */
  public static Source of(String text, String file, int firstLine) {
    if (text.matches("[\\w./\\\\: -]+\\.cl")) {
      throw new IllegalArgumentException(
          "text must be OpenCL C, but was the file name \""
              + text
              + "\". Use Source.file or Source.resource, or in Clojure io/file or io/resource.");
    }
    return new Source(SourceSpec.ofText(text, file, firstLine));
  }

  /**
   * Creates a source from a file, which must exist by the time of a build.
   *
   * @param path a UTF-8 file
   * @return the source
   */
  public static Source file(Path path) {
    return new Source(SourceSpec.ofFile(path));
  }

  /**
   * Creates a source from a resource of the current thread's context class loader.
   *
   * @param name the resource's path, such as {@code my/app/blur.cl}
   * @return the source
   */
  public static Source resource(String name) {
    return new Source(SourceSpec.ofResource(name));
  }

  /**
   * Creates a source from a resource in a class's package.
   *
   * @param anchor the class whose loader and package are used
   * @param name the path relative to that package, or to the root if it starts with a slash
   * @return the source
   */
  public static Source resource(Class<?> anchor, String name) {
    return new Source(SourceSpec.ofResource(anchor, name));
  }

  /**
   * Adds a macro, replacing an earlier one of the same name.
   *
   * @param macro the name, with an optional parameter list
   * @param value a number or a boolean, which becomes a literal of its own type in any locale; a
   *     {@link Type}, which becomes its name; or a string with one line of code
   * @return a new source
   * @throws IllegalArgumentException if {@code macro} or {@code value} is not of that form
   */
  public Source define(String macro, Object value) {
    if (!macro.matches("[A-Za-z_]\\w*(\\([\\w, .]*\\))?")) {
      throw new IllegalArgumentException(
          "macro must be a C identifier with optional parameters, but was \"" + macro + "\".");
    }
    return new Source(spec.withDefine(macro, MacroLiterals.formatValue(macro, value)));
  }

  /**
   * Adds code after the defines and before the source itself, such as a function that a generic
   * kernel calls.
   *
   * @param label the file name in diagnostics about {@code text}
   * @param text OpenCL C
   * @return a new source
   */
  public Source prelude(String label, String text) {
    return new Source(spec.withPrelude(label, text));
  }

  /**
   * Adds compiler options.
   *
   * @param flags options such as {@code -cl-fast-relaxed-math}. One string may hold several.
   * @return a new source
   */
  public Source options(String... flags) {
    return new Source(spec.withOptions(String.join(" ", flags)));
  }

  /**
   * Adds an include directory.
   *
   * @param directory searched after the directories that were added before
   * @return a new source
   */
  public Source includeFrom(Path directory) {
    return new Source(spec.withIncludeDirectory(directory));
  }

  /**
   * On NVIDIA devices, transforms the compiled PTX before it is assembled. This gives access to
   * instructions for which the compiler has no target, such as those of {@code sm_90a}. Other
   * devices ignore the edit.
   *
   * @param edit maps PTX text to PTX text, and must not change the kernels' parameters
   * @return a new source
   */
  public Source editPtx(UnaryOperator<String> edit) {
    return new Source(spec.withPtxEdit(edit));
  }

  /**
   * Turns the bounds checks on or off. They are on by default. Without them, a wrong index can
   * corrupt other buffers or crash the JVM, and an interrupt cannot stop the kernel.
   *
   * @param isEnabled false to run the kernels exactly as they are written
   * @return a new source
   * @see Kernel#isBoundsChecked
   */
  public Source withBoundsChecks(boolean isEnabled) {
    return new Source(spec.withBoundsChecks(isEnabled));
  }

  /**
   * Parses the kernels' parameter lists. This needs no device: conditionals are evaluated for
   * OpenCL 1.2 with all Khronos extensions. Kernels whose declarations cannot be parsed are
   * omitted.
   *
   * @return the parameter declarations as they are written, with macros expanded, by kernel name
   * @throws IllegalArgumentException if the file or resource does not exist
   */
  public Map<String, List<String>> signatures() {
    return KernelSignatures.parseSignatures(spec);
  }

  /**
   * Reads the files, and returns the current inputs of a build. This needs no device.
   *
   * <ul>
   *   <li>{@code "text"}: the defines, the preludes and the source with its includes expanded,
   *       under {@code #line} directives that name their files
   *   <li>{@code "options"}: the compiler options, in one string
   *   <li>{@code "bounds-checks"}: the value of {@link #withBoundsChecks}
   *   <li>{@code "self-contained"}: whether those three are all that a build needs. They are not if
   *       only the compiler can resolve an include, or with a {@linkplain #editPtx PTX edit}.
   * </ul>
   *
   * @return a map with those four keys
   * @throws IllegalArgumentException if the file or resource does not exist
   */
  public Map<String, Object> info() {
    FlattenedSource flattened = spec.flatten();
    return Map.of(
        "text",
        flattened.formatWithFileNames(),
        "options",
        String.join(" ", spec.options()).strip(),
        "bounds-checks",
        spec.checksBounds(),
        "self-contained",
        flattened.selfContained() && spec.ptxEdit() == null);
  }

  /** {@return the name of this source in diagnostics} */
  @Override
  public String toString() {
    return spec.name();
  }

  /** Returns " at File.java:line" for the user's frame, or an empty string if it has no file. */
  private static String describeCaller() {
    List<String> apiClasses = List.of(Source.class.getName(), Context.class.getName());
    return StackWalker.getInstance()
        .walk(frames ->
            frames.filter(frame -> !apiClasses.contains(frame.getClassName())).findFirst())
        // JShell compiles each snippet under a generated file name, which means nothing to a user.
        .filter(frame -> frame.getFileName() != null && !frame.getFileName().startsWith("$JShell$"))
        .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
        .orElse("");
  }
}
