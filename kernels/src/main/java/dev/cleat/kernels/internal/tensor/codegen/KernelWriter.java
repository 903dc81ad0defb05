package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.tensor.codegen.Instruction.Reduce;
import dev.cleat.kernels.internal.tensor.codegen.LoopLayout.Form;
import dev.cleat.kernels.internal.tensor.codegen.VectorSyntax.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Writes the OpenCL C of a fused kernel around the macros of grid.h: one pass over the row for each
 * set of independent reductions, and then the stores.
 */
final class KernelWriter {
  static final String KERNEL_NAME = "evaluate_tensor";

  /** The unroll factor of a GPU's inner loops. */
  private static final int GPU_UNROLL_FACTOR = 8;

  /** A GPU's reduction loop is unrolled until it has this many loads of each input. */
  private static final int GPU_LOADS_IN_FLIGHT = 16;

  /** A reduction's accumulator for one row copy. */
  private record State(int id, Reduce reduce, int copy, List<String> fields) {}

  private final KernelStructure structure;
  private final LoopLayout layout;
  private final boolean isCpu;
  private final boolean isColumnLayout;

  /** The lane count of an accumulator once a work-item has finished its own elements. */
  private final int resultLaneCount;

  private final ScopeStack scopes = new ScopeStack();
  private final AccessWriter accesses;
  private final FunctionWriter functions;
  private final ValueWriter values;
  private final Set<String> exchangedTypes = new LinkedHashSet<>();

  private KernelWriter(KernelStructure structure, boolean isCpu) {
    this.structure = structure;
    this.layout = structure.layout();
    this.isCpu = isCpu;
    this.isColumnLayout = layout.form() == Form.COLUMN_REDUCTION;
    this.resultLaneCount = isColumnLayout ? layout.laneCount() : 1;
    this.accesses = new AccessWriter(structure, isCpu);
    this.functions = new FunctionWriter(scopes, isCpu);
    this.values = new ValueWriter(structure, scopes, accesses, functions);
  }

  /** Returns the source. A {@code groupSize} of 1 selects the CPU variant. */
  static String write(KernelStructure structure, int groupSize, boolean hasWarpShuffle) {
    return new KernelWriter(structure, groupSize == 1).writeSource(groupSize, hasWarpShuffle);
  }

  private String writeSource(int groupSize, boolean hasWarpShuffle) {
    List<String> parameters = new ArrayList<>(List.of("GRID_PARAMETERS"));
    if (layout.form().canSplitReductions()) {
      parameters.add("PARTIALS_PARAMETERS");
    }
    parameters.addAll(values.declareParameters());
    if (structure.canFault()) {
      parameters.add("FAULT_PARAMETERS");
      scopes.addLine("uint fault = 0;");
    }
    if (!isCpu && layout.form() != Form.MAP) {
      scopes.addLine("DECLARE_SCRATCH(" + resultLaneCount + ");");
    }
    scopes.addLine("DECLARE_GRID;");
    openRowLoop();
    for (List<Integer> pass : groupReductionsByPass()) {
      writeReductionPass(pass);
    }
    writeStores();
    scopes.closeBlock();
    if (structure.canFault()) {
      scopes.addLine("report_fault(fault_flags, nonce, fault);");
    }
    StringBuilder helpers = new StringBuilder(functions.formatVectorIncludes());
    exchangedTypes.forEach(type -> helpers.append("DEFINE_EXCHANGE(" + type + ")\n"));
    return """
    %s
    #define CPU_VARIANT %s
    #define GROUP_SIZE %s
    #define HAS_WARP_SHUFFLE %s
    #define COLUMN_LAYOUT %s
    #define HAS_64_BIT_INDICES %s
    #define INDEX_TYPE %s
    #define ROW_COPY_COUNT %s
    #define LANE_COUNT %s
    #define LANE_NUMBERS %s
    #define UNROLL_INNER_LOOP _Pragma("unroll %s")
    #define UNROLL_ITERATIONS _Pragma("unroll %s")
    #include "dev/cleat/kernels/internal/tensor/codegen/grid.h"
    %s
    KERNEL %s(%s) {
    %s}
    """
        .formatted(
            functions.formatDefinitions(),
            isCpu ? 1 : 0,
            groupSize,
            hasWarpShuffle ? 1 : 0,
            isColumnLayout ? 1 : 0,
            layout.has64BitIndices() ? 1 : 0,
            layout.getIndexType().getTypeName(),
            layout.rowCopyCount(),
            layout.laneCount(),
            VectorSyntax.formatLanes(layout.getIndexType(), layout.laneCount(), String::valueOf),
            isCpu ? 1 : GPU_UNROLL_FACTOR,
            selectIterationUnrollFactor(),
            helpers,
            KERNEL_NAME,
            String.join(", ", parameters),
            scopes.formatBody());
  }

