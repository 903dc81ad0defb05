package dev.cleat.internal.parallel;

import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.DebugInfo;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.range.Uniformity;
import dev.cleat.internal.launch.LaunchValidator;
import dev.cleat.internal.util.Sizes;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;

/** What all variants of a kernel have in common: its names, and its use of groups and memory. */
final class KernelTraits {
  /** A GPU reserves this much for each of its many thousands of resident work-items. */
  private static final long MAX_GPU_PRIVATE_BYTES = 64 << 10;

  private static final long MAX_CPU_PRIVATE_BYTES = 1 << 20;

  /** The work-item functions that do not depend on the local size. */
  private static final Set<WorkItem.Query> RANGE_QUERIES =
      Set.of(WorkItem.Query.GLOBAL_ID, WorkItem.Query.GLOBAL_SIZE, WorkItem.Query.GLOBAL_OFFSET);

  final DebugInfo debugInfo;
  final long privateBytes;

  /** The dimension count if the kernel cannot observe its work-group, and otherwise 0. */
  final int paddedDimensionCount;

  /** Whether it takes the global size from the driver, and not from the end of the range. */
  final boolean readsGlobalSize;

  private final long localBytes;

  /**
   * Examines a function that has no calls.
   *
   * @throws IllegalArgumentException if some work-items of a group might skip a barrier
   */
  KernelTraits(IrFunction function, DebugInfo debugInfo, int dimensionCount) {
    this.debugInfo = debugInfo;
    checkBarriers(function);
    Set<Array> arrays = new HashSet<>(Trees.findReadArrays(function.body()));
    arrays.addAll(Trees.findWrittenArrays(function.body()));
    privateBytes = sumFixedSizes(arrays, Array.Space.PRIVATE);
    localBytes = sumFixedSizes(arrays, Array.Space.LOCAL);
    Set<WorkItem.Query> queries = findQueries(function);
    boolean usesGroups =
        Trees.containsBarrier(function.body())
            || arrays.stream().anyMatch(array -> array.space() == Array.Space.LOCAL)
            || !RANGE_QUERIES.containsAll(queries);
    paddedDimensionCount = usesGroups ? 0 : dimensionCount;
    readsGlobalSize = usesGroups && queries.contains(WorkItem.Query.GLOBAL_SIZE);
  }

  /** Throws if the kernel's arrays exceed the device's limits, at which a build could abort. */
  void checkMemory(NativeDevice device) {
    long maxPrivateBytes = device.isCpu ? MAX_CPU_PRIVATE_BYTES : MAX_GPU_PRIVATE_BYTES;
    if (privateBytes > maxPrivateBytes) {
      throw new IllegalArgumentException(
          ("%s needs %s bytes for the arrays of each work-item, but the limit on this device is %s."
                  + " Keep large arrays in a buffer.")
              .formatted(debugInfo.name(), privateBytes, Sizes.formatBytes(maxPrivateBytes)));
    }
    LaunchValidator.checkLocalMemory(debugInfo.name(), device, localBytes);
  }

  private void checkBarriers(IrFunction function) {
    Statement.Barrier barrier = Uniformity.findDivergentBarrier(function);
    if (barrier != null) {
      CheckSite site = debugInfo.sites().get(barrier.site());
      String subject = debugInfo.name() + " (" + site.location() + "): a work-item";
      throw (IllegalArgumentException) site.factory().create(subject, 0, 0);
    }
  }

  private static long sumFixedSizes(Set<Array> arrays, Array.Space space) {
    return arrays.stream()
        .filter(array -> array.space() == space && !array.isParameter())
        .mapToLong(array -> (long) array.length() * array.layout().byteSize())
        .sum();
  }

  private static Set<WorkItem.Query> findQueries(IrFunction function) {
    Set<WorkItem.Query> queries = EnumSet.noneOf(WorkItem.Query.class);
    Trees.forEachExpression(
        function.body(),
        expression -> {
          if (expression instanceof WorkItem(var query, _)) {
            queries.add(query);
          }
        });
    return queries;
  }
}
