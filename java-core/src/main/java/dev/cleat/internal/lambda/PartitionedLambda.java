package dev.cleat.internal.lambda;

import dev.cleat.BufferBacked;
import dev.cleat.Range;
import dev.cleat.Resource;
import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.DebugInfo;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.IrUnit;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.bytecode.CompiledLambda;
import dev.cleat.internal.ir.pass.Passes;
import dev.cleat.internal.parallel.ParallelKernel;
import dev.cleat.internal.partition.PartitionedKernel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * The kernel of a lambda that runs one partition of a range at a time, under the ownership rule of
 * {@link PartitionedKernel}. It refers to no context, and is thread-safe.
 */
public final class PartitionedLambda {
  private static final Set<WorkItem.Query> GROUP_QUERIES =
      EnumSet.of(
          WorkItem.Query.LOCAL_ID,
          WorkItem.Query.LOCAL_SIZE,
          WorkItem.Query.GROUP_ID,
          WorkItem.Query.NUM_GROUPS);

  private final DebugInfo debugInfo;
  private final List<Parameter> parameters;
  private final List<Boolean> isOutputByParameter;
  private final boolean dependsOnLocalSize;
  private final ParallelKernel kernel;

  private PartitionedLambda(CompiledLambda code) {
    IrUnit unit = code.getUnit();
    IrFunction function = Passes.optimize(unit.function());
    debugInfo = unit.debugInfo();
    parameters = function.parameters();
    Set<Array> written = Trees.findWrittenArrays(function.body());
    isOutputByParameter =
        parameters.stream()
            .map(parameter ->
                parameter instanceof Array array
                    && array.space() == Array.Space.GLOBAL
                    && written.contains(array))
            .toList();
    dependsOnLocalSize = usesWorkGroups(function);
    int dimensionCount = code.getIndexTypes().size();
    IrUnit optimized = new IrUnit(function, debugInfo, unit.statementCount());
    kernel =
        ParallelKernel.compile(
            PartitionRewriter.rewrite(optimized, dimensionCount),
            dimensionCount,
            code.getIndexTypes().getFirst());
  }

  /**
   * Compiles a kernel for partitions.
   *
   * @throws IllegalArgumentException if it cannot be split
   */
  public static PartitionedLambda compile(CompiledLambda code) {
    return LargeStack.call(() -> new PartitionedLambda(code));
  }

  /**
   * Starts a launch over a range that is not empty.
   *
   * @throws IllegalArgumentException if the range or a capture does not suit a split launch
   */
  public SplitLaunch beginLaunch(Range range, Object[] captures) {
    if (dependsOnLocalSize && range.localSizes().isEmpty()) {
      throw createError(
          "its results depend on the work-group size, so the range %s needs a local size"
              .formatted(range));
    }
    return new SplitLaunch(range, captures);
  }

  /** One launch, whose partitions can run concurrently. Only {@link #commit} changes an array. */
  public final class SplitLaunch {
    private final Range range;
    private final long linearIdCount;
    private final FlattenedArrays arrays;
    private final List<Runnable> pendingCopies = Collections.synchronizedList(new ArrayList<>());

    private SplitLaunch(Range range, Object[] captures) {
      this.range = range;
      linearIdCount = PartitionedKernel.getEndLinearId(range, range);
      arrays = new FlattenedArrays(captures, isOutputByParameter);
      for (int i = 0; i < captures.length; i++) {
        checkArgument(i);
      }
    }

    /** Runs a partition in a {@code dev.cleat.Context}, and waits for it if it has outputs. */
    public void runPartition(Resource context, Range partition) {
      List<Object> arguments = new ArrayList<>(Arrays.asList(arrays.getArguments()));
      for (int d = 0; d < range.sizes().size(); d++) {
        long offset = range.offsets().get(d);
        long size = range.sizes().get(d);
        long localSize = range.localSizes().isEmpty() ? 1 : range.localSizes().get(d);
        long firstGroupId = (partition.offsets().get(d) - offset) / localSize;
        Collections.addAll(arguments, offset, size, Math.ceilDiv(size, localSize), firstGroupId);
      }
      for (int i = 0; i < parameters.size(); i++) {
        if (isOutputByParameter.get(i)) {
          bindOutputSlice(i, partition, arguments);
        }
      }
      kernel.run(context, partition, arguments.toArray());
    }

    /** Copies the results to the captured arrays, after every partition has succeeded. */
    public void commit() {
      pendingCopies.forEach(Runnable::run);
      arrays.updateRows();
    }

    private void bindOutputSlice(int index, Range partition, List<Object> arguments) {
      Object array = arguments.get(index);
      long length = java.lang.reflect.Array.getLength(array);
      long lengthPerWorkItem = length / linearIdCount;
      int start = (int) (PartitionedKernel.getFirstLinearId(range, partition) * lengthPerWorkItem);
      int end = (int) (PartitionedKernel.getEndLinearId(range, partition) * lengthPerWorkItem);
      Object slice =
          java.lang.reflect.Array.newInstance(array.getClass().componentType(), end - start);
      System.arraycopy(array, start, slice, 0, end - start);
      pendingCopies.add(() -> System.arraycopy(slice, 0, array, start, end - start));
      arguments.set(index, slice);
      Collections.addAll(arguments, length, lengthPerWorkItem, (long) start);
    }

    private void checkArgument(int index) {
      Object argument = arrays.getArguments()[index];
      String name = PartitionRewriter.getName(debugInfo, parameters.get(index));
      if (argument instanceof BufferBacked) {
        throw createError(
            name + " is a buffer, which belongs to one device. Read it into an array first");
      }
      if (!isOutputByParameter.get(index)) {
        return;
      }
      int length = java.lang.reflect.Array.getLength(argument);
      if (length == 0 || length % linearIdCount != 0) {
        throw createError(
            ("the length of %s must be a positive multiple of %s, the number of IDs up to the end of"
                    + " the range %s, but was %s")
                .formatted(name, linearIdCount, range, length));
      }
      if (Collections.frequency(Arrays.asList(arrays.getArguments()), argument) > 1) {
        throw createError(
            "it writes %s, which it also captures under another name. Capture a copy"
                .formatted(name));
      }
    }
  }

  private static boolean usesWorkGroups(IrFunction function) {
    Set<WorkItem.Query> queries = EnumSet.noneOf(WorkItem.Query.class);
    Trees.forEachExpression(
        function.body(),
        expression -> {
          if (expression instanceof WorkItem workItem) {
            queries.add(workItem.query());
          }
        });
    return Trees.containsBarrier(function.body()) || !Collections.disjoint(queries, GROUP_QUERIES);
  }

  private IllegalArgumentException createError(String reason) {
    return new IllegalArgumentException(debugInfo.name() + " cannot be split: " + reason + ".");
  }
}
