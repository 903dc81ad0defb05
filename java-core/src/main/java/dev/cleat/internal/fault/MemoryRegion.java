package dev.cleat.internal.fault;

/**
 * A byte range of an allocation. Unlike a span, it does not keep its buffer reachable.
 *
 * @param allocation identifies the allocation
 * @param end the exclusive end offset
 */
public record MemoryRegion(Object allocation, long start, long end) {
  boolean overlaps(MemoryRegion other) {
    return allocation.equals(other.allocation) && start < other.end && other.start < end;
  }
}
