package dev.cleat.bench.harness;

import dev.cleat.Context;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One public operation on fixed inputs: its call in each language, and the check of its result.
 *
 * <p>The {@code with} methods modify this workload and return it. The memory traffic, the peer and
 * the growth exponent tell the survey what to compare the workload with.
 */
public final class Workload {
  /** An implementation in this JVM that does the same work without Cleat. */
  public record Peer(String name, Callable<?> call) {}

  private final String name;
  private final Predicate<Object> resultCheck;
  private final Map<Language, Callable<?>> calls = new EnumMap<>(Language.class);
  private long trafficBytes;
  private @Nullable Peer peer;
  private double growthExponent = 1;

  /** Creates a workload. {@code javaCall} is null for an operation that only Clojure has. */
  public Workload(String name, @Nullable Callable<?> javaCall, Predicate<Object> resultCheck) {
    this.name = name;
    this.resultCheck = resultCheck;
    if (javaCall != null) {
      calls.put(Language.JAVA, javaCall);
    }
  }

  /** Sets the same operation as a Clojure call. */
  public Workload withClojureCall(Callable<?> clojureCall) {
    calls.put(Language.CLOJURE, clojureCall);
    return this;
  }

  /** Sets the minimum number of bytes that the operation reads plus writes on the device. */
  public Workload withTraffic(long byteCount) {
    trafficBytes = byteCount;
    return this;
  }

  /** Sets the peer. */
  public Workload withPeer(String peerName, Callable<?> peerCall) {
    peer = new Peer(peerName, peerCall);
    return this;
  }

  /** States that the algorithm takes O(input size ^ {@code exponent}) time. The default is 1. */
  public Workload withGrowthExponent(double exponent) {
    growthExponent = exponent;
    return this;
  }

  public String getName() {
    return name;
  }

  /** Returns the bytes set by {@link #withTraffic}, or 0. */
  public long getTrafficBytes() {
    return trafficBytes;
  }

  public Optional<Peer> getPeer() {
    return Optional.ofNullable(peer);
  }

  public double getGrowthExponent() {
    return growthExponent;
  }

  /** Returns the languages that have a call, Java first. */
  public List<Language> getLanguages() {
    return List.copyOf(calls.keySet());
  }

  public Callable<?> getCall(Language language) {
    return Objects.requireNonNull(
        calls.get(language), () -> "Workload '" + name + "' has no " + language + " call.");
  }

  /** Returns a task that makes the call, closes its result and waits for the device. */
  public Runnable createTask(Context context, Language language) {
    return Tasks.toBlockingTask(context, getCall(language));
  }

  /** Times the Java call, the Clojure call and {@code peerTask}, interleaved. */
  public Result compareWithPeer(
      Context context, int roundCount, String peerName, Runnable peerTask) {
    Runnable java = createTask(context, Language.JAVA);
    Runnable clojure = createTask(context, Language.CLOJURE);
    return Result.of(name, peerName, Timer.measureMedians(roundCount, java, clojure, peerTask));
  }

  /** Makes the call in each language, and throws if a result is wrong. */
  public void verifyCalls(Context context) {
    calls.forEach((language, call) ->
        Tasks.callInScope(context, call, result -> verifyResult(language, result)));
    context.finish();
  }

  /** Throws if {@code result}, which the call in {@code language} returned, is wrong. */
  public void verifyResult(Language language, Object result) {
    Checks.verify(resultCheck.test(result), name + " from " + language);
  }
}
