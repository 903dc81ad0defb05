package dev.cleat.bench.peer;

import dev.cleat.Device;
import dev.cleat.Interop;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;

/** JOCL as its samples use it, with its own OpenCL context and command queue. */
public final class PlainJocl implements AutoCloseable {
  public static final String NAME = "plain JOCL";

  private final cl_context context;
  private final cl_command_queue queue;
  private final Deque<Runnable> releaseActions = new ArrayDeque<>();

  @SuppressWarnings("deprecation") // clCreateCommandQueue is OpenCL 1.2, which Cleat also uses.
  public PlainJocl(Device device) {
    cl_device_id deviceId = Interop.device(device);
    CL.setExceptionsEnabled(true);
    context = CL.clCreateContext(null, 1, new cl_device_id[] {deviceId}, null, null, null);
    queue = CL.clCreateCommandQueue(context, deviceId, 0, null);
  }

  /** Creates an uninitialized buffer, which {@link #close} releases. */
  public cl_mem createBuffer(long byteCount) {
    cl_mem buffer = CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, byteCount, null, null);
    releaseActions.push(() -> CL.clReleaseMemObject(buffer));
    return buffer;
  }

  /** Creates a zeroed buffer, which the caller must pass to {@link #releaseBuffer}. */
  public cl_mem createZeroedBuffer(long byteCount) {
    cl_mem buffer = CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, byteCount, null, null);
    CL.clEnqueueFillBuffer(
        queue, buffer, Pointer.to(new int[1]), Sizeof.cl_int, 0, byteCount, 0, null, null);
    return buffer;
  }

  public void releaseBuffer(cl_mem buffer) {
    CL.clReleaseMemObject(buffer);
  }

  /** Builds {@code source} and returns one of its kernels, which {@link #close} releases. */
  public cl_kernel buildKernel(String source, String kernelName) {
    cl_program program =
        CL.clCreateProgramWithSource(context, 1, new String[] {source}, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);
    cl_kernel kernel = CL.clCreateKernel(program, kernelName, null);
    CL.clReleaseProgram(program);
    releaseActions.push(() -> CL.clReleaseKernel(kernel));
    return kernel;
  }

  public void setArgument(cl_kernel kernel, int index, cl_mem buffer) {
    CL.clSetKernelArg(kernel, index, Sizeof.cl_mem, Pointer.to(buffer));
  }

  public void setArgument(cl_kernel kernel, int index, float value) {
    CL.clSetKernelArg(kernel, index, Sizeof.cl_float, Pointer.to(new float[] {value}));
  }

  public void setArgument(cl_kernel kernel, int index, int value) {
    CL.clSetKernelArg(kernel, index, Sizeof.cl_int, Pointer.to(new int[] {value}));
  }

  /** Enqueues a one-dimensional launch, and leaves the local size to the driver. */
  public void launchKernel(cl_kernel kernel, long globalSize) {
    CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {globalSize}, null, 0, null, null);
  }

  /** Makes a blocking write. */
  public void writeBuffer(cl_mem buffer, float[] values) {
    long byteCount = (long) Float.BYTES * values.length;
    CL.clEnqueueWriteBuffer(queue, buffer, true, 0, byteCount, Pointer.to(values), 0, null, null);
  }

  /** Makes a blocking read. */
  public void readBuffer(cl_mem buffer, float[] values) {
    long byteCount = (long) Float.BYTES * values.length;
    CL.clEnqueueReadBuffer(queue, buffer, true, 0, byteCount, Pointer.to(values), 0, null, null);
  }

  /** Waits for all enqueued commands. */
  public void finish() {
    CL.clFinish(queue);
  }

  @Override
  public void close() {
    finish();
    releaseActions.forEach(Runnable::run);
    CL.clReleaseCommandQueue(queue);
    CL.clReleaseContext(context);
  }
}
