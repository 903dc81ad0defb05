package dev.cleat.diagnose;

import dev.cleat.Diagnostic;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One fault that a {@link Check} found. It stands for all work-items with that kind of fault at the
 * same source location.
 *
 * @param kind the category of the fault
 * @param place the source location, with a message that describes the fault
 * @param workItem the global ID of the first work-item with the fault, in the range's dimensions.
 *     For a fault of a whole work-group, it is that group's first work-item.
 * @param workItems the number of work-items that were reported
 * @param other the second access of a race, the barrier at which other work-items wait, or null
 */
public record Finding(
    Kind kind, Diagnostic place, List<Long> workItem, long workItems, @Nullable Other other) {
  /** The category of a fault. A kind that can cause others comes before them. */
  public enum Kind {
    /** An access outside a buffer, an array or an image. */
    OUT_OF_BOUNDS,
    /** Two unsynchronized accesses to one address, of which at least one is a write. */
    RACE,
    /** A branch, an address or a stored value that depends on uninitialized memory. */
    UNINITIALIZED,
    /** A barrier that only part of a work-group reaches. */
    DIVERGENCE,
    /** Any other fault, such as a misaligned pointer or an asynchronous copy with no wait. */
    OTHER;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /**
   * The second source location of a fault.
   *
   * @param place the source location, with a message that describes its role
   * @param workItem the global ID of the work-item there, or an empty list if it is unknown
   */
  public record Other(Diagnostic place, List<Long> workItem) {}

  @Override
  public String toString() {
    return place + (other == null ? "" : "\n" + other.place);
  }
}
