package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.bytecode.classfile.BasicBlock;
import dev.cleat.internal.ir.bytecode.classfile.MethodCode;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.CallStack;
import dev.cleat.internal.ir.bytecode.value.UnreachableSignal;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import java.lang.classfile.Instruction;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Inlines one call of a method: it translates the control flow, and leaves other instructions to an
 * {@link InstructionTranslator}.
 *
 * <p>Each path ends in a jump or a fault. A branch therefore nests one of its arms, and the other
 * follows it, so that a sequence of statements does not deepen the tree or the Java stack.
 */
final class MethodTranslator {
  /** A block whose code comes next, and the frame at its start. */
  private record Next(BasicBlock block, Frame frame) {}

  /** A loop that is being translated, and the values at its header. */
  private record Loop(int label, List<Value> values) {}

  private final Translation translation;
  private final IrBuilder builder;
  private final CallStack callStack;
  private final MethodCode method;
  private final InstructionTranslator instructions;
  private final Jumps.Target exit;
  private final Map<BasicBlock, Jumps.Target> targets = new HashMap<>();
  private final Map<BasicBlock, Loop> loops = new HashMap<>();

  private MethodTranslator(Translation translation, MethodCode method) {
    this.translation = translation;
    this.builder = translation.builder;
    this.callStack = translation.emitter.calls;
    this.method = method;
    this.instructions = new InstructionTranslator(translation, method);
    this.exit = translation.jumps.createTarget();
  }

  /**
   * Emits the method's code, and returns its result.
   *
   * @throws UnreachableSignal if the method never returns
   */
  static Value inline(Translation translation, MethodCode method, List<Value> arguments) {
    CallStack callStack = translation.emitter.calls;
    callStack.push(method, arguments);
    if (method.getTryIndex() >= 0) {
      callStack.setInstructionIndex(method.getTryIndex());
      throw new UnsupportedCodeException("has a try or synchronized statement");
    }
    List<Value> results = new MethodTranslator(translation, method).translateBody(arguments);
    callStack.pop();
    if (results == null) {
      throw new UnreachableSignal();
    }
    return results.getFirst();
  }

  private @Nullable List<Value> translateBody(List<Value> arguments) {
    Frame frame = new Frame(method.getSlotCount());
    int slot = 0;
    for (Value argument : arguments) {
      frame.locals[slot] =
          argument instanceof Scalar ? instructions.applyName(argument, slot, 0) : argument;
      slot += Frame.getSlotSize(argument);
    }
    return exit.emitBlock(() -> translateAll(new Next(method.getEntry(), frame)), () -> {});
  }

  private void translateAll(@Nullable Next first) {
    for (Next next = first; next != null; ) {
      next = translateNode(next.block, next.frame);
    }
  }

  private @Nullable Next translateNode(BasicBlock block, Frame frame) {
    if (!block.isLoopHeader()) {
      return translateBefore(block.getFollowers(), () -> translateBlock(block, frame));
    }
    return translateBefore(
        block.getLoopExits(),
        () -> {
          translateLoop(block, frame);
          return null;
        });
  }

  /** Translates {@code code} inside one block for each follower, and all but the last follower. */
  private @Nullable Next translateBefore(
      List<BasicBlock> followers, Supplier<@Nullable Next> code) {
    if (followers.isEmpty()) {
      return code.get();
    }
    BasicBlock last = followers.getLast();
    Jumps.Target target = translation.jumps.createTarget();
    targets.put(last, target);
    List<Value> values =
        target.emitBlock(
            () -> translateAll(translateBefore(followers.subList(0, followers.size() - 1), code)),
            () -> callStack.setInstructionIndex(last.getStart()));
    return values == null ? null : new Next(last, Frame.fromValues(values, method.getSlotCount()));
  }

  private void translateLoop(BasicBlock header, Frame entry) {
    callStack.setInstructionIndex(header.getStart());
    List<Value> initialValues = entry.listLiveValues(header);
    List<Value> values = new ArrayList<>(initialValues);
    for (int slot = 0; slot < method.getSlotCount(); slot++) {
      int index = entry.stack.size() + slot;
      if (header.isStoredInLoop(slot)) {
        Value variables = translation.merger.createLoopVariables(values.get(index), initialValues);
        values.set(index, instructions.applyName(variables, slot, header.getStart()));
      }
    }
    translation.merger.assignAll(values, initialValues);
    Frame frame = Frame.fromValues(values, method.getSlotCount());
    builder.emitLoop(label -> {
      loops.put(header, new Loop(label, values));
      translateAll(translateBefore(header.getFollowers(), () -> translateBlock(header, frame)));
      loops.remove(header);
    });
  }

