package dev.cleat.array;

import dev.cleat.Buffer;
import dev.cleat.BuildException;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.compact.StreamCompaction;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.PipelineRun;
import dev.cleat.kernels.internal.fusion.PreludeGenerator;
import dev.cleat.kernels.internal.histogram.Histogram;
import dev.cleat.kernels.internal.map.Mapping;
import dev.cleat.kernels.internal.reduce.ReduceOperator.BuiltIn;
import dev.cleat.kernels.internal.reduce.Reduction;
import dev.cleat.kernels.internal.scan.Scan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of maps and filters over buffers. The steps are fused into the kernels of a terminal
 * operation, such as a reduction, a scan or {@link #toBuffer}, so no step allocates a buffer.
 *
 * <pre>{@code
 * Number distance = Pipeline.of(x, y).mapFloat((a, b) -> (a - b) * (a - b)).sum();
 * Buffer<float[]> large = Pipeline.of(x).filterFloat(v -> v > limit).toBuffer();
 * }</pre>
 *
 * <p>A pipeline is immutable, and each terminal operation reads its buffers again. Those may be any
 * slices. Kernels are built at their first use in a context. Every terminal operation can throw:
 *
 * <ul>
 *   <li>the exception of a Java lambda or a Clojure function, with its source line
 *   <li>{@link ArithmeticException} if a step faults, as on an overflow or a failed conversion
 *   <li>{@link BuildException} if the OpenCL C of a function does not compile
 *   <li>{@link IllegalArgumentException} if it needs doubles, and the device has no fp64
 * </ul>
 *
 * @param <A> the Java array type that holds its values
 */
public final class Pipeline<A> implements MapSteps, FilterSteps<A> {
  private final BoundPipeline pipeline;

  private Pipeline(BoundPipeline pipeline) {
    this.pipeline = pipeline;
  }

  /**
   * Starts a pipeline over buffers. Functions take one element of each buffer, until a map replaces
   * those by its result. Without a map, the values are the elements of {@code first}.
   *
   * @param first the first input
   * @param more any further inputs
   * @param <A> the array type of the first input
   * @return a pipeline without steps
   * @throws IllegalArgumentException if the buffers differ in length or context
   */
  public static <A> Pipeline<A> of(Buffer<A> first, Buffer<?>... more) {
    List<Buffer<?>> inputs = new ArrayList<>(Arrays.asList(more));
    inputs.addFirst(first);
    return new Pipeline<>(BoundPipeline.ofBuffers(inputs));
  }

  /**
   * Starts a pipeline over the indices from 0 to {@code length - 1}, which take no memory.
   *
   * @param context the context in which it runs
   * @param length the number of elements
   * @return a pipeline of {@code long} values
   * @throws IllegalArgumentException if {@code length} is negative
   */
  public static Pipeline<long[]> indices(Context context, long length) {
    return new Pipeline<>(BoundPipeline.ofIndices(context, length));
  }

  /** {@return the type of the values after the last step} */
  @SuppressWarnings("unchecked") // Each step that sets the type sets A.
  public Type<A> type() {
    return (Type<A>) pipeline.getValueType();
  }

  /** {@return the number of elements that enter the first step} Filters may pass fewer. */
  public long inputLength() {
    return pipeline.length();
  }

  /**
   * {@return the buffers that the pipeline reads, as inputs or as constants} They must be open
   * during a terminal operation.
   */
  public List<Buffer<?>> buffers() {
    return pipeline.operands().stream()
        .filter(Buffer.class::isInstance)
        .<Buffer<?>>map(Buffer.class::cast)
        .toList();
  }

  /**
   * Replaces each element with the result of a {@linkplain Fn#of lambda}.
   *
   * @param result the type of the new values
   * @param lambda a function of the elements and the constants, with a body in OpenCL C
   * @param constants values for the last parameters
   * @param <B> the array type of the new values
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda is malformed, or has the wrong parameter count
   */
  public <B> Pipeline<B> map(Type<B> result, String lambda, Object... constants) {
    return new Pipeline<>(pipeline.map(Fn.of(result, lambda, constants)));
  }

  @Override
  public Pipeline<?> map(Fn function) {
    return new Pipeline<>(pipeline.map(function));
  }

  /**
   * Keeps the elements for which a {@linkplain Fn#of lambda} is nonzero, in order.
   *
   * @param lambda a predicate on the elements and the constants, with a body in OpenCL C
   * @param constants values for the last parameters
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda is malformed, or has the wrong parameter count
   */
  public Pipeline<A> filter(String lambda, Object... constants) {
    return filter(Fn.of(Type.INT, lambda, constants));
  }

  @Override
  public Pipeline<A> filter(Fn predicate) {
    return new Pipeline<>(pipeline.filter(predicate));
  }

  /**
   * Converts numbers or vectors. A floating-point result is rounded, and an integer result is
   * truncated toward zero. A value that is out of range faults. A bool becomes 0 or 1, and any
   * nonzero number becomes true.
   *
   * @param type the type of the new values
   * @param <B> the array type of the new values
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lane counts differ, or a struct would change its type
   */
  public <B> Pipeline<B> convert(Type<B> type) {
    return new Pipeline<>(pipeline.convert(type));
  }

  /** {@return a new buffer with the values that pass the filters, in order} */
  @SuppressWarnings("unchecked") // The buffer has the values' type.
  public Buffer<A> toBuffer() {
    return (Buffer<A>)
        PipelineRun.execute(
            pipeline,
            (bound, _) ->
                bound.signature().hasFilter()
                    ? StreamCompaction.compact(bound)
                    : Mapping.mapToBuffer(bound));
  }

  /**
   * Writes the values to an existing buffer, {@linkplain #convert converted} to its type. A fault
   * leaves the buffer unchanged.
   *
   * @param target a buffer of the same length, which may be or overlap an input
   * @param <B> the array type of the target
   * @return {@code target}
   * @throws IllegalArgumentException if the pipeline has a filter, the lengths differ, or the
   *     conversion is from floating point to integers or from numbers to bools
   */
  public <B> Buffer<B> into(Buffer<B> target) {
    return PipelineRun.execute(
        pipeline,
        (bound, _) -> {
          Mapping.mapInto(bound, target);
          return target;
        });
  }

  /**
   * Combines all values. A built-in reducer takes vectors lane by lane, and returns a list.
   *
   * @param reducer the operator
   * @return the result, or empty if there are no values
   * @throws IllegalArgumentException if the reducer does not accept the values' type
   * @throws ArithmeticException if an integer result overflows
   */
  public Optional<Object> reduce(Reducer reducer) {
    Type<?> type = pipeline.getValueType();
    if (type.lanes() == 1 || !(reducer.operator instanceof BuiltIn)) {
      Reduction.Result result =
          PipelineRun.execute(
              pipeline, (bound, run) -> Reduction.reduce(bound, reducer.bindOperator(run)));
      return result.count() == 0 ? Optional.empty() : Optional.of(result.total());
    }
    List<Object> laneResults = new ArrayList<>();
    for (int lane = 0; lane < type.lanes(); lane++) {
      String laneValue = ElementTypes.formatLane("v", lane);
      new Pipeline<>(pipeline.mapValue(ElementTypes.getLaneType(type), laneValue))
          .reduce(reducer)
          .ifPresent(laneResults::add);
    }
    return laneResults.isEmpty() ? Optional.empty() : Optional.of(List.copyOf(laneResults));
  }

  /**
   * Adds the values, as {@link Reducer#SUM} does. For bools, it counts those that are true.
   *
   * @return the sum, which is 0 if there are no values
   * @throws IllegalArgumentException if the values are vectors or structs
   * @throws ArithmeticException if an integer sum overflows
   */
  public Number sum() {
    return (Number) reduceBuiltIn(BuiltIn.SUM).total();
  }

  /** {@return the number of elements that pass the filters} */
  public long count() {
    return reduceBuiltIn(BuiltIn.COUNT).count();
  }

  /**
   * {@return the {@linkplain Reducer#MIN minimum} of the values, or 0 or 1 for bools}
   *
   * @throws IllegalArgumentException if the values are vectors or structs
   * @throws NoSuchElementException if there are no values
   */
  public Number min() {
    return findExtremum(BuiltIn.MIN);
  }

  /**
   * {@return the {@linkplain Reducer#MAX maximum} of the values, or 0 or 1 for bools}
   *
   * @throws IllegalArgumentException if the values are vectors or structs
   * @throws NoSuchElementException if there are no values
   */
  public Number max() {
    return findExtremum(BuiltIn.MAX);
  }

  /**
   * {@return the index in the input buffers of the first value that equals {@link #min}}
   *
   * @throws IllegalArgumentException if the values are vectors or structs
   * @throws NoSuchElementException if there are no values
   */
  public long argMin() {
    return findExtremum(BuiltIn.ARG_MIN).longValue();
  }

  /**
   * {@return the index in the input buffers of the first value that equals {@link #max}}
   *
   * @throws IllegalArgumentException if the values are vectors or structs
   * @throws NoSuchElementException if there are no values
   */
  public long argMax() {
    return findExtremum(BuiltIn.ARG_MAX).longValue();
  }

  /**
   * Computes an inclusive prefix scan. Sums and products of integers have 64 bits, and those of
   * floating-point values keep their type.
   *
   * @param reducer the operator
   * @return a new buffer in which element {@code i} combines the values 0 to {@code i}
   * @throws IllegalArgumentException if the reducer does not accept the values' type
   * @throws ArithmeticException if an integer result overflows
   */
  public Buffer<?> scan(Reducer reducer) {
    return computeScan(reducer, null, null);
  }

  /**
   * Computes an inclusive prefix scan with results of a given type.
   *
   * @param reducer the operator
   * @param type the type of the results
   * @param <B> the array type of the results
   * @return a new buffer in which element {@code i} combines the values 0 to {@code i}
   * @throws IllegalArgumentException if the reducer does not accept the values' type, or {@link
   *     #into} would reject the conversion to {@code type}
   * @throws ArithmeticException if a result does not fit in {@code type}
   */
  @SuppressWarnings("unchecked") // The buffer has that type.
  public <B> Buffer<B> scan(Reducer reducer, Type<B> type) {
    return (Buffer<B>) computeScan(reducer, null, type);
  }

  /**
   * Computes an exclusive prefix scan. The results have the type that {@link #scan(Reducer)} gives,
   * or {@code double} if {@code first} is an integer that float or half values cannot hold exactly.
   *
   * @param reducer the operator
   * @param first the initial value, which is the first result
   * @return a new buffer in which element {@code i} combines {@code first} and the values before
   *     {@code i}
   * @throws IllegalArgumentException if the reducer does not accept the values or {@code first}
   * @throws ArithmeticException if an integer result overflows
   */
  public Buffer<?> exclusiveScan(Reducer reducer, Object first) {
    return computeScan(reducer, Objects.requireNonNull(first, "first"), null);
  }

  /**
   * Computes an exclusive prefix scan with results of a given type.
   *
   * @param reducer the operator
   * @param first the initial value, which is the first result
   * @param type the type of the results
   * @param <B> the array type of the results
   * @return a new buffer in which element {@code i} combines {@code first} and the values before
   *     {@code i}
   * @throws IllegalArgumentException if the reducer does not accept the values or {@code first}, or
   *     {@link #into} would reject the conversion to {@code type}
   * @throws ArithmeticException if a result does not fit in {@code type}
   */
  @SuppressWarnings("unchecked") // The buffer has that type.
  public <B> Buffer<B> exclusiveScan(Reducer reducer, Object first, Type<B> type) {
    return (Buffer<B>) computeScan(reducer, Objects.requireNonNull(first, "first"), type);
  }

  /**
   * Counts the occurrences of each integer from 0 to {@code bins - 1}.
   *
   * @param bins the number of bins
   * @return a new {@code long} buffer with the count of each bin
   * @throws IllegalArgumentException if {@code bins} is not positive, or the values are neither
   *     integers nor bools
   * @throws IndexOutOfBoundsException if a value is negative, or not less than {@code bins}
   */
  public Buffer<long[]> histogram(long bins) {
    return PipelineRun.execute(pipeline, (bound, _) -> Histogram.countIntegers(bound, bins));
  }

  /**
   * Counts numbers in bins of equal width. Each bin includes its lower edge, and the last also its
   * upper edge. NaNs and numbers outside the range are not counted.
   *
   * @param bins the number of bins
   * @param low the lower edge of the first bin
   * @param high the upper edge of the last bin
   * @return a new {@code long} buffer with the count of each bin
   * @throws IllegalArgumentException if {@code bins} is not positive, the range is empty or not
   *     finite, or the values are vectors or structs
   */
  public Buffer<long[]> histogram(long bins, double low, double high) {
    return PipelineRun.execute(
        pipeline, (bound, _) -> Histogram.countInRange(bound, bins, low, high));
  }

  /** {@return the OpenCL C that is generated for the steps, for debugging} */
  public String source() {
    return PreludeGenerator.generate(pipeline.signature(), "");
  }

  /** {@return the length and the value type, as in {@code pipeline of up to 100 float}} */
  @Override
  public String toString() {
    String bound = pipeline.signature().hasFilter() ? "up to " : "";
    return "pipeline of " + bound + pipeline.length() + " " + type();
  }

  private Reduction.Result reduceBuiltIn(BuiltIn operator) {
    return PipelineRun.execute(pipeline, (bound, _) -> Reduction.reduce(bound, operator));
  }

  private Buffer<?> computeScan(Reducer reducer, @Nullable Object first, @Nullable Type<?> type) {
    return PipelineRun.execute(
        pipeline, (bound, run) -> Scan.scan(bound, reducer.bindOperator(run), first, type));
  }

  private Number findExtremum(BuiltIn operator) {
    Reduction.Result result = reduceBuiltIn(operator);
    if (result.count() == 0) {
      throw new NoSuchElementException(
          "A minimum or maximum requires at least one value, but the pipeline has no elements.");
    }
    return result.total() instanceof Boolean flag ? (flag ? 1 : 0) : (Number) result.total();
  }
}
