package dev.cleat;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.internal.driver.NativeContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a new context on the default device. */
public abstract class DeviceTestBase {
  protected static final String SAXPY_SOURCE =
      """
      kernel void saxpy(float a, global const float* x, global float* y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
      }\
      """;
  protected static final String ADD_SOURCE =
      "kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }";

  /**
   * Loops for some tenths of a second, given {@link #getSlowIterationCount}, and adds 1 to x[0].
   */
  protected static final String SLOW_SOURCE =
      """
      kernel void slow(global int* x, uint count) {
        uint s = x[0];
        for (uint i = 0; i < count; i++) s = s * s + i;
        x[0] += 1 + (s == 0x12345677);
      }\
      """;

  private static Context retainedContext;

  protected Context cl;

  /** PoCL unloads its built-in functions with its last context, and takes 0.7 s to reload them. */
  @BeforeAll
  static void retainContext() {
    if (retainedContext == null) {
      retainedContext = Context.open();
    }
  }

  @BeforeEach
  void setUpContext() {
    cl = openContext();
  }

  @AfterEach
  void tearDownContext() {
    if (cl != null) {
      cl.close();
    }
  }

  protected Context openContext() {
    return Context.open();
  }

  protected long getSlowIterationCount() {
    return cl.device().kind() == Device.Kind.GPU ? 40_000_000 : 150_000_000;
  }

  /** Opens a context that uses the code paths for GPUs even on a CPU: staging and driver maps. */
  public static Context openStagedContext() {
    Device device = Device.preferred();
    return new Context(device, NativeContext.create(device.nativeDevice), false);
  }

  /** Returns a CPU device, for tests that could hang or fault a GPU. Skips the test without one. */
  public static Device assumeCpuDevice() {
    assumeTrue(
        Device.all().stream().anyMatch(device -> device.kind() == Device.Kind.CPU),
        "no CPU device");
    return Device.select("cpu");
  }
}
