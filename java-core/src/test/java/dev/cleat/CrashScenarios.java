package dev.cleat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.cl_mem;

/**
 * Programs that crash, hang or corrupt a JVM under plain JOCL. {@link CrashSafetyTest} runs them.
 */
final class CrashScenarios {
  private static volatile Object nullReference;
  private static volatile int zero;
  private static volatile Object sink;

  private CrashScenarios() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "division" -> divideByZero();
      case "busy" -> startAndBuildInABusyJvm();
      case "signal" -> signalDuringEndlessKernel(args[1]);
      case "private" -> useLargePrivateArrays();
      case "collector" -> waitWhileAnotherThreadAllocates();
      case "flag" -> setJoclExceptionsFlag(Boolean.parseBoolean(args[1]));
      case "recursion" -> buildRecursivePrograms();
      case "exit" -> exitWithWorkPending();
      case "variants" -> runTwoKernelVariantsConcurrently();
      case "footprint" -> measureTransferFootprint();
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  private static void runTwoKernelVariantsConcurrently() {
    try (Context first = Context.open();
        Context second = Context.open()) {
      List<Kernel> kernels =
          List.of(
              first.kernel(DeviceTestBase.SLOW_SOURCE), second.kernel(DeviceTestBase.SLOW_SOURCE));
      List<Buffer<int[]>> counts = List.of(first.buffer(Type.INT, 1), second.buffer(Type.INT, 1));
      for (int iteration = 0; iteration < 4; iteration++) {
        for (int i = 0; i < 2; i++) {
          kernels.get(i).run(Range.between(i, i + 1), counts.get(i), 20_000_000);
        }
      }
      System.out.println(counts);
    }
  }

  /** Whether a division by zero and a null dereference, which use signals, both throw. */
  private static boolean checkJavaTrapsThrow() {
    try {
      sink = 1 / zero;
      return false;
    } catch (ArithmeticException _) {
      try {
        sink = nullReference.hashCode();
        return false;
      } catch (NullPointerException _) {
        return true;
      }
    }
  }

  private static void divideByZero() {
    Device.all();
    System.out.println("after listing: " + checkJavaTrapsThrow());
    try (Context cl = Context.open()) {
      // Registers and memory as divisors, in all widths, and the quotient that overflows.
      Kernel divide =
          cl.kernel(
              """
              kernel void divide(global int* x, global long* w, global uchar* b, int z) {
                size_t i = get_global_id(0);
                x[1] = 7 / x[0] + 7 % x[200 + i] + 7 / z + (uint) x[3] / x[4] + x[5] / (z - 1);
                w[1] = (1L << 40) / w[0] + (ulong) w[2] % (ulong) w[3 + i];
                b[1] = b[2] / b[0];
                x[2] = 42;
              }\
              """);
      Buffer<int[]> x = cl.buffer(Type.INT, 300).set(5, Integer.MIN_VALUE);
      for (int iteration = 0; iteration < 3; iteration++) {
        divide.run(
            Range.of(iteration + 1),
            x.set(2, 0),
            cl.buffer(Type.LONG, 8),
            cl.buffer(Type.UCHAR, 4),
            0);
        System.out.println("kernel: " + x.get(2) + ", Java: " + checkJavaTrapsThrow());
      }
    }
  }

  private static void startAndBuildInABusyJvm() {
    AtomicBoolean isDone = new AtomicBoolean();
    AtomicLong missedTrapCount = new AtomicLong();
    ConcurrentTasks.runOnThreads(
        5,
        threadIndex -> {
          if (threadIndex > 0) {
            while (!isDone.get()) {
              missedTrapCount.addAndGet(checkJavaTrapsThrow() ? 0 : 1);
            }
            return threadIndex;
          }
          try (Context cl = Context.open()) {
            for (int i = 0; i < 3; i++) {
              Buffer<int[]> x = cl.buffer(Type.INT, 1);
              cl.kernel(
                      DeviceTestBase.ADD_SOURCE
                          + " constant long UNIQUE = "
                          + UUID.randomUUID().getLeastSignificantBits() / 2
                          + ";")
                  .run(Range.of(1), x, i);
              System.out.println("built " + x.get(0));
            }
          } finally {
            isDone.set(true);
          }
          return threadIndex;
        });
    System.out.println("missed traps: " + missedTrapCount);
  }

