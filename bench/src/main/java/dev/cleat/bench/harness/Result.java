package dev.cleat.bench.harness;

/**
 * The times of one workload, in seconds per call. A time that was not measured is NaN.
 *
 * @param workloadName the workload and its size, as a table shows them
 * @param javaSeconds Cleat's time when called from Java
 * @param clojureSeconds Cleat's time when called from Clojure
 * @param peerName the implementation that Cleat is compared with
 * @param peerSeconds the peer's time
 */
public record Result(
    String workloadName,
    double javaSeconds,
    double clojureSeconds,
    String peerName,
    double peerSeconds) {
  /** Creates a result from an array of the Java, Clojure and peer times, in that order. */
  public static Result of(String workloadName, String peerName, double[] seconds) {
    return new Result(workloadName, seconds[0], seconds[1], peerName, seconds[2]);
  }

  /** Creates a result for a workload that was timed from one language only. */
  public static Result of(
      String workloadName, Language language, double seconds, String peerName, double peerSeconds) {
    return language == Language.JAVA
        ? new Result(workloadName, seconds, Double.NaN, peerName, peerSeconds)
        : new Result(workloadName, Double.NaN, seconds, peerName, peerSeconds);
  }

  /** Returns Cleat's time when called from {@code language}. */
  public double getSeconds(Language language) {
    return language == Language.JAVA ? javaSeconds : clojureSeconds;
  }

  /** Returns the peer's time divided by Cleat's. Above 1, Cleat is faster. */
  public double getSpeedUp(Language language) {
    return peerSeconds / getSeconds(language);
  }
}
