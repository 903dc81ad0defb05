package dev.cleat.internal.ir.codegen;

import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.IrFunction.FloatMode;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Assign;
import dev.cleat.internal.ir.Statement.Atomic;
import dev.cleat.internal.ir.Statement.Barrier;
import dev.cleat.internal.ir.Statement.Block;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Call;
import dev.cleat.internal.ir.Statement.Check;
import dev.cleat.internal.ir.Statement.Continue;
import dev.cleat.internal.ir.Statement.If;
import dev.cleat.internal.ir.Statement.Load;
import dev.cleat.internal.ir.Statement.Loop;
import dev.cleat.internal.ir.Statement.Return;
import dev.cleat.internal.ir.Statement.Store;
import dev.cleat.internal.ir.Statement.Switch;
import dev.cleat.internal.ir.Trees;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes the statements of a kernel or a plain function.
 *
 * <p>A work-item that faults returns at once, unless the kernel has barriers. It then sets a flag,
 * and runs only the {@link BarrierSlice}, in which each access tests its own bounds. Since a loop
 * may depend on the stores that are skipped, the work-group votes at each barrier of an unbounded
 * loop on whether to leave it. Two vote cells alternate, so that a vote needs no second barrier.
 */
final class BodyWriter {
  static final String DOUBLE_PRAGMA = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";

  /** Inlining and propagation leave code that looks like a mistake in hand-written C. */
  private static final String SUPPRESS_WARNINGS =
      """
      #ifdef __clang__
      #pragma clang diagnostic push
      #pragma clang diagnostic ignored "-Weverything"
      #endif
      """;

  private static final String RESTORE_WARNINGS =
      """
      #ifdef __clang__
      #pragma clang diagnostic pop
      #endif
      """;

  /** The prefixes of the C labels that a break and a continue reach. */
  private static final String END = "end";

  private static final String NEXT = "next";
  private static final String FAILED = "cleat_ir_failed";
  private static final String VOTES = "cleat_ir_votes";
  private static final String PARITY = "cleat_ir_parity";
  private static final String OVERRUN = "cleat_ir_overrun";

  /** The iterations after a fault at which a loop of the slice is taken to be endless. */
  private static final int MAX_OVERRUN = 1 << 20;

  private static final int MAX_SHORT_LOOP_LIMIT = 256;

  /**
   * How a wrapper leaves its function.
   *
   * @param resultWriter returns the statements that store the results, given their C expressions
   * @param returnStatement the statement that follows them
   */
  record Exit(Function<List<String>, String> resultWriter, String returnStatement) {}

  private final IrFunction function;
  private final FaultStrategy strategy;
  private final SymbolTable symbols;
  private final HelperLibrary helpers;
  private final Exit exit;
  private final JumpWriter jumps;
  private final ExpressionWriter expressions;
  private final AccessWriter accesses;
  private final CodeBuffer code = new CodeBuffer();
  private final boolean usesStrategy;
  private final boolean hasBarriers;
  private final BitSet continuedLabels = new BitSet();

  /** The C label that ends the statements which a fault skips, or null if a fault returns. */
  private @Nullable String skipLabel;

  /**
   * The C label after the outermost enclosing loop whose barriers vote, or null if there is none.
   */
  private @Nullable String voteLabel;

  private boolean usesVotes;

