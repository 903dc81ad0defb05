package dev.cleat.spark;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.spark.internal.TaskContexts;

/**
 * The device of the running Spark task.
 *
 * <pre>{@code
 * JavaRDD<float[]> copies = arrays.map(array -> TaskDevice.context().buffer(array).read());
 * }</pre>
 */
public final class TaskDevice {
  private TaskDevice() {}

  /**
   * Returns the context on the first {@code gpu} that Spark assigned to this task, or else on the
   * {@linkplain Device#preferred preferred device}. An executor opens it once and its tasks share
   * it, so do not close it. The resources that this thread creates in it are released when the task
   * ends, fails or is killed, except those created in {@link Context#cached}.
   *
   * @return the shared context
   * @throws IllegalStateException outside a task, or if the assigned GPU does not exist
   * @throws dev.cleat.CleatException if the executor has no device; the message says what to
   *     install
   */
  public static Context context() {
    return TaskContexts.getCurrent();
  }
}
