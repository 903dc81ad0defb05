package dev.cleat.kernels.internal.graph;

/**
 * The strongly connected components of a graph, in reverse topological order: each is numbered
 * after all that it can reach. The closure row of a component is the union of its links. A link
 * {@code v >= 0} contributes the root node v and its closure row, and a link {@code ~v} only the
 * node v.
 *
 * <p>The arrays may be longer than their contents.
 *
 * @param roots for each component, its root: the member that the search visited first
 * @param rootOfNode for each node, the root of its component
 * @param linkOffsets component c has the links from {@code linkOffsets[c]} up to {@code
 *     linkOffsets[c + 1]}
 * @param levels for each component, the length of the longest chain of closure rows that its own
 *     row depends on
 */
@SuppressWarnings("ArrayRecordComponent") // The arrays are never compared or modified.
record Condensation(
    int componentCount,
    int[] roots,
    int[] rootOfNode,
    int[] linkOffsets,
    int[] links,
    int[] levels,
    int maxLevel) {}
