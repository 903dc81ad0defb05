package dev.cleat.kernels.internal.tensor.schedule;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.tensor.graph.Node;
import java.util.HashMap;
import java.util.Map;

/**
 * Allocates the buffers that are cached on nodes. Only the garbage collector frees those, so they
 * seldom come from the context's pool, and a GPU's driver takes longer to allocate one than a small
 * kernel takes to run. Small results therefore share slabs. Each slab has one slot size, which
 * bounds the memory that a surviving result keeps alive. The evaluator's lock guards the slabs.
 */
final class ResultAllocator {
  private static final int SLOTS_PER_SLAB = 32;
  private static final long MAX_SLOT_BYTES = 64 << 10;

  private static final class Slab {
    final Buffer<byte[]> memory;
    int usedSlotCount;

    Slab(Buffer<byte[]> memory) {
      this.memory = memory;
    }
  }

  private final Map<Long, Slab> slabsBySlotBytes = new HashMap<>();

  private ResultAllocator() {}

  /** Returns an uninitialized buffer for the elements of a node. Call it outside all scopes. */
  static Buffer<?> allocate(Node node) {
    Context context = node.getContext();
    Type<?> type = node.getType();
    if (node.getSize() > MAX_SLOT_BYTES / type.bytes()
        || DeviceCapabilities.of(context).prefersCpuKernels()) {
      return context.uninitialized(type, node.getSize());
    }
    ResultAllocator allocator = context.cached(ResultAllocator.class, ResultAllocator::new);
    return allocator.takeSlot(context, node.getSize() * type.bytes()).reinterpret(type);
  }

  private Buffer<byte[]> takeSlot(Context context, long bytes) {
    long slotBytes = Math.max(Long.highestOneBit(2 * bytes - 1), context.device().alignment());
    Slab slab = slabsBySlotBytes.get(slotBytes);
    if (slab == null || slab.usedSlotCount == SLOTS_PER_SLAB) {
      slab = new Slab(context.uninitialized(Type.UCHAR, slotBytes * SLOTS_PER_SLAB));
      slabsBySlotBytes.put(slotBytes, slab);
    }
    long offset = slab.usedSlotCount++ * slotBytes;
    return slab.memory.slice(offset, offset + bytes);
  }
}
