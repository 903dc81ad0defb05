package dev.cleat.internal.driver;

import dev.cleat.CleatException;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import org.jocl.CL;
import org.jocl.CLException;

/** Turns OpenCL status codes into exceptions that name the call, the error and its likely cause. */
public final class StatusCodes {

  static final int PLATFORM_NOT_FOUND = -1001;
  private static final int NVIDIA_ILLEGAL_ACCESS = -9999;

  private static final String ILLEGAL_ACCESS_ADVICE =
      "An earlier kernel most likely read or wrote outside a buffer. The context is then lost:"
          + " open a new one, or restart the JVM. On a CPU device (CLEAT_DEVICE=cpu) Cleat names"
          + " the kernel that writes past a buffer.";

  private StatusCodes() {}

  /** Throws {@link CleatException} unless {@code status} is {@code CL_SUCCESS}. */
  public static void check(String functionName, int status) {
    if (status != CL.CL_SUCCESS) {
      String message =
          functionName
              + " failed with "
              + getName(status)
              + " ("
              + status
              + "). "
              + describeLikelyCause(status);
      throw new CleatException(message, functionName, status);
    }
  }

  /** Runs a JOCL call and checks its status. */
  static void check(String functionName, IntSupplier joclCall) {
    check(functionName, getStatus(joclCall));
  }

  /** Runs a JOCL call and returns its status, whether or not JOCL's exceptions are enabled. */
  static int getStatus(IntSupplier joclCall) {
    try {
      return joclCall.getAsInt();
    } catch (CLException e) {
      return e.getStatus();
    }
  }

  /**
   * Runs a release call and ignores its status. It fails only after a fault that a wait reports.
   */
  static void releaseQuietly(IntSupplier joclCall) {
    var _ = getStatus(joclCall);
  }

  /** Runs a JOCL call that returns an object and reports its status through an array. */
  static <T> T createObject(String functionName, Function<int[], T> joclCall) {
    return createObject(functionName, joclCall, _ -> false).orElseThrow();
  }

  /**
   * As above, but returns an empty result for a status that satisfies {@code isExpectedFailure}.
   */
  static <T> Optional<T> createObject(
      String functionName, Function<int[], T> joclCall, IntPredicate isExpectedFailure) {
    int[] status = new int[1];
    try {
      T object = joclCall.apply(status);
      if (status[0] == CL.CL_SUCCESS) {
        return Optional.of(object);
      }
    } catch (CLException e) {
      status[0] = e.getStatus();
    }
    if (!isExpectedFailure.test(status[0])) {
      check(functionName, status[0]);
    }
    return Optional.empty();
  }

  static boolean isOutOfMemory(int status) {
    return status == CL.CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL.CL_OUT_OF_HOST_MEMORY;
  }

  /** The name of a status in the OpenCL headers. */
  public static String getName(int status) {
    return switch (status) {
      case NVIDIA_ILLEGAL_ACCESS -> "NVIDIA_ILLEGAL_ACCESS";
      case PLATFORM_NOT_FOUND -> "CL_PLATFORM_NOT_FOUND_KHR";
      case -69 -> "CL_INVALID_PIPE_SIZE";
      case -70 -> "CL_INVALID_DEVICE_QUEUE";
      case -71 -> "CL_INVALID_SPEC_ID";
      case -72 -> "CL_MAX_SIZE_RESTRICTION_EXCEEDED";
      default -> {
        String joclName = CL.stringFor_errorCode(status);
        yield joclName.startsWith("CL_") ? joclName : "a vendor's own error";
      }
    };
  }

