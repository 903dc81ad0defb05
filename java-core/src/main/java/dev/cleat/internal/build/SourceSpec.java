package dev.cleat.internal.build;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.IncludeExpander;
import dev.cleat.internal.clc.SourceFile;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable description of a program whose files have not been read yet.
 *
 * @param name the name of the program in messages
 * @param mainFile reads the main file, again for each build
 * @param classLoader resolves includes on the class path
 * @param defines complete {@code #define} lines
 * @param preludes the code between the defines and the main file
 * @param options the compiler options, except for {@code -I}
 * @param ptxEdit transforms the PTX on NVIDIA devices, or is null
 * @param checksBounds whether launches of its kernels are bounds-checked
 */
public record SourceSpec(
    String name,
    Supplier<SourceFile> mainFile,
    ClassLoader classLoader,
    List<String> defines,
    List<SourceFile> preludes,
    List<String> options,
    List<Path> includeDirectories,
    @Nullable UnaryOperator<String> ptxEdit,
    boolean checksBounds) {

  /** Matches whitespace that precedes a dash and is outside double quotes. */
  private static final String OPTION_SEPARATOR = "\\s+(?=-(?:[^\"]*+\"[^\"]*+\")*+[^\"]*+$)";

  private SourceSpec(String name, Supplier<SourceFile> mainFile, ClassLoader classLoader) {
    this(name, mainFile, classLoader, List.of(), List.of(), List.of(), List.of(), null, true);
  }

  /** Describes {@code text}, which starts at line {@code firstLine} of {@code fileName}. */
  public static SourceSpec ofText(String text, String fileName, int firstLine) {
    SourceFile file = SourceFile.of(fileName, firstLine, text);
    return new SourceSpec(fileName, () -> file, getContextClassLoader());
  }

  public static SourceSpec ofFile(Path path) {
    return new SourceSpec(
        path.toString(),
        () -> requireFile(SourceFile.file(path), "There is no file " + path.toAbsolutePath() + "."),
        getContextClassLoader());
  }

  /** Describes a resource of the context class loader. */
  public static SourceSpec ofResource(String name) {
    return ofResource(getContextClassLoader(), name, "");
  }

  /** Describes a resource in the package of {@code anchor}, unless name starts with a slash. */
  public static SourceSpec ofResource(Class<?> anchor, String name) {
    String prefix = name.startsWith("/") ? "" : anchor.getPackageName().replace('.', '/') + "/";
    Module module = anchor.getModule();
    String advice =
        module.isOpen(anchor.getPackageName())
            ? ""
            : " If it is in " + module + ", add \"opens\" for its package to module-info.java.";
    return ofResource(anchor.getClassLoader(), prefix + name, advice);
  }

  /** Adds a macro with the replacement text {@code code}, and drops an earlier one of its name. */
  public SourceSpec withDefine(String macro, String code) {
    String sameNamePattern = "#define " + macro.replaceFirst("\\(.*", "") + "[ (].*";
    List<String> others = defines.stream().filter(line -> !line.matches(sameNamePattern)).toList();
    List<String> newDefines = append(others, "#define " + macro + " " + code);
    return new SourceSpec(
        name,
        mainFile,
        classLoader,
        newDefines,
        preludes,
        options,
        includeDirectories,
        ptxEdit,
        checksBounds);
  }

  public SourceSpec withPrelude(String label, String text) {
    List<SourceFile> newPreludes = append(preludes, SourceFile.of(label, 1, text));
    return new SourceSpec(
        name,
        mainFile,
        classLoader,
        defines,
        newPreludes,
        options,
        includeDirectories,
        ptxEdit,
        checksBounds);
  }

  /**
   * Adds the options in {@code commandLine}. Each {@code -I} becomes an include directory, because
   * Cleat must resolve includes itself for an edited header to change the cache key.
   */
  public SourceSpec withOptions(String commandLine) {
    SourceSpec result = this;
    for (String option : commandLine.strip().split(OPTION_SEPARATOR, -1)) {
      result =
          option.startsWith("-I")
              ? result.withIncludeDirectory(Path.of(option.substring(2).replace("\"", "").strip()))
              : result.withOption(option);
    }
    return result;
  }

  public SourceSpec withIncludeDirectory(Path directory) {
    List<Path> newDirectories = append(includeDirectories, directory);
    return new SourceSpec(
        name,
        mainFile,
        classLoader,
        defines,
        preludes,
        options,
        newDirectories,
        ptxEdit,
        checksBounds);
  }

  public SourceSpec withPtxEdit(UnaryOperator<String> edit) {
    return new SourceSpec(
        name,
        mainFile,
        classLoader,
        defines,
        preludes,
        options,
        includeDirectories,
        edit,
        checksBounds);
  }

  public SourceSpec withBoundsChecks(boolean isEnabled) {
    return new SourceSpec(
        name,
        mainFile,
        classLoader,
        defines,
        preludes,
        options,
        includeDirectories,
        ptxEdit,
        isEnabled);
  }

  /** Reads the files, and joins the defines, the preludes, the main file and its includes. */
  public FlattenedSource flatten() {
    return flatten(mainFile.get());
  }

  /** Reads the source and its includes, and returns all inputs of its build. */
  public BuildRequest createBuildRequest() {
    SourceFile file = mainFile.get();
    FlattenedSource source = flatten(file);
    List<String> allOptions = new ArrayList<>(options);
    allOptions.add("-cl-kernel-arg-info");
    if (!source.selfContained()) {
      // The compiler resolves an include whose name a macro computes, so it needs the directories.
      Stream.concat(file.findDirectory().stream(), includeDirectories.stream())
          .map(directory -> directory.toAbsolutePath().toString())
          .forEach(
              path -> allOptions.add(path.contains(" ") ? "-I \"" + path + "\"" : "-I " + path));
    }
    return new BuildRequest(
        name, source, String.join(" ", allOptions).strip(), ptxEdit, checksBounds);
  }

  private SourceSpec withOption(String option) {
    List<String> newOptions = append(options, option);
    return new SourceSpec(
        name,
        mainFile,
        classLoader,
        defines,
        preludes,
        newOptions,
        includeDirectories,
        ptxEdit,
        checksBounds);
  }

  private FlattenedSource flatten(SourceFile file) {
    List<SourceFile> files = new ArrayList<>();
    files.add(SourceFile.of("<defines>", 1, String.join("\n", defines)));
    files.addAll(preludes);
    files.add(file);
    return IncludeExpander.flatten(files, this::findInclude);
  }

  private Optional<SourceFile> findInclude(String include) {
    return includeDirectories.stream()
        .flatMap(directory -> SourceFile.file(directory, include).stream())
        .findFirst()
        .or(() ->
            new File(include).isAbsolute()
                ? SourceFile.file(Path.of(""), include)
                : Optional.empty())
        .or(() -> SourceFile.resource(classLoader, include));
  }

  private static SourceSpec ofResource(ClassLoader classLoader, String name, String advice) {
    String errorMessage = "There is no " + name + " on the class path." + advice;
    return new SourceSpec(
        name, () -> requireFile(SourceFile.resource(classLoader, name), errorMessage), classLoader);
  }

  private static SourceFile requireFile(Optional<SourceFile> file, String errorMessage) {
    return file.orElseThrow(() -> new IllegalArgumentException(errorMessage));
  }

  private static ClassLoader getContextClassLoader() {
    return Objects.requireNonNullElse(
        Thread.currentThread().getContextClassLoader(), SourceSpec.class.getClassLoader());
  }

  private static <T> List<T> append(List<T> list, T element) {
    List<T> result = new ArrayList<>(list);
    result.add(element);
    return List.copyOf(result);
  }
}
