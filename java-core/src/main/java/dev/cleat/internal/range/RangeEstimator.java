package dev.cleat.internal.range;

import static dev.cleat.internal.range.IntervalOperation.ADD;
import static dev.cleat.internal.range.IntervalOperation.DIVIDE;
import static dev.cleat.internal.range.IntervalOperation.INTERSECT;
import static dev.cleat.internal.range.IntervalOperation.MULTIPLY;
import static dev.cleat.internal.range.IntervalOperation.REMAINDER;
import static dev.cleat.internal.range.IntervalOperation.WRAP;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Computes the range of a polynomial from the bounds of one path. It evaluates the polynomial in
 * Horner form, and also as {@code factor * part + rest} for each part that has a bound of its own,
 * such as {@code y + dy} in {@code (y + dy) * width + x}. The range is the intersection.
 */
final class RangeEstimator {
  /** The number of decompositions that one query may try. */
  private static final int MAX_DECOMPOSITION_COUNT = 6;

  private final IntervalGraph graph;
  private final SequencedMap<Polynomial, IntervalNode> bounds;
  private final Map<Polynomial, IntervalNode> ranges = new HashMap<>();
  private int remainingDecompositions;

  RangeEstimator(IntervalGraph graph, SequencedMap<Polynomial, IntervalNode> bounds) {
    this.graph = graph;
    this.bounds = bounds;
  }

  IntervalNode estimate(Polynomial value) {
    remainingDecompositions = MAX_DECOMPOSITION_COUNT;
    return getRange(value);
  }

  private IntervalNode getRange(Polynomial value) {
    if (value.isUnknown()) {
      return graph.getConstant(Interval.UNBOUNDED);
    }
    if (value.isConstant()) {
      return graph.getConstant(Interval.of(value.getConstantTerm()));
    }
    IntervalNode range = ranges.get(value);
    if (range == null) {
      range = computeRange(value);
      ranges.put(value, range);
    }
    return range;
  }

  private IntervalNode computeRange(Polynomial value) {
    Polynomial varying = value.getVaryingPart();
    if (varying.terms.isEmpty()) {
      return evaluateHornerForm(value);
    }
    Polynomial key = varying.removeContent();
    if (!key.equals(value)) {
      return combine(Polynomial.of(varying.getContent()), getRange(key), value.subtract(varying));
    }
    IntervalNode bound = bounds.get(key);
    if (bound != null) {
      boolean isVariable = key.isAtom() && key.getDepth() == 0;
      return isVariable ? bound : graph.apply(INTERSECT, bound, evaluateHornerForm(key));
    }
    IntervalNode decomposed = key.isAtom() ? null : decompose(key);
    IntervalNode range = evaluateHornerForm(key);
    return decomposed == null ? range : graph.apply(INTERSECT, range, decomposed);
  }

  private IntervalNode evaluateHornerForm(Polynomial value) {
    Atom atom = value.terms.getFirst().atoms().getFirst();
    if (!value.isAtom()) {
      return combine(
          value.divideTerms(atom), getRange(Polynomial.of(atom)), value.removeTerms(atom));
    }
    return switch (atom.definition) {
      case Atom.Variable(var range) -> range;
      case Atom.Wrapped(var operand, var type) ->
          graph.apply(WRAP, getRange(operand), type.getRange());
      case Atom.Application(var operation, var left, var right) ->
          graph.apply(operation, getRange(left), getRange(right));
    };
  }

  /** Returns the range that the bounds on parts of {@code value} imply, or null if it has none. */
  private @Nullable IntervalNode decompose(Polynomial value) {
    IntervalNode range = null;
    for (Polynomial part : bounds.sequencedKeySet().reversed()) {
      Polynomial factor = findFactor(value, part);
      if (factor != null) {
        range = intersect(range, combine(factor, getRange(part), subtract(value, factor, part)));
      }
    }
    for (Atom atom : value.listAtoms()) {
      if (atom.definition instanceof Atom.Application(var operation, var left, var right)
          && operation == DIVIDE) {
        Polynomial part = subtract(left, right, Polynomial.of(atom));
        Polynomial factor = findFactor(value, part);
        if (factor != null) {
          IntervalNode remainder = graph.apply(REMAINDER, getRange(left), getRange(right));
          range = intersect(range, combine(factor, remainder, subtract(value, factor, part)));
        }
      }
    }
    return range;
  }

  /** Finds a multiple of {@code part} whose removal shortens {@code value}; returns its factor. */
  private @Nullable Polynomial findFactor(Polynomial value, Polynomial part) {
    List<Term> terms = part.getVaryingPart().terms;
    if (remainingDecompositions == 0 || part.isAtom() || terms.isEmpty()) {
      return null;
    }
    // Like terms of the rest may have merged with one end of the part, so try both ends.
    for (Term term : List.of(terms.getFirst(), terms.getLast())) {
      Polynomial factor = value.divideTerms(term);
      Polynomial rest = factor.terms.isEmpty() ? value : subtract(value, factor, part);
      if (!rest.isUnknown() && rest.getVaryingPart().terms.size() < value.terms.size()) {
        remainingDecompositions--;
        return factor;
      }
    }
    return null;
  }

  private static Polynomial subtract(Polynomial value, Polynomial factor, Polynomial part) {
    return value.subtract(factor.multiply(part));
  }

  private IntervalNode combine(Polynomial factor, IntervalNode part, Polynomial rest) {
    if (factor.isConstant() && factor.getConstantTerm() == -1) {
      return graph.apply(IntervalOperation.SUBTRACT, getRange(rest), part);
    }
    return graph.apply(ADD, graph.apply(MULTIPLY, part, getRange(factor)), getRange(rest));
  }

  private IntervalNode intersect(@Nullable IntervalNode first, IntervalNode second) {
    return first == null ? second : graph.apply(INTERSECT, first, second);
  }
}
