package dev.cleat.generated;

import static dev.cleat.generated.IntegerType.INT;
import static dev.cleat.generated.IntegerType.LONG;
import static dev.cleat.generated.IntegerType.UINT;
import static dev.cleat.generated.IntegerType.ULONG;

import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.generated.Pointer.Address;
import dev.cleat.generated.StatementGenerator.Statement;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A random kernel and its host model. The kernel has many independent cases, of which a scalar
 * argument selects one, so that a few builds serve them all.
 *
 * <p>For an even seed, it has local memory and barriers, before which some work-groups return. For
 * an odd seed, its range has an offset and no local size.
 */
@SuppressWarnings("EnumOrdinal") // An array's ordinal seeds its initial values.
final class GeneratedKernel {
  /** The arguments of a launch. {@code lengths} has an entry for every array. */
  record Launch(int caseIndex, int n, int m, long k, Map<KernelArray, Integer> lengths) {
    Launch withLength(KernelArray array, int length) {
      Map<KernelArray, Integer> changed = new HashMap<>(lengths);
      changed.put(array, length);
      return new Launch(caseIndex, n, m, k, changed);
    }
  }

  static final String FILE_NAME = "generated.cl";

  private static final int GLOBAL_SIZE = 12;
  private static final int LOCAL_SIZE = 4;
  private static final int GROUP_COUNT = GLOBAL_SIZE / LOCAL_SIZE;

  /** In each period of cases, each group returns before each barrier once, and then none does. */
  private static final int EARLY_RETURN_PERIOD = 4 * GROUP_COUNT;

  private static final int GLOBAL_OFFSET = 2;
  private static final int BLOCK_DEPTH = 2;
  private static final String PROLOGUE =
      """
      kernel void generated(global const int* first, global const int* second,
          constant int* table, global int* marks, global int* counts, global uint* hashes,
          local int* scratch, int scratch_length, int case_index, int n, uint m, long k) {
      size_t item_index = get_global_id(0) - get_global_offset(0);
      uint hash = 1;
      int stack[%1$d];
      for (int i = 0; i < %1$d; i++) stack[i] = get_initial_value(%2$d, i);
      """
          .formatted(KernelArray.VARIABLE_LENGTH, KernelArray.STACK.ordinal());
  private static final String LOCAL_MEMORY_PROLOGUE =
      """
      local int tile[%1$d];
      for (int i = get_local_id(0); i < %1$d; i += %2$d) tile[i] = get_initial_value(%3$d, i);
      for (int i = get_local_id(0); i < scratch_length; i += %2$d) scratch[i] = get_initial_value(%4$d, i);
      if (get_group_id(0) == case_index %% %5$d) { %6$s }
      for (int round = 1; round < 3; round++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (round == 1 && get_group_id(0) + %7$d == case_index %% %5$d) { %6$s }
      }
      """
          .formatted(
              KernelArray.VARIABLE_LENGTH,
              LOCAL_SIZE,
              KernelArray.TILE.ordinal(),
              KernelArray.SCRATCH.ordinal(),
              EARLY_RETURN_PERIOD,
              StatementGenerator.EPILOGUE,
              GROUP_COUNT);

  private final boolean usesLocalMemory;
  private final List<String> lines = new ArrayList<>();
  private final List<Statement> cases = new ArrayList<>();

  GeneratedKernel(long seed, int caseCount) {
    usesLocalMemory = seed % 2 == 0;
    SplittableRandom random = new SplittableRandom(seed);
    StatementGenerator statements =
        new StatementGenerator(
            random, new ExpressionGenerator(random, listInputs(), listReadableArrays()), lines);
    (ExpressionGenerator.HELPER_SOURCE + PROLOGUE + (usesLocalMemory ? LOCAL_MEMORY_PROLOGUE : ""))
        .lines()
        .forEach(lines::add);
    for (int i = 0; i < caseCount; i++) {
      lines.add(formatCaseHeader(i));
      cases.add(statements.appendBlock(BLOCK_DEPTH));
    }
    lines.add("hashes[item_index] = hash; }");
  }

