package dev.cleat.kernels.internal.device;

import dev.cleat.Source;

/** Gives kernels that include hopper.h the instructions for which OpenCL has no target. */
public final class HopperPtx {
  /** Turns a line of inline PTX into a comment, which the OpenCL compiler passes through. */
  private static final String HOPPER_ONLY_PREFIX = "//sm_90a ";

  private HopperPtx() {}

  /** Edits the compiled PTX: uncomments the Hopper-only lines, and sets the target to sm_90a. */
  public static Source retargetToSm90a(Source source) {
    return source
        .define("HOPPER_ONLY", '"' + HOPPER_ONLY_PREFIX + '"')
        .editPtx(ptx ->
            ptx.replace(HOPPER_ONLY_PREFIX, "")
                .replaceFirst("\\.target sm_90\\b", ".target sm_90a"));
  }
}
