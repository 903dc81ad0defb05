package dev.cleat.internal.driver;

import dev.cleat.Sampler;
import org.jocl.CL;
import org.jocl.cl_sampler;

/** Owns one reference to a {@code cl_sampler}. */
public final class NativeSampler {
  private final cl_sampler id;

  @SuppressWarnings("deprecation") // The successor of clCreateSampler needs OpenCL 2.0.
  public NativeSampler(NativeContext context, Sampler sampler) {
    int addressingMode =
        switch (sampler.edge()) {
          case CLAMP -> CL.CL_ADDRESS_CLAMP_TO_EDGE;
          case BORDER -> CL.CL_ADDRESS_CLAMP;
          case REPEAT -> CL.CL_ADDRESS_REPEAT;
          case MIRROR -> CL.CL_ADDRESS_MIRRORED_REPEAT;
        };
    int filterMode =
        sampler.filter() == Sampler.Filter.LINEAR ? CL.CL_FILTER_LINEAR : CL.CL_FILTER_NEAREST;
    id =
        StatusCodes.createObject(
            "clCreateSampler",
            status ->
                CL.clCreateSampler(
                    context.id, sampler.normalized(), addressingMode, filterMode, status));
  }

  long getAddress() {
    return id.getNativePointer();
  }

  public void release() {
    StatusCodes.releaseQuietly(() -> CL.clReleaseSampler(id));
  }
}
