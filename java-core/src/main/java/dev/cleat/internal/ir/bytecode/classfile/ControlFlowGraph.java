package dev.cleat.internal.ir.bytecode.classfile;

import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/** The reachable basic blocks of a method in reverse postorder, with their live variables. */
final class ControlFlowGraph {
  private record Visit(BasicBlock block, Iterator<BasicBlock> remainingSuccessors) {}

  private final List<Instruction> instructions;
  private final ToIntFunction<Label> labelIndex;
  private final TreeMap<Integer, BasicBlock> blocksByStart = new TreeMap<>();

  private ControlFlowGraph(List<Instruction> instructions, ToIntFunction<Label> labelIndex) {
    this.instructions = instructions;
    this.labelIndex = labelIndex;
  }

  static List<BasicBlock> createBlocks(
      List<Instruction> instructions, ToIntFunction<Label> labelIndex) {
    ControlFlowGraph graph = new ControlFlowGraph(instructions, labelIndex);
    graph.splitBlocks();
    List<BasicBlock> blocks = graph.sortBlocks();
    graph.computeLiveness(blocks);
    return blocks;
  }

  /** Returns the local variable that an instruction assigns, or -1. */
  static int getStoredSlot(Instruction instruction) {
    return switch (instruction) {
      case StoreInstruction store -> store.slot();
      case IncrementInstruction increment -> increment.slot();
      default -> -1;
    };
  }

  private void splitBlocks() {
    getBlock(0);
    for (int i = 0; i < instructions.size(); i++) {
      List<Integer> targets = listTargets(i);
      if (!targets.equals(List.of(i + 1)) || instructions.get(i) instanceof BranchInstruction) {
        targets.forEach(this::getBlock);
        getBlock(i + 1);
      }
    }
    blocksByStart.remove(instructions.size());
    for (Map.Entry<Integer, BasicBlock> entry : blocksByStart.entrySet()) {
      BasicBlock block = entry.getValue();
      Integer nextStart = blocksByStart.higherKey(block.start);
      block.end = nextStart == null ? instructions.size() : nextStart;
      listTargets(block.end - 1).forEach(target -> block.successors.add(getBlock(target)));
    }
  }

  private BasicBlock getBlock(int start) {
    return blocksByStart.computeIfAbsent(start, BasicBlock::new);
  }

  private List<Integer> listTargets(int index) {
    return switch (instructions.get(index)) {
      case BranchInstruction jump
          when jump.opcode() == Opcode.GOTO || jump.opcode() == Opcode.GOTO_W ->
          List.of(labelIndex.applyAsInt(jump.target()));
      case BranchInstruction branch -> List.of(index + 1, labelIndex.applyAsInt(branch.target()));
      case TableSwitchInstruction table -> listTargets(table.defaultTarget(), table.cases());
      case LookupSwitchInstruction lookup -> listTargets(lookup.defaultTarget(), lookup.cases());
      case ReturnInstruction _, ThrowInstruction _ -> List.of();
      default -> List.of(index + 1);
    };
  }

  private List<Integer> listTargets(Label defaultTarget, List<SwitchCase> cases) {
    List<Integer> targets = new ArrayList<>();
    targets.add(labelIndex.applyAsInt(defaultTarget));
    cases.forEach(switchCase -> targets.add(labelIndex.applyAsInt(switchCase.target())));
    return targets;
  }

  /** Searches depth-first, later successors first, so that the order resembles the source's. */
  private List<BasicBlock> sortBlocks() {
    List<BasicBlock> postorder = new ArrayList<>();
    Set<BasicBlock> visited = new HashSet<>(List.of(getBlock(0)));
    Deque<Visit> stack = new ArrayDeque<>(List.of(createVisit(getBlock(0))));
    while (!stack.isEmpty()) {
      Visit visit = stack.getLast();
      if (visit.remainingSuccessors.hasNext()) {
        BasicBlock successor = visit.remainingSuccessors.next();
        successor.predecessors.add(visit.block);
        if (visited.add(successor)) {
          stack.addLast(createVisit(successor));
        }
      } else {
        postorder.add(stack.removeLast().block);
      }
    }
    List<BasicBlock> blocks = List.copyOf(postorder.reversed());
    for (int i = 0; i < blocks.size(); i++) {
      blocks.get(i).order = i;
    }
    return blocks;
  }

  private static Visit createVisit(BasicBlock block) {
    List<BasicBlock> successors = new ArrayList<>(new HashSet<>(block.successors));
    successors.sort((a, b) -> Integer.compare(b.start, a.start));
    return new Visit(block, successors.iterator());
  }

  private void computeLiveness(List<BasicBlock> blocks) {
    for (boolean hasChanged = true; hasChanged; ) {
      hasChanged = false;
      for (BasicBlock block : blocks.reversed()) {
        BitSet live = new BitSet();
        block.successors.forEach(successor -> live.or(successor.liveSlots));
        for (int i = block.end - 1; i >= block.start; i--) {
          switch (instructions.get(i)) {
            case StoreInstruction store -> live.clear(store.slot());
            case LoadInstruction load -> live.set(load.slot());
            case IncrementInstruction increment -> live.set(increment.slot());
            default -> {}
          }
        }
        hasChanged |= !live.equals(block.liveSlots);
        block.liveSlots.or(live);
      }
    }
  }
}
