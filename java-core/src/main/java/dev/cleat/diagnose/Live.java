package dev.cleat.diagnose;

import dev.cleat.Context;
import dev.cleat.MemoryUse;
import dev.cleat.internal.util.Sizes;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A snapshot of a context's live allocations. It prints as a table, with the largest first.
 *
 * @param entries the buffers and images that are open
 * @param pooledBytes the freed bytes that the context retains for reuse
 * @param limit the context's memory limit in bytes
 */
public record Live(List<MemoryUse.Entry> entries, long pooledBytes, long limit) {
  /**
   * Takes a snapshot.
   *
   * @param context the context to inspect
   * @return its allocations at this moment
   */
  public static Live of(Context context) {
    MemoryUse memory = context.memory();
    return new Live(memory.live(), memory.pooledBytes(), memory.limit());
  }

  /** {@return a table with a row for each type and length, by descending total size} */
  public Table table() {
    Map<MemoryUse.Entry, Long> counts =
        entries.stream()
            .collect(
                Collectors.groupingBy(
                    Function.identity(), LinkedHashMap::new, Collectors.counting()));
    return new Table(
        List.of("what", "count", "size"),
        counts.entrySet().stream()
            .sorted(Comparator.comparingLong(group -> -computeTotalBytes(group)))
            .map(group ->
                List.of(
                    group.getKey().label(),
                    group.getValue().toString(),
                    Sizes.formatBytes(computeTotalBytes(group))))
            .toList());
  }

  /** {@return one line such as {@code 4.0 KiB live and 0 B pooled, of 7.8 GiB.}} */
  public String summary() {
    long liveBytes = entries.stream().mapToLong(MemoryUse.Entry::bytes).sum();
    return "%s live and %s pooled, of %s."
        .formatted(
            Sizes.formatBytes(liveBytes), Sizes.formatBytes(pooledBytes), Sizes.formatBytes(limit));
  }

  @Override
  public String toString() {
    return entries.isEmpty() ? summary() : table() + "\n" + summary();
  }

  private static long computeTotalBytes(Map.Entry<MemoryUse.Entry, Long> group) {
    return group.getKey().bytes() * group.getValue();
  }
}