  private int selectIterationUnrollFactor() {
    return isCpu || layout.innerCount() > 0
        ? 1
        : GPU_LOADS_IN_FLIGHT / (layout.laneCount() * layout.rowCopyCount());
  }

  /** Lists the team's reductions. Each is in the pass after the last one that it depends on. */
  private List<List<Integer>> groupReductionsByPass() {
    TreeMap<Integer, List<Integer>> passes = new TreeMap<>();
    int[] precedingPassCounts = new int[structure.instructions().size()];
    for (int id = 0; id < precedingPassCounts.length; id++) {
      Instruction instruction = structure.instructions().get(id);
      for (int operand : instruction.operands()) {
        precedingPassCounts[id] = Math.max(precedingPassCounts[id], precedingPassCounts[operand]);
      }
      if (instruction instanceof Reduce reduce && reduce.innerLoop() == Reduce.NO_INNER_LOOP) {
        passes.computeIfAbsent(precedingPassCounts[id]++, _ -> new ArrayList<>()).add(id);
      }
    }
    return List.copyOf(passes.values());
  }

  private void openRowLoop() {
    boolean hasLanes = isColumnLayout || layout.form() == Form.ROW_IN_REGISTERS;
    long dimensionMask = (1L << (layout.outerCount() + (hasLanes ? 1 : 0))) - 1;
    scopes.openBlock("FOR_EACH_ROW", dimensionMask | ScopeStack.ROW_LOOP_MASK);
    for (int copy = 0; copy < layout.rowCopyCount(); copy++) {
      String index = "outer_index" + copy;
      scopes.addLine("index_t %s = GET_ROW(%s);".formatted(index, copy));
      if (isColumnLayout) {
        scopes.addLine(index + " >>= lane_shift;");
        scopes.addLine(
            "DECLARE_LANES(pop_coordinate(&%s, tile_count), GET_ROW(0) & (LANE_STEP - 1));"
                .formatted(index));
      }
      declareCounters(index, 0, layout.outerCount(), copy);
    }
    if (layout.form() == Form.ROW_IN_REGISTERS) {
      scopes.addLine("DECLARE_LANES(0, TEAM_MEMBER);");
    }
  }

  private void openIterationLoop(String pragma) {
    scopes.openBlock(pragma + "FOR_EACH_ITERATION", (1L << layout.getInnerDimension(0)) - 1);
    scopes.addLine("index_t step_index = iteration;");
    if (!isColumnLayout) {
      String tile =
          layout.stepCount() == 0 ? "iteration" : "pop_coordinate(&step_index, tile_count)";
      scopes.addLine("DECLARE_LANES(%s, TEAM_MEMBER & (LANE_STEP - 1));".formatted(tile));
    }
    declareCounters("step_index", layout.outerCount() + 1, layout.getInnerDimension(0), 0);
  }

  /** Splits a flattened index into the counters of the dimensions from first to end - 1. */
  private void declareCounters(String index, int first, int end, int copy) {
    for (int dimension = end - 1; dimension >= first; dimension--) {
      scopes.addLine(
          "const index_t %s = %s;"
              .formatted(
                  AccessWriter.formatCounter(layout, dimension, copy),
                  dimension == first
                      ? index
                      : "pop_coordinate(&%s, extent%s)".formatted(index, dimension)));
    }
  }

  private void writeReductionPass(List<Integer> ids) {
    List<State> states = accumulateElements(ids);
    if (!isColumnLayout) {
      states = states.stream().map(this::combineLanes).toList();
    }
    if (layout.form().canSplitReductions()) {
      scopes.openBlock("UNROLL_ITERATIONS FOR_EACH_PARTIAL", 0);
      for (State state : states) {
        combineInto(state, formatPartials(states, state, "part"), resultLaneCount);
      }
      scopes.closeBlock();
    }
    if (!isCpu) {
      combineTeam(states);
    }
    if (layout.form().canSplitReductions()) {
      storePartials(states);
    }
    for (int id : ids) {
      List<Value> copies = new ArrayList<>();
      for (State state : states) {
        if (state.id == id) {
          String result = state.reduce.accumulator().formatResult(state.fields, resultLaneCount);
          copies.add(
              scopes.declareVariable(
                  scopes.getInnermostScope(), state.reduce.getType(), resultLaneCount, result));
        }
      }
      values.setValues(id, copies);
    }
  }

  /** Accumulates the work-item's own elements, in vectors. */
  private List<State> accumulateElements(List<Integer> ids) {
    int laneCount = layout.laneCount();
    boolean hasLoop = layout.form() != Form.ROW_IN_REGISTERS;
    List<State> states = new ArrayList<>();
    for (int id : ids) {
      Reduce reduce = (Reduce) structure.instructions().get(id);
      for (int copy = 0; copy < layout.rowCopyCount(); copy++) {
        List<String> fields =
            hasLoop
                ? values.declareFields(scopes.getInnermostScope(), reduce.accumulator(), laneCount)
                : values.declareElement(reduce, copy, laneCount, true);
        states.add(new State(id, reduce, copy, fields));
      }
    }
    if (hasLoop) {
      openIterationLoop("UNROLL_ITERATIONS ");
      for (State state : states) {
        List<String> element =
            values.declareElement(state.reduce, state.copy, laneCount, !isColumnLayout);
        scopes.addLine(formatCombine(state, element, laneCount));
      }
      scopes.closeBlock();
    }
    return states;
  }

