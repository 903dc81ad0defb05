package dev.cleat.kernels.internal.fusion;

import dev.cleat.Buffer;
import dev.cleat.Context;

/**
 * A constant of a step that stands for a buffer. Each {@link PipelineRun} creates that buffer anew,
 * so a pipeline owns no device memory.
 */
sealed interface DeferredBuffer permits CapturedArray, StepFaultRecord {
  /** Returns a new buffer, which the caller closes. */
  Buffer<?> createBuffer(Context context);
}
