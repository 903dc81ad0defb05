package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Rewriter;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.bytecode.value.Emitter;
import dev.cleat.internal.ir.bytecode.value.UnreachableSignal;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.ir.bytecode.value.Value.ArrayChoice;
import dev.cleat.internal.ir.bytecode.value.ValueMerger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The forward jumps of a compilation. What a jump must assign is known only once all jumps to its
 * target are translated, so each is emitted as a placeholder, which {@link #resolve} replaces.
 */
final class Jumps extends Rewriter {
  /** The end of a block, with the values that each jump to it carries. */
  final class Target {
    private final int label = emitter.builder.createLabel();
    private final Map<Integer, List<Value>> valuesByPlaceholder = new LinkedHashMap<>();

    void emitJump(List<Value> values) {
      emitter.countSteps(values.size());
      int placeholder = emitter.builder.createLabel();
      valuesByPlaceholder.put(placeholder, values);
      emitter.builder.emit(new Statement.Break(placeholder));
    }

    /** Emits the block, and returns the merged values, or null if no jump reaches its end. */
    @Nullable List<Value> emitBlock(Runnable body, Runnable beforeMerge) {
      emitter.builder.emit(new Statement.Block(label, emitter.builder.collect(body)));
      if (valuesByPlaceholder.isEmpty()) {
        return null;
      }
      beforeMerge.run();
      List<List<Value>> edges = List.copyOf(valuesByPlaceholder.values());
      List<Value> merged = new ArrayList<>();
      for (int i = 0; i < edges.getFirst().size(); i++) {
        int index = i;
        merged.add(merger.join(edges.stream().map(values -> values.get(index)).toList()));
      }
      valuesByPlaceholder.forEach((placeholder, values) -> {
        List<Statement> jump = emitter.builder.collect(() -> merger.assignAll(merged, values));
        jump.add(new Statement.Break(label));
        replacements.put(placeholder, jump);
      });
      return merged;
    }
  }

  private final Emitter emitter;
  private final ValueMerger merger;
  private final Map<Integer, List<Statement>> replacements = new HashMap<>();

  Jumps(Emitter emitter, ValueMerger merger) {
    this.emitter = emitter;
    this.merger = merger;
  }

  Target createTarget() {
    return new Target();
  }

  /** Applies an operation to an array or a buffer, with one branch for each option of a choice. */
  Value dispatch(Value array, Function<Value, Value> operation) {
    if (!(array instanceof ArrayChoice(Expression selector, List<Value> options))) {
      return operation.apply(array);
    }
    Target end = new Target();
    IntFunction<Runnable> arms =
        index ->
            () ->
                UnreachableSignal.runUntilThrown(
                    () -> end.emitJump(List.of(operation.apply(options.get(index)))));
    List<Value> results =
        end.emitBlock(
            () -> {
              for (int i = 1; i < options.size(); i++) {
                emitter.builder.emitIf(
                    emitter.compare(Comparison.EQUAL, selector, Constant.ofInt(i)), arms.apply(i));
              }
              arms.apply(0).run();
            },
            () -> {});
    if (results == null) {
      throw new UnreachableSignal();
    }
    return results.getFirst();
  }

  /** Returns {@code body} with each placeholder replaced by its assignments and its jump. */
  List<Statement> resolve(List<Statement> body) {
    return rewriteBody(body);
  }

  @Override
  protected void rewriteStatement(Statement statement, List<Statement> output) {
    if (statement instanceof Statement.Break(int label) && replacements.containsKey(label)) {
      output.addAll(replacements.get(label));
    } else {
      output.add(statement.getBodies().isEmpty() ? statement : copyStatement(statement));
    }
  }
}
