package dev.cleat.bench.lambda;

import com.aparapi.Config;
import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.kernel.KernelManager;
import dev.cleat.Device;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Runs an algorithm in Aparapi's fastest form: one kernel object that keeps its program and its
 * buffers, whole work-groups, and explicit transfers of only the arrays that need one.
 */
public final class AparapiLaunch implements Runnable, AutoCloseable {
  public static final String NAME = "Aparapi";

  private static final Logger LOGGER = Logger.getLogger(Config.getLoggerName());

  private final Kernel kernel;
  private final Range range;
  private final List<Object> inputs;
  private final Object output;

  /** Prepares {@code algorithm} for its {@link Algorithm#createArrays arrays}. */
  public AparapiLaunch(OpenCLDevice device, Algorithm algorithm, int size, List<Object> arrays) {
    kernel = AparapiKernels.createKernel(algorithm, size, arrays);
    kernel.setExplicit(true);
    KernelManager.instance().setPreferredDevices(kernel, new LinkedHashSet<>(List.of(device)));
    range = convertRange(device, algorithm.createPaddedRange(size));
    // The stencil leaves the border of its output unchanged.
    boolean needsOutputUpload =
        List.of(Algorithm.SAXPY, Algorithm.STENCIL, Algorithm.HISTOGRAM).contains(algorithm);
    inputs = needsOutputUpload ? arrays : arrays.subList(0, arrays.size() - 1);
    output = arrays.getLast();
  }

  /** Returns Aparapi's handle of {@code device}, if it finds one of that name. */
  public static Optional<OpenCLDevice> findDevice(Device device) {
    // It warns of each class file attribute that is newer than Java 8.
    LOGGER.setLevel(Level.SEVERE);
    return OpenCLDevice.listDevices(null).stream()
        .filter(candidate -> candidate.getName().strip().equals(device.name()))
        .findFirst();
  }

  /** Uploads, launches and downloads. Throws if Aparapi falls back to its Java thread pool. */
  @Override
  public void run() {
    for (Object input : inputs) {
      if (input instanceof float[] floats) {
        kernel.put(floats);
      } else {
        kernel.put((int[]) input);
      }
    }
    kernel.execute(range);
    if (!kernel.isRunningCL()) {
      throw new IllegalStateException(
          "Aparapi must run on an OpenCL device, but used " + kernel.getTargetDevice() + ".");
    }
    if (output instanceof float[] floats) {
      kernel.get(floats);
    } else {
      kernel.get((int[]) output);
    }
  }

  @Override
  public void close() {
    kernel.dispose();
  }

  private static Range convertRange(OpenCLDevice device, dev.cleat.Range range) {
    int[] global = range.sizes().stream().mapToInt(Math::toIntExact).toArray();
    int[] local = range.localSizes().stream().mapToInt(Math::toIntExact).toArray();
    return global.length == 1
        ? Range.create(device, global[0], local[0])
        : Range.create2D(device, global[0], global[1], local[0], local[1]);
  }
}
