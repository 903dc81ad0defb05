package dev.cleat.internal.driver;

import dev.cleat.internal.driver.os.CFunction;
import dev.cleat.internal.driver.os.HostMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jocl.CL;
import org.jocl.cl_kernel;
import org.jspecify.annotations.Nullable;

/**
 * Owns one reference to a {@code cl_kernel}, and is not thread-safe. It caches its arguments, and
 * calls {@code clSetKernelArg} only for those that change.
 */
public final class NativeKernel {
  /**
   * A parameter as the driver describes it.
   *
   * @param addressSpace global, constant, local or private
   * @param typeName the type's name, with typedefs unresolved
   * @param isReadOnly whether it is const, constant or read_only
   */
  public record ParameterInfo(
      String addressSpace, String typeName, String name, boolean isReadOnly) {}

  private static final String SUGGEST_FUNCTION_NAME = "clGetKernelSuggestedLocalWorkSizeKHR";
  private static final Object SCALAR_TAG = new Object();
  private static final Object NULL_HANDLE = new Object();
  private static final Object LOCAL_MEMORY_TAG = new Object();

  final cl_kernel id;
  public final long maxWorkGroupSize;

  /**
   * The largest work-group with which a launch may succeed. This exceeds {@link #maxWorkGroupSize}
   * where the driver {@linkplain DriverQuirks#underreportsWorkGroupSize underreports} that limit.
   */
  public final long maxAttemptedWorkGroupSize;

  public final long preferredWorkGroupSizeMultiple;
  public final long privateMemoryBytes;

  /** The local memory that the kernel declares, excluding its local-memory arguments. */
  public final long localMemoryBytes;

  /** The local size from {@code reqd_work_group_size}, or zeros. */
  public final long[] requiredLocalSize;

  final long address;
  private final NativeDevice device;

  /** For each parameter: a handle, a byte array, one of the two tags, or null if it is unset. */
  private final @Nullable Object[] currentArguments;

  /** For a tagged parameter: the bits of the scalar, or the size of the local memory. */
  private final long[] currentBits;

  private ByteBuffer scratch = HostMemory.allocateScratch(Long.BYTES);
  private long scratchAddress = HostMemory.getAddress(scratch);

  public NativeKernel(NativeProgram program, String name) {
    id =
        StatusCodes.createObject(
            "clCreateKernel", status -> CL.clCreateKernel(program.id, name, status));
    address = id.getNativePointer();
    device = program.context.device;
    preferredWorkGroupSizeMultiple =
        queryWorkGroupInfo(CL.CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE).asLong();
    privateMemoryBytes = queryWorkGroupInfo(CL.CL_KERNEL_PRIVATE_MEM_SIZE).asLong();
    localMemoryBytes = queryWorkGroupInfo(CL.CL_KERNEL_LOCAL_MEM_SIZE).asLong();
    requiredLocalSize = queryWorkGroupInfo(CL.CL_KERNEL_COMPILE_WORK_GROUP_SIZE).asSizeArray();
    // NVIDIA reports 256 even for a kernel that it has assembled for a larger required local size.
    long requiredWorkGroupSize = requiredLocalSize[0] * requiredLocalSize[1] * requiredLocalSize[2];
    maxWorkGroupSize =
        Math.max(
            queryWorkGroupInfo(CL.CL_KERNEL_WORK_GROUP_SIZE).asLong(),
            device.quirks.underreportsWorkGroupSize()
                ? Math.min(requiredWorkGroupSize, device.maxWorkGroupSize)
                : 0);
    maxAttemptedWorkGroupSize =
        device.quirks.underreportsWorkGroupSize() ? device.maxWorkGroupSize : maxWorkGroupSize;
    long parameterCount =
        new InfoValue(
                "clGetKernelInfo",
                (size, value, returnedSize) ->
                    CL.clGetKernelInfo(id, CL.CL_KERNEL_NUM_ARGS, size, value, returnedSize))
            .asLong();
    currentArguments = new Object[(int) parameterCount];
    currentBits = new long[(int) parameterCount];
  }

  public int getParameterCount() {
    return currentArguments.length;
  }

