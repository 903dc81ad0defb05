package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.tensor.codegen.Instruction.Reduce;
import dev.cleat.kernels.internal.tensor.codegen.ScopeStack.Scope;
import dev.cleat.kernels.internal.tensor.codegen.VectorSyntax.Value;
import dev.cleat.kernels.internal.tensor.graph.ElementFunction;
import dev.cleat.kernels.internal.tensor.graph.ReduceOperator;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes the instructions of a fused kernel on demand, each in the outermost block where its
 * counters are defined. A value is a vector only if it depends on the lane dimension, and has
 * several copies only if it depends on the row, so broadcast operands are shared in registers.
 */
final class ValueWriter {
  private static final ElementFunction FLOAT_DIVISION =
      ElementFunction.createBinary(BinaryOperator.DIVIDE, ScalarType.FLOAT);

  private final KernelStructure structure;
  private final LoopLayout layout;
  private final ScopeStack scopes;
  private final AccessWriter accesses;
  private final FunctionWriter functions;

  /** The dimensions that the result of each instruction depends on. */
  private final long[] dimensionMasks;

  ValueWriter(
      KernelStructure structure,
      ScopeStack scopes,
      AccessWriter accesses,
      FunctionWriter functions) {
    this.structure = structure;
    this.layout = structure.layout();
    this.scopes = scopes;
    this.accesses = accesses;
    this.functions = functions;
    this.dimensionMasks = new long[structure.instructions().size()];
    for (int id = 0; id < dimensionMasks.length; id++) {
      dimensionMasks[id] = computeDimensionMask(structure.instructions().get(id));
    }
  }

  /** Returns the parameters for the extents, the accesses and the scalars. */
  List<String> declareParameters() {
    List<String> parameters = new ArrayList<>();
    for (int dimension = 0; dimension < layout.getDimensionCount(); dimension++) {
      if (layout.isDivisor(dimension)) {
        parameters.add("divisor_t extent" + dimension);
      } else if (dimension >= layout.getInnerDimension(0)) {
        parameters.add("index_t extent" + dimension);
      }
    }
    parameters.addAll(accesses.declareParameters(scopes));
    for (int id = 0; id < dimensionMasks.length; id++) {
      if (structure.instructions().get(id) instanceof Instruction.Scalar) {
        parameters.add("long scalar" + id);
      }
    }
    return parameters;
  }

  /** Returns the result of an instruction for one row copy, and writes it if necessary. */
  Value getValue(int id, int copy) {
    Scope scope = scopes.findScope(dimensionMasks[id]);
    List<Value> copies = scope.getValues(id);
    if (copies == null) {
      copies = writeInstruction(id, scope);
      scope.putValues(id, copies);
    }
    return copies.get(copy % copies.size());
  }

  /** Writes all loads now. Later on, the branches of math functions would delay them. */
  void writeLoads() {
    for (int id = 0; id < dimensionMasks.length; id++) {
      if (structure.instructions().get(id) instanceof Instruction.Load) {
        getValue(id, 0);
      }
    }
  }

  /** Records the result of a reduction that a team computed, for each row copy. */
  void setValues(int id, List<Value> copies) {
    scopes.findScope(dimensionMasks[id]).putValues(id, copies);
  }

