package dev.cleat.internal.driver.os;

import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** A zero-initialized allocation outside the Java heap. Static methods view memory by address. */
public final class HostMemory {
  private static final int PAGE_BYTES = 4096;
  private static final long HUGE_PAGE_BYTES = 2 << 20;
  private static final long MIN_MARGIN_BYTES = 1 << 20;
  private static final int MADV_HUGEPAGE = 14;
  private static final int PROT_READ_WRITE = 3;
  private static final int MAP_PRIVATE_ANONYMOUS_NORESERVE = 0x4022;

  /** Linux allows a process 65,530 mappings, and the JVM crashes if it cannot create one. */
  private static final int MAX_MAPPING_COUNT = 8192;

  private static final AtomicInteger MAPPING_COUNT = new AtomicInteger();

  @SuppressWarnings("restricted")
  private static final MemorySegment ADDRESS_SPACE = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  /** The address of the first usable byte. */
  public final long address;

  private final long baseAddress;

  /** The size of the mapping at {@link #baseAddress}, or 0 for memory from {@code calloc}. */
  private final long mappedBytes;

  private HostMemory(long address, long baseAddress, long mappedBytes) {
    this.address = address;
    this.baseAddress = baseAddress;
    this.mappedBytes = mappedBytes;
  }

  /**
   * Returns an empty result if memory is exhausted. On Linux the allocation lies between margins of
   * otherwise unused address space, which absorb a kernel's nearby out-of-bounds writes. The
   * margins use no physical memory until they are written.
   */
  public static Optional<HostMemory> allocate(long bytes) {
    if (OperatingSystem.IS_LINUX && MAPPING_COUNT.get() < MAX_MAPPING_COUNT) {
      long marginBytes = Math.max(MIN_MARGIN_BYTES, bytes) & -PAGE_BYTES;
      long mappedBytes = marginBytes + bytes + 4 * marginBytes;
      long baseAddress =
          Libc.callLong(
              "mmap", 0L, mappedBytes, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS_NORESERVE, -1, 0L);
      if (baseAddress != -1) {
        MAPPING_COUNT.incrementAndGet();
        if (bytes >= 2 * HUGE_PAGE_BYTES) {
          Libc.call("madvise", baseAddress + marginBytes, bytes & -PAGE_BYTES, MADV_HUGEPAGE);
        }
        return Optional.of(new HostMemory(baseAddress + marginBytes, baseAddress, mappedBytes));
      }
    }
    long baseAddress = Libc.callLong("calloc", bytes, 1L);
    return baseAddress == 0
        ? Optional.empty()
        : Optional.of(new HostMemory(baseAddress, baseAddress, 0));
  }

  public void free() {
    if (mappedBytes == 0) {
      Libc.call("free", baseAddress);
    } else {
      Libc.call("munmap", baseAddress, mappedBytes);
      MAPPING_COUNT.decrementAndGet();
    }
  }

  /** A view of native memory in the host's byte order. It does not keep the memory alive. */
  public static ByteBuffer asByteBuffer(long address, int bytes) {
    return asByteBuffer(asSegment(address, bytes));
  }

  /** A view of a segment in the host's byte order. */
  public static ByteBuffer asByteBuffer(MemorySegment memory) {
    return memory.asByteBuffer().order(ByteOrder.nativeOrder());
  }

  /** Native memory as a segment, which does not keep it alive. */
  public static MemorySegment asSegment(long address, long bytes) {
    return ADDRESS_SPACE.asSlice(address, bytes);
  }

  /** The address of a direct buffer's position. */
  public static long getAddress(Buffer directBuffer) {
    return MemorySegment.ofBuffer(directBuffer).address();
  }

  /**
   * Allocates memory for passing values to the driver by address. The garbage collector frees it.
   */
  public static ByteBuffer allocateScratch(int bytes) {
    // Drivers load vector arguments with aligned instructions, and the widest has 128 bytes.
    return ByteBuffer.allocateDirect(bytes + 256).alignedSlice(128).order(ByteOrder.nativeOrder());
  }
}
