package dev.cleat.internal.parallel;

import static dev.cleat.internal.launch.LaunchPlanner.GENERATED_KERNEL_NAME;

import dev.cleat.internal.build.CompiledProgram;
import dev.cleat.internal.build.ProgramBuilder;
import dev.cleat.internal.build.SourceSpec;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.ir.codegen.GeneratedKernel;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * The programs that one context has built from generated code. Thread-safe.
 *
 * <p>The key is the source text, which has none of the user's names, locations or floating-point
 * literals. It therefore identifies a kernel's structure, and keeps no user class reachable. The
 * least recently used program is dropped beyond a limit, and released once no launch refers to it.
 */
final class ProgramCache {
  static final int MAX_PROGRAM_COUNT = 256;

  /** One program, which is built once while other threads wait for it. */
  static final class Entry {
    private final String source;
    private final boolean usesDouble;
    private final boolean needsCorrectRounding;
    private volatile @Nullable NativeKernel handle;

    private Entry(GeneratedKernel code) {
      source = code.source();
      usesDouble = code.usesDouble();
      needsCorrectRounding = code.needsCorrectRounding();
    }

    /** Returns the kernel, which is valid while this entry is reachable and its context is open. */
    NativeKernel getOrBuild(DeviceContext context, String displayName) {
      NativeKernel built = handle;
      return built != null ? built : context.callUnscoped(() -> build(context, displayName));
    }

    NativeKernel getHandle() {
      return Objects.requireNonNull(handle);
    }

    private synchronized NativeKernel build(DeviceContext context, String displayName) {
      if (handle != null) {
        return handle;
      }
      NativeDevice device = context.getDevice();
      if (usesDouble && !device.extensions.contains("cl_khr_fp64")) {
        throw new IllegalArgumentException(
            "%s computes with doubles, but %s has no fp64. Use floats."
                .formatted(displayName, device.name));
      }
      SourceSpec spec =
          SourceSpec.ofText(source, GENERATED_KERNEL_NAME + ".cl", 1).withBoundsChecks(false);
      if (needsCorrectRounding && device.hasCorrectlyRoundedDivision) {
        spec = spec.withOptions("-cl-fp32-correctly-rounded-divide-sqrt");
      }
      try (CompiledProgram program =
          ProgramBuilder.buildVerbatim(context, spec.createBuildRequest())) {
        NativeKernel built = program.createKernelHandle(GENERATED_KERNEL_NAME);
        context.registerResource(this, context.getEngine().wrapWithLock(built::release));
        handle = built;
        return built;
      }
    }
  }

  /** In the order of use. */
  private final SequencedMap<String, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

  private ProgramCache() {}

  static ProgramCache of(DeviceContext context) {
    return context.getCached(ProgramCache.class, ProgramCache::new);
  }

  synchronized Entry getEntry(GeneratedKernel code) {
    Entry entry = entries.get(code.source());
    if (entry == null) {
      entry = new Entry(code);
      entries.put(code.source(), entry);
      if (entries.size() > MAX_PROGRAM_COUNT) {
        entries.pollFirstEntry();
      }
    }
    return entry;
  }

  /** Returns the source text of each program, from the least recently used one on. */
  synchronized List<String> listSources() {
    return List.copyOf(entries.keySet());
  }
}