  private static void signalDuringEndlessKernel(String name)
      throws IOException, InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("the hook ran")));
    Context cl = Context.open();
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    Kernel endless =
        cl.kernel("kernel void k(volatile global int* x) { x[0] = 1; while (x[0]) {} }");
    endless.run(Range.of(1), x);
    new ProcessBuilder("sh", "-c", "sleep 1; kill -" + name + " " + ProcessHandle.current().pid())
        .start();
    cl.finish();
  }

  private static void useLargePrivateArrays() {
    try (Context cl = Context.open()) {
      Kernel kernel =
          cl.kernel(
              """
              kernel void k(global int* x) {
                int scratch[4096];
                for (int i = 0; i < 4096; i++) scratch[i] = i + x[get_global_id(0)];
                barrier(CLK_LOCAL_MEM_FENCE);
                x[get_global_id(0)] = scratch[(x[get_global_id(0)] + 5) & 4095];
              }\
              """);
      Buffer<int[]> x = cl.buffer(Type.INT, 8192);
      kernel.run(Range.of(8192), x);
      System.out.println("automatic local size: " + x.get(8191));
      try {
        kernel.run(Range.of(8192).local(1024), x);
        System.out.println("explicit local size: " + x.get(8191));
      } catch (IllegalArgumentException | CleatException _) {
        System.out.println("explicit local size: rejected");
      }
    }
  }

  private static void waitWhileAnotherThreadAllocates() {
    for (Context cl : List.of(Context.open(), DeviceTestBase.openStagedContext())) {
      // The kernel ends only after a collection, which a pinned array would block forever.
      ByteBuffer flag = ByteBuffer.allocateDirect(8192).alignedSlice(4096);
      cl_mem memory =
          CL.clCreateBuffer(
              Interop.context(cl), CL.CL_MEM_USE_HOST_PTR, 4096, Pointer.to(flag), null);
      Buffer<int[]> x = cl.buffer(Type.INT, 1 << 20);
      cl.kernel(
              "kernel void k(volatile global char* flag, global int* x) { while (!flag[0]) {} x[0] = 1; }")
          .run(Range.of(1), Interop.adopt(cl, memory, Type.CHAR), x);
      List<Integer> results =
          ConcurrentTasks.runOnThreads(
              2,
              threadIndex -> {
                if (threadIndex == 0) {
                  return x.read()[0];
                }
                for (int i = 0; i < 2000; i++) {
                  sink = new byte[1 << 20];
                }
                flag.put(0, (byte) 1);
                return 0;
              });
      System.out.println("read " + results.get(0));
      cl.close();
    }
  }

  private static void setJoclExceptionsFlag(boolean isEnabled) {
    Device.all();
    CL.setExceptionsEnabled(isEnabled);
    try (Context cl = Context.open()) {
      try {
        cl.kernel("kernel void k() { oops }");
      } catch (BuildException e) {
        System.out.println("rejected " + e.statusName());
      }
      System.out.println(cl.buffer(Type.INT, 1).fill(3));
    }
    try {
      System.out.println("flag false: " + CL.clWaitForEvents(0, null));
    } catch (CLException e) {
      System.out.println("flag true");
    }
    System.out.println("property " + System.getProperty("uniqueLibraryNames"));
  }

  private static void buildRecursivePrograms() {
    String kernel = "\nkernel void k(global int* x) { x[0] = f(x[0]); }";
    try (Context cl = Context.open()) {
      for (String helperSource :
          List.of(
              "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }",
              "int f(int n);\nint g(int n) { return f(n / 2) * f(n - 1); }\nint f(int n) { return n ? g(n) + 1 : 1; }",
              "#define AGAIN(n) f(n - 1)\nint f(int n) { return n < 2 ? n : AGAIN(n) * AGAIN(n - 1); }",
              "#if 0\nint f(int n) { return n; }\n#else\nint f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }\n#endif",
              "#define FIB(T) T fib_##T(T n) { return n < 2 ? n : fib_##T(n - 1) + fib_##T(n - 2); }\nFIB(int)\n"
                  + "int f(int n) { return fib_int(n); }",
              "#define OWN(name) my_##name\nint OWN(fib)(int n) { return n < 2 ? n : OWN(fib)(n - 1) + OWN(fib)(n - 2); }\n"
                  + "int f(int n) { return my_fib(n); }",
              "int f(int n) {\n#if 0\nf(n);\n#endif\nreturn n; }",
              "int f(int n);\nint g(int n) {\n#if 0\nn = f(n);\n#endif\nreturn n; }\nint f(int n) { return g(n); }",
              "typedef struct { int n; } S;\n__attribute__((overloadable)) S abs(S s) { return (S){abs(s.n)}; }\n"
                  + "int f(int n) { return abs((S){n}).n; }")) {
        try {
          cl.kernel(helperSource + kernel).run(Range.of(1), cl.buffer(Type.INT, 1));
          cl.finish();
          System.out.println("ran");
        } catch (BuildException e) {
          System.out.println("rejected: " + e.getMessage());
        }
      }
    }
  }

  private static void exitWithWorkPending() {
    Context cl = Context.open();
    Kernel add =
        cl.kernel(DeviceTestBase.ADD_SOURCE + " constant long UNIQUE = " + System.nanoTime() + ";");
    List<Buffer<int[]>> buffers = new ArrayList<>();
    for (int localSize = 1; localSize <= 4; localSize++) {
      buffers.add(cl.buffer(Type.INT, 12));
      add.run(Range.of(12).local(localSize), buffers.get(localSize - 1), 1);
    }
    System.out.println("exiting");
  }

  /** Prints by how many MiB the process grows while 600 MiB go to a device's memory and back. */
  private static void measureTransferFootprint() throws IOException {
    try (Context cl = DeviceTestBase.openStagedContext()) {
      int[] values = new int[150 << 20];
      Arrays.fill(values, 1);
      Buffer<int[]> x = cl.buffer(Type.INT, values.length).fill(2);
      cl.finish();
      long initialKib = ProcessStatus.readNumber("VmRSS");
      x.write(values).readInto(values);
      System.out.println("grew " + ((ProcessStatus.readNumber("VmHWM") - initialKib) >> 10));
    }
  }
}
