package dev.cleat.clj.compiler;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.clj.compiler.InputType.ClosureOf;
import dev.cleat.clj.compiler.InputType.LongOf;
import dev.cleat.clj.semantics.Emitter;
import dev.cleat.clj.semantics.IntegerRange;
import dev.cleat.clj.semantics.Numeric;
import dev.cleat.clj.semantics.Scalar;
import dev.cleat.clj.semantics.Value;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrUnit;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.parallel.ParallelKernel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Compiles and launches the body of a {@code parallel-for}. */
public final class KernelCompiler {
  /** All that determines a kernel's IR: its captures, and the greatest index of each dimension. */
  private record Key(ClosureOf kernel, List<LongOf> indexBounds) {}

  /**
   * Closed-over integers and indices of this many bits are ints, which are faster on a GPU. The sum
   * of two such integers is an int too.
   */
  private static final int MAX_INT_BIT_COUNT = Integer.SIZE - 2;

  private KernelCompiler() {}

  /**
   * Launches {@code kernel} in the context of the first buffer that it closes over.
   *
   * @param defaultContext supplies the context if the kernel closes over no buffer
   */
  public static void launch(Closure kernel, Range range, Supplier<Context> defaultContext) {
    List<Object> arguments = new ArrayList<>();
    ParallelKernel compiled = compile(kernel, range, arguments);
    compiled.run(findContext(arguments, defaultContext), range, arguments.toArray());
  }

  /** Returns the OpenCL C for a launch of {@code kernel}, with all its checks. */
  public static String getSource(Closure kernel, Range range) {
    return compile(kernel, range, new ArrayList<>()).getSource();
  }

  private static Context findContext(List<Object> arguments, Supplier<Context> defaultContext) {
    for (Object argument : arguments) {
      if (argument instanceof Buffer<?> buffer) {
        return buffer.context();
      }
    }
    return defaultContext.get();
  }

  private static ParallelKernel compile(Closure kernel, Range range, List<Object> arguments) {
    List<Long> sizes = range.sizes();
    List<Long> offsets = range.offsets();
    List<LongOf> indexBounds = new ArrayList<>(sizes.size());
    for (int dimension = 0; dimension < sizes.size(); dimension++) {
      indexBounds.add(LongOf.of(offsets.get(dimension) + sizes.get(dimension) - 1));
    }
    Key key = new Key(InputType.ofClosure(kernel, arguments), indexBounds);
    return kernel.form().computeIfAbsent(key, KernelCompiler::compile);
  }

  private static ParallelKernel compile(Key key) {
    List<InputType> inputs = InputType.flatten(key.kernel).toList();
    boolean hasFloats =
        inputs.contains(InputType.ScalarOf.FLOAT)
            || inputs.stream().anyMatch(input -> input.isArrayOf(ScalarType.FLOAT));
    IrUnit unit =
        Precision.compile(
            key.kernel.form(), Emitter.Target.KERNEL, hasFloats, emitter -> lower(emitter, key));
    return ParallelKernel.compile(unit, key.indexBounds.size(), ScalarType.LONG);
  }

  private static IrUnit lower(Emitter emitter, Key key) {
    int indexCount = ((Form.Lambda) key.kernel.form().function).parameters().size();
    if (indexCount != key.indexBounds.size()) {
      throw emitter.createError(
          "the range must have one dimension for each of the %s bound names, but has %s."
              .formatted(indexCount, key.indexBounds.size()));
    }
    List<Value> indices = new ArrayList<>();
    for (LongOf bound : key.indexBounds) {
      long maxIndex =
          bound.bitCount() <= MAX_INT_BIT_COUNT ? (1L << MAX_INT_BIT_COUNT) - 1 : Long.MAX_VALUE;
      IntegerRange range = InputBinder.getIndexRange(maxIndex, bound);
      WorkItem index = new WorkItem(WorkItem.Query.GLOBAL_ID, indices.size());
      indices.add(Scalar.ofNumber(Numeric.ofInteger(emitter.builder.evaluate(index), range)));
      emitter.getIndexRanges().add(range);
    }
    new InputBinder(emitter, MAX_INT_BIT_COUNT).lowerKernel(key.kernel, indices);
    return emitter.build(List.of());
  }
}
