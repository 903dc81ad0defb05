package dev.cleat.bench.harness;

import dev.cleat.Context;
import dev.cleat.Scope;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Workloads that share inputs of one size. Closing the group deletes its files and closes the
 * buffers that were created while it was open.
 */
public final class WorkloadGroup implements AutoCloseable {
  private final Context context;
  private final int size;
  private final Scope inputScope;
  private final TemporaryDirectory directory = new TemporaryDirectory();
  private final Map<String, Object> inputs = new HashMap<>();
  private final Map<String, Workload> workloads = new LinkedHashMap<>();

  /** Creates an empty group. {@code size} is an element count, or the side of a square matrix. */
  public WorkloadGroup(Context context, int size) {
    this.context = context;
    this.size = size;
    inputScope = context.scope();
    inputs.put("n", (long) size);
  }

  public Context getContext() {
    return context;
  }

  public int getSize() {
    return size;
  }

  /** Makes {@code value} available to the Clojure calls under {@code name}, and returns it. */
  public <T> T addInput(String name, T value) {
    inputs.put(name, value);
    return value;
  }

  /** Returns the path of a temporary file, which is not created. */
  public Path resolveFile(String fileName) {
    return directory.resolveFile(fileName);
  }

  /** Adds a workload. {@code javaCall} is null for an operation that only Clojure has. */
  public Workload add(String name, @Nullable Callable<?> javaCall, Predicate<Object> resultCheck) {
    return add(new Workload(name, javaCall, resultCheck));
  }

  /** Adds {@code workload} and returns it. */
  public Workload add(Workload workload) {
    workloads.put(workload.getName(), workload);
    return workload;
  }

  /**
   * Sets the workloads' Clojure calls.
   *
   * @param functionName the qualified name of a Clojure function. It takes the map of inputs, in
   *     which {@code "n"} is the size, and returns a map from workload name to a function without
   *     arguments.
   */
  public void attachClojureCalls(String functionName) {
    ((Map<?, ?>) ClojureApi.call(functionName, inputs))
        .forEach((name, call) -> getWorkload((String) name).withClojureCall((Callable<?>) call));
  }

  public Workload getWorkload(String name) {
    return Objects.requireNonNull(
        workloads.get(name),
        () -> "name must be one of " + workloads.keySet() + ", but was '" + name + "'.");
  }

  /** Returns the workloads in the order in which they were added. */
  public List<Workload> getWorkloads() {
    return List.copyOf(workloads.values());
  }

  @Override
  public void close() {
    inputScope.close();
    directory.close();
  }
}
