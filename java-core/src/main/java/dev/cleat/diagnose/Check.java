package dev.cleat.diagnose;

import dev.cleat.CleatException;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.internal.diagnose.LaunchChecker;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The faults of one launch: out-of-bounds accesses, data races, uninitialized values and divergent
 * barriers. The launch is replayed on copies of its buffers, under the Oclgrind simulator in a
 * child process, so neither a stray write nor an infinite loop affects this JVM.
 *
 * <pre>{@code
 * System.out.println(Check.of(kernel, Range.of(64), x));
 * }</pre>
 *
 * @param kernel the kernel's name
 * @param range the launch's range, with the local size that was used
 * @param findings the faults, ordered by kind and source location
 * @param obstacle why the check is incomplete, or an empty string if it is complete
 */
public record Check(String kernel, Range range, List<Finding> findings, String obstacle) {
  /** The timeout that {@link #of} uses. */
  public static final Duration TIME_LIMIT = Duration.ofSeconds(30);

  /** Creates a result with an immutable copy of {@code findings}. */
  public Check {
    findings = List.copyOf(findings);
  }

  /** {@return whether Oclgrind is installed and on the {@code PATH}} */
  public static boolean isAvailable() {
    return LaunchChecker.isAvailable();
  }

  /**
   * Checks a launch, for at most {@link #TIME_LIMIT}.
   *
   * @param kernel the kernel to check
   * @param range the range, as for {@link Kernel#run}
   * @param arguments the arguments, as for {@link Kernel#run}
   * @return the faults that were found
   * @throws IllegalArgumentException if an argument is invalid, or the buffers exceed 64 MiB
   * @throws CleatException if Oclgrind is not installed, or cannot build the kernel
   */
  public static Check of(Kernel kernel, Range range, @Nullable Object... arguments) {
    return within(TIME_LIMIT, kernel, range, arguments);
  }

  /**
   * Checks a launch with a timeout. After a timeout or an interrupt, the result is not {@linkplain
   * #isComplete complete}, and holds the faults that were found until then.
   *
   * @param timeout the maximum duration of the check
   * @param kernel the kernel to check
   * @param range the range, as for {@link Kernel#run}
   * @param arguments the arguments, as for {@link Kernel#run}
   * @return the faults that were found
   * @throws IllegalArgumentException if {@code timeout} is not positive, an argument is invalid, or
   *     the buffers exceed 64 MiB
   * @throws CleatException if Oclgrind is not installed, or cannot build the kernel
   */
  public static Check within(
      Duration timeout, Kernel kernel, Range range, @Nullable Object... arguments) {
    if (!timeout.isPositive()) {
      throw new IllegalArgumentException("timeout must be positive, but was " + timeout + ".");
    }
    LaunchChecker.Result result = LaunchChecker.checkLaunch(timeout, kernel, range, arguments);
    return new Check(kernel.name(), result.range(), result.findings(), result.incompleteReason());
  }

  /** {@return whether the whole launch was checked} */
  public boolean isComplete() {
    return obstacle.isEmpty();
  }

  /** {@return whether the whole launch was checked, and no fault was found} */
  public boolean isClean() {
    return isComplete() && findings.isEmpty();
  }

  /** {@return the number of faults and, if the check is incomplete, the reason} */
  public String summary() {
    int count = findings.size();
    String faults = count == 0 ? "no faults" : count == 1 ? "1 fault" : count + " faults";
    return kernel
        + " over "
        + range
        + ": "
        + faults
        + (isComplete() ? "." : " so far. " + obstacle);
  }

  @Override
  public String toString() {
    return findings.stream().map(finding -> finding + "\n").collect(Collectors.joining())
        + summary();
  }
}
