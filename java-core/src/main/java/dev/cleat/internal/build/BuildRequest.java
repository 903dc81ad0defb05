package dev.cleat.internal.build;

import dev.cleat.Diagnostic;
import dev.cleat.internal.clc.BuildLogParser;
import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.driver.NativeDevice;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All inputs of one build, except for the device.
 *
 * @param name the name of the program in messages
 * @param source the text to compile
 * @param options the compiler options, separated by spaces
 * @param ptxEdit transforms the PTX on NVIDIA devices, or is null
 * @param checksBounds whether launches of its kernels are bounds-checked
 */
public record BuildRequest(
    String name,
    FlattenedSource source,
    String options,
    @Nullable UnaryOperator<String> ptxEdit,
    boolean checksBounds) {

  public BuildRequest withSource(FlattenedSource newSource) {
    return new BuildRequest(name, newSource, options, ptxEdit, checksBounds);
  }

  public BuildRequest withBoundsChecks() {
    return new BuildRequest(name, source, options, ptxEdit, true);
  }

  BuildRequest withOptions(String newOptions) {
    return new BuildRequest(name, source, newOptions, ptxEdit, checksBounds);
  }

  public BuildRequest withOption(String added) {
    return withOptions(options + " " + added);
  }

  BuildRequest withoutOption(String removed) {
    String remaining =
        Stream.of(options.split(" "))
            .filter(option -> !option.equals(removed))
            .collect(Collectors.joining(" "));
    return withOptions(remaining);
  }

  public boolean hasOption(String option) {
    return List.of(options.split(" ")).contains(option);
  }

  /**
   * Returns the disk cache key, or nothing if the source has includes that Cleat cannot resolve.
   *
   * @param entryFormat the kind and the version of the cached value
   */
  Optional<String> computeCacheKey(NativeDevice device, String entryFormat) {
    String target =
        String.join("\n", device.vendor, device.name, device.version, device.driverVersion);
    return source.selfContained()
        ? Optional.of(DiskCache.computeKey(entryFormat, target, options, source.text()))
        : Optional.empty();
  }

  /** Returns the compiler's messages in {@code log}. */
  List<Diagnostic> parseDiagnostics(String log) {
    return BuildLogParser.parse(log, source, Diagnostic::new);
  }
}
