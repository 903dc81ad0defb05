package dev.cleat.internal.driver;

import dev.cleat.internal.driver.os.HostMemory;
import dev.cleat.internal.driver.os.SignalHandlerGuard;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_device_id;
import org.jocl.cl_program;

/** Owns one reference to a {@code cl_program}. */
public final class NativeProgram {
  final cl_program id;
  final NativeContext context;

  private NativeProgram(NativeContext context, cl_program id) {
    this.context = context;
    this.id = id;
  }

  /**
   * Creates an unbuilt program. {@code source} must be ASCII, because JOCL truncates other text.
   */
  public static NativeProgram fromSource(NativeContext context, String source) {
    String[] sources = {source};
    return new NativeProgram(
        context,
        StatusCodes.createObject(
            "clCreateProgramWithSource",
            status -> CL.clCreateProgramWithSource(context.id, 1, sources, null, status)));
  }

  /** Creates an unbuilt program from an uncorrupted binary. Empty if the driver rejects it. */
  public static Optional<NativeProgram> fromBinary(NativeContext context, byte[] binary) {
    cl_device_id[] devices = {context.device.id};
    long[] sizes = {binary.length};
    byte[][] binaries = {binary};
    return SignalHandlerGuard.runGuarded(() ->
            StatusCodes.createObject(
                "clCreateProgramWithBinary",
                status ->
                    CL.clCreateProgramWithBinary(
                        context.id, 1, devices, sizes, binaries, new int[1], status),
                _ -> true))
        .map(id -> new NativeProgram(context, id));
  }

  /** Builds the program, and returns the OpenCL status code. */
  public int build(String options) {
    PoclSupport.checkCanCompile(context.device);
    cl_device_id[] devices = {context.device.id};
    return SignalHandlerGuard.runGuarded(
        () -> StatusCodes.getStatus(() -> CL.clBuildProgram(id, 1, devices, options, null, null)));
  }

  public String getBuildLog() {
    return new InfoValue(
            "clGetProgramBuildInfo",
            (size, value, returnedSize) ->
                CL.clGetProgramBuildInfo(
                    id, context.device.id, CL.CL_PROGRAM_BUILD_LOG, size, value, returnedSize))
        .asString();
  }

  public List<String> getKernelNames() {
    if (queryInfo(CL.CL_PROGRAM_NUM_KERNELS).asLong() == 0) {
      return List.of();
    }
    return Arrays.asList(queryInfo(CL.CL_PROGRAM_KERNEL_NAMES).asString().split(";"));
  }

  /** Returns the binary for the context's device. The query requires buffers for all devices. */
  public byte[] getBinary() {
    return SignalHandlerGuard.runGuarded(() -> {
      long[] devices = queryInfo(CL.CL_PROGRAM_DEVICES).asSizeArray();
      long[] sizes = queryInfo(CL.CL_PROGRAM_BINARY_SIZES).asSizeArray();
      ByteBuffer[] binaries = new ByteBuffer[sizes.length];
      ByteBuffer addresses = HostMemory.allocateScratch(Long.BYTES * sizes.length);
      int deviceIndex = 0;
      for (int i = 0; i < sizes.length; i++) {
        binaries[i] = ByteBuffer.allocateDirect(Math.toIntExact(sizes[i]));
        addresses.putLong(Long.BYTES * i, HostMemory.getAddress(binaries[i]));
        deviceIndex = devices[i] == context.device.id.getNativePointer() ? i : deviceIndex;
      }
      long bytes = (long) Long.BYTES * sizes.length;
      StatusCodes.check(
          "clGetProgramInfo",
          () ->
              CL.clGetProgramInfo(id, CL.CL_PROGRAM_BINARIES, bytes, Pointer.to(addresses), null));
      byte[] binary = new byte[binaries[deviceIndex].capacity()];
      binaries[deviceIndex].get(binary);
      return binary;
    });
  }

  public void release() {
    StatusCodes.releaseQuietly(() -> CL.clReleaseProgram(id));
  }

  private InfoValue queryInfo(int key) {
    return new InfoValue(
        "clGetProgramInfo",
        (size, value, returnedSize) -> CL.clGetProgramInfo(id, key, size, value, returnedSize));
  }
}
