package dev.cleat.internal.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.DeviceTestBase;
import dev.cleat.Range;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.pass.Passes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Compares each operation with Java on edge values, on the device and in constant folding. */
class OperationTest extends DeviceTestBase {
  private static final ElementLayout LONGS = ElementLayout.of(ScalarType.LONG);
  private static final int MAX_REPORTED_COUNT = 2;

  private final Map<String, List<String>> mismatchesByCase = new TreeMap<>();
  private Set<String> flushingCaseNames = Set.of();

  @Test
  void integerOperationsMatchJava() {
    assertDeviceMatches(Arrays.stream(ScalarType.values()).filter(ScalarType::isInteger).toList());
  }

  @Test
  void floatOperationsMatchJava() {
    // OpenCL lets a device flush subnormal floats, as these functions do on rusticl.
    if (cl.device().platform().name().equals("rusticl")) {
      flushingCaseNames = Set.of("FMA", "IEEE_REMAINDER", "scalb");
    }
    assertDeviceMatches(List.of(ScalarType.FLOAT));
  }

  @Test
  void doubleOperationsMatchJava() {
    assumeTrue(cl.device().extensions().contains("cl_khr_fp64"), "no fp64");
    assertDeviceMatches(List.of(ScalarType.DOUBLE));
  }

  @Test
  @Tag("driver-independent")
  void foldedConstantsMatchJava() {
    for (ScalarType type : ScalarType.values()) {
      if (type != ScalarType.BOOL) {
        OperationCases.listCases(type).forEach(operation -> compareFolded(type, operation));
      }
    }
    assertThat(mismatchesByCase).isEmpty();
  }

  private void compareFolded(ScalarType type, OperationCases.Case operation) {
    long[] values = OperationCases.listEdgeValues(type);
    List<Expression> nodes = new ArrayList<>();
    for (long a : values) {
      for (long b : values) {
        nodes.add(operation.factory().apply(new Constant(type, a), new Constant(type, b)));
      }
    }
    IrBuilder builder = new IrBuilder("fold");
    builder.emitReturn(nodes);
    IrFunction function = builder.build(nodes.stream().map(Expression::type).toList()).function();
    List<Expression> results = Passes.optimize(function).body().getFirst().getExpressions();
    for (int index = 0; index < results.size(); index++) {
      if (results.get(index) instanceof Constant actual) {
        compare(
            type, operation, values[index / values.length], values[index % values.length], actual);
      }
    }
  }

  /** Runs one kernel, in which each work-item applies each operation to one pair of each type. */
  private void assertDeviceMatches(List<ScalarType> types) {
    int valueCount =
        types.stream()
            .mapToInt(type -> OperationCases.listEdgeValues(type).length)
            .max()
            .orElseThrow();
    int pairCount = valueCount * valueCount;
    long[] inputs = new long[2 * types.size() * pairCount];
    IrBuilder builder = new IrBuilder("operations");
    Array input = builder.addArrayParameter(Array.Space.GLOBAL, LONGS, "input");
    Array output = builder.addArrayParameter(Array.Space.GLOBAL, LONGS, "output");
    int inputRow = 0;
    int outputRow = 0;
    for (ScalarType type : types) {
      long[] values = OperationCases.listEdgeValues(type);
      for (int pair = 0; pair < pairCount; pair++) {
        inputs[(inputRow * pairCount) + pair] = values[(pair / valueCount) % values.length];
        inputs[((inputRow + 1) * pairCount) + pair] = values[(pair % valueCount) % values.length];
      }
      Expression a =
          decode(builder, type, builder.load(input, createIndex(inputRow++, pairCount), 0));
      Expression b =
          decode(builder, type, builder.load(input, createIndex(inputRow++, pairCount), 0));
      for (OperationCases.Case operation : OperationCases.listCases(type)) {
        Expression result = encode(builder, operation.factory().apply(a, b));
        builder.store(output, createIndex(outputRow++, pairCount), 0, result);
      }
    }
    Buffer<long[]> outputBuffer = cl.buffer(new long[outputRow * pairCount]);
    RecordingStrategy.runKernel(
        cl,
        builder.build(List.of()).function(),
        Range.of(pairCount),
        cl.buffer(inputs),
        outputBuffer);
    compareOutputs(types, pairCount, inputs, outputBuffer.read());
    assertThat(mismatchesByCase).isEmpty();
  }

  private void compareOutputs(
      List<ScalarType> types, int pairCount, long[] inputs, long[] outputs) {
    int outputIndex = 0;
    for (ScalarType type : types) {
      int start = 2 * types.indexOf(type) * pairCount;
      Constant zero = new Constant(type, 0);
      for (OperationCases.Case operation : OperationCases.listCases(type)) {
        ScalarType resultType = operation.factory().apply(zero, zero).type();
        for (int index = start; index < start + pairCount; index++) {
          Constant actual = new Constant(resultType, outputs[outputIndex++]);
          compare(type, operation, inputs[index], inputs[index + pairCount], actual);
        }
      }
    }
  }

  private void compare(
      ScalarType type, OperationCases.Case operation, long a, long b, Constant actual) {
    long reference = operation.reference().applyAsLong(a, b);
    Constant expected = new Constant(actual.type(), reference);
    long error = expected.bits() - actual.bits();
    boolean matches =
        (actual.type().isFloatingPoint() && Double.isNaN(expected.toDouble()))
            ? Double.isNaN(actual.toDouble())
            : error >= -operation.maxUlpError() && error <= operation.maxUlpError();
    boolean mayFlush =
        flushingCaseNames.contains(operation.name())
            && (isSubnormal(a) || isSubnormal(b) || isSubnormal(reference));
    if (!matches && !mayFlush && reference != OperationCases.UNSPECIFIED) {
      List<String> mismatches =
          mismatchesByCase.computeIfAbsent(type + " " + operation.name(), _ -> new ArrayList<>());
      if (mismatches.size() < MAX_REPORTED_COUNT) {
        mismatches.add("(%x, %x) gave %x, not %x".formatted(a, b, actual.bits(), expected.bits()));
      }
    }
  }

  private static boolean isSubnormal(long bits) {
    float magnitude = Math.abs(Float.intBitsToFloat((int) bits));
    return magnitude > 0 && magnitude < Float.MIN_NORMAL;
  }

  private static Expression createIndex(int row, int rowLength) {
    return new Binary(
        BinaryOperator.ADD,
        new WorkItem(WorkItem.Query.GLOBAL_ID, 0),
        Constant.ofLong((long) row * rowLength));
  }

  private static Expression decode(IrBuilder builder, ScalarType type, Expression bits) {
    return builder.convert(Convert.Mode.BIT_CAST, type, builder.cast(type.toUnsigned(), bits));
  }

  private static Expression encode(IrBuilder builder, Expression value) {
    ScalarType type = value.type();
    return builder.cast(
        ScalarType.LONG,
        type.isFloatingPoint()
            ? builder.convert(Convert.Mode.BIT_CAST, type.toSigned(), value)
            : value);
  }
}
