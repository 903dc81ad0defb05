package dev.cleat.internal.parallel;

import dev.cleat.Type;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.range.Footprint;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** The Java arrays among the arguments of one launch, and their temporary device memory. */
final class HostArrays implements AutoCloseable {
  private final Engine engine;

  /** An array that is passed for several parameters has one copy on the device. */
  private final IdentityHashMap<Object, HostArray> arrays = new IdentityHashMap<>();

  private final List<HostArray> orderedArrays = new ArrayList<>();

  HostArrays(Engine engine) {
    this.engine = engine;
  }

  void addArgument(ArrayParameter parameter, Object array, Type<?> type) {
    HostArray hostArray = arrays.get(array);
    if (hostArray == null) {
      hostArray = new HostArray(engine, array, type);
      arrays.put(array, hostArray);
      orderedArrays.add(hostArray);
    }
    hostArray.addParameter(parameter);
  }

  /** Copies the elements that {@code launch} needs to the device, and binds the copies. */
  void upload(Map<Array, Footprint> footprints, Launch launch) {
    for (HostArray array : orderedArrays) {
      array.upload(footprints, launch);
    }
  }

  /** Returns whether the kernel has a store to a Java array. */
  boolean isWritten() {
    return orderedArrays.stream().anyMatch(HostArray::isWritten);
  }

  /** Waits for the launch, and copies its results unless it has failed. */
  void download() {
    // A download reports a fault only after it has copied elements that may be undefined.
    if (engine.faults.isActive()) {
      engine.finish(engine.queues.getCurrentEndPoint());
    }
    orderedArrays.forEach(HostArray::download);
  }

  @Override
  public void close() {
    orderedArrays.forEach(HostArray::release);
  }
}
