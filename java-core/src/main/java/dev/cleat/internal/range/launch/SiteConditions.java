package dev.cleat.internal.range.launch;

import dev.cleat.internal.range.Atom.Variability;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.Polynomial;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Collects the condition under which each site of a kernel is safe. A site that is visited several
 * times must be safe in all visits, and one that is never visited is not proven.
 */
public final class SiteConditions {
  /** A check on an index with a tight range: if it fails and the index is valid, expect a fault. */
  record Expectation(IntervalNode check, IntervalNode validity) {}

  private final IntervalGraph graph;
  private final Map<Integer, IntervalNode> checksBySite = new HashMap<>();
  private final Set<Expectation> expectations = new LinkedHashSet<>();

  public SiteConditions(IntervalGraph graph) {
    this.graph = graph;
  }

  /** Adds that site {@code siteIndex} is safe on {@code path} if {@code check} passes. */
  public void addCheck(int siteIndex, IntervalNode check, Constraints path) {
    IntervalNode previous = checksBySite.getOrDefault(siteIndex, graph.getPassedCheck());
    checksBySite.put(siteIndex, graph.requireBoth(previous, path.restrict(check)));
  }

  /** Makes a site unproven in every launch. */
  public void abandonSite(int siteIndex) {
    checksBySite.put(siteIndex, graph.getFailedCheck());
  }

  /** Returns the check that a site is safe in all its visits. */
  public IntervalNode getCheck(int siteIndex) {
    return checksBySite.getOrDefault(siteIndex, graph.getFailedCheck());
  }

  /** Returns the check that {@code 0 <= start} and {@code end <= size}. */
  public IntervalNode checkBounds(
      Polynomial start, Polynomial end, Polynomial size, IntervalNode validity, Constraints path) {
    IntervalNode inside =
        graph.requireBoth(path.checkNonNegative(start), path.checkNonNegative(size.subtract(end)));
    IntervalNode check = graph.requireBoth(validity, inside);
    if (size.getVariability() == Variability.UNIFORM && path.isTight(end)) {
      expectations.add(new Expectation(path.restrict(check), validity));
    }
    return check;
  }

  /** Returns the proof for the sites from 0 to {@code siteCount - 1}. */
  public LaunchProof compile(LaunchInputs inputs, int siteCount) {
    var checks = new ArrayList<IntervalNode>();
    for (int i = 0; i < siteCount; i++) {
      checks.add(getCheck(i));
    }
    return new LaunchProof(inputs, checks, List.copyOf(expectations));
  }
}
