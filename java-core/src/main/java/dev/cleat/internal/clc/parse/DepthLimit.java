package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.LargeStack;
import java.util.function.Supplier;

/** Limits the parser's recursion and the depth of its trees to {@link LargeStack#MAX_DEPTH}. */
final class DepthLimit {
  /**
   * The levels that a construct costs if its text is copied, which bounds the copies of a token.
   */
  private static final int COPIED_CONSTRUCT_LEVELS = 100;

  private final TokenStream tokens;
  private int depth;

  /** The depth of the deepest node since the start of the current chain. */
  private int maxDepth;

  DepthLimit(TokenStream tokens) {
    this.tokens = tokens;
  }

  /** Parses a construct that is nested in the current one. */
  <T> T parseNested(Supplier<T> parser) {
    return descend(1, parser);
  }

  /** Parses a nested construct whose text the caller copies. */
  <T> T parseCopied(Supplier<T> parser) {
    return descend(COPIED_CONSTRUCT_LEVELS, parser);
  }

  /** Starts a left-associative chain. Returns the argument for {@link #endChain}. */
  int beginChain() {
    int outerMaxDepth = maxDepth;
    maxDepth = depth;
    return outerMaxDepth;
  }

  /** Records that a new node has become the parent of the chain so far. */
  void extendChain() {
    recordDepth(maxDepth + 1);
  }

  void endChain(int outerMaxDepth) {
    maxDepth = Math.max(maxDepth, outerMaxDepth);
  }

  private <T> T descend(int levels, Supplier<T> parser) {
    depth += levels;
    try {
      recordDepth(depth);
      return parser.get();
    } finally {
      depth -= levels;
    }
  }

  private void recordDepth(int nodeDepth) {
    if (nodeDepth > LargeStack.MAX_DEPTH) {
      throw tokens.createError(
          "its nesting depth exceeds the limit of " + LargeStack.MAX_DEPTH + " levels");
    }
    maxDepth = Math.max(maxDepth, nodeDepth);
  }
}
