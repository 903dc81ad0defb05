package dev.cleat.internal.build;

import dev.cleat.Type;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.driver.NativeProgram;
import dev.cleat.internal.driver.PoclSupport;
import dev.cleat.internal.memory.DeviceAllocator.InitialContent;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.memory.Span.Access;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.queue.Command;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * Evaluates compile-time expressions with the device's own compiler: it builds and runs a kernel
 * that stores their values in a buffer. The results are cached on disk.
 */
public final class CompilerProbe {
  private static final String KERNEL_NAME = "cleat_probe";
  private static final String CACHE_ENTRY_FORMAT = "probe 1";

  private CompilerProbe() {}

  /** Whether the driver or the options of {@code request} define the macro {@code name}. */
  static boolean isMacroDefined(DeviceContext context, BuildRequest request, String name) {
    String statements = "#ifdef " + name + "\n*cleat_answers = 1;\n#endif\n";
    return evaluate(context, request, "", statements, 1)[0] == 1;
  }

  /**
   * Runs {@code statements} in one work-item, built with the options of {@code request}.
   *
   * @param declarations the code before the kernel
   * @param statements assigns to elements of {@code long cleat_answers[count]}, which start as 0
   * @return the final values of {@code cleat_answers}
   */
  static long[] evaluate(
      DeviceContext context,
      BuildRequest request,
      String declarations,
      String statements,
      int count) {
    String text =
        declarations
            + "\nkernel void "
            + KERNEL_NAME
            + "(global long* cleat_answers) {\n"
            + statements
            + "}\n";
    // A probe may turn a warning into an error, which -w would prevent.
    BuildRequest probe = request.withSource(request.source().withText(text)).withoutOption("-w");
    Optional<String> key = probe.computeCacheKey(context.getDevice(), CACHE_ENTRY_FORMAT);
    Optional<byte[]> cached = key.flatMap(DiskCache.USER::get);
    if (cached.isPresent()) {
      long[] results = new long[count];
      ByteBuffer.wrap(cached.get()).asLongBuffer().get(results);
      return results;
    }
    long[] results = context.getEngine().callWhileOpen(() -> compileAndRun(context, probe, count));
    if (key.isPresent()) {
      ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * count);
      bytes.asLongBuffer().put(results);
      DiskCache.USER.put(key.get(), bytes.array());
    }
    return results;
  }

  private static long[] compileAndRun(DeviceContext context, BuildRequest probe, int count) {
    NativeProgram program =
        new ProgramCompiler(context.getEngine().context, probe)
            .compileSource(Optional.empty())
            .program();
    try {
      NativeKernel kernel = new NativeKernel(program, KERNEL_NAME);
      try {
        return runKernel(context, kernel, count);
      } finally {
        kernel.release();
      }
    } finally {
      program.release();
    }
  }

  private static long[] runKernel(DeviceContext context, NativeKernel kernel, int count) {
    try (BufferStorage<long[]> results =
        BufferStorage.allocate(context, Type.LONG, count, InitialContent.ZEROS)) {
      if (context.getDevice().quirks.compilesVariantsAtLaunch()) {
        PoclSupport.checkCanLoad(context.getDevice(), KERNEL_NAME);
      }
      Span span = results.getSpan();
      Command launch =
          queue -> {
            kernel.setMemory(0, span.getNativeMemory());
            return queue.enqueueKernel(kernel, new long[] {0}, new long[] {1}, new long[] {1});
          };
      context
          .getEngine()
          .scheduler
          .enqueueKernel(KERNEL_NAME, launch, new Access[] {span.toAccess(AccessMode.READ_WRITE)});
      return results.read();
    }
  }
}
