package dev.cleat.kernels.internal.graph;

import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.util.Arrays;
import java.util.Optional;

/**
 * Computes a {@link Condensation} with Tarjan's strongly connected components algorithm, without
 * recursion and on 64 edges at a time. A node's index on the component stack serves as its
 * discovery index.
 *
 * <p>One mask gives the unvisited successors in a word. The successors on the stack are examined
 * only if the word's lowest stack index could reduce the lowlink, which is rare in a dense graph.
 */
final class TarjanSearch {
  private static final int NODES_PER_INTERRUPT_CHECK = 1 << 12;

  // The graph; see SparseAdjacency.
  private final int nodeCount;
  private final int[] rowOffsets;
  private final int[] wordIndices;
  private final long[] edgeWords;

  // The result; see Condensation.
  private final int[] roots;
  private final int[] rootOfNode;
  private final int[] linkOffsets;
  private final int[] levels;
  private int[] links = new int[64];
  private int linkCount;
  private int componentCount;
  private int maxLevel;

  // The search state. The long arrays are bit sets of nodes.
  private final long[] visited;
  private final long[] onStack;
  private final int[] minStackIndexOfWord;
  private final int[] stack;
  private final int[] stackIndexOfNode;
  private final int[] componentOfNode;
  private int stackSize;

  // Deduplicates the outgoing edges of the current component, by node and by component. An entry is
  // valid only if its stamp is the current component's index plus one, so nothing needs clearing.
  private final long[] seenSuccessors;
  private final int[] seenSuccessorStamps;
  private final int[] linkedComponentStamps;

  private final int maxInlinedLinks;
  private long inlinedLinkBudget = SparseAdjacency.MAX_ENTRY_COUNT / 4;

  /** The search is abandoned once this is negative. */
  private long edgeBudget;

  private TarjanSearch(SparseAdjacency graph, long maxEdgeCount, int maxInlinedLinks) {
    nodeCount = graph.getNodeCount();
    rowOffsets = graph.rowOffsets();
    wordIndices = graph.wordIndices();
    edgeWords = graph.words();
    this.maxInlinedLinks = maxInlinedLinks;
    edgeBudget = Math.min(maxEdgeCount, SparseAdjacency.MAX_ENTRY_COUNT);
    int wordCount = (int) BitLayout.countWords(nodeCount);
    roots = new int[nodeCount];
    rootOfNode = new int[nodeCount];
    linkOffsets = new int[nodeCount + 1];
    levels = new int[nodeCount];
    visited = new long[wordCount];
    onStack = new long[wordCount];
    minStackIndexOfWord = new int[wordCount];
    stack = new int[nodeCount];
    stackIndexOfNode = new int[nodeCount];
    componentOfNode = new int[nodeCount];
    seenSuccessors = new long[wordCount];
    seenSuccessorStamps = new int[wordCount];
    linkedComponentStamps = new int[nodeCount];
  }

  /**
   * Returns the condensation, unless more than {@code maxEdgeCount} edges connect its components.
   *
   * @param maxInlinedLinks how many single nodes the device adds in the time of adding a whole row
   */
  static Optional<Condensation> findComponents(
      SparseAdjacency graph, long maxEdgeCount, int maxInlinedLinks, ProgressTracker progress) {
    return new TarjanSearch(graph, maxEdgeCount, maxInlinedLinks).searchDepthFirst(progress);
  }

  private Optional<Condensation> searchDepthFirst(ProgressTracker progress) {
    // The explicit call stack: for each depth, the node and its lowlink.
    int[] path = new int[nodeCount];
    int[] lowLinks = new int[nodeCount];
    int[] nextEntries = Arrays.copyOf(rowOffsets, nodeCount);
    for (int start = 0, finishedCount = 0; start < nodeCount && edgeBudget >= 0; start++) {
      int depth = -1;
      int child = (visited[start / Long.SIZE] >>> start & 1) == 0 ? start : -1;
      while ((child >= 0 || depth >= 0) && edgeBudget >= 0) {
        if (child >= 0) {
          path[++depth] = child;
          lowLinks[depth] = pushNode(child);
        }
        int node = path[depth];
        child = findUnvisitedSuccessor(node, nextEntries);
        if (child < 0) {
          lowLinks[depth] = computeLowLink(node, lowLinks[depth]);
          if (lowLinks[depth] == stackIndexOfNode[node]) {
            popComponent(node);
          } else {
            lowLinks[depth - 1] = Math.min(lowLinks[depth - 1], lowLinks[depth]);
          }
          depth--;
          if (++finishedCount % NODES_PER_INTERRUPT_CHECK == 0) {
            progress.advance(0);
          }
        }
      }
    }
    return edgeBudget < 0
        ? Optional.empty()
        : Optional.of(
            new Condensation(
                componentCount, roots, rootOfNode, linkOffsets, links, levels, maxLevel));
  }

