package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Intrinsic;
import dev.cleat.internal.ir.Expression.Select;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Assign;
import dev.cleat.internal.ir.Statement.Block;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Check;
import dev.cleat.internal.ir.Statement.Continue;
import dev.cleat.internal.ir.Statement.If;
import dev.cleat.internal.ir.Statement.Loop;
import dev.cleat.internal.ir.Statement.Switch;
import dev.cleat.internal.ir.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Removes unreachable code, redundant jumps and unused blocks, and gives branches and loops their
 * natural shapes. A loop with an exit test becomes {@code loop { if (exit) break; body }}.
 *
 * <p>Each statement list is visited with its <em>tail jumps</em>: those that have the same effect
 * as reaching the end of the list.
 */
final class ControlFlowSimplifier {
  /** Below this depth, a jump over the rest of a list becomes an else branch. */
  private static final int MAX_RESTRUCTURED_DEPTH = 16;

  /** A break or a continue, as a key. */
  private record Jump(int label, boolean isBreak) {
    static @Nullable Jump of(Statement statement) {
      return switch (statement) {
        case Break(int label) -> new Jump(label, true);
        case Continue(int label) -> new Jump(label, false);
        default -> null;
      };
    }

    Statement toStatement() {
      return isBreak ? new Break(label) : new Continue(label);
    }
  }

  /** The label of the enclosing loop that each jump can break from instead. */
  private final Map<Jump, Integer> equivalentLoops = new HashMap<>();

  private final int[] breakCounts;

  /** The depth that is still available for new else branches. */
  private int spareDepth;

  private ControlFlowSimplifier(IrFunction function) {
    breakCounts = new int[function.idCount()];
    spareDepth = MAX_RESTRUCTURED_DEPTH - measureDepth(function.body());
  }

  static IrFunction simplifyControlFlow(IrFunction function) {
    return function.withBody(
        new ControlFlowSimplifier(function).simplifyBody(function.body(), Set.of()));
  }

  private static int measureDepth(List<Statement> body) {
    int depth = 0;
    for (Statement statement : body) {
      for (List<Statement> nested : statement.getBodies()) {
        depth = Math.max(depth, 1 + measureDepth(nested));
      }
    }
    return depth;
  }

  private List<Statement> simplifyBody(List<Statement> body, Set<Jump> tailJumps) {
    List<Statement> output = new ArrayList<>();
    for (int index = 0; index < body.size() && Trees.canComplete(output); index++) {
      List<Statement> rest = body.subList(index + 1, body.size());
      If merged = mergeIntoBranch(body.get(index), rest, tailJumps);
      if (merged != null) {
        spareDepth--;
        simplifyIf(merged, tailJumps, output);
        spareDepth++;
        break;
      }
      simplifyStatement(body.get(index), findTailJumps(rest, tailJumps), output);
    }
    return output;
  }

  /** Returns the tail jumps of the statement that precedes {@code rest}. */
  private static Set<Jump> findTailJumps(List<Statement> rest, Set<Jump> tailJumps) {
    if (rest.isEmpty()) {
      return tailJumps;
    }
    Jump next = Jump.of(rest.getFirst());
    if (next == null) {
      return Set.of();
    }
    return tailJumps.contains(next) ? tailJumps : Set.of(next);
  }

  /** If one branch ends in a tail jump, returns the statement with {@code rest} in the other. */
  private @Nullable If mergeIntoBranch(
      Statement statement, List<Statement> rest, Set<Jump> tailJumps) {
    if (spareDepth > 0
        && !rest.isEmpty()
        && statement instanceof If(var condition, var thenBody, var elseBody)) {
      if (endsInJump(thenBody, tailJumps)) {
        return new If(condition, thenBody, concatenate(elseBody, rest));
      } else if (endsInJump(elseBody, tailJumps)) {
        return new If(condition, concatenate(thenBody, rest), elseBody);
      }
    }
    return null;
  }

  private void simplifyStatement(Statement statement, Set<Jump> tailJumps, List<Statement> output) {
    switch (statement) {
      case Break _, Continue _ ->
          simplifyJump(Objects.requireNonNull(Jump.of(statement)), tailJumps, output);
      case If branch -> simplifyIf(branch, tailJumps, output);
      case Block block -> simplifyBlock(block, tailJumps, output);
      case Loop loop -> simplifyLoop(loop, tailJumps, output);
      case Switch choice -> simplifySwitch(choice, tailJumps, output);
      case Check(Constant condition, _, _) when condition.bits() != 0 -> {}
      default -> output.add(statement);
    }
  }

  private void simplifyJump(Jump original, Set<Jump> tailJumps, List<Statement> output) {
    Jump jump = original;
    while (!tailJumps.contains(jump) && equivalentLoops.containsKey(jump)) {
      jump = new Jump(equivalentLoops.get(jump), true);
    }
    if (!tailJumps.contains(jump)) {
      breakCounts[jump.label()] += jump.isBreak() ? 1 : 0;
      output.add(jump.toStatement());
    }
  }

  private void simplifyIf(If branch, Set<Jump> tailJumps, List<Statement> output) {
    Expression condition = branch.condition();
    if (condition instanceof Constant constant) {
      output.addAll(
          simplifyBody(constant.bits() != 0 ? branch.thenBody() : branch.elseBody(), tailJumps));
      return;
    }
    List<Statement> thenBody = simplifyBody(branch.thenBody(), tailJumps);
    List<Statement> elseBody = simplifyBody(branch.elseBody(), tailJumps);
    if (thenBody.isEmpty() && elseBody.isEmpty()) {
      return;
    }
    if (Trees.canComplete(thenBody) && (thenBody.isEmpty() || !Trees.canComplete(elseBody))) {
      appendIf(condition.negate(), elseBody, thenBody, output);
    } else {
      appendIf(condition, thenBody, elseBody, output);
    }
  }