  /** Queries the signature. OpenCL guarantees this only for a program built from source. */
  public List<ParameterInfo> queryParameters() {
    List<ParameterInfo> parameters = new ArrayList<>();
    for (int i = 0; i < currentArguments.length; i++) {
      String addressSpace =
          switch ((int) queryArgumentInfo(i, CL.CL_KERNEL_ARG_ADDRESS_QUALIFIER).asLong()) {
            case CL.CL_KERNEL_ARG_ADDRESS_GLOBAL -> "global";
            case CL.CL_KERNEL_ARG_ADDRESS_CONSTANT -> "constant";
            case CL.CL_KERNEL_ARG_ADDRESS_LOCAL -> "local";
            default -> "private";
          };
      long typeQualifiers = queryArgumentInfo(i, CL.CL_KERNEL_ARG_TYPE_QUALIFIER).asLong();
      long accessQualifier = queryArgumentInfo(i, CL.CL_KERNEL_ARG_ACCESS_QUALIFIER).asLong();
      parameters.add(
          new ParameterInfo(
              addressSpace,
              queryArgumentInfo(i, CL.CL_KERNEL_ARG_TYPE_NAME).asString(),
              queryArgumentInfo(i, CL.CL_KERNEL_ARG_NAME).asString(),
              addressSpace.equals("constant")
                  || (typeQualifiers & CL.CL_KERNEL_ARG_TYPE_CONST) != 0
                  || accessQualifier == CL.CL_KERNEL_ARG_ACCESS_READ_ONLY));
    }
    return parameters;
  }

  /** Sets a scalar argument to the low {@code bytes} bytes of {@code bits}. */
  public void setScalar(int index, int bytes, long bits) {
    if (currentArguments[index] != SCALAR_TAG || currentBits[index] != bits) {
      scratch.putLong(0, bits);
      setArgument(index, bytes, scratchAddress, SCALAR_TAG);
      currentBits[index] = bits;
    }
  }

  /** Sets a vector or struct argument. The caller must not modify {@code value} afterwards. */
  public void setBytes(int index, byte[] value) {
    if (!(currentArguments[index] instanceof byte[] currentValue
        && Arrays.equals(currentValue, value))) {
      if (scratch.capacity() < value.length) {
        scratch = HostMemory.allocateScratch(value.length);
        scratchAddress = HostMemory.getAddress(scratch);
      }
      scratch.put(0, value);
      setArgument(index, value.length, scratchAddress, value);
    }
  }

  public void setLocalMemory(int index, long bytes) {
    if (currentArguments[index] != LOCAL_MEMORY_TAG || currentBits[index] != bytes) {
      setArgument(index, bytes, 0, LOCAL_MEMORY_TAG);
      currentBits[index] = bytes;
    }
  }

  public void setMemory(int index, NativeMemory memory) {
    setHandle(index, memory, memory.address);
  }

  /** Sets a global or constant pointer to {@code NULL}. */
  public void setNullMemory(int index) {
    setHandle(index, NULL_HANDLE, 0);
  }

  public void setSampler(int index, NativeSampler sampler) {
    setHandle(index, sampler, sampler.getAddress());
  }

  /**
   * The local size that the driver would choose, if it has the extension to report that. All
   * arguments must be set.
   */
  public Optional<long[]> suggestLocalSize(NativeQueue queue, long[] offset, long[] globalSize) {
    long functionAddress =
        device.extensions.contains("cl_khr_suggested_local_work_size")
            ? DirectCalls.GET_EXTENSION_FUNCTION_ADDRESS.callLong(
                device.platformId.getNativePointer(), SUGGEST_FUNCTION_NAME)
            : 0;
    if (functionAddress == 0) {
      return Optional.empty();
    }
    long[] localSize = new long[globalSize.length];
    Object[] arguments = {
      queue.id.getNativePointer(), address, globalSize.length, offset, globalSize, localSize
    };
    StatusCodes.check(SUGGEST_FUNCTION_NAME, CFunction.at(functionAddress).call(arguments));
    return Optional.of(localSize);
  }

  public void release() {
    StatusCodes.releaseQuietly(() -> CL.clReleaseKernel(id));
  }

  /** Compares the Java object and not the address, which a driver reuses after a release. */
  private void setHandle(int index, Object handle, long handleAddress) {
    if (!handle.equals(currentArguments[index])) {
      scratch.putLong(0, handleAddress);
      setArgument(index, Long.BYTES, scratchAddress, handle);
    }
  }

  private void setArgument(int index, long bytes, long valueAddress, Object cacheKey) {
    currentArguments[index] = null;
    StatusCodes.check(
        "clSetKernelArg", DirectCalls.SET_KERNEL_ARG.invoke(address, index, bytes, valueAddress));
    currentArguments[index] = cacheKey;
  }

  private InfoValue queryWorkGroupInfo(int key) {
    return new InfoValue(
        "clGetKernelWorkGroupInfo",
        (size, value, returnedSize) ->
            CL.clGetKernelWorkGroupInfo(id, device.id, key, size, value, returnedSize));
  }

  private InfoValue queryArgumentInfo(int index, int key) {
    return new InfoValue(
        "clGetKernelArgInfo",
        (size, value, returnedSize) ->
            CL.clGetKernelArgInfo(id, index, key, size, value, returnedSize));
  }
}
