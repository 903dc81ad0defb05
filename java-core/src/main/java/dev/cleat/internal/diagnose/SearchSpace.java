package dev.cleat.internal.diagnose;

import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.internal.launch.ApiUnwrapper;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Enumerates the variants that a tuner tries.
 *
 * @param baselineRange the range of the unmodified launch
 * @param localSizes the local sizes that the user added, or an empty list to generate them
 * @param macroValues the values to try for each macro
 * @param rangeFunction derives a range from a variant's defines, or null to keep the baseline's
 * @param hasFixedLocalArgument whether a local memory argument has the same size in all variants
 */
public record SearchSpace(
    Range baselineRange,
    List<List<Long>> localSizes,
    Map<String, List<Object>> macroValues,
    @Nullable Function<Map<String, Object>, Range> rangeFunction,
    boolean hasFixedLocalArgument) {
  private static final int MAX_VARIANT_COUNT = 10_000;
  private static final long MIN_GROUP_SIZE = 16;
  private static final long MAX_GROUP_SIZE = 1024;

  /** Returns the Cartesian product of the macros' values. With no macros it is one empty map. */
  List<Map<String, Object>> listDefines() {
    List<Map<String, Object>> combinations = List.of(Map.of());
    for (Map.Entry<String, List<Object>> macro : macroValues.entrySet()) {
      long variantCount =
          (long) combinations.size() * macro.getValue().size() * Math.max(1, localSizes.size());
      if (variantCount > MAX_VARIANT_COUNT) {
        throw new IllegalArgumentException(
            "A tuner can try at most %s variants, but got at least %s. Pass fewer values."
                .formatted(MAX_VARIANT_COUNT, variantCount));
      }
      List<Map<String, Object>> extended = new ArrayList<>();
      for (Map<String, Object> prefix : combinations) {
        for (Object value : macro.getValue()) {
          Map<String, Object> defines = new LinkedHashMap<>(prefix);
          defines.put(macro.getKey(), value);
          extended.add(Collections.unmodifiableMap(defines));
        }
      }
      combinations = extended;
    }
    return combinations;
  }

  Range computeRange(Map<String, Object> defines) {
    return rangeFunction == null || defines.isEmpty()
        ? baselineRange
        : rangeFunction.apply(defines);
  }

  /** Returns the local sizes to try for the kernel and the range that {@code defines} produced. */
  List<List<Long>> listLocalSizes(Kernel kernel, Range range, Map<String, Object> defines) {
    if (rangeFunction != null && !defines.isEmpty() && !range.localSizes().isEmpty()) {
      return List.of(range.localSizes());
    }
    if (!localSizes.isEmpty()) {
      return localSizes;
    }
    if (kernel.info().get("required-group-shape") instanceof List<?> required) {
      return List.of(
          required.subList(0, range.sizes().size()).stream().map(Long.class::cast).toList());
    }
    if (dependsOnLocalSize(kernel)) {
      return List.of(range.localSizes());
    }
    long kernelLimit = (Long) Objects.requireNonNull(kernel.info().get("possible-group-size"));
    List<List<Long>> candidates = new ArrayList<>(List.of(range.localSizes()));
    for (List<Long> localSize : listPowerOfTwoDivisors(range.sizes())) {
      long groupSize = localSize.stream().reduce(1L, (a, b) -> a * b);
      if (groupSize >= MIN_GROUP_SIZE
          && groupSize <= Math.min(MAX_GROUP_SIZE, kernelLimit)
          && !candidates.contains(localSize)) {
        candidates.add(localSize);
      }
    }
    return List.copyOf(candidates);
  }

  /** Returns whether another local size could make {@code kernel} access memory out of bounds. */
  boolean dependsOnLocalSize(Kernel kernel) {
    // NVIDIA reports a few bytes for a kernel that declares no local memory. PoCL 5 reports 0.
    return kernel.localMemory() > Long.BYTES
        || hasFixedLocalArgument
        || ApiUnwrapper.get()
            .unwrapKernel(kernel)
            .getParser()
            .findFeatures(kernel.name())
            .map(features -> features.indexesByWorkGroup() || features.findOpaqueCode().isPresent())
            .orElse(true);
  }

  /**
   * Returns the local sizes that divide {@code globalSizes} and do not grow from one dimension to
   * the next: powers of two in the first dimension, and powers of four in the others.
   */
  private static List<List<Long>> listPowerOfTwoDivisors(List<Long> globalSizes) {
    List<List<Long>> prefixes = List.of(List.of());
    for (long globalSize : globalSizes) {
      List<List<Long>> extended = new ArrayList<>();
      for (List<Long> prefix : prefixes) {
        long maxSize = prefix.isEmpty() ? MAX_GROUP_SIZE : prefix.getLast();
        long factor = prefix.isEmpty() ? 2 : 4;
        for (long size = 1; size <= maxSize && globalSize % size == 0; size *= factor) {
          List<Long> localSize = new ArrayList<>(prefix);
          localSize.add(size);
          extended.add(List.copyOf(localSize));
        }
      }
      prefixes = extended;
    }
    return prefixes;
  }
}
