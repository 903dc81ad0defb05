package dev.cleat.internal.fault.layout;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The layout and the decoder of the memory through which a checked launch reports faults and is
 * interrupted: {@code cleat_fault_record} in fault_record.h.
 *
 * <p>A faulting work-item adds an entry if it precedes all that have done so. No entry has two
 * writers, so there is no lock, and the lowest work-item is reported unless the entries run out.
 */
public final class FaultRecord {
  /** The size in bytes of a record. */
  public static final int SIZE = 1024;

  /** The size in bytes of the part that must be zero before a launch. */
  public static final int HEADER_SIZE = 16;

  /** The byte offset of a 32-bit word that is nonzero after a fault. */
  public static final int FAULT_COUNT_OFFSET = 0;

  /** The byte offset of a 32-bit word that the host sets to end the launch's checked loops. */
  public static final int INTERRUPT_OFFSET = 4;

  /** The loop iterations between two reads of an interrupt flag that is in the device's cache. */
  public static final int CPU_POLL_INTERVAL = 1 << 8;

  /** The loop iterations between two reads of an interrupt flag that is across a bus. */
  public static final int GPU_POLL_INTERVAL = 1 << 14;

  private static final int ENTRY_SIZE = 48;
  private static final int MAX_ENTRY_COUNT = (SIZE - HEADER_SIZE) / ENTRY_SIZE;

  private static final String HEADER_RESOURCE = "fault_record.h";

  /**
   * The fields of {@code cleat_fault_entry}. The generator of a kernel defines what {@code code},
   * {@code index} and {@code size} mean.
   */
  public record Entry(int code, int dimensionCount, long index, long size, long x, long y, long z) {
    /** Returns the work-item's global ID in each dimension of the range. */
    public List<Long> getGlobalId() {
      return List.of(x, y, z).subList(0, Math.clamp(dimensionCount, 1, 3));
    }

    /**
     * Returns this entry with {@code offsets}, one for each of three dimensions, added to its ID.
     */
    public Entry addToId(long[] offsets) {
      return new Entry(
          code, dimensionCount, index, size, x + offsets[0], y + offsets[1], z + offsets[2]);
    }

    /** Returns text such as "work-item 9" or "work-item (9, 2)". */
    public String formatWorkItem() {
      List<Long> globalId = getGlobalId();
      String coordinates = globalId.stream().map(String::valueOf).collect(Collectors.joining(", "));
      return "work-item " + (globalId.size() == 1 ? coordinates : "(" + coordinates + ")");
    }
  }

  private FaultRecord() {}

  /**
   * Returns the OpenCL C code that writes a record and polls its interrupt flag.
   *
   * @param pollInterval the number of loop iterations between two reads of the flag
   */
  public static String createHeader(int pollInterval) {
    try (InputStream header =
        Objects.requireNonNull(FaultRecord.class.getResourceAsStream(HEADER_RESOURCE))) {
      return ("#define CLEAT_MAX_FAULT_COUNT " + MAX_ENTRY_COUNT + "\n")
          + ("#define CLEAT_POLL_INTERVAL " + pollInterval + "\n")
          + new String(header.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns the entry of the lowest work-item, if a completed launch had a fault.
   *
   * @param record {@link #SIZE} bytes from its position on, in the device's byte order
   */
  public static Optional<Entry> findFirstEntry(ByteBuffer record) {
    ByteBuffer bytes = record.slice().order(record.order());
    long count = Integer.toUnsignedLong(bytes.getInt(FAULT_COUNT_OFFSET));
    bytes.position(HEADER_SIZE);
    List<Entry> entries = new ArrayList<>();
    while (entries.size() < Math.min(count, MAX_ENTRY_COUNT)) {
      entries.add(readEntry(bytes));
    }
    return entries.stream()
        .min(
            Comparator.comparingLong(Entry::z)
                .thenComparingLong(Entry::y)
                .thenComparingLong(Entry::x));
  }

  private static Entry readEntry(ByteBuffer bytes) {
    return new Entry(
        bytes.getInt(),
        bytes.getInt(),
        bytes.getLong(),
        bytes.getLong(),
        bytes.getLong(),
        bytes.getLong(),
        bytes.getLong());
  }
}
