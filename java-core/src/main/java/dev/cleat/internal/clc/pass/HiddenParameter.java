package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.pass.bounds.CheckParameters;
import java.util.List;

/** A parameter that a pass appends to a kernel, and whose value the host binds at each launch. */
public sealed interface HiddenParameter {
  /** A {@code ulong4}: the offset plus the size of the unpadded range, and 1 in unused lanes. */
  record RangeEnd() implements HiddenParameter {}

  /** A {@code global uint*}: the buffer that printf.h describes. */
  record PrintfBuffer() implements HiddenParameter {}

  /** A {@code global uint*}: the buffer of fault records. */
  record FaultRecords() implements HiddenParameter {}

  /** A {@code ulong} vector of {@code vectorLength} components, the first of which hold words. */
  record CheckWords(List<CheckParameters.Word> words, int vectorLength)
      implements HiddenParameter {}

  /** A {@code ulong4}: the offset of the range that a split divides, and 0 in unused lanes. */
  record WholeOffset() implements HiddenParameter {}

  /** A {@code ulong4}: the size of the range that a split divides, and 1 in unused lanes. */
  record WholeSize() implements HiddenParameter {}

  /** A {@code ulong}: the bytes of a partitioned parameter that each work-item owns. */
  record ShareBytes(int parameterIndex) implements HiddenParameter {}
}
