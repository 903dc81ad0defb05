package dev.cleat.internal.ir.bytecode.classfile;

import java.lang.classfile.Instruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides where the code of each basic block stands in structured control flow, after Ramsey,
 * "Beyond Relooper" (2022): a merge point follows its immediate dominator, and any other block
 * nests in its predecessor. Unlike there, the code after a loop follows the loop.
 */
final class Structurer {
  private Structurer() {}

  /** Structures blocks that are in reverse postorder. */
  static void structure(List<BasicBlock> blocks, List<Instruction> instructions) {
    // In a reducible graph, back edges do not affect dominance, so one pass suffices.
    for (BasicBlock block : blocks) {
      block.dominator =
          listForwardPredecessors(block).stream()
              .reduce(Structurer::findCommonDominator)
              .orElse(block);
    }
    for (BasicBlock header : blocks.reversed()) {
      markLoop(header, instructions);
    }
    for (BasicBlock block : blocks.subList(1, blocks.size())) {
      // A throw is repeated in each predecessor, so that the code after it need not be nested.
      if (!(instructions.get(block.end - 1) instanceof ThrowInstruction)) {
        placeBlock(block);
      }
    }
  }

  private static List<BasicBlock> listForwardPredecessors(BasicBlock block) {
    return block.predecessors.stream().filter(source -> source.order < block.order).toList();
  }

  private static BasicBlock findCommonDominator(BasicBlock first, BasicBlock second) {
    while (first.order != second.order) {
      if (first.order > second.order) {
        first = first.dominator;
      } else {
        second = second.dominator;
      }
    }
    return first;
  }

  /** Marks the natural loop of {@code header}, if it has one. Inner loops are marked already. */
  private static void markLoop(BasicBlock header, List<Instruction> instructions) {
    Deque<BasicBlock> pending = new ArrayDeque<>();
    header.predecessors.stream()
        .filter(source -> source.order >= header.order)
        .forEach(pending::add);
    if (!pending.isEmpty()) {
      addToLoop(header, header, instructions);
    }
    while (!pending.isEmpty()) {
      BasicBlock block = pending.removeLast();
      if (block.order < header.order) {
        throw new UnsupportedCodeException("has a loop with several entries");
      }
      BasicBlock outermost = findOutermostLoop(block.loop);
      if (outermost == null) {
        addToLoop(block, header, instructions);
        pending.addAll(block.predecessors);
      } else if (!outermost.equals(header)) {
        outermost.outerLoop = header;
        header.slotsStoredInLoop.or(outermost.slotsStoredInLoop);
        header.loopEnd = Math.max(header.loopEnd, outermost.loopEnd);
        pending.addAll(outermost.predecessors);
      }
    }
  }

  private static @Nullable BasicBlock findOutermostLoop(@Nullable BasicBlock loop) {
    while (loop != null && loop.outerLoop != null) {
      loop = loop.outerLoop;
    }
    return loop;
  }

  private static void addToLoop(
      BasicBlock block, BasicBlock header, List<Instruction> instructions) {
    block.loop = header;
    header.loopEnd = Math.max(header.loopEnd, block.end);
    for (int i = block.start; i < block.end; i++) {
      int slot = ControlFlowGraph.getStoredSlot(instructions.get(i));
      if (slot >= 0) {
        header.slotsStoredInLoop.set(slot);
      }
    }
  }

  private static void placeBlock(BasicBlock block) {
    boolean isMergePoint = listForwardPredecessors(block).size() > 1;
    BasicBlock loop = block.dominator.loop;
    // Code that the source has inside a loop stays there, even if it leaves the loop.
    if (loop != null
        && !isMergePoint
        && !block.isLoopHeader()
        && block.start > loop.start
        && block.start < loop.loopEnd) {
      block.loop = loop;
    }
    BasicBlock exitedLoop = null;
    for (; loop != null && !block.isInLoop(loop); loop = loop.outerLoop) {
      exitedLoop = loop;
    }
    block.isLoopExit = exitedLoop != null;
    block.isFollower = exitedLoop != null || isMergePoint;
    if (exitedLoop != null) {
      exitedLoop.loopExits.add(block);
    } else if (isMergePoint) {
      block.dominator.followers.add(block);
    }
  }
}