  boolean usesLocalMemory() {
    return usesLocalMemory;
  }

  String getText() {
    return String.join("\n", lines);
  }

  /** Returns the numbered lines of one case. */
  String formatCase(int caseIndex) {
    int start = lines.indexOf(formatCaseHeader(caseIndex));
    int end =
        caseIndex + 1 < cases.size()
            ? lines.indexOf(formatCaseHeader(caseIndex + 1))
            : lines.size();
    return IntStream.range(start, end)
        .mapToObj(index -> (index + 1) + ": " + lines.get(index))
        .collect(Collectors.joining("\n"));
  }

  Source getSource() {
    return Source.of(getText(), FILE_NAME, 1).options("-w");
  }

  Range getRange() {
    Range range = Range.of(GLOBAL_SIZE);
    return usesLocalMemory ? range.local(LOCAL_SIZE) : range.offset(GLOBAL_OFFSET);
  }

  /**
   * Runs a launch on the host.
   *
   * @throws UnmodeledLaunchException if the launch has no defined result
   */
  Prediction simulate(Launch launch) {
    Map<Address, Integer> sharedValues = new HashMap<>();
    Map<Long, WorkItem> workItems = new TreeMap<>();
    for (int index = 0; index < GLOBAL_SIZE; index++) {
      long globalId = usesLocalMemory ? index : index + GLOBAL_OFFSET;
      WorkItem workItem = new WorkItem(launch.lengths, sharedValues);
      Map.<String, Number>of(
              "get_global_id(0)",
              globalId,
              "get_global_size(0)",
              GLOBAL_SIZE,
              "get_local_id(0)",
              index % LOCAL_SIZE,
              "get_group_id(0)",
              index / LOCAL_SIZE,
              "n",
              launch.n,
              "m",
              Integer.toUnsignedLong(launch.m),
              "k",
              launch.k,
              "hash",
              1)
          .forEach(
              (text, value) -> workItem.integers.put(text, BigInteger.valueOf(value.longValue())));
      if (!returnsEarly(launch, index / LOCAL_SIZE)) {
        cases.get(launch.caseIndex).execute(workItem);
      }
      workItems.put(globalId, workItem);
    }
    return new Prediction(workItems, sharedValues);
  }

  private boolean returnsEarly(Launch launch, int groupId) {
    int phase = launch.caseIndex % EARLY_RETURN_PERIOD;
    return usesLocalMemory && (phase == groupId || phase == groupId + GROUP_COUNT);
  }

  private static String formatCaseHeader(int caseIndex) {
    return "if (case_index == " + caseIndex + ") {";
  }

  private List<Expression> listInputs() {
    Expression globalId = Expression.ofVariable("get_global_id(0)", ULONG);
    List<Expression> inputs =
        new ArrayList<>(
            List.of(
                globalId,
                globalId.castTo(INT),
                globalId.castTo(INT),
                Expression.ofVariable("get_global_size(0)", ULONG),
                Expression.ofVariable("n", INT),
                Expression.ofVariable("m", UINT),
                Expression.ofVariable("k", LONG)));
    if (usesLocalMemory) {
      inputs.add(Expression.ofVariable("get_local_id(0)", ULONG));
      inputs.add(Expression.ofVariable("get_group_id(0)", ULONG));
    }
    return inputs;
  }

  private List<KernelArray> listReadableArrays() {
    List<KernelArray> arrays =
        new ArrayList<>(
            List.of(KernelArray.FIRST, KernelArray.SECOND, KernelArray.TABLE, KernelArray.STACK));
    if (usesLocalMemory) {
      arrays.addAll(List.of(KernelArray.SCRATCH, KernelArray.TILE));
    }
    return arrays;
  }
}
