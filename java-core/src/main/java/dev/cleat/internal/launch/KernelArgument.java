package dev.cleat.internal.launch;

import dev.cleat.Sampler;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.driver.NativeSampler;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.memory.Span.Access;
import org.jspecify.annotations.Nullable;

/** An immutable kernel argument that has been checked and converted for the driver. */
public sealed interface KernelArgument {
  /**
   * Sets this as argument {@code index} of {@code kernel}. The caller holds the engine's lock.
   *
   * @param launchAccesses the memory accesses of all arguments of the launch
   */
  void bind(NativeKernel kernel, int index, Engine engine, Access[] launchAccesses);

  /** Returns the bytes that a kernel may access through this argument, and 0 if it is a value. */
  default long getAccessibleBytes() {
    return switch (this) {
      case MemoryArgument memory -> memory.byteSize;
      case LocalMemoryArgument local -> local.byteCount;
      default -> 0;
    };
  }

  /** A scalar in the low {@code byteCount} bytes of {@code bits}. */
  record ScalarArgument(int byteCount, long bits) implements KernelArgument {
    @Override
    public void bind(NativeKernel kernel, int index, Engine engine, Access[] launchAccesses) {
      kernel.setScalar(index, byteCount, bits);
    }
  }

  /** A vector or a struct that is passed by value, in the device's layout. */
  @SuppressWarnings("ArrayRecordComponent") // Instances are never compared.
  record BytesArgument(byte[] bytes) implements KernelArgument {
    @Override
    public void bind(NativeKernel kernel, int index, Engine engine, Access[] launchAccesses) {
      kernel.setBytes(index, bytes);
    }
  }

  /**
   * A buffer or an image.
   *
   * @param checkedBy the binder that accepted it, or null for a hidden parameter
   * @param pointerOffset the bytes from the start of the bound memory object to the first element.
   *     Unless it is 0, the launch needs a variant that adds it to the pointer.
   * @param byteSize the bytes that the kernel may access, from that element on
   */
  record MemoryArgument(
      Access access, @Nullable Object checkedBy, long pointerOffset, long byteSize)
      implements KernelArgument {
    /** Creates an argument whose pointer is the start of the span. */
    MemoryArgument(Access access, @Nullable Object checkedBy) {
      this(access, checkedBy, 0, access.span().bytes());
    }

    @Override
    public void bind(NativeKernel kernel, int index, Engine engine, Access[] launchAccesses) {
      kernel.setMemory(index, engine.scheduler.getArgumentMemory(access, launchAccesses));
    }
  }

  /** {@code NULL}, for a global or constant pointer. */
  record NullArgument() implements KernelArgument {
    @Override
    public void bind(NativeKernel kernel, int index, Engine engine, Access[] launchAccesses) {
      kernel.setNullMemory(index);
    }
  }

  /** Local memory of {@code byteCount} bytes for each work-group. */
  record LocalMemoryArgument(long byteCount) implements KernelArgument {
    @Override
    public void bind(NativeKernel kernel, int index, Engine engine, Access[] launchAccesses) {
      kernel.setLocalMemory(index, byteCount);
    }
  }

  /** A sampler, and the driver's object for it. */
  record SamplerArgument(Sampler sampler, NativeSampler handle) implements KernelArgument {
    @Override
    public void bind(NativeKernel kernel, int index, Engine engine, Access[] launchAccesses) {
      kernel.setSampler(index, handle);
    }
  }
}
