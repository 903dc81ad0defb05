package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.concurrent.CompletableFuture;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;
import org.junit.jupiter.api.Test;

class InteropTest extends DeviceTestBase {
  /**
   * Launches {@code k(buffer)} through Cleat's raw handles, as a library such as JOCLBlast does.
   */
  static void launchThroughJocl(Context cl, String source, Buffer<?> buffer, long workItemCount) {
    cl_program program =
        CL.clCreateProgramWithSource(Interop.context(cl), 1, new String[] {source}, null, null);
    assertThat(CL.clBuildProgram(program, 0, null, null, null, null)).isZero();
    cl_kernel kernel = CL.clCreateKernel(program, "k", null);
    CL.clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(Interop.memory(buffer)));
    assertThat(
            CL.clEnqueueNDRangeKernel(
                Interop.queue(cl.queue()),
                kernel,
                1,
                null,
                new long[] {workItemCount},
                null,
                0,
                null,
                null))
        .isZero();
    CL.clReleaseKernel(kernel);
    CL.clReleaseProgram(program);
  }

  @Test
  void foreignCommandsOnCleatsQueueAreOrderedWithItsOwn() {
    String source =
        SLOW_SOURCE.replace(
            "slow(global int* x, uint count) {",
            "k(global int* x) { uint count = " + getSlowIterationCount() + ";");
    cl.buffer(new int[] {99}).close();
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    launchThroughJocl(cl, source, x, 1);
    assertThat(x.read()).containsExactly(1);
    launchThroughJocl(cl, source, x, 1);
    assertThat(x.write(new int[] {10}).read()).containsExactly(10);
    launchThroughJocl(cl, source, x, 1);
    cl.newQueue().submit(() -> assertThat(x.read()).containsExactly(11));
  }

  @Test
  void largeAsynchronousReadExcludesALaterForeignWrite() {
    Buffer<int[]> x = cl.buffer(Type.INT, 17 << 20);
    cl_mem memory = Interop.memory(x);
    cl_command_queue queue = Interop.queue(cl.queue());
    CompletableFuture<int[]> read = x.readAsync();
    CL.clEnqueueFillBuffer(
        queue, memory, Pointer.to(new int[] {5}), 4, x.bytes() - 4, 4, 0, null, null);
    CL.clFlush(queue);
    assertThat(read.join()[(17 << 20) - 1]).isZero();
    assertThat(x.get(x.length() - 1)).isEqualTo(5);
  }

  @Test
  void adoptRejectsASizeThatIsNotAMultipleOfTheElementSize() {
    cl_mem memory = CL.clCreateBuffer(Interop.context(cl), CL.CL_MEM_READ_WRITE, 24, null, null);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Interop.adopt(cl, memory, Type.FLOAT.vector(3)))
        .withMessageContaining("24 bytes, which is not a whole number of float3");
    assertThat(CL.clReleaseMemObject(memory)).isZero();
  }

  @Test
  void memoryThatOthersHaveRetainedOutlivesItsBufferAndContext() {
    Buffer<int[]> x = cl.buffer(Type.INT, 1 << 20).fill(7);
    cl.finish();
    try (Context other = Interop.adopt(Interop.context(cl), Interop.device(cl.device()))) {
      Buffer<int[]> retained = Interop.adopt(other, Interop.memory(x), Type.INT);
      cl.close();
      other.buffer(Type.INT, 1 << 20).fill(8);
      assertThat(retained.get(1_000_000)).isEqualTo(7);
    }
  }

  @Test
  void anAdoptedContextAndBufferSurviveEitherSidesRelease() {
    cl_device_id device = Interop.device(cl.device());
    cl_context context = CL.clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null);
    cl_mem memory =
        CL.clCreateBuffer(context, CL.CL_MEM_COPY_HOST_PTR, 8, Pointer.to(new int[] {1, 2}), null);
    assertThatIllegalArgumentException().isThrownBy(() -> Interop.adopt(cl, memory, Type.INT));
    try (Context first = Interop.adopt(context, device)) {
      first.kernel(ADD_SOURCE).run(Range.of(2), Interop.adopt(first, memory, Type.INT), 10);
    }
    try (Context second = Interop.adopt(context, device)) {
      Buffer<int[]> x = Interop.adopt(second, memory, Type.INT);
      CL.clReleaseMemObject(memory);
      CL.clReleaseContext(context);
      assertThat(x.read()).containsExactly(11, 12);
    }
  }
}
