package dev.cleat;

import dev.cleat.internal.build.CompiledProgram;
import dev.cleat.internal.launch.CompiledKernel;
import java.util.List;

/** A built source, from which kernels are created. They stay usable after the program is closed. */
public final class Program implements Resource {
  final CompiledProgram compiled;
  private final Context context;
  private final Source source;

  Program(Context context, Source source, CompiledProgram compiled) {
    this.context = context;
    this.source = source;
    this.compiled = compiled;
  }

  /** {@return the names of the kernels, sorted} */
  public List<String> kernelNames() {
    return compiled.getKernelNames();
  }

  /**
   * Creates an instance of the only kernel.
   *
   * @return the new kernel
   * @throws IllegalArgumentException if the program has no kernel, or more than one
   * @throws IllegalStateException if the program is closed
   */
  public Kernel kernel() {
    return kernel(compiled.getOnlyKernelName());
  }

  /**
   * Creates an instance of one of the kernels.
   *
   * @param name the kernel's name in the source
   * @return the new kernel
   * @throws IllegalArgumentException if the program has no kernel of that name
   * @throws IllegalStateException if the program is closed
   */
  public Kernel kernel(String name) {
    return new Kernel(context, source, new CompiledKernel(compiled, name));
  }

  /**
   * {@return the warnings and notes of the compiler and of the printf checks} They are also
   * available for a program from the cache.
   */
  public List<Diagnostic> warnings() {
    return compiled.getDiagnostics();
  }

  /** {@return the driver's build log} */
  public String log() {
    return compiled.getLog();
  }

  /** {@return whether the program was loaded from the disk cache instead of being compiled} */
  public boolean isFromCache() {
    return compiled.isFromCache();
  }

  @Override
  public boolean isClosed() {
    return compiled.isClosed();
  }

  @Override
  public void close() {
    compiled.close();
  }

  @Override
  public String toString() {
    return (isClosed() ? "closed program " : "program ") + source + " " + kernelNames();
  }
}
