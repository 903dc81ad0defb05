package dev.cleat;

import dev.cleat.internal.util.HostWorkItem;

/**
 * The IDs and the barrier of the work-item that runs a {@link KernelBody}.
 *
 * <p>A dimension is a constant from 0 to 2. Beyond the range's dimensions, each ID is 0 and each
 * size is 1. The IDs are also available inside {@link KernelBody#runOnHost}, and throw {@link
 * IllegalStateException} elsewhere on the host.
 */
public final class WorkItem {
  private WorkItem() {}

  /**
   * {@return the work-item's index, which includes the range's offset}
   *
   * @param dimension 0, 1 or 2
   */
  public static long getGlobalId(int dimension) {
    return HostWorkItem.getCurrent(dimension).getGlobalId(dimension);
  }

  /**
   * {@return the number of work-items in the range}
   *
   * @param dimension 0, 1 or 2
   */
  public static long getGlobalSize(int dimension) {
    return HostWorkItem.getCurrent(dimension).getGlobalSize(dimension);
  }

  /**
   * {@return the work-item's index in its work-group}
   *
   * @param dimension 0, 1 or 2
   */
  public static int getLocalId(int dimension) {
    return (int) HostWorkItem.getCurrent(dimension).getLocalId(dimension);
  }

  /**
   * {@return the number of work-items in a work-group}
   *
   * @param dimension 0, 1 or 2
   */
  public static int getLocalSize(int dimension) {
    return (int) HostWorkItem.getCurrent(dimension).getLocalSize(dimension);
  }

  /**
   * {@return the index of the work-group}
   *
   * @param dimension 0, 1 or 2
   */
  public static int getGroupId(int dimension) {
    return (int) HostWorkItem.getCurrent(dimension).getGroupId(dimension);
  }

  /**
   * {@return the number of work-groups}
   *
   * @param dimension 0, 1 or 2
   */
  public static int getGroupCount(int dimension) {
    return (int) HostWorkItem.getCurrent(dimension).getGroupCount(dimension);
  }

  /**
   * Waits until all work-items of the work-group reach this call, and makes their writes to local
   * and global memory visible to each other. They must all reach it equally often.
   *
   * @throws UnsupportedOperationException if it is called on the host
   */
  @SuppressWarnings("DoNotCallSuggester") // It throws only on the host.
  public static void barrier() {
    throw new UnsupportedOperationException(
        "WorkItem.barrier runs only on a device, since the host runs one work-item at a time.");
  }
}