  /** Halves a vector accumulator until it is a scalar. */
  private State combineLanes(State vectorState) {
    State state = vectorState;
    for (int laneCount = layout.laneCount() / 2; laneCount >= 1; laneCount /= 2) {
      List<String> highHalves = state.fields.stream().map(field -> field + ".hi").toList();
      List<String> lowHalves = state.fields.stream().map(field -> field + ".lo").toList();
      state = new State(state.id, state.reduce, state.copy, declare(state, lowHalves, laneCount));
      combineInto(state, highHalves, laneCount);
    }
    return state;
  }

  private void combineTeam(List<State> states) {
    scopes.openBlock("FOR_EACH_PARTNER", 0);
    for (State state : states) {
      List<String> partner = new ArrayList<>();
      for (String type : listFieldTypes(state)) {
        exchangedTypes.add(type);
        partner.add(
            "exchange_%s(%s, distance, scratch)".formatted(type, state.fields.get(partner.size())));
      }
      combineInto(state, partner, resultLaneCount);
    }
    scopes.closeBlock();
  }

  private void storePartials(List<State> states) {
    scopes.openBlock("if (get_divisor(chunk_count) > 1)", 0);
    for (State state : states) {
      List<String> slots = formatPartials(states, state, "chunk");
      for (int i = 0; i < slots.size(); i++) {
        scopes.addLine(
            "if (TEAM_MEMBER == 0 && IS_ROW_VALID(%s)) %s = %s;"
                .formatted(state.copy, slots.get(i), state.fields.get(i)));
      }
    }
    scopes.addLine("continue;");
    scopes.closeBlock();
  }

  /** Returns the memory of each field of a chunk's partial result. */
  private List<String> formatPartials(List<State> states, State state, String chunk) {
    int firstField =
        states.stream()
            .filter(other -> other.id < state.id && other.copy == 0)
            .mapToInt(other -> other.fields.size())
            .sum();
    List<String> types = listFieldTypes(state);
    return IntStream.range(0, types.size())
        .mapToObj(i ->
            "PARTIAL(%s, %s, %s, %s)".formatted(types.get(i), firstField + i, chunk, state.copy))
        .toList();
  }

  private void writeStores() {
    List<Instruction.Store> stores =
        structure.instructions().stream()
            .filter(Instruction.Store.class::isInstance)
            .map(Instruction.Store.class::cast)
            .toList();
    boolean isStoredByTeam =
        !isColumnLayout
            && structure
                .strideClasses()
                .get(stores.getFirst().access())
                .dependsOn(layout.getLaneDimension());
    boolean hasLoop =
        layout.form() == Form.MAP || (isStoredByTeam && layout.form() == Form.ROW_PASSES);
    if (hasLoop) {
      openIterationLoop("");
    }
    if (!isCpu && layout.form() == Form.MAP && layout.innerCount() == 0) {
      values.writeLoads();
    }
    // The stores come last, since a compiler may not move a load before one.
    List<String> statements = new ArrayList<>();
    for (Instruction.Store store : stores) {
      for (int copy = 0; copy < layout.rowCopyCount(); copy++) {
        Value value = values.getValue(store.operand(), copy);
        statements.add(
            "if (%sIS_ROW_VALID(%s)) { %s }"
                .formatted(
                    isStoredByTeam ? "" : "TEAM_MEMBER == 0 && ",
                    copy,
                    accesses.formatStore(store.elementType(), store.access(), copy, value)));
      }
    }
    statements.forEach(scopes::addLine);
    if (hasLoop) {
      scopes.closeBlock();
    }
  }

  private void combineInto(State state, List<String> otherFields, int laneCount) {
    scopes.addLine(formatCombine(state, declare(state, otherFields, laneCount), laneCount));
  }

  private String formatCombine(State state, List<String> other, int laneCount) {
    return state
        .reduce
        .accumulator()
        .formatCombine(state.fields, other, layout.getIndexType(), laneCount);
  }

  private List<String> declare(State state, List<String> initializers, int laneCount) {
    return values.declareFields(
        scopes.getInnermostScope(), state.reduce.accumulator(), laneCount, initializers);
  }

  private List<String> listFieldTypes(State state) {
    List<ScalarType> types = state.reduce.accumulator().getFieldTypes(layout.getIndexType());
    return types.stream().map(type -> VectorSyntax.formatType(type, resultLaneCount)).toList();
  }
}
