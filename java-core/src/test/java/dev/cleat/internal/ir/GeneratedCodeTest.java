package dev.cleat.internal.ir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Buffer;
import dev.cleat.DeviceTestBase;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.Statement.Atomic;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Switch;
import dev.cleat.internal.ir.codegen.FunctionGenerator;
import dev.cleat.internal.ir.codegen.FunctionSignature;
import dev.cleat.internal.ir.pass.Passes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Runs generated control flow, signatures, atomics and faults on the device. */
class GeneratedCodeTest extends DeviceTestBase {
  private static final int FUNCTION_COUNT = 24;
  private static final int INPUT_COUNT = 49;
  private static final int GROUP_SIZE = 16;
  private static final Expression GLOBAL_ID = new WorkItem(WorkItem.Query.GLOBAL_ID, 0);
  private static final Expression LOCAL_ID = new WorkItem(WorkItem.Query.LOCAL_ID, 0);
  private static final Constant ZERO = Constant.ofInt(0);
  private static final Constant ONE = Constant.ofInt(1);

  record Particle(byte tag, float mass, long id) {}

  private final IrBuilder builder = new IrBuilder("test");

  @Test
  void randomControlFlowKeepsItsMeaning() {
    StringBuilder functions = new StringBuilder();
    StringBuilder calls = new StringBuilder();
    int[] expected = new int[FUNCTION_COUNT * INPUT_COUNT];
    boolean[] expectedFaults = new boolean[expected.length];
    for (int seed = 0; seed < FUNCTION_COUNT; seed++) {
      RandomFunction function = new RandomFunction(seed);
      FunctionSignature signature =
          new FunctionSignature("f" + seed, List.of(Type.INT, Type.INT), Type.INT);
      functions.append(generateFunction(function.getFunction(), signature));
      calls.append(
          "k = %s + i; out[k] = f%s(a, b, faults + 3 * k);\n".formatted(seed * INPUT_COUNT, seed));
      for (int input = 0; input < INPUT_COUNT; input++) {
        Integer result = function.computeResult((input / 7) - 3, (input % 7) - 3);
        expected[(seed * INPUT_COUNT) + input] = result == null ? 0 : result;
        expectedFaults[(seed * INPUT_COUNT) + input] = result == null;
      }
    }
    Buffer<int[]> out = cl.buffer(new int[expected.length]);
    Buffer<long[]> faults = cl.buffer(new long[3 * expected.length]);
    String kernel =
        """
        kernel void run(global int* out, global long* faults) {
          int i = get_global_id(0), a = i / 7 - 3, b = i % 7 - 3, k;
        """;
    buildKernel(functions + kernel + calls + "}").run(Range.of(INPUT_COUNT), out, faults);

    assertThat(out.read()).isEqualTo(expected);
    long[] records = faults.read();
    for (int index = 0; index < expected.length; index++) {
      assertThat(records[3 * index] != 0).as("fault %s", index).isEqualTo(expectedFaults[index]);
    }
  }

  @Test
  void functionsTakeStructsVectorsAndArrays() {
    Type<Particle[]> particle = Type.struct(Particle.class);
    Expression tag = builder.addParameter(ScalarType.BYTE, null);
    Expression mass = builder.addParameter(ScalarType.FLOAT, null);
    builder.addParameter(ScalarType.LONG, null);
    builder.addParameter(ScalarType.FLOAT, null);
    Expression lane = builder.addParameter(ScalarType.FLOAT, null);
    Array others = addBuffer(particle);
    Array halves = addBuffer(Type.HALF);
    builder.store(halves, ZERO, 0, builder.apply(BinaryOperator.MULTIPLY, mass, lane));
    Expression rounded = builder.load(halves, ZERO, 0);
    builder.emitReturn(List.of(tag, rounded, builder.load(others, ONE, 2)));
    String function =
        generateFunction(
            builder.build(ElementLayout.of(particle).getFieldTypes()).function(),
            new FunctionSignature("f", List.of(particle, Type.FLOAT.vector(2)), particle));
    Buffer<Particle[]> particles =
        cl.buffer(
            particle,
            new Particle[] {new Particle((byte) -3, 0.1f, 5), new Particle((byte) 1, 2, -9)});
    String kernel =
        """
        kernel void run(global Particle* p, global half* h) {
          p[0] = f(p[0], (float2)(1, 2), p, 2, h, 1, 0);
        }
        """;
    buildKernel(particle.declaration() + function + kernel)
        .run(Range.of(1), particles, cl.buffer(Type.HALF, 1));

    float half = Float.float16ToFloat(Float.floatToFloat16(0.2f));
    assertThat(particles.read()[0]).isEqualTo(new Particle((byte) -3, half, -9));
  }

