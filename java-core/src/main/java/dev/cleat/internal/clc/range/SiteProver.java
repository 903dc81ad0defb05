package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.SymbolicInteger;
import dev.cleat.internal.range.launch.LaunchProof;
import dev.cleat.internal.range.launch.SiteConditions;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * States when each site is safe. A site in a helper function is visited once for each call, and
 * must be safe in all of them. A site that is never visited is not proven.
 */
final class SiteProver {
  private final CheckSites sites;
  private final IntervalGraph graph;
  private final IntegerArithmetic arithmetic;
  private final Conversions conversions;
  private final LaunchSymbols launch;
  private final IdentityHashMap<Expression, Value> lastValues = new IdentityHashMap<>();
  private final SiteConditions conditions;
  private final Set<Symbol.Function> abandonedFunctions = new HashSet<>();
  private int trialDepth;

  SiteProver(
      CheckSites sites,
      IntervalGraph graph,
      IntegerArithmetic arithmetic,
      Conversions conversions,
      LaunchSymbols launch) {
    this.sites = sites;
    this.graph = graph;
    this.arithmetic = arithmetic;
    this.conversions = conversions;
    this.launch = launch;
    conditions = new SiteConditions(graph);
  }

  /** Returns the proof of all sites, after the kernel has been interpreted. */
  LaunchProof compileProof() {
    for (CheckSite site : sites.getSites()) {
      if (abandonedFunctions.contains(site.function())) {
        conditions.abandonSite(site.index());
      }
    }
    return conditions.compile(launch.inputs, sites.getSites().size());
  }

  /** Gives up on the sites of a function and of those that it reaches. */
  void abandonFunction(Symbol.Function function) {
    var pending = new ArrayDeque<>(List.of(function));
    while (!pending.isEmpty()) {
      Symbol.Function next = pending.pop();
      if (abandonedFunctions.add(next)) {
        pending.addAll(sites.getCallGraph().getCallees(next));
      }
    }
  }

  /** Interprets code only for its value, ignoring its sites. */
  <T> T callAsTrial(Supplier<T> task) {
    trialDepth++;
    T result = task.get();
    trialDepth--;
    return result;
  }

  boolean isInTrial() {
    return trialDepth > 0;
  }

  /** Notes the value of an expression, which may be an operand of a site. */
  void setValue(Expression expression, Value value) {
    lastValues.put(expression, value);
  }

  /** Visits the sites of an expression whose operands have just been evaluated. */
  void visitExpression(Expression expression, Constraints path) {
    if (isInTrial()) {
      return;
    }
    for (CheckSite site : sites.getSitesAt(expression)) {
      IntervalNode check =
          switch (site) {
            case CheckSite.PointerAccess access -> checkPointerAccess(access, path);
            case CheckSite.IndexAccess access -> {
              SymbolicInteger index = getIndex(access.node().index(), path);
              yield checkIndex(index, Operators.toPolynomial(access.length()), path);
            }
            case CheckSite.ImageAccess access -> checkImageAccess(access, path);
            case CheckSite.Division division -> checkDivision(division, path);
            case CheckSite.Loop _ -> graph.getFailedCheck();
          };
      conditions.addCheck(site.index(), check, path);
    }
  }

  void visitLoop(Statement.Loop loop, IntervalNode isBounded, Constraints path) {
    if (!isInTrial()) {
      for (CheckSite site : sites.getSitesAt(loop)) {
        conditions.addCheck(site.index(), isBounded, path);
      }
    }
  }

  private IntervalNode checkPointerAccess(CheckSite.PointerAccess access, Constraints path) {
    if (!(getValue(access.pointer()) instanceof Value.Pointer pointer)) {
      return graph.getFailedCheck();
    }
    CheckSite.Extent extent = access.extent();
    SymbolicInteger offset = getIndex(extent.offset(), 0, path);
    SymbolicInteger count = getIndex(extent.count(), extent.width(), path);
    SymbolicInteger stride = getIndex(extent.stride(), 1, path);
    IntervalNode validity = graph.requireBoth(pointer.validity(), offset.validity());
    for (SymbolicInteger factor : List.of(count, stride)) {
      IntervalNode nonNegative = path.checkNonNegative(factor.polynomial());
      validity = graph.requireBoth(validity, graph.requireBoth(factor.validity(), nonNegative));
    }
    Polynomial elementSize = Operators.toPolynomial(access.getElementSize());
    Polynomial start =
        pointer
            .offset()
            .add(offset.polynomial().multiply(extent.offsetScale()).multiply(elementSize));
    Polynomial span =
        count
            .polynomial()
            .subtract(Polynomial.ONE)
            .multiply(stride.polynomial())
            .add(Polynomial.ONE);
    Polynomial end = start.add(span.multiply(elementSize));
    return conditions.checkBounds(start, end, pointer.region().byteSize, validity, path);
  }

  private IntervalNode checkImageAccess(CheckSite.ImageAccess access, Constraints path) {
    if (!(getValue(access.getImage()) instanceof Value.Argument image
        && access.getImage().type() instanceof CType.Image type)) {
      return graph.getFailedCheck();
    }
    Value coordinate = getValue(access.getCoordinate());
    IntervalNode check = graph.getPassedCheck();
    for (int axis = 0; axis < BuiltinModel.getAxisCount(type); axis++) {
      SymbolicInteger index =
          arithmetic.makeExact(conversions.getLane(coordinate, axis, CType.Scalar.INT, path), path);
      Polynomial size = launch.getImageSize(image.parameter(), axis).polynomial();
      check = graph.requireBoth(check, checkIndex(index, size, path));
    }
    return check;
  }

  private IntervalNode checkDivision(CheckSite.Division division, Constraints path) {
    CType.Scalar type = Conversions.getLaneType(division.type());
    int laneCount = division.type() instanceof CType.Vector vector ? vector.length() : 1;
    IntervalNode check = graph.getPassedCheck();
    for (int lane = 0; lane < laneCount; lane++) {
      SymbolicInteger dividend =
          conversions.getLane(getValue(division.dividend()), lane, type, path);
      SymbolicInteger divisor = conversions.getLane(getValue(division.divisor()), lane, type, path);
      check = graph.requireBoth(check, arithmetic.checkDivision(dividend, divisor, path));
    }
    return check;
  }

  private IntervalNode checkIndex(SymbolicInteger index, Polynomial length, Constraints path) {
    Polynomial start = index.polynomial();
    return conditions.checkBounds(start, start.add(Polynomial.ONE), length, index.validity(), path);
  }

  private SymbolicInteger getIndex(@Nullable Expression expression, int absent, Constraints path) {
    return expression == null
        ? arithmetic.createConstant(Conversions.toIntegerType(CType.Scalar.INT), absent)
        : getIndex(expression, path);
  }

  private SymbolicInteger getIndex(Expression expression, Constraints path) {
    return conversions.toIndex(getValue(expression), path);
  }

  private Value getValue(Expression expression) {
    return lastValues.getOrDefault(expression, Value.UNKNOWN);
  }
}
