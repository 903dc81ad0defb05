package dev.cleat.internal.driver;

import dev.cleat.internal.driver.NativeMemory.ChannelType;
import dev.cleat.internal.driver.os.Libc;
import dev.cleat.internal.driver.os.SignalHandlerGuard;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jocl.CL;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;
import org.jocl.cl_image_format;

/** Owns one reference to a {@code cl_context}, used with one of its devices. */
public final class NativeContext {
  public final cl_context id;
  public final NativeDevice device;

  /** The supported formats of each kind of image that has been queried. Guarded by this. */
  private final Map<ImageShape.Kind, cl_image_format[]> imageFormats =
      new EnumMap<>(ImageShape.Kind.class);

  private NativeContext(cl_context id, NativeDevice device) {
    this.id = id;
    this.device = device;
  }

  /** Creates a context that contains only {@code device}. */
  public static NativeContext create(NativeDevice device) {
    cl_context_properties properties = new cl_context_properties();
    properties.addProperty(CL.CL_CONTEXT_PLATFORM, device.platformId);
    cl_device_id[] devices = {device.id};
    Supplier<cl_context> createContext =
        () ->
            StatusCodes.createObject(
                "clCreateContext",
                status -> CL.clCreateContext(properties, 1, devices, null, null, status));
    // A CPU driver may continue its initialization here. GPU drivers install no signal handlers.
    return new NativeContext(
        device.isCpu ? SignalHandlerGuard.runGuarded(createContext) : createContext.get(), device);
  }

  /** Retains a context that external code created, and that must contain {@code device}. */
  public static NativeContext adopt(cl_context id, NativeDevice device) {
    long[] deviceAddresses =
        new InfoValue(
                "clGetContextInfo",
                (size, value, returnedSize) ->
                    CL.clGetContextInfo(id, CL.CL_CONTEXT_DEVICES, size, value, returnedSize))
            .asSizeArray();
    if (Arrays.stream(deviceAddresses)
        .noneMatch(address -> address == device.id.getNativePointer())) {
      throw new IllegalArgumentException("The JOCL context does not include " + device.name + ".");
    }
    StatusCodes.check("clRetainContext", () -> CL.clRetainContext(id));
    return new NativeContext(id, device);
  }

  /** Whether images of {@code kind} can have this format. The device must support images. */
  public synchronized boolean supportsImageFormat(
      ImageShape.Kind kind, int channelCount, ChannelType channelType) {
    if (channelCount == 1
        && channelType == ChannelType.HALF
        && device.quirks.misreadsSingleHalfChannel()) {
      return false;
    }
    cl_image_format requested = NativeMemory.createImageFormat(channelCount, channelType);
    for (cl_image_format format : imageFormats.computeIfAbsent(kind, this::queryImageFormats)) {
      if (format.image_channel_order == requested.image_channel_order
          && format.image_channel_data_type == requested.image_channel_data_type) {
        return true;
      }
    }
    return false;
  }

  private cl_image_format[] queryImageFormats(ImageShape.Kind kind) {
    String function = "clGetSupportedImageFormats";
    int[] count = new int[1];
    StatusCodes.check(
        function,
        () ->
            CL.clGetSupportedImageFormats(
                id, CL.CL_MEM_READ_WRITE, kind.clConstant, 0, null, count));
    cl_image_format[] formats = new cl_image_format[count[0]];
    if (formats.length > 0) {
      StatusCodes.check(
          function,
          () ->
              CL.clGetSupportedImageFormats(
                  id, CL.CL_MEM_READ_WRITE, kind.clConstant, formats.length, formats, null));
    }
    return formats;
  }

  /**
   * Releases the reference, and returns the memory that this frees to the system. A context holds
   * tens of megabytes, which glibc would keep resident in the arena of each thread that created
   * one.
   */
  public void release() {
    StatusCodes.releaseQuietly(() -> CL.clReleaseContext(id));
    Libc.findFunction("malloc_trim").ifPresent(mallocTrim -> mallocTrim.call(0L));
  }
}