  private static String describeLikelyCause(int status) {
    return switch (status) {
      case NVIDIA_ILLEGAL_ACCESS, CL.CL_INVALID_COMMAND_QUEUE -> ILLEGAL_ACCESS_ADVICE;
      case CL.CL_OUT_OF_RESOURCES ->
          "Either this launch needs more registers or local memory than the device has, so try a"
              + " smaller local size, or the device has faulted. "
              + ILLEGAL_ACCESS_ADVICE;
      case CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ->
          "A command that this one waited for has failed.";
      case PLATFORM_NOT_FOUND, CL.CL_DEVICE_NOT_FOUND, CL.CL_INVALID_PLATFORM ->
          "No driver responds. `cleat doctor` says what to install.";
      case CL.CL_DEVICE_NOT_AVAILABLE, CL.CL_INVALID_DEVICE ->
          "The device is unavailable, or another process has it in exclusive mode.";
      case CL.CL_COMPILER_NOT_AVAILABLE, CL.CL_LINKER_NOT_AVAILABLE ->
          "The driver is installed without its compiler.";
      case CL.CL_MEM_OBJECT_ALLOCATION_FAILURE, CL.CL_MAP_FAILURE ->
          "The device is out of memory. Close buffers, or stop other programs that use it.";
      case CL.CL_OUT_OF_HOST_MEMORY -> "The driver could not get memory or threads from the host.";
      case CL.CL_PROFILING_INFO_NOT_AVAILABLE ->
          "The driver recorded no timestamps for this command.";
      case CL.CL_BUILD_PROGRAM_FAILURE,
          CL.CL_COMPILE_PROGRAM_FAILURE,
          CL.CL_LINK_PROGRAM_FAILURE,
          CL.CL_INVALID_PROGRAM_EXECUTABLE,
          CL.CL_INVALID_KERNEL_DEFINITION ->
          "The source does not compile or link for this device.";
      case CL.CL_INVALID_BUILD_OPTIONS,
          CL.CL_INVALID_COMPILER_OPTIONS,
          CL.CL_INVALID_LINKER_OPTIONS ->
          "This driver does not recognize one of the build options.";
      case CL.CL_INVALID_BINARY -> "The binary is corrupt, or was built for another device.";
      case CL.CL_KERNEL_ARG_INFO_NOT_AVAILABLE ->
          "The driver does not report kernel signatures. Cleat needs OpenCL 1.2 or later.";
      case CL.CL_IMAGE_FORMAT_MISMATCH,
          CL.CL_IMAGE_FORMAT_NOT_SUPPORTED,
          CL.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR ->
          "The device lacks this image format. The four-channel formats work everywhere.";
      case CL.CL_INVALID_IMAGE_SIZE, CL.CL_INVALID_IMAGE_DESCRIPTOR, CL.CL_INVALID_BUFFER_SIZE ->
          "The size is above the device's limit for one object.";
      case CL.CL_MISALIGNED_SUB_BUFFER_OFFSET ->
          "A slice does not start on a multiple of the device's alignment.";
      case CL.CL_MEM_COPY_OVERLAP -> "The source and the target of a copy overlap.";
      case CL.CL_INVALID_WORK_GROUP_SIZE, CL.CL_INVALID_WORK_ITEM_SIZE ->
          "The local size does not divide the range, or is above the kernel's limit.";
      case CL.CL_INVALID_WORK_DIMENSION,
          CL.CL_INVALID_GLOBAL_OFFSET,
          CL.CL_INVALID_GLOBAL_WORK_SIZE ->
          "The range is larger than this device can index.";
      case CL.CL_INVALID_ARG_INDEX,
          CL.CL_INVALID_ARG_VALUE,
          CL.CL_INVALID_ARG_SIZE,
          CL.CL_INVALID_KERNEL_ARGS,
          CL.CL_INVALID_KERNEL_NAME ->
          "The call does not match the kernel's signature.";
      case CL.CL_INVALID_CONTEXT,
          CL.CL_INVALID_MEM_OBJECT,
          CL.CL_INVALID_SAMPLER,
          CL.CL_INVALID_PROGRAM,
          CL.CL_INVALID_KERNEL,
          CL.CL_INVALID_EVENT,
          CL.CL_INVALID_EVENT_WAIT_LIST ->
          "The object belongs to another context, or was released through its JOCL handle.";
      default -> "The driver does not support this request, or one of its values.";
    };
  }
}
