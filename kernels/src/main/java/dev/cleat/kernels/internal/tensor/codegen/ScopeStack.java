package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.tensor.codegen.VectorSyntax.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The open blocks of a kernel body that is being written, and the values that each has computed. A
 * block's text joins its parent when it closes, so a loop-invariant value can still be written
 * before the loop that needs it.
 */
final class ScopeStack {
  /** One block, in which the counters of the dimensions in a mask are defined. */
  static final class Scope {
    private final String header;
    private final long dimensionMask;
    private final String indentation;
    private final StringBuilder text = new StringBuilder();
    private final Map<Integer, List<Value>> values = new HashMap<>();

    private Scope(String header, long dimensionMask, int depth) {
      this.header = header;
      this.dimensionMask = dimensionMask;
      this.indentation = "  ".repeat(depth + 1);
    }

    void addLine(String line) {
      text.append(indentation).append(line).append('\n');
    }

    /** Returns the result of an instruction for each row copy, or null if it is not computed. */
    @Nullable List<Value> getValues(int instruction) {
      return values.get(instruction);
    }

    void putValues(int instruction, List<Value> copies) {
      values.put(instruction, copies);
    }
  }

  /** A pseudo-dimension that the loop over the rows defines, even if there is only one row. */
  static final long ROW_LOOP_MASK = Long.MIN_VALUE;

  private final List<Scope> scopes = new ArrayList<>(List.of(new Scope("", 0, 0)));
  private int variableCount;

  /** Opens a block that also defines the counters in {@code addedDimensionMask}. */
  void openBlock(String header, long addedDimensionMask) {
    long mask = scopes.getLast().dimensionMask | addedDimensionMask;
    scopes.add(new Scope(header, mask, scopes.size()));
  }

  void closeBlock() {
    Scope block = scopes.removeLast();
    addLine(block.header + " {");
    scopes.getLast().text.append(block.text);
    addLine("}");
  }

  /** Appends a line to the innermost block. */
  void addLine(String line) {
    scopes.getLast().addLine(line);
  }

  Scope getInnermostScope() {
    return scopes.getLast();
  }

  /** Returns the outermost block in which the given counters are defined. */
  Scope findScope(long dimensionMask) {
    return scopes.stream()
        .filter(scope -> (dimensionMask & ~scope.dimensionMask) == 0)
        .findFirst()
        .orElseThrow();
  }

  /** Declares a variable in a block, and returns it. */
  Value declareVariable(Scope scope, ScalarType type, int laneCount, String initializer) {
    String name = "v" + variableCount++;
    scope.addLine(
        VectorSyntax.formatType(type, laneCount) + " " + name + " = " + initializer + ";");
    return new Value(name, type, laneCount);
  }

  /** Returns the statements, once all blocks are closed. */
  String formatBody() {
    return scopes.getFirst().text.toString();
  }
}