  @Test
  void atomicsLoseNoUpdateAndPhiloxMatchesItsTestVector() {
    Array ints = addBuffer(Type.INT);
    Array floats = addBuffer(Type.FLOAT);
    Array longs = addBuffer(Type.LONG);
    Expression id = builder.cast(ScalarType.INT, GLOBAL_ID);
    Array counter = builder.createArray(Array.Space.PRIVATE, ints.layout(), 1, null);
    builder.clearArray(counter);
    builder.updateAtomically(Atomic.Operator.ADD, new Address(counter, ZERO, 0), id);
    builder.updateAtomically(
        Atomic.Operator.ADD, new Address(ints, ZERO, 0), builder.load(counter, ZERO, 0));
    builder.updateAtomically(Atomic.Operator.MAX, new Address(ints, ONE, 0), id);
    Expression real = builder.cast(ScalarType.FLOAT, id);
    builder.updateAtomically(Atomic.Operator.ADD, new Address(floats, ZERO, 0), real);
    builder.updateAtomically(Atomic.Operator.MAX, new Address(floats, ONE, 0), real);
    // The digits of pi, from the known-answer tests of Random123.
    Expression[] block = {
      Constant.ofLong(0x299f31d0_a4093822L),
      Constant.ofLong(0x85a308d3_243f6a88L),
      Constant.ofLong(0x03707344_13198a2eL)
    };
    builder.emitIf(
        builder.compare(Comparison.EQUAL, id, ZERO),
        () -> {
          builder.store(longs, ZERO, 0, builder.apply(MathFunction.PHILOX_LOW, block));
          builder.store(longs, ONE, 0, builder.apply(MathFunction.PHILOX_HIGH, block));
        });
    Buffer<int[]> intResults = cl.buffer(new int[2]);
    Buffer<float[]> floatResults = cl.buffer(new float[2]);
    Buffer<long[]> longResults = cl.buffer(new long[2]);
    runKernel(Range.of(1000), intResults, floatResults, longResults);

    assertThat(intResults.read()).containsExactly(499_500, 999);
    assertThat(floatResults.read()).containsExactly(499_500, 999);
    assertThat(longResults.read()).containsExactly(0x94fdcceb_d16cfe09L, 0x24126ea1_5001e420L);
  }

  @Test
  void faultedWorkItemReachesEachBarrierAndItsGroupLeavesAnEndlessLoop() {
    Array indices = addBuffer(Type.INT);
    Array output = addBuffer(Type.INT);
    Array remaining = builder.createArray(Array.Space.LOCAL, output.layout(), 1, null);
    Expression isFirst = builder.compare(Comparison.EQUAL, LOCAL_ID, Constant.ofLong(0));
    builder.emitIf(isFirst, () -> builder.store(remaining, ZERO, 0, Constant.ofInt(3)));
    Expression index = builder.load(indices, GLOBAL_ID, 0);
    // Only the first work-item of a group counts down, so its fault would make the loop endless.
    builder.emitLoop(label -> {
      builder.emitBarrier(false, "Test.java:1");
      Expression count = builder.load(remaining, ZERO, 0);
      builder.emitBarrier(false, "Test.java:1");
      builder.emitIf(
          builder.compare(Comparison.EQUAL, count, ZERO), () -> builder.emit(new Break(label)));
      builder.checkIndex(output, index, CheckSite.ofIndex("test", "output"));
      builder.store(
          output,
          index,
          0,
          builder.apply(BinaryOperator.ADD, builder.load(output, index, 0), count));
      builder.emitIf(
          isFirst,
          () ->
              builder.store(
                  remaining, ZERO, 0, builder.apply(BinaryOperator.SUBTRACT, count, ONE)));
    });
    builder.emitIf(isFirst, () -> builder.emitReturn(List.of()));
    builder.store(
        output,
        GLOBAL_ID,
        0,
        builder.apply(UnaryOperator.NEGATE, builder.load(output, GLOBAL_ID, 0)));
    int[] targets = IntStream.range(0, 2 * GROUP_SIZE).toArray();
    targets[GROUP_SIZE] = -5;
    Buffer<int[]> results = cl.buffer(new int[targets.length]);
    long[] fault =
        runKernel(Range.of(targets.length).local(GROUP_SIZE), cl.buffer(targets), results);

    // The two barriers have the first sites.
    assertThat(fault).containsExactly(3, -5, targets.length);
    assertThat(Arrays.copyOfRange(results.read(), 1, GROUP_SIZE)).containsOnly(-(3 + 2 + 1));
    assertThat(results.read()[0]).isEqualTo(3 + 2 + 1);
    assertThat(results.read()[GROUP_SIZE]).isZero();
  }