  /** Writes the body of {@code function}, which has no calls. */
  BodyWriter(
      IrFunction function,
      FaultStrategy strategy,
      SymbolTable symbols,
      HelperLibrary helpers,
      int paddedDimensionCount,
      Exit exit) {
    this.function = function;
    this.strategy = strategy;
    this.symbols = symbols;
    this.helpers = helpers;
    this.exit = exit;
    jumps = new JumpWriter(code, exit.returnStatement());
    expressions = new ExpressionWriter(symbols, helpers, paddedDimensionCount);
    accesses = new AccessWriter(symbols, helpers, expressions);
    List<Statement> body = function.body();
    usesStrategy =
        Trees.containsStatement(
            body, node -> node instanceof Check || (node instanceof Loop loop && isPolled(loop)));
    Trees.forEachStatement(
        body,
        statement -> {
          if (statement instanceof Continue(int label)) {
            continuedLabels.set(label);
          }
        });
    hasBarriers = Trees.containsBarrier(body);
    if (usesStrategy && hasBarriers) {
      code.addLine("bool " + FAILED + " = false;");
      code.addLine("uint " + OVERRUN + " = 0;");
      writeBody(body, new BarrierSlice(body));
    } else {
      writeBody(body, null);
    }
    if (!function.resultTypes().isEmpty()) {
      // The driver cannot always tell that this is unreachable.
      code.addLine(exit.returnStatement());
    }
  }

  boolean usesStrategy() {
    return usesStrategy;
  }

  boolean usesDouble() {
    return expressions.usesDouble();
  }

  boolean needsCorrectRounding() {
    return function.floatMode() == FloatMode.STRICT && expressions.usesFloatRounding();
  }

  /** Returns the pragmas, the strategy's prelude and the helpers, which precede the function. */
  String formatPrelude() {
    StringBuilder text = new StringBuilder(SUPPRESS_WARNINGS);
    if (usesDouble()) {
      text.append(DOUBLE_PRAGMA);
    }
    if (accesses.usesWideAtomics()) {
      text.append("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n");
      text.append("#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n");
    }
    if (function.floatMode() == FloatMode.STRICT) {
      text.append("#pragma OPENCL FP_CONTRACT OFF\n");
    }
    if (usesStrategy) {
      text.append(strategy.getPrelude().indent(0));
    }
    return text.append(helpers.getDefinitions()).toString();
  }

  /** Returns the declarations, the statements and the text that ends the function. */
  String formatBody() {
    StringBuilder text = new StringBuilder(symbols.formatDeclarations());
    if (usesStrategy) {
      text.append(strategy.getDeclarations().indent(2));
    }
    if (usesVotes) {
      text.append(
          """
            local int $VOTES[2];
            int $PARITY = 0;
            if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0) $VOTES[0] = $VOTES[1] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
          """
              .replace("$VOTES", VOTES)
              .replace("$PARITY", PARITY));
    }
    return text.append(code).append("}\n").append(RESTORE_WARNINGS).toString();
  }

  /** Writes {@code body}. If {@code slice} is not null, a work-item may enter it after a fault. */
  private void writeBody(List<Statement> body, @Nullable BarrierSlice slice) {
    if (slice == null) {
      expressions.setFollowsFailedCheck(false);
      jumps.writeSequence(body, statement -> writeStatement(statement, null));
      return;
    }
    int start = 0;
    while (start < body.size()) {
      int end = start + 1;
      if (slice.contains(body.get(start))) {
        expressions.setFollowsFailedCheck(true);
        writeStatement(body.get(start), slice);
      } else {
        while (end < body.size() && !slice.contains(body.get(end))) {
          end++;
        }
        writeSkippable(body.subList(start, end));
      }
      start = end;
    }
  }

  private void writeConditionalBody(List<Statement> body, @Nullable BarrierSlice slice) {
    boolean endsInJump =
        !body.isEmpty() && (body.getLast() instanceof Break || body.getLast() instanceof Continue);
    int end = endsInJump ? body.size() - 1 : body.size();
    if (hasBarriers && Reconvergence.isNeededAtEnd(body.subList(0, end))) {
      writeBody(body.subList(0, end), slice);
      Reconvergence.BARRIER_LINES.forEach(code::addLine);
      writeBody(body.subList(end, body.size()), slice);
    } else {
      writeBody(body, slice);
    }
  }

  private void writeSkippable(List<Statement> statements) {
    skipLabel = jumps.createName("skip");
    code.openBlock("if (!" + FAILED + ")");
    jumps.writeLabelled(skipLabel, () -> writeBody(statements, null));
    code.closeBlock();
    skipLabel = null;
  }