  private @Nullable Next translateBlock(BasicBlock block, Frame frame) {
    translation.emitter.countSteps(block.getEnd() - block.getStart() + method.getSlotCount());
    try {
      for (int index = block.getStart(); index < block.getEnd() - 1; index++) {
        callStack.setInstructionIndex(index);
        instructions.translate(index, frame);
      }
      callStack.setInstructionIndex(block.getEnd() - 1);
      return translateExit(block, frame);
    } catch (UnreachableSignal _) {
      return null;
    }
  }

  private @Nullable Next translateExit(BasicBlock block, Frame frame) {
    Instruction instruction = method.getInstruction(block.getEnd() - 1);
    List<BasicBlock> successors = block.getSuccessors();
    return switch (instruction) {
      case BranchInstruction branch when successors.size() == 2 ->
          translateBranch(
              instructions.translateCondition(branch.opcode(), frame), successors, frame);
      case BranchInstruction _ -> jump(successors.getFirst(), frame);
      case TableSwitchInstruction table -> translateSwitch(table.cases(), successors, frame);
      case LookupSwitchInstruction lookup -> translateSwitch(lookup.cases(), successors, frame);
      case ThrowInstruction _ -> throw translation.exceptions.emitThrow(frame.pop());
      case ReturnInstruction result -> {
        exit.emitJump(List.of(result.typeKind() == TypeKind.VOID ? Marker.NONE : frame.pop()));
        yield null;
      }
      default -> {
        instructions.translate(block.getEnd() - 1, frame);
        yield jump(successors.getFirst(), frame);
      }
    };
  }

  private @Nullable Next translateBranch(
      Expression isTaken, List<BasicBlock> successors, Frame frame) {
    BasicBlock fallThrough = successors.getFirst();
    BasicBlock taken = successors.getLast();
    if (isTaken instanceof Constant constant) {
      return jump(constant.equals(Constant.TRUE) ? taken : fallThrough, frame);
    }
    boolean nestsTaken = rankArm(taken) < rankArm(fallThrough);
    builder.emitIf(
        nestsTaken ? isTaken : translation.arithmetic.negate(isTaken),
        () -> translateAll(jump(nestsTaken ? taken : fallThrough, frame.copy())));
    return jump(nestsTaken ? fallThrough : taken, frame);
  }

  /** Ranks the arms of a branch for nesting: a throw, a loop's exit, another jump, other code. */
  private int rankArm(BasicBlock arm) {
    if (method.getInstruction(arm.getEnd() - 1) instanceof ThrowInstruction) {
      return 0;
    } else if (arm.isLoopExit()) {
      return 1;
    }
    return arm.isFollower() || loops.containsKey(arm) ? 2 : 3;
  }

  private @Nullable Next translateSwitch(
      List<SwitchCase> cases, List<BasicBlock> successors, Frame frame) {
    Expression selector = frame.popScalar();
    BasicBlock defaultTarget = successors.getFirst();
    Map<BasicBlock, List<Long>> keysByTarget = new LinkedHashMap<>();
    for (int i = 0; i < cases.size(); i++) {
      BasicBlock target = successors.get(i + 1);
      if (selector.equals(Constant.ofInt(cases.get(i).caseValue()))) {
        return jump(target, frame);
      } else if (!target.equals(defaultTarget)) {
        keysByTarget
            .computeIfAbsent(target, _ -> new ArrayList<>())
            .add((long) cases.get(i).caseValue());
      }
    }
    if (selector instanceof Constant || keysByTarget.isEmpty()) {
      return jump(defaultTarget, frame);
    }
    List<Statement.Switch.Case> arms = new ArrayList<>();
    keysByTarget.forEach(
        (target, keys) -> arms.add(new Statement.Switch.Case(keys, collectArm(target, frame))));
    builder.emit(new Statement.Switch(selector, arms, collectArm(defaultTarget, frame)));
    return null;
  }

  private List<Statement> collectArm(BasicBlock target, Frame frame) {
    return builder.collect(() -> translateAll(jump(target, frame.copy())));
  }

  /** Emits a jump to {@code target}, or returns it if its code belongs here. */
  @SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
  private @Nullable Next jump(BasicBlock target, Frame frame) {
    if (loops.get(target) instanceof Loop loop) {
      translation.merger.assignAll(loop.values, frame.listLiveValues(target));
      builder.emit(new Statement.Continue(loop.label));
      return null;
    } else if (target.isFollower()) {
      Objects.requireNonNull(targets.get(target)).emitJump(frame.listLiveValues(target));
      return null;
    }
    return new Next(target, frame);
  }
}