  /** Marks a node as visited, pushes it, and returns its stack index. */
  private int pushNode(int node) {
    int wordIndex = node / Long.SIZE;
    if (onStack[wordIndex] == 0) {
      minStackIndexOfWord[wordIndex] = stackSize;
    }
    visited[wordIndex] |= 1L << node;
    onStack[wordIndex] |= 1L << node;
    stackIndexOfNode[node] = stackSize;
    stack[stackSize] = node;
    return stackSize++;
  }

  /** Returns an unvisited successor, or -1. The scan resumes at {@code nextEntries[node]}. */
  private int findUnvisitedSuccessor(int node, int[] nextEntries) {
    for (int entry = nextEntries[node], end = rowOffsets[node + 1]; entry < end; entry++) {
      long unvisited = edgeWords[entry] & ~visited[wordIndices[entry]];
      if (unvisited != 0) {
        nextEntries[node] = entry;
        return SparseAdjacency.getLowestNode(wordIndices[entry], unvisited);
      }
    }
    return -1;
  }

  /** Lowers the lowlink from a node's children by its edges to nodes that are on the stack. */
  private int computeLowLink(int node, int lowLinkOfChildren) {
    int lowLink = lowLinkOfChildren;
    for (int entry = rowOffsets[node]; entry < rowOffsets[node + 1] && lowLink > 0; entry++) {
      int wordIndex = wordIndices[entry];
      long stacked = edgeWords[entry] & onStack[wordIndex];
      for (; stacked != 0 && minStackIndexOfWord[wordIndex] < lowLink; stacked &= stacked - 1) {
        int successor = SparseAdjacency.getLowestNode(wordIndex, stacked);
        lowLink = Math.min(lowLink, stackIndexOfNode[successor]);
      }
    }
    return lowLink;
  }

  /** Pops the nodes down to {@code root} as the next component, and records its links. */
  private void popComponent(int root) {
    int rootIndex = stackIndexOfNode[root];
    int stamp = componentCount + 1;
    boolean cyclic = false;
    for (int stackIndex = rootIndex; stackIndex < stackSize; stackIndex++) {
      int node = stack[stackIndex];
      for (int entry = rowOffsets[node]; entry < rowOffsets[node + 1]; entry++) {
        int wordIndex = wordIndices[entry];
        // An edge to a node on the stack stays within this component.
        long outgoing = edgeWords[entry] & ~onStack[wordIndex];
        cyclic |= outgoing != edgeWords[entry];
        if (outgoing != 0) {
          long seen = seenSuccessorStamps[wordIndex] == stamp ? seenSuccessors[wordIndex] : 0;
          seenSuccessorStamps[wordIndex] = stamp;
          seenSuccessors[wordIndex] = seen | outgoing;
          linkSuccessors(wordIndex, outgoing & ~seen, stamp);
        }
      }
    }
    while (stackSize > rootIndex) {
      int node = stack[--stackSize];
      onStack[node / Long.SIZE] &= ~(1L << node);
      componentOfNode[node] = componentCount;
      rootOfNode[node] = root;
      if (cyclic) {
        appendLink(~node);
      }
    }
    maxLevel = Math.max(maxLevel, levels[componentCount]);
    roots[componentCount++] = root;
    linkOffsets[componentCount] = linkCount;
  }

  /** Links the current component, once each, to the components of one word of successors. */
  private void linkSuccessors(int wordIndex, long successors, int stamp) {
    edgeBudget -= Long.bitCount(successors);
    for (long bits = successors; bits != 0; bits &= bits - 1) {
      int component = componentOfNode[SparseAdjacency.getLowestNode(wordIndex, bits)];
      if (linkedComponentStamps[component] != stamp) {
        linkedComponentStamps[component] = stamp;
        linkComponent(component);
      }
    }
  }

  /** A closure row of only a few single nodes is inlined, since that is faster than reading it. */
  private void linkComponent(int successor) {
    int successorLinkCount = linkOffsets[successor + 1] - linkOffsets[successor];
    if (levels[successor] == 0
        && successorLinkCount <= Math.min(maxInlinedLinks, inlinedLinkBudget)) {
      inlinedLinkBudget -= successorLinkCount;
      appendLink(~roots[successor]);
      for (int i = linkOffsets[successor]; i < linkOffsets[successor + 1]; i++) {
        appendLink(links[i]);
      }
    } else {
      appendLink(roots[successor]);
      levels[componentCount] = Math.max(levels[componentCount], levels[successor] + 1);
    }
  }

  private void appendLink(int link) {
    if (linkCount == links.length) {
      links = Arrays.copyOf(links, linkCount + linkCount / 2);
    }
    links[linkCount++] = link;
  }
}
