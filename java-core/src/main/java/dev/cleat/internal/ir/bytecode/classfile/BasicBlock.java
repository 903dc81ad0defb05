package dev.cleat.internal.ir.bytecode.classfile;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run of instructions that is entered only at its first, and its position in the method's
 * structure. It does not change once its {@link ControlFlowGraph} is complete.
 */
public final class BasicBlock {
  final int start;
  int end;
  final List<BasicBlock> successors = new ArrayList<>();
  final List<BasicBlock> predecessors = new ArrayList<>();
  final BitSet liveSlots = new BitSet();

  /** The index in reverse postorder, or -1 if the block is unreachable. */
  int order = -1;

  BasicBlock dominator = this;

  /** The header of the innermost loop that contains this block, which may be the block itself. */
  @Nullable BasicBlock loop;

  // The remaining fields of a loop are those of its header.
  @Nullable BasicBlock outerLoop;
  final BitSet slotsStoredInLoop = new BitSet();
  int loopEnd;
  final List<BasicBlock> loopExits = new ArrayList<>();

  final List<BasicBlock> followers = new ArrayList<>();
  boolean isFollower;
  boolean isLoopExit;

  BasicBlock(int start) {
    this.start = start;
  }

  /** Returns the index of the first instruction. */
  public int getStart() {
    return start;
  }

  /** Returns the index after the last instruction. */
  public int getEnd() {
    return end;
  }

  /**
   * Returns the targets of the last instruction. A branch has its fall-through first. A switch has
   * its default first, and then one entry for each case.
   */
  public List<BasicBlock> getSuccessors() {
    return Collections.unmodifiableList(successors);
  }

  public boolean isLoopHeader() {
    return equals(loop);
  }

  /** Returns whether the value of a local variable at this block's start can be read later. */
  public boolean isLive(int slot) {
    return liveSlots.get(slot);
  }

  /** Returns whether the loop that this block heads assigns a local variable. */
  public boolean isStoredInLoop(int slot) {
    return slotsStoredInLoop.get(slot);
  }

  /** Returns the blocks whose code follows the loop that this block heads, in order. */
  public List<BasicBlock> getLoopExits() {
    return Collections.unmodifiableList(loopExits);
  }

  /** Returns the merge points whose code follows that of this block and its branches, in order. */
  public List<BasicBlock> getFollowers() {
    return Collections.unmodifiableList(followers);
  }

  /** Returns whether a jump reaches this block. If not, its code nests in its one predecessor. */
  public boolean isFollower() {
    return isFollower;
  }

  public boolean isLoopExit() {
    return isLoopExit;
  }

  boolean isInLoop(BasicBlock header) {
    for (BasicBlock current = loop; current != null; current = current.outerLoop) {
      if (current.equals(header)) {
        return true;
      }
    }
    return false;
  }
}
