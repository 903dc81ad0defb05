package dev.cleat.internal.memory;

import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.fault.MemoryRegion;
import dev.cleat.internal.types.Codec;
import java.util.ArrayList;
import java.util.List;

/**
 * A byte range of an allocation.
 *
 * @param owner the object whose garbage collection releases the allocation; the span keeps it
 *     reachable
 * @param offset the index of the first byte in the allocation
 * @param bytes the length
 */
public record Span(Object owner, Allocation allocation, long offset, long bytes) {
  /** The largest element size. Transfers and mappings never split an element between chunks. */
  public static final int MAX_ELEMENT_BYTES = Codec.MAX_ELEMENT_BYTES;

  /** How a command uses a span. */
  public enum AccessMode {
    READ,
    READ_WRITE,
    /** Writes every byte and reads none. */
    OVERWRITE
  }

  /** Which range the {@code cl_mem} that a command receives for a span must cover. */
  public enum HandleExtent {
    /** The whole allocation. The command applies the span's offset itself. */
    WHOLE_ALLOCATION,
    /** A range that starts where the span starts. */
    FROM_SPAN_START,
    /** A range that starts and ends where the span does. */
    EXACT_SPAN
  }

  /**
   * One command's use of a span.
   *
   * @param parameterLabel names the kernel parameter in messages, or is empty for other commands
   */
  public record Access(
      Span span, AccessMode mode, HandleExtent handleExtent, String parameterLabel) {
    /** Returns the memory that a command with {@code accesses} may write. */
    public static List<MemoryRegion> listWrittenRegions(Access[] accesses) {
      List<MemoryRegion> regions = new ArrayList<>(accesses.length);
      for (Access access : accesses) {
        if (access.isWrite()) {
          regions.add(access.span.toRegion());
        }
      }
      return regions;
    }

    boolean needsSubBuffer() {
      return handleExtent != HandleExtent.WHOLE_ALLOCATION && !span.isWholeOrEmpty();
    }

    /** Whether the command may write the span. */
    public boolean isWrite() {
      return mode != AccessMode.READ;
    }

    boolean overwritesAllocation() {
      return mode == AccessMode.OVERWRITE && span.bytes == span.allocation.bytes;
    }

    MemoryBlock getBlock() {
      return span.allocation.block;
    }
  }

  /** Returns {@code length} bytes from {@code start} in this span. The caller checks the bounds. */
  public Span slice(long start, long length) {
    return new Span(owner, allocation, offset + start, length);
  }

  /** Returns an access by a command that takes the whole allocation's handle and an offset. */
  public Access toAccess(AccessMode mode) {
    return new Access(this, mode, HandleExtent.WHOLE_ALLOCATION, "");
  }

  /** Returns the same bytes, in a form that does not keep {@link #owner} reachable. */
  public MemoryRegion toRegion() {
    return new MemoryRegion(allocation, offset, getEndOffset());
  }

  /** The handle of the whole allocation, in which this span starts at {@link #offset}. */
  public NativeMemory getNativeMemory() {
    return allocation.getNativeMemory();
  }

  public boolean isReadOnly() {
    return allocation.isReadOnly;
  }

  /** The allocation's name in messages and traces, such as {@code float[1024]}. */
  public String getLabel() {
    return allocation.label;
  }

  public boolean overlaps(Span other) {
    return allocation == other.allocation
        && offset < other.getEndOffset()
        && other.offset < getEndOffset();
  }

  /** Whether a kernel can take {@link #getNativeMemory} for this span, with no sub-buffer. */
  boolean isWholeOrEmpty() {
    return bytes == 0 || bytes == allocation.bytes;
  }

  long getEndOffset() {
    return offset + bytes;
  }
}
