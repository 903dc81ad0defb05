package dev.cleat.split;

import dev.cleat.Context;
import dev.cleat.KernelBody;
import dev.cleat.Range;
import dev.cleat.kernels.internal.split.LambdaLauncher;
import java.util.List;
import java.util.Set;

/**
 * Several contexts, over which Java lambdas are split in proportion to their measured throughput.
 *
 * <pre>{@code
 * DeviceGroup devices = DeviceGroup.of(List.of(gpu, cpu));
 * devices.parallelFor(Range.of(y.length), i -> y[i] += a * x[i]);   // x and y are float[]
 * }</pre>
 *
 * <p>A lambda is written as for {@link Context#parallelFor}, but captures Java arrays and no
 * buffers. Each array that it writes is an output, and follows the ownership rule of {@link
 * SplitKernel}: a work-item may access only its own slice. A launch that throws leaves all arrays
 * unchanged.
 *
 * <p>This class is thread-safe. Concurrent launches run one after another.
 */
public final class DeviceGroup {
  private final List<Context> contexts;
  private final LambdaLauncher launcher;

  private DeviceGroup(List<Context> contexts) {
    this.contexts = contexts;
    launcher = new LambdaLauncher(contexts);
  }

  /**
   * Groups contexts. Keep the group, since it remembers each lambda's throughput on each device.
   *
   * @param contexts the contexts to run in, which the caller closes
   * @return the group
   * @throws IllegalArgumentException if {@code contexts} is empty or has duplicates
   */
  public static DeviceGroup of(List<Context> contexts) {
    return new DeviceGroup(copyContexts(contexts));
  }

  /**
   * Runs one dimension of int indices on all devices, and waits for the results.
   *
   * @param range the range to split
   * @param body the code of one work-item
   * @throws IllegalArgumentException if the code cannot run on a device, or cannot be split
   */
  public synchronized void parallelFor(Range range, KernelBody.Int1D body) {
    launcher.run(range, body);
  }

  /**
   * Runs two dimensions of int indices on all devices, and waits for the results.
   *
   * @param range the range to split
   * @param body the code of one work-item
   * @throws IllegalArgumentException if the code cannot run on a device, or cannot be split
   */
  public synchronized void parallelFor(Range range, KernelBody.Int2D body) {
    launcher.run(range, body);
  }

  /**
   * Runs three dimensions of int indices on all devices, and waits for the results.
   *
   * @param range the range to split
   * @param body the code of one work-item
   * @throws IllegalArgumentException if the code cannot run on a device, or cannot be split
   */
  public synchronized void parallelFor(Range range, KernelBody.Int3D body) {
    launcher.run(range, body);
  }

  /**
   * Runs one dimension of long indices on all devices, and waits for the results.
   *
   * @param range the range to split
   * @param body the code of one work-item
   * @throws IllegalArgumentException if the code cannot run on a device, or cannot be split
   */
  public synchronized void parallelForLong(Range range, KernelBody.Long1D body) {
    launcher.run(range, body);
  }

  /**
   * Runs two dimensions of long indices on all devices, and waits for the results.
   *
   * @param range the range to split
   * @param body the code of one work-item
   * @throws IllegalArgumentException if the code cannot run on a device, or cannot be split
   */
  public synchronized void parallelForLong(Range range, KernelBody.Long2D body) {
    launcher.run(range, body);
  }

  /**
   * Runs three dimensions of long indices on all devices, and waits for the results.
   *
   * @param range the range to split
   * @param body the code of one work-item
   * @throws IllegalArgumentException if the code cannot run on a device, or cannot be split
   */
  public synchronized void parallelForLong(Range range, KernelBody.Long3D body) {
    launcher.run(range, body);
  }

  /** {@return the names of the devices} */
  @Override
  public String toString() {
    return "group of " + contexts.stream().map(context -> context.device().name()).toList();
  }

  static List<Context> copyContexts(List<Context> contexts) {
    if (contexts.isEmpty() || Set.copyOf(contexts).size() < contexts.size()) {
      throw new IllegalArgumentException(
          "contexts must be non-empty and without duplicates, but was " + contexts + ".");
    }
    return List.copyOf(contexts);
  }
}