  @Test
  void divergentReturnsCanFollowAConditionalBarrier() {
    Array output = addBuffer(Type.INT);
    Array shared = builder.createArray(Array.Space.LOCAL, output.layout(), GROUP_SIZE, null);
    Expression limit = builder.addParameter(ScalarType.LONG, null);
    Expression id = builder.cast(ScalarType.INT, LOCAL_ID);
    Expression group = new WorkItem(WorkItem.Query.GROUP_ID, 0);
    emitReturnIf(builder.compare(Comparison.GREATER_OR_EQUAL, group, limit));
    builder.store(shared, id, 0, id);
    builder.emitBarrier(false, "Test.java:1");
    emitReturnIf(
        builder.compare(
            Comparison.EQUAL, builder.apply(BinaryOperator.REMAINDER, id, Constant.ofInt(3)), ONE));
    Expression neighbor = builder.load(shared, builder.apply(BinaryOperator.XOR, id, ONE), 0);
    builder.store(output, GLOBAL_ID, 0, neighbor);
    builder.emitCountedLoop(
        ZERO,
        neighbor,
        step -> emitReturnIf(builder.compare(Comparison.EQUAL, step, Constant.ofInt(7))));
    builder.updateAtomically(
        Atomic.Operator.ADD, new Address(output, GLOBAL_ID, 0), Constant.ofInt(100));
    Buffer<int[]> results = cl.buffer(new int[2 * GROUP_SIZE]);
    runKernel(Range.of(2 * GROUP_SIZE).local(GROUP_SIZE), results, 1L);

    int[] expected = new int[2 * GROUP_SIZE];
    for (int index = 0; index < GROUP_SIZE; index++) {
      expected[index] = index % 3 == 1 ? 0 : (index ^ 1) + (index < 8 ? 100 : 0);
    }
    assertThat(results.read()).isEqualTo(expected);
  }

  @Test
  void longChainsOfChecksAndBranchesAreObeyed() {
    int chainLength = 150;
    Array keys = addBuffer(Type.INT);
    Array output = addBuffer(Type.INT);
    Expression id = builder.cast(ScalarType.INT, GLOBAL_ID);
    Variable result = builder.evaluate(Constant.ofInt(-1), null);
    builder.emitBlock(label -> {
      for (int index = 0; index < chainLength; index++) {
        Constant position = Constant.ofInt(index);
        Expression key = builder.load(keys, position, 0);
        builder.check(
            builder.compare(Comparison.NOT_EQUAL, key, builder.apply(UnaryOperator.NOT, id)),
            CheckSite.ofDivision("test"));
        builder.emitIf(
            builder.compare(Comparison.EQUAL, key, id),
            () -> {
              builder.assign(result, position);
              builder.emit(new Break(label));
            });
      }
    });
    List<Switch.Case> cases = new ArrayList<>();
    for (int index = 0; index < chainLength; index++) {
      Constant position = Constant.ofInt(index);
      cases.add(
          new Switch.Case(
              List.of((long) index),
              builder.collect(
                  () -> builder.store(output, id, 0, builder.load(keys, position, 0)))));
    }
    builder.emit(new Switch(result, cases, List.of()));
    int[] expected = IntStream.range(0, chainLength).toArray();
    int[] keyValues = expected.clone();
    keyValues[chainLength - 1] = ~(chainLength - 1);
    expected[chainLength - 1] = 0;
    Buffer<int[]> results = cl.buffer(new int[chainLength]);
    long[] fault = runKernel(Range.of(chainLength), cl.buffer(keyValues), results);

    assertThat(results.read()).isEqualTo(expected);
    assertThat(fault[0]).isEqualTo(chainLength);
  }

  private void emitReturnIf(Expression condition) {
    builder.emitIf(condition, () -> builder.emitReturn(List.of()));
  }

  private Array addBuffer(Type<?> type) {
    return builder.addArrayParameter(Array.Space.GLOBAL, ElementLayout.of(type), null);
  }

  private long[] runKernel(Range range, Object... values) {
    return RecordingStrategy.runKernel(cl, builder.build(List.of()).function(), range, values);
  }

  private Kernel buildKernel(String text) {
    return cl.kernel(Source.of(text).withBoundsChecks(false));
  }

  private static String generateFunction(IrFunction function, FunctionSignature signature) {
    return FunctionGenerator.generate(
        Passes.optimize(function), signature, new RecordingStrategy());
  }
}
