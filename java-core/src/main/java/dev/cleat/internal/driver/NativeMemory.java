package dev.cleat.internal.driver;

import dev.cleat.internal.driver.os.HostMemory;
import java.util.Optional;
import java.util.function.Function;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_buffer_region;
import org.jocl.cl_image_desc;
import org.jocl.cl_image_format;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/**
 * Owns one reference to a {@code cl_mem}. The factory methods return an empty result when memory is
 * exhausted.
 */
public final class NativeMemory {
  /** How an image stores each channel. */
  public enum ChannelType {
    NORMALIZED_BYTE(CL.CL_UNORM_INT8, "f"),
    NORMALIZED_SHORT(CL.CL_UNORM_INT16, "f"),
    UNSIGNED_BYTE(CL.CL_UNSIGNED_INT8, "ui"),
    UNSIGNED_SHORT(CL.CL_UNSIGNED_INT16, "ui"),
    HALF(CL.CL_HALF_FLOAT, "f"),
    FLOAT(CL.CL_FLOAT, "f");

    private final int clConstant;
    private final String functionSuffix;

    ChannelType(int clConstant, String functionSuffix) {
      this.clConstant = clConstant;
      this.functionSuffix = functionSuffix;
    }

    /** Returns what follows {@code read_image} and {@code write_image} for this type. */
    public String getFunctionSuffix() {
      return functionSuffix;
    }
  }

  public final cl_mem id;
  public final long address;

  private NativeMemory(cl_mem id) {
    this.id = id;
    this.address = id.getNativePointer();
  }

  /** Creates a buffer in device memory. */
  public static Optional<NativeMemory> createBuffer(NativeContext context, long bytes) {
    return createBufferWithFlags(context, 0, bytes, null);
  }

  /** Creates a buffer that the driver backs with page-locked host memory. */
  public static Optional<NativeMemory> createPinnedBuffer(NativeContext context, long bytes) {
    return createBufferWithFlags(context, CL.CL_MEM_ALLOC_HOST_PTR, bytes, null);
  }

  /** Creates a buffer over native host memory, which must outlive the buffer and its commands. */
  public static Optional<NativeMemory> createHostBackedBuffer(
      NativeContext context, long hostAddress, long bytes) {
    return createBufferWithFlags(
        context,
        CL.CL_MEM_USE_HOST_PTR,
        bytes,
        Pointer.to(HostMemory.asByteBuffer(hostAddress, 1)));
  }

  /** Creates an image. {@code channelCount} is 1, 2 or 4. */
  public static Optional<NativeMemory> createImage(
      NativeContext context, ImageShape shape, int channelCount, ChannelType channelType) {
    cl_image_format format = createImageFormat(channelCount, channelType);
    cl_image_desc descriptor = new cl_image_desc();
    descriptor.image_type = shape.kind().clConstant;
    descriptor.image_width = shape.width();
    descriptor.image_height = shape.height();
    descriptor.image_depth = shape.kind() == ImageShape.Kind.IMAGE_3D ? shape.depth() : 0;
    descriptor.image_array_size =
        shape.kind() == ImageShape.Kind.IMAGE_2D_ARRAY ? shape.depth() : 0;
    return tryCreate(
        "clCreateImage",
        status ->
            CL.clCreateImage(context.id, CL.CL_MEM_READ_WRITE, format, descriptor, null, status));
  }

  static cl_image_format createImageFormat(int channelCount, ChannelType channelType) {
    cl_image_format format = new cl_image_format();
    format.image_channel_order =
        switch (channelCount) {
          case 1 -> CL.CL_R;
          case 2 -> CL.CL_RG;
          default -> CL.CL_RGBA;
        };
    format.image_channel_data_type = channelType.clConstant;
    return format;
  }

  /** Retains a buffer, but not a sub-buffer, that external code created in {@code context}. */
  public static NativeMemory adopt(NativeContext context, cl_mem id) {
    NativeMemory memory = new NativeMemory(id);
    if (memory.queryInfo(CL.CL_MEM_TYPE) != CL.CL_MEM_OBJECT_BUFFER) {
      throw new IllegalArgumentException("The JOCL memory object is not a buffer.");
    }
    // Slices are implemented as sub-buffers, which OpenCL does not allow to nest.
    if (memory.queryInfo(CL.CL_MEM_ASSOCIATED_MEMOBJECT) != 0) {
      throw new IllegalArgumentException(
          "The JOCL buffer is a sub-buffer. Adopt its parent, and slice that.");
    }
    if (memory.queryInfo(CL.CL_MEM_CONTEXT) != context.id.getNativePointer()) {
      throw new IllegalArgumentException(
          "The JOCL buffer belongs to another context. Adopt that context first.");
    }
    StatusCodes.check("clRetainMemObject", () -> CL.clRetainMemObject(id));
    return memory;
  }

  /** Creates a sub-buffer. {@code offset} must be a multiple of the device's alignment. */
  public NativeMemory createSubBuffer(long offset, long bytes) {
    cl_buffer_region region = new cl_buffer_region(offset, bytes);
    return new NativeMemory(
        StatusCodes.createObject(
            "clCreateSubBuffer",
            status ->
                CL.clCreateSubBuffer(id, 0, CL.CL_BUFFER_CREATE_TYPE_REGION, region, status)));
  }

  public long getReferenceCount() {
    return queryInfo(CL.CL_MEM_REFERENCE_COUNT);
  }

  public long getSizeBytes() {
    return queryInfo(CL.CL_MEM_SIZE);
  }

  public void release() {
    StatusCodes.releaseQuietly(() -> CL.clReleaseMemObject(id));
  }

  private long queryInfo(int key) {
    return new InfoValue(
            "clGetMemObjectInfo",
            (size, value, returnedSize) ->
                CL.clGetMemObjectInfo(id, key, size, value, returnedSize))
        .asLong();
  }

  private static Optional<NativeMemory> createBufferWithFlags(
      NativeContext context, long flags, long bytes, @Nullable Pointer hostMemory) {
    return tryCreate(
        "clCreateBuffer",
        status ->
            CL.clCreateBuffer(context.id, CL.CL_MEM_READ_WRITE | flags, bytes, hostMemory, status));
  }

  private static Optional<NativeMemory> tryCreate(
      String functionName, Function<int[], cl_mem> joclCall) {
    return StatusCodes.createObject(functionName, joclCall, StatusCodes::isOutOfMemory)
        .map(NativeMemory::new);
  }
}
