package dev.cleat.internal.range;

import org.jspecify.annotations.Nullable;

/**
 * An interval that is a function of the inputs of a launch. Its graph creates each distinct node
 * once, so nodes are compared by identity.
 */
public final class IntervalNode {
  /** The operation that computes a node, and its operands. */
  record Definition(IntervalOperation operation, IntervalNode left, IntervalNode right) {}

  final int index;

  /** An interval that contains this one for all inputs, and equals it if it is constant. */
  final Interval envelope;

  final boolean constant;

  /** Null for a constant or an input. */
  final @Nullable Definition definition;

  IntervalNode(int index, Interval envelope, boolean constant, @Nullable Definition definition) {
    this.index = index;
    this.envelope = envelope;
    this.constant = constant;
    this.definition = definition;
  }

  /** Returns whether this is {@code interval} for all inputs. */
  public boolean isConstant(Interval interval) {
    return constant && envelope.equals(interval);
  }
}
