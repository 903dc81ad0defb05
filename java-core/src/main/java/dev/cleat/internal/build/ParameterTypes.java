package dev.cleat.internal.build;

import dev.cleat.internal.driver.NativeKernel.ParameterInfo;

/** Classifies the type names that a driver reports for kernel parameters. */
public final class ParameterTypes {
  private ParameterTypes() {}

  /** Whether {@code parameter} is an image or a sampler, which have no element type. */
  public static boolean isOpaque(ParameterInfo parameter) {
    return !parameter.typeName().contains("*")
        && (!parameter.addressSpace().equals("private")
            || isImage(parameter.typeName())
            || parameter.typeName().matches(".*\\bsampler_t"));
  }

  public static boolean isImage(String typeName) {
    return typeName.matches(".*\\bimage[123]d(_(array|buffer|depth|msaa))*_t");
  }

  /**
   * Returns the type name without pointer and array declarators. An atomic type becomes the plain
   * type that a buffer stores.
   */
  public static String getElementTypeName(ParameterInfo parameter) {
    return parameter
        .typeName()
        .replaceAll("\\s*(\\(\\*\\)|\\[\\d+]|\\*$)", "")
        .replaceFirst("^atomic_(?=(u?int|u?long|float|double)$)", "")
        .replaceFirst("^atomic_flag$", "int")
        .replaceFirst("^_Bool$", "bool");
  }
}
