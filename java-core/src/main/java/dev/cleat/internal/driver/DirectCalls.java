package dev.cleat.internal.driver;

import dev.cleat.internal.driver.os.CFunction;
import dev.cleat.internal.driver.os.NativeLibraries;
import java.lang.foreign.SymbolLookup;

/**
 * The OpenCL calls that bypass JOCL, with addresses as {@code long}. JOCL takes several times as
 * long to set an argument or launch, starts a thread for each non-blocking transfer, truncates maps
 * above 2 GiB and cannot look extensions up. These calls return raw event addresses, so the event
 * functions are bound here too.
 */
final class DirectCalls {
  private static final SymbolLookup OPENCL =
      NativeLibraries.tryLoad(OpenClLoader.ICD_LOADER_LIBRARY).orElseThrow();

  static final CFunction SET_KERNEL_ARG = findFunction("clSetKernelArg");
  static final CFunction ENQUEUE_ND_RANGE_KERNEL = findFunction("clEnqueueNDRangeKernel");
  static final CFunction ENQUEUE_READ_BUFFER = findFunction("clEnqueueReadBuffer");
  static final CFunction ENQUEUE_WRITE_BUFFER = findFunction("clEnqueueWriteBuffer");
  static final CFunction ENQUEUE_MAP_BUFFER = findFunction("clEnqueueMapBuffer");
  static final CFunction ENQUEUE_UNMAP_MEM_OBJECT = findFunction("clEnqueueUnmapMemObject");
  static final CFunction ENQUEUE_MARKER = findFunction("clEnqueueMarkerWithWaitList");
  static final CFunction ENQUEUE_BARRIER = findFunction("clEnqueueBarrierWithWaitList");
  static final CFunction FLUSH = findFunction("clFlush");
  static final CFunction WAIT_FOR_EVENTS = findFunction("clWaitForEvents");
  static final CFunction GET_EVENT_INFO = findFunction("clGetEventInfo");
  static final CFunction GET_EVENT_PROFILING_INFO = findFunction("clGetEventProfilingInfo");
  static final CFunction RETAIN_EVENT = findFunction("clRetainEvent");
  static final CFunction RELEASE_EVENT = findFunction("clReleaseEvent");
  static final CFunction GET_EXTENSION_FUNCTION_ADDRESS =
      findFunction("clGetExtensionFunctionAddressForPlatform");

  private DirectCalls() {}

  private static CFunction findFunction(String name) {
    return new CFunction(OPENCL.findOrThrow(name));
  }
}