  private void writeStatement(Statement statement, @Nullable BarrierSlice slice) {
    switch (statement) {
      case Assign assign -> code.addLine(formatAssignment(assign) + ";");
      case Load load -> writeAccess(accesses.formatLoad(load), load.address(), slice);
      case Store store -> writeAccess(accesses.formatStore(store), store.address(), slice);
      case Atomic atomic -> code.addLine(accesses.formatAtomic(atomic));
      case Barrier barrier -> writeBarrier(barrier);
      case If branch -> writeIf(branch, slice);
      case Block block ->
          jumps.writeLabelled(
              END + symbols.getOrdinal(block.label()),
              () -> writeConditionalBody(block.body(), slice));
      case Loop loop ->
          jumps.writeLabelled(END + symbols.getOrdinal(loop.label()), () -> writeLoop(loop, slice));
      case Break(int label) -> code.addLine(jumps.formatJump(END + symbols.getOrdinal(label)));
      case Continue(int label) -> code.addLine(jumps.formatJump(NEXT + symbols.getOrdinal(label)));
      case Switch choice -> jumps.writeBreakable("", () -> writeSwitch(choice, slice));
      case Return(var values) ->
          code.addLine(formatReturn(values.stream().map(expressions::format).toList()));
      case Check check -> writeCheck(check);
      case Call _ -> throw new IllegalArgumentException("Calls must be inlined first.");
    }
    if (hasBarriers && Reconvergence.isNeededAfter(statement)) {
      Reconvergence.BARRIER_LINES.forEach(code::addLine);
    }
  }

  private String formatAssignment(Assign assign) {
    return expressions.format(assign.target()) + " = " + expressions.format(assign.value());
  }

  private void writeAccess(String access, Address address, @Nullable BarrierSlice slice) {
    code.addLine(
        slice == null ? access : "if (" + accesses.formatBoundsTest(address) + ") " + access);
  }

  private void writeBarrier(Barrier barrier) {
    String vote = VOTES + "[" + PARITY + "]";
    if (voteLabel != null) {
      usesVotes = true;
      code.addLine("if (" + FAILED + ") atomic_xchg(&" + vote + ", 1);");
    }
    code.addLine(
        barrier.fencesGlobalMemory()
            ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
            : "barrier(CLK_LOCAL_MEM_FENCE);");
    if (voteLabel != null) {
      // A return here would be simpler, but PoCL 3.1 can miscompile one that precedes a barrier.
      code.addLine(
          "if (" + vote + ") { " + FAILED + " = true; " + jumps.formatJump(voteLabel) + " }");
      code.addLine(PARITY + " ^= 1;");
    }
  }

  private void writeIf(If branch, @Nullable BarrierSlice slice) {
    code.openBlock("if (" + expressions.format(branch.condition()) + ")");
    writeConditionalBody(branch.thenBody(), slice);
    if (!branch.elseBody().isEmpty()) {
      code.openElse();
      writeConditionalBody(branch.elseBody(), slice);
    }
    code.closeBlock();
  }

  @SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
  private void writeLoop(Loop loop, @Nullable BarrierSlice slice) {
    int label = loop.label();
    List<Statement> body = loop.body();
    String condition = "";
    String update = "";
    if (!body.isEmpty() && findExitCondition(body.getFirst(), label) instanceof Expression isDone) {
      condition = expressions.format(isDone.negate());
      body = body.subList(1, body.size());
      if (!continuedLabels.get(label)
          && !body.isEmpty()
          && body.getLast() instanceof Assign assign
          && (slice == null || slice.contains(assign))) {
        update = formatAssignment(assign);
        body = body.subList(0, body.size() - 1);
      }
    }
    code.openBlock(
        update.isEmpty() && !condition.isEmpty()
            ? "while (" + condition + ")"
            : "for (; " + condition + "; " + update + ")");
    List<Statement> rest = body;
    jumps.writeLoopBody(
        END + symbols.getOrdinal(label),
        NEXT + symbols.getOrdinal(label),
        () -> writeIteration(loop, rest, slice));
    code.closeBlock();
  }

