package dev.cleat.kernels.internal.sha256;

import dev.cleat.Buffer;
import dev.cleat.Type;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * Computes the Merkle tree hash of RFC 6962 incrementally, from the roots of equal subtrees that
 * arrive from left to right. Only the last subtree may be smaller. Pairing each level from the
 * left, and promoting an unpaired last node, gives the same tree as the RFC's recursive splits at
 * powers of two.
 */
public final class MerkleTree {
  /** The largest batch of leaf digests that is reduced at once, if the leaf count is known. */
  private static final long MAX_WINDOW_BYTES = 512 << 20;

  /** The host reduces this many nodes in about the time of one launch. */
  private static final int MAX_HOST_NODE_COUNT = 64;

  /** The roots of the complete trees so far, smallest first: one for each set bit of the count. */
  private final Deque<byte[]> pendingRoots = new ArrayDeque<>();

  private long subtreeCount;

  private MerkleTree() {}

  /** Returns the root of the tree whose leaves are the messages. */
  public static byte[] computeRoot(MessageSource leaves) {
    MerkleTree tree = new MerkleTree();
    long capacity =
        leaves.computeWindowCapacity(
            leaves.getCount().isPresent() ? MAX_WINDOW_BYTES : DigestWindow.MAX_BATCH_BYTES);
    try (DigestWindow window =
        new DigestWindow(
            leaves.getContext(), capacity, level -> tree.addSubtree(reduceToRoot(level)))) {
      leaves.hashInto(MessagePrefix.LEAF, window);
      window.flush();
    }
    return tree.finishRoot();
  }

  /** Returns the root above a level of nodes, and overwrites that level. */
  private static byte[] reduceToRoot(Buffer<byte[]> level) {
    long nodeCount = Digests.getCount(level);
    try (Buffer<byte[]> scratch =
        level.context().uninitialized(Type.UCHAR, (nodeCount + 1) / 2 * Digests.BYTES)) {
      Buffer<byte[]> children = level;
      Buffer<byte[]> parents = scratch;
      for (; nodeCount > MAX_HOST_NODE_COUNT; nodeCount = (nodeCount + 1) / 2) {
        long pairCount = nodeCount / 2;
        Sha256Kernels.hashRecords(
            children,
            2L * Digests.BYTES,
            MessagePrefix.NODE,
            Digests.sliceRange(parents, 0, pairCount));
        if (nodeCount % 2 == 1) {
          Digests.sliceRange(children, nodeCount - 1, nodeCount)
              .copyTo(Digests.sliceRange(parents, pairCount, pairCount + 1));
        }
        Buffer<byte[]> reusable = children;
        children = parents;
        parents = reusable;
      }
      byte[] topNodes = Digests.sliceRange(children, 0, nodeCount).read();
      MerkleTree top = new MerkleTree();
      for (int offset = 0; offset < topNodes.length; offset += Digests.BYTES) {
        top.addSubtree(Arrays.copyOfRange(topNodes, offset, offset + Digests.BYTES));
      }
      return top.finishRoot();
    }
  }

  /** Adds a root, and merges trees of equal size, as the carries of a binary counter do. */
  private void addSubtree(byte[] root) {
    pendingRoots.push(root);
    for (int carries = Long.numberOfTrailingZeros(++subtreeCount); carries > 0; carries--) {
      mergeLastTwoRoots();
    }
  }

  private byte[] finishRoot() {
    while (pendingRoots.size() > 1) {
      mergeLastTwoRoots();
    }
    return pendingRoots.isEmpty() ? MessagePrefix.NONE.createDigest().digest() : pendingRoots.pop();
  }

  private void mergeLastTwoRoots() {
    byte[] right = pendingRoots.pop();
    MessageDigest parent = MessagePrefix.NODE.createDigest();
    parent.update(pendingRoots.pop());
    pendingRoots.push(parent.digest(right));
  }
}
