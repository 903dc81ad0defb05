package dev.cleat.diagnose;

import dev.cleat.Kernel;
import dev.cleat.Local;
import dev.cleat.Range;
import dev.cleat.diagnose.Tuning.Variant;
import dev.cleat.internal.diagnose.SearchSpace;
import dev.cleat.internal.diagnose.TuningSearch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fastest local size and macro values for a launch. Each combination, a {@link Variant},
 * runs on copies of the launch's buffers. It can win only if its results match those of the
 * baseline, which is the unmodified launch. A tuner is not thread-safe.
 *
 * <pre>{@code
 * Tuning tuned = Tuner.of(blur, range, in, out).define("UNROLL", 1, 2, 4).run();
 * tuned.kernel().run(tuned.range(), in, out);
 * }</pre>
 */
public final class Tuner {
  /**
   * An argument that depends on the variant, such as the local memory for a tile. It cannot be a
   * buffer or an image that the kernel writes.
   */
  @FunctionalInterface
  public interface Varying {
    /**
     * Computes the argument.
     *
     * @param variant the variant to launch; that of the baseline has no defines
     * @return the argument for that launch
     */
    Object in(Variant variant);
  }

  private static final double DEFAULT_TOLERANCE = 1e-4;

  private final Kernel kernel;
  private final Range range;
  private final List<@Nullable Object> arguments;
  private final List<List<Long>> localSizes = new ArrayList<>();
  private final Map<String, List<Object>> macroValues = new LinkedHashMap<>();
  private @Nullable Function<Map<String, Object>, Range> rangeFunction;
  private double tolerance = DEFAULT_TOLERANCE;

  private Tuner(Kernel kernel, Range range, List<@Nullable Object> arguments) {
    this.kernel = kernel;
    this.range = range;
    this.arguments = arguments;
  }

  /**
   * Creates a tuner for a launch.
   *
   * @param kernel the kernel to tune
   * @param range the range of the baseline
   * @param arguments the arguments as for {@link Kernel#run}, of which any may be {@link Varying}
   * @return a tuner with no local sizes or macro values added yet
   */
  public static Tuner of(Kernel kernel, Range range, @Nullable Object... arguments) {
    return new Tuner(kernel, range, Arrays.asList(arguments.clone()));
  }

  /**
   * Adds a local size to try.
   *
   * <p>If none is added, the tuner tries the range's local size, and powers of two from 16 to 1,024
   * work-items that divide the range. It omits the powers of two for a kernel that uses its group
   * ID or local memory of a fixed size, since another local size could make it go out of bounds.
   *
   * @param localSize the number of work-items of a group in each dimension
   * @return this tuner
   */
  public Tuner local(long... localSize) {
    localSizes.add(LongStream.of(localSize).boxed().toList());
    return this;
  }

  /**
   * Adds the values to try for a macro. If the source defines a default for the baseline, that
   * definition must be under {@code #ifndef}.
   *
   * @param macro the macro's name
   * @param values the values, as for {@link dev.cleat.Source#define}
   * @return this tuner
   * @throws IllegalArgumentException if {@code values} is empty or contains null, or the source
   *     does not mention {@code macro}
   */
  public Tuner define(String macro, Object... values) {
    if (values.length == 0) {
      throw new IllegalArgumentException("values for " + macro + " must not be empty.");
    }
    if (Arrays.asList(values).contains(null)) {
      throw new IllegalArgumentException(
          "values for %s must not contain null, but was %s."
              .formatted(macro, Arrays.toString(values)));
    }
    if (!Pattern.compile("\\b" + Pattern.quote(macro) + "\\b").matcher(kernel.text()).find()) {
      throw new IllegalArgumentException(
          "The source of " + kernel.name() + " does not mention " + macro + ".");
    }
    macroValues.put(macro, List.of(values));
    return this;
  }

  /**
   * Derives each variant's range from its defines. If the derived range has a local size, no other
   * local size is tried with those defines.
   *
   * @param fromDefines maps the macro names and values of a variant to its range
   * @return this tuner
   */
  public Tuner range(Function<Map<String, Object>, Range> fromDefines) {
    rangeFunction = fromDefines;
    return this;
  }

  /**
   * Sets the relative tolerance for floating-point results. Integers must always be equal.
   *
   * <p>The error is relative to the larger of the expected value and the median magnitude in its
   * buffer. For a struct, that median is taken over the same field of the elements.
   *
   * @param tolerance the relative tolerance, which is 1e-4 by default
   * @return this tuner
   * @throws IllegalArgumentException if {@code tolerance} is negative or NaN
   */
  public Tuner tolerance(double tolerance) {
    if (!(tolerance >= 0)) {
      throw new IllegalArgumentException(
          "tolerance must be non-negative, but was " + tolerance + ".");
    }
    this.tolerance = tolerance;
    return this;
  }

  /**
   * Builds, verifies and times each variant. The launch's buffers and images keep their content.
   *
   * @return the results, whose kernel the caller must close
   * @throws IllegalArgumentException if there are more than 10,000 variants, or the baseline cannot
   *     serve as a reference: its arguments are invalid or overlap, it changes no output, or two
   *     runs of it disagree
   * @throws CancellationException if the thread is interrupted
   */
  public Tuning run() {
    boolean hasFixedLocalArgument = arguments.stream().anyMatch(Local.class::isInstance);
    SearchSpace space =
        new SearchSpace(range, localSizes, macroValues, rangeFunction, hasFixedLocalArgument);
    return TuningSearch.run(kernel, space, this::resolveArguments, tolerance);
  }

  private List<@Nullable Object> resolveArguments(Variant variant) {
    List<@Nullable Object> resolved = new ArrayList<>();
    for (Object argument : arguments) {
      resolved.add(argument instanceof Varying varying ? varying.in(variant) : argument);
    }
    return resolved;
  }
}