  private void writeIteration(Loop loop, List<Statement> body, @Nullable BarrierSlice slice) {
    if (isPolled(loop)) {
      String test =
          Trees.containsStatement(body, BodyWriter::isLongBoundedLoop)
              ? strategy.getImmediateInterruptTest()
              : strategy.getInterruptTest();
      code.openBlock("if (" + test + ")");
      code.addLine(slice != null ? FAILED + " = true;" : formatFaultExit());
      code.closeBlock();
    }
    String outerVoteLabel = voteLabel;
    if (slice != null && !loop.isBounded()) {
      if (!Trees.containsBarrier(body)) {
        code.addLine("if (" + FAILED + " && ++" + OVERRUN + " > " + MAX_OVERRUN + ") break;");
      } else if (voteLabel == null) {
        voteLabel = END + symbols.getOrdinal(loop.label());
      }
    }
    writeBody(body, slice);
    voteLabel = outerVoteLabel;
  }

  private static @Nullable Expression findExitCondition(Statement statement, int label) {
    return statement instanceof If(var condition, var thenBody, var elseBody)
            && elseBody.isEmpty()
            && thenBody.size() == 1
            && thenBody.getFirst() instanceof Break jump
            && jump.label() == label
        ? condition
        : null;
  }

  /** Returns whether a loop has no poll, and does not count up to a small constant. */
  private static boolean isLongBoundedLoop(Statement statement) {
    if (!(statement instanceof Loop(int label, var body, boolean isBounded)) || !isBounded) {
      return false;
    }
    return body.isEmpty()
        || !(findExitCondition(body.getFirst(), label)
                instanceof Expression.Compare(var comparison, _, Expression.Constant limit)
            && (comparison == Comparison.GREATER_OR_EQUAL || comparison == Comparison.GREATER)
            && limit.bits() <= MAX_SHORT_LOOP_LIMIT);
  }

  private boolean isPolled(Loop loop) {
    return !loop.isBounded() && strategy.getInterruptTest() != null;
  }

  private void writeSwitch(Switch choice, @Nullable BarrierSlice slice) {
    ScalarType type = choice.selector().type();
    code.openBlock("switch (" + expressions.format(choice.selector()) + ")");
    for (Switch.Case branch : choice.cases()) {
      StringJoiner labels = new StringJoiner(" ");
      branch
          .keys()
          .forEach(key -> labels.add("case " + Literals.format(new Constant(type, key)) + ":"));
      writeCase(labels.toString(), branch.body(), slice);
    }
    writeCase("default:", choice.defaultBody(), slice);
    code.closeBlock();
  }

  private void writeCase(String labels, List<Statement> body, @Nullable BarrierSlice slice) {
    code.openBlock(labels);
    writeConditionalBody(body, slice);
    code.addLine("break;");
    code.closeBlock();
  }

  private void writeCheck(Check check) {
    List<Expression> values = check.values();
    String first = values.isEmpty() ? "0L" : expressions.formatOperand(values.getFirst());
    String second = values.size() < 2 ? "0L" : expressions.formatOperand(values.getLast());
    code.openBlock("if (" + expressions.format(check.condition().negate()) + ")");
    code.addLine(strategy.formatReport(check.site(), first, second));
    code.addLine(formatFaultExit());
    code.closeBlock();
  }

  private String formatFaultExit() {
    return skipLabel == null
        ? formatReturn(Collections.nCopies(function.resultTypes().size(), "0"))
        : FAILED + " = true; " + jumps.formatJump(skipLabel);
  }

  private String formatReturn(List<String> values) {
    return exit.resultWriter().apply(values) + jumps.formatJump(JumpWriter.RETURN);
  }
}
