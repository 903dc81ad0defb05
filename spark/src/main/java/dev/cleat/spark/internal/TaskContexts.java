package dev.cleat.spark.internal;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Scope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Opens one context for each device of an executor, and one scope for each task that uses it. */
public final class TaskContexts {
  private static final Map<Device, Context> CONTEXTS = new HashMap<>();
  private static final ThreadLocal<@Nullable Lease> LEASE = new ThreadLocal<>();

  /** A thread's use of a context, until its task ends. */
  private record Lease(Context context, Scope scope) {}

  private TaskContexts() {}

  /** Returns the running task's context. The first call opens a scope that ends with the task. */
  public static Context getCurrent() {
    TaskContext task = TaskContext.get();
    if (task == null) {
      throw new IllegalStateException(
          "The thread \"%s\" is not running a Spark task. Outside tasks, use Context.open()."
              .formatted(Thread.currentThread().getName()));
    }
    Lease lease = LEASE.get();
    if (lease == null || lease.scope.isClosed()) {
      Context context = getOrOpenContext(selectDevice(task));
      Scope scope = context.scope();
      task.addTaskCompletionListener((TaskCompletionListener) _ -> scope.close());
      lease = new Lease(context, scope);
      LEASE.set(lease);
    }
    return lease.context;
  }

  /** Returns the shared context of a device, and reopens it if a task has closed it. */
  private static synchronized Context getOrOpenContext(Device device) {
    return CONTEXTS.compute(
        device, (_, open) -> open == null || open.isClosed() ? Context.open(device) : open);
  }

  private static Device selectDevice(TaskContext task) {
    ResourceInformation assigned = task.resourcesJMap().get("gpu");
    if (assigned == null || assigned.addresses().length == 0) {
      return Device.preferred();
    }
    // A task with an assigned GPU must not fall back to a CPU if the GPU's driver is missing.
    String selector = System.getenv().getOrDefault("CLEAT_DEVICE", "");
    Device selected = Device.select(selector.isBlank() ? "gpu" : selector);
    List<Device> vendorDevices =
        selected.platform().devices().stream()
            .filter(device -> device.kind() == selected.kind())
            .toList();
    String visible =
        selected.computeCapability() > 0 ? System.getenv("CUDA_VISIBLE_DEVICES") : null;
    return GpuAddress.resolveDevice(assigned.addresses()[0], vendorDevices, visible);
  }
}