  private static void appendIf(
      Expression condition, List<Statement> first, List<Statement> second, List<Statement> output) {
    if (!Trees.canComplete(first)) {
      output.add(new If(condition, first, List.of()));
      output.addAll(second);
    } else if (findCheapAssignment(first) instanceof Assign(var target, var ifTrue)
        && findCheapAssignment(second) instanceof Assign(var otherTarget, var ifFalse)
        && target.id() == otherTarget.id()) {
      output.add(
          new Assign(
              target, ExpressionSimplifier.simplify(new Select(condition, ifTrue, ifFalse))));
    } else {
      output.add(new If(condition, first, second));
    }
  }

  /** Returns the only statement of {@code body}, if it assigns a value of at most one operation. */
  private static @Nullable Assign findCheapAssignment(List<Statement> body) {
    if (body.size() == 1 && body.getFirst() instanceof Assign assign) {
      Expression value = assign.value();
      boolean isCheap =
          switch (value) {
            case Intrinsic _, Select _ -> false;
            case Binary binary -> !binary.operator().isDivision();
            default -> true;
          };
      if (isCheap && value.getOperands().stream().allMatch(e -> e.getOperands().isEmpty())) {
        return assign;
      }
    }
    return null;
  }

  private void simplifyBlock(Block block, Set<Jump> tailJumps, List<Statement> output) {
    Set<Jump> innerJumps = new HashSet<>(tailJumps);
    innerJumps.add(new Jump(block.label(), true));
    List<Statement> body = simplifyBody(block.body(), innerJumps);
    if (breakCounts[block.label()] == 0) {
      output.addAll(body);
    } else {
      output.addAll(
          Trees.containsBarrier(body)
              ? narrowBlock(block.label(), body)
              : List.of(new Block(block.label(), body)));
    }
  }

  /** Returns {@code body} with the block around only its breaks, and so around fewer barriers. */
  private static List<Statement> narrowBlock(int label, List<Statement> body) {
    int start = 0;
    while (start < body.size() && !containsBreak(body.subList(start, start + 1), label)) {
      start++;
    }
    List<Statement> rest = body.subList(start, body.size());
    if (rest.isEmpty()) {
      return body;
    }
    Statement narrowed =
        rest.size() == 1
                && rest.getFirst() instanceof If(var condition, var thenBody, var elseBody)
                && containsBreak(thenBody, label) != containsBreak(elseBody, label)
            ? new If(condition, narrowBlock(label, thenBody), narrowBlock(label, elseBody))
            : new Block(label, rest);
    return concatenate(body.subList(0, start), List.of(narrowed));
  }

  private static boolean containsBreak(List<Statement> body, int label) {
    return Trees.containsStatement(
        body, node -> node instanceof Break jump && jump.label() == label);
  }

  private void simplifyLoop(Loop loop, Set<Jump> tailJumps, List<Statement> output) {
    int label = loop.label();
    List<Jump> redirected =
        tailJumps.stream().filter(jump -> !equivalentLoops.containsKey(jump)).toList();
    redirected.forEach(jump -> equivalentLoops.put(jump, label));
    List<Statement> body = simplifyBody(loop.body(), Set.of(new Jump(label, false)));
    redirected.forEach(equivalentLoops::remove);
    List<Statement> epilogue = breakCounts[label] == 1 ? extractEpilogue(body, label) : List.of();
    output.add(new Loop(label, body, loop.isBounded()));
    output.addAll(epilogue);
  }

  /** Removes and returns the statements that precede a loop's only break in its exit test. */
  private static List<Statement> extractEpilogue(List<Statement> body, int label) {
    for (int index = 0; index < body.size(); index++) {
      if (body.get(index) instanceof If(var condition, var exit, var elseBody)
          && endsInJump(exit, Set.of(new Jump(label, true)))) {
        List<Statement> epilogue = exit.subList(0, exit.size() - 1);
        if (!Trees.containsStatement(epilogue, statement -> Jump.of(statement) != null)) {
          body.set(index, new If(condition, List.of(exit.getLast()), elseBody));
          return epilogue;
        }
      }
    }
    return List.of();
  }

  private void simplifySwitch(Switch choice, Set<Jump> tailJumps, List<Statement> output) {
    if (choice.selector() instanceof Constant selector) {
      List<Statement> selected =
          choice.cases().stream()
              .filter(branch -> branch.keys().contains(selector.bits()))
              .findFirst()
              .map(Switch.Case::body)
              .orElse(choice.defaultBody());
      output.addAll(simplifyBody(selected, tailJumps));
      return;
    }
    List<Switch.Case> cases = new ArrayList<>();
    for (Switch.Case branch : choice.cases()) {
      cases.add(new Switch.Case(branch.keys(), simplifyBody(branch.body(), tailJumps)));
    }
    output.add(new Switch(choice.selector(), cases, simplifyBody(choice.defaultBody(), tailJumps)));
  }

  @SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
  private static boolean endsInJump(List<Statement> body, Set<Jump> jumps) {
    return !body.isEmpty() && Jump.of(body.getLast()) instanceof Jump jump && jumps.contains(jump);
  }

  private static List<Statement> concatenate(List<Statement> first, List<Statement> second) {
    List<Statement> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }
}
