package dev.cleat.clj.compiler;

import dev.cleat.clj.semantics.Position;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** One {@code ar/fn} or {@code parallel-for} in the source, with the code compiled from it. */
public final class FunctionForm {
  final String name;
  final Position position;
  final Form function;
  final List<String> captureNames;
  final Set<Integer> constantCaptures;
  private final Map<Object, Object> compiledByKey = new ConcurrentHashMap<>();

  /**
   * Creates a form with an empty cache.
   *
   * @param name the name in profiles and stack traces, such as {@code life.core/parallel-for}
   * @param function a lambda, or the literal of an operator
   * @param captureNames the names of the locals and vars that the form closes over
   * @param constantCaptures the indices of the captures that determine the length of an array
   */
  public FunctionForm(
      String name,
      Position position,
      Form function,
      List<String> captureNames,
      Set<Integer> constantCaptures) {
    this.name = name;
    this.position = position;
    this.function = function;
    this.captureNames = List.copyOf(captureNames);
    this.constantCaptures = Set.copyOf(constantCaptures);
  }

  /** Returns the cached result for {@code key}, which determines its type, or else computes it. */
  @SuppressWarnings("unchecked")
  public <K, V> V computeIfAbsent(K key, Function<K, V> compute) {
    V result = (V) compiledByKey.get(key);
    if (result == null) {
      // A compilation is slow and may use the cache, so it must not hold the map's lock.
      result = compute.apply(key);
      compiledByKey.put(key, result);
    }
    return result;
  }
}
