package dev.cleat;

import dev.cleat.internal.driver.StatusCodes;

/**
 * A failure of the driver, the device or a build. Invalid use of the API throws {@link
 * IllegalArgumentException}, {@link IllegalStateException} or {@link IndexOutOfBoundsException}
 * instead.
 */
public sealed class CleatException extends RuntimeException permits BuildException {
  private static final long serialVersionUID = 1;

  /** The name of the OpenCL function that failed, or the empty string. */
  private final String call;

  /** That function's error code, or 0. */
  private final int status;

  /**
   * Creates an exception for a failed OpenCL call.
   *
   * @param message the detail message
   * @param call the name of the OpenCL function
   * @param status the error code that it returned
   */
  public CleatException(String message, String call, int status) {
    super(message);
    this.call = call;
    this.status = status;
  }

  /**
   * Creates an exception for a failure that no OpenCL call reported.
   *
   * @param message the detail message
   */
  public CleatException(String message) {
    this(message, "", 0);
  }

  /** {@return the name of the OpenCL function that failed, or "" if Cleat detected the failure} */
  public String call() {
    return call;
  }

  /** {@return the OpenCL error code, or 0 if Cleat detected the failure} */
  public int status() {
    return status;
  }

  /** {@return the name of the error code, such as {@code CL_OUT_OF_RESOURCES}, or "" if it is 0} */
  public String statusName() {
    return status == 0 ? "" : StatusCodes.getName(status);
  }
}