  /** Declares an accumulator's fields, with no elements. */
  List<String> declareFields(Scope scope, Accumulator accumulator, int laneCount) {
    List<ScalarType> types = accumulator.getFieldTypes(layout.getIndexType());
    List<String> identity = accumulator.formatIdentity(layout.getIndexType());
    List<String> initializers = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      initializers.add(VectorSyntax.formatSplat(types.get(i), laneCount, identity.get(i)));
    }
    return declareFields(scope, accumulator, laneCount, initializers);
  }

  /** Declares an accumulator's fields, with the given values. */
  List<String> declareFields(
      Scope scope, Accumulator accumulator, int laneCount, List<String> initializers) {
    List<ScalarType> types = accumulator.getFieldTypes(layout.getIndexType());
    List<String> names = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      names.add(scopes.declareVariable(scope, types.get(i), laneCount, initializers.get(i)).text());
    }
    return names;
  }

  /**
   * Declares the fields of the accumulator that holds just the current element.
   *
   * @param masksLanes whether repeated lanes must not count
   */
  List<String> declareElement(Reduce reduce, int copy, int laneCount, boolean masksLanes) {
    Accumulator accumulator = reduce.accumulator();
    ScalarType type = accumulator.type();
    String element = getValue(reduce.operand(), copy).formatAsVector(laneCount);
    if (masksLanes && !accumulator.isIdempotent()) {
      String identity = accumulator.formatIdentity(layout.getIndexType()).getFirst();
      element =
          "%s ? %s : %s"
              .formatted(
                  VectorSyntax.formatConversion(type.toSigned(), laneCount, "is_lane_valid"),
                  element,
                  VectorSyntax.formatSplat(type, laneCount, identity));
    }
    List<String> initializers = new ArrayList<>(List.of(element));
    if (accumulator.operator().findsPosition()) {
      initializers.add(accesses.formatPosition(reduce.positionAccess(), copy));
    } else if (accumulator.isCompensated()) {
      // Adding negative zero is optimized away.
      initializers.add(VectorSyntax.formatSplat(type, laneCount, "-0.0f"));
    }
    return declareFields(scopes.getInnermostScope(), accumulator, laneCount, initializers);
  }

  private List<Value> writeInstruction(int id, Scope scope) {
    Instruction instruction = structure.instructions().get(id);
    long mask = dimensionMasks[id];
    int laneCount = ((mask >>> layout.getLaneDimension()) & 1) == 0 ? 1 : layout.laneCount();
    int copyCount = (mask & getOuterMask()) == 0 ? 1 : layout.rowCopyCount();
    if (instruction instanceof Reduce reduce) {
      return writeInnerLoop(reduce, laneCount, copyCount);
    }
    List<Value> copies = new ArrayList<>();
    for (int copy = 0; copy < copyCount; copy++) {
      List<Value> operands = new ArrayList<>();
      for (int operand : instruction.operands()) {
        operands.add(getValue(operand, copy));
      }
      String expression =
          switch (instruction) {
            case Instruction.Load(var type, int access) -> accesses.formatLoad(type, access, copy);
            case Instruction.Gather(var type, int access, _) ->
                accesses.formatGather(type, access, copy, operands.getFirst(), laneCount);
            case Instruction.Position(int access) ->
                "offset%s + %s"
                    .formatted(
                        access,
                        VectorSyntax.formatConversion(
                            ScalarType.LONG, laneCount, accesses.formatPosition(access, copy)));
            case Instruction.Scalar(var type) -> formatScalar(type, "scalar" + id);
            case Instruction.Apply apply when isDivisionByScalar(apply) ->
                "has_exact_reciprocal(%2$s) ? %1$s * (1 / %2$s) : %1$s / %2$s"
                    .formatted(operands.getFirst().text(), operands.getLast().text());
            case Instruction.Apply apply ->
                functions.formatCall(scope, apply.function().getBody(), operands, laneCount);
            case Instruction.Call call ->
                functions.formatUserCall(call.function(), operands, laneCount);
            case Reduce _, Instruction.Store _ ->
                throw new IllegalArgumentException(instruction + " is not an expression.");
          };
      copies.add(scopes.declareVariable(scope, instruction.getType(), laneCount, expression));
    }
    return copies;
  }

  /** Reduces all row copies in one loop, so that they share the loads that ignore the row. */
  private List<Value> writeInnerLoop(Reduce reduce, int laneCount, int copyCount) {
    Accumulator accumulator = reduce.accumulator();
    Scope scope = scopes.getInnermostScope();
    List<List<String>> fields = new ArrayList<>();
    for (int copy = 0; copy < copyCount; copy++) {
      fields.add(declareFields(scope, accumulator, laneCount));
    }
    int dimension = layout.getInnerDimension(reduce.innerLoop());
    scopes.openBlock(
        "UNROLL_INNER_LOOP for (index_t i%1$s = 0; i%1$s < extent%1$s; i%1$s++)"
            .formatted(dimension),
        1L << dimension);
    for (int copy = 0; copy < copyCount; copy++) {
      List<Integer> factors = findFactors(reduce);
      if (factors.isEmpty()) {
        List<String> element = declareElement(reduce, copy, laneCount, false);
        scopes.addLine(
            accumulator.formatCombine(fields.get(copy), element, layout.getIndexType(), laneCount));
      } else {
        scopes.addLine(
            "%1$s = mad(%2$s, %3$s, %1$s);"
                .formatted(
                    fields.get(copy).getFirst(),
                    getValue(factors.getFirst(), copy).formatAsVector(laneCount),
                    getValue(factors.getLast(), copy).formatAsVector(laneCount)));
      }
    }
    scopes.closeBlock();
    List<Value> copies = new ArrayList<>();
    for (List<String> copyFields : fields) {
      String result = accumulator.formatResult(copyFields, laneCount);
      copies.add(scopes.declareVariable(scope, reduce.getType(), laneCount, result));
    }
    return copies;
  }

  /** Whether a float is divided by an argument, so that one branch can select a faster product. */
  private boolean isDivisionByScalar(Instruction.Apply apply) {
    return apply.function().equals(FLOAT_DIVISION)
        && structure.instructions().get(apply.operands().getLast()) instanceof Instruction.Scalar;
  }

  /** Returns the two factors if the reduction is a floating-point dot product, or else none. */
  private List<Integer> findFactors(Reduce reduce) {
    if (reduce.accumulator().operator() == ReduceOperator.SUM
        && reduce.getType().isFloatingPoint()
        && structure.instructions().get(reduce.operand()) instanceof Instruction.Apply apply
        && apply.function().getBody() instanceof Expression.Binary product
        && product.operator() == BinaryOperator.MULTIPLY
        && product.left() instanceof Expression.ScalarParameter left
        && product.right() instanceof Expression.ScalarParameter right) {
      return List.of(apply.operands().get(left.id()), apply.operands().get(right.id()));
    }
    return List.of();
  }

  private long computeDimensionMask(Instruction instruction) {
    long mask = 0;
    for (int operand : instruction.operands()) {
      mask |= dimensionMasks[operand];
    }
    long laneMask = 1L << layout.getLaneDimension();
    return switch (instruction) {
      case Instruction.Load load -> getDimensionMask(load.access());
      case Instruction.Gather gather -> mask | getDimensionMask(gather.access());
      case Instruction.Position position -> getDimensionMask(position.access());
      case Reduce reduce when reduce.innerLoop() == Reduce.NO_INNER_LOOP ->
          ScopeStack.ROW_LOOP_MASK
              | getOuterMask()
              | (layout.form() == LoopLayout.Form.COLUMN_REDUCTION ? laneMask : 0);
      // An inner loop is never hoisted, so it is written in the innermost block.
      case Reduce _ -> (1L << layout.getInnerDimension(0)) - 1;
      default -> mask;
    };
  }

  private long getDimensionMask(int access) {
    return structure.strideClasses().get(access).dimensionMask();
  }

  private long getOuterMask() {
    return (1L << layout.outerCount()) - 1;
  }

  /** Each scalar argument is a long that holds the value's bits. */
  private static String formatScalar(ScalarType type, String bits) {
    return switch (type) {
      case FLOAT -> "as_float((int)" + bits + ")";
      case DOUBLE -> "as_double(" + bits + ")";
      default -> VectorSyntax.formatConversion(type, 1, bits);
    };
  }
}
