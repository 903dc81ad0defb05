package dev.cleat.internal.parallel;

import static dev.cleat.internal.ir.BinaryOperator.ADD;
import static dev.cleat.internal.ir.BinaryOperator.DIVIDE;
import static dev.cleat.internal.ir.BinaryOperator.MULTIPLY;
import static dev.cleat.internal.ir.BinaryOperator.SUBTRACT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.cleat.Buffer;
import dev.cleat.Device;
import dev.cleat.DeviceTestBase;
import dev.cleat.Range;
import dev.cleat.Step;
import dev.cleat.Type;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.Expression.WorkItem.Query;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.TestKernel;
import dev.cleat.internal.ir.codegen.GeneratedKernel;
import dev.cleat.internal.launch.ApiUnwrapper;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Launches of kernels in the IR: their arguments, ranges, transfers, programs and faults. */
class ParallelKernelTest extends DeviceTestBase {
  record Point(int x, float y) {}

  /** {@code y[i] = x[i] + n}. */
  private static final ParallelKernel ADD_KERNEL =
      compile(kernel -> {
        Array x = kernel.addArray("x", Type.INT);
        Array y = kernel.addArray("y", Type.INT);
        Expression i = kernel.getId(0);
        kernel.store(y, i, kernel.apply(ADD, kernel.load(x, i), kernel.addInt()));
      });

  /** {@code y[i] = 100 / x[i]}, with the division on line 2. */
  private static final ParallelKernel DIVIDE_KERNEL =
      compile(kernel -> {
        Array x = kernel.addArray("x", Type.INT);
        Array y = kernel.addArray("y", Type.INT);
        Expression i = kernel.getId(0);
        kernel.store(y, i, kernel.apply(DIVIDE, Constant.ofInt(100), kernel.load(x, i)));
      });

  @Test
  void oneProgramServesAllSizesOffsetsAndSlices() {
    int[] indices = IntStream.range(0, 1100).toArray();
    Buffer<int[]> x = cl.buffer(indices);
    for (int size : new int[] {0, 1024, 1021, 900}) {
      Buffer<int[]> y = cl.buffer(Type.INT, size + 2);
      ADD_KERNEL.run(cl, Range.of(size), x.slice(3, 1100), y.slice(1, size + 1), 7);
      int[] expected = new int[size + 2];
      Arrays.setAll(expected, i -> i >= 1 && i <= size ? i + 9 : 0);
      assertThat(y.read()).isEqualTo(expected);
    }
    ADD_KERNEL.run(cl, Range.between(100, 1100), x, x, 1);
    assertThat(x.slice(99, 102).read()).containsExactly(99, 101, 102);
    assertThat(listPrograms()).singleElement().asString().doesNotContain("fault");
  }

  @Test
  void kernelsThatDifferInNamesAndLiteralsShareAProgram() {
    float[] values = {1};
    for (float factor : new float[] {3, 5}) {
      compile(
              kernel -> {
                Array x = kernel.addArray("x" + factor, Type.FLOAT);
                Expression i = kernel.getId(0);
                kernel.store(
                    x, i, kernel.apply(MULTIPLY, kernel.load(x, i), Constant.ofFloat(factor)));
              })
          .run(cl, Range.of(1), (Object) values);
    }
    assertThat(values).containsExactly(15);
    assertThat(listPrograms()).hasSize(1);
  }

  @Test
  void onlyTheAccessedElementsOfArraysAreTransferred() {
    int[] x = IntStream.range(0, 2000).toArray();
    int[] y = new int[2000];
    Arrays.fill(y, -1);
    List<Step> steps = trace(() -> ADD_KERNEL.run(cl, Range.between(100, 1100), x, y, 1));
    assertThat(steps)
        .extracting(Step::kind)
        .containsExactly(Step.Kind.UPLOAD, Step.Kind.KERNEL, Step.Kind.DOWNLOAD);
    assertThat(steps.getFirst().bytes()).isEqualTo(4000);
    assertThat(steps.get(1).name()).isEqualTo("Sample.kernel");
    assertThat(List.of(y[99], y[100], y[1099], y[1100])).containsExactly(-1, 101, 1100, -1);

    ADD_KERNEL.run(cl, Range.between(100, 1100), x, x, 1);
    assertThat(List.of(x[99], x[100], x[1099], x[1100])).containsExactly(99, 101, 1100, 1100);
    assertThat(cl.memory().live()).isEmpty();
  }

  @Test
  void arraysOfRecordsAndCharactersHoldTheirResults() {
    ParallelKernel toPoints =
        compile(kernel -> {
          Array letters = kernel.addArray("letters", Type.USHORT);
          Array points = kernel.addArray("points", Type.struct(Point.class));
          Expression i = kernel.getId(0);
          Expression letter = kernel.load(letters, i);
          kernel.store(letters, i, kernel.apply(ADD, letter, 1));
          Expression index = kernel.apply(MULTIPLY, i, kernel.addInt());
          kernel.store(points, index, i, kernel.builder.cast(ScalarType.FLOAT, letter));
        });
    char[] letters = {'a', 'b'};
    var points = new Point[3];
    toPoints.run(cl, Range.of(2), letters, points, 1);
    assertThat(letters).containsExactly('b', 'c');
    assertThat(points).containsExactly(new Point(0, 'a'), new Point(1, 'b'), null);

    assertThatThrownBy(() -> toPoints.run(cl, Range.of(2), letters, points, 2))
        .isInstanceOf(NullPointerException.class)
        .hasMessageContaining("points has null at index 2");
    points[2] = points[0];
    toPoints.run(cl, Range.of(2), letters, points, 2);
    assertThat(points).containsExactly(new Point(0, 'b'), new Point(1, 'b'), new Point(1, 'c'));
  }

  @Test
  void aPredictedFaultIsThrownByTheLaunchWithTheSourceLine() {
    Buffer<int[]> x = cl.buffer(Type.INT, 1000);
    assertThatThrownBy(() -> ADD_KERNEL.run(cl, Range.of(1001), x, x, 1))
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessage(
            "Sample.kernel (Sample.java:1): work-item 1000 accesses x[1000], but x has length 1000.")
        .satisfies(
            e -> assertThat(e.getStackTrace()[0]).hasToString("Sample.kernel(Sample.java:1)"));
    ADD_KERNEL.run(cl, Range.of(1000), x, x, 1);
    assertThat(listPrograms().getLast()).doesNotContain("fault");
  }

  @Test
  void aFaultOnDataIsThrownByTheNextWaitAndLeavesArraysUnchanged() {
    Buffer<int[]> quotients = cl.buffer(Type.INT, 3);
    DIVIDE_KERNEL.run(cl, Range.of(3), cl.buffer(new int[] {1, 0, 0}), quotients);
    assertThatThrownBy(quotients::read)
        .isInstanceOf(ArithmeticException.class)
        .hasMessage("Sample.kernel (Sample.java:2): work-item 1 divides by zero.");

    int[] y = {7, 8, 9};
    assertThatThrownBy(() -> DIVIDE_KERNEL.run(cl, Range.of(3), new int[] {1, 0, 2}, y))
        .isInstanceOf(ArithmeticException.class);
    assertThat(y).containsExactly(7, 8, 9);
    DIVIDE_KERNEL.run(cl, Range.of(3), new int[] {1, 5, 2}, y);
    assertThat(y).containsExactly(100, 20, 50);
  }

  @Test
  void aSiteCanThrowAnError() {
    var site = new CheckSite("Sample.java:9", (subject, _, _) -> new AssertionError(subject));
    compile(kernel -> kernel.builder.check(Constant.FALSE, site)).run(cl, Range.of(1));
    assertThatThrownBy(cl::finish).isInstanceOf(AssertionError.class);
  }

  @Test
  void anInterruptStopsAnEndlessLoopAroundACountedOne() {
    assumeFalse(cl.device().kind() != Device.Kind.CPU, "a failure would hang a GPU");
    ParallelKernel endless =
        compile(kernel -> {
          Array x = kernel.addArray("x", Type.INT);
          Expression count = kernel.addInt();
          Expression i = kernel.getId(0);
          Consumer<Expression> square =
              k -> {
                Expression value = kernel.load(x, i);
                kernel.store(x, i, kernel.flatten(value, value, k));
              };
          kernel.emitPositiveLoop(
              count, MULTIPLY, 1, _ -> kernel.builder.emitCountedLoop(i, count, square));
        });
    Thread.currentThread().interrupt();
    try {
      assertThatThrownBy(() -> endless.run(cl, Range.of(1), new int[1], 1 << 26))
          .isInstanceOf(CancellationException.class);
    } finally {
      Thread.interrupted();
    }
  }

  @Test
  void aRangeOfThreeDimensionsHasOffsetsAndPrimeSizes() {
    var kernel = new TestKernel();
    Array counts = kernel.addArray("counts", Type.INT);
    Expression row = kernel.flatten(kernel.getId(2), Constant.ofInt(8), kernel.getId(1));
    Expression index = kernel.flatten(row, Constant.ofInt(40), kernel.getId(0));
    Expression width = kernel.query(Query.GLOBAL_SIZE, 0);
    kernel.store(counts, index, kernel.apply(ADD, kernel.load(counts, index), width));
    int[] actual = new int[40 * 8 * 4];
    ParallelKernel.compile(kernel.build(), 3, ScalarType.INT)
        .run(cl, Range.of(37, 7, 3).offset(3, 1, 1), (Object) actual);
    int[] expected = new int[actual.length];
    Arrays.setAll(expected, i -> i % 40 >= 3 && i / 40 % 8 >= 1 && i / 320 >= 1 ? 37 : 0);
    assertThat(actual).isEqualTo(expected);
  }

  @Test
  void onlyLongIndicesExceedTheRangeOfAnInt() {
    var kernel = new TestKernel();
    kernel.store(
        kernel.addArray("x", Type.LONG), Constant.ofInt(0), new WorkItem(Query.GLOBAL_ID, 0));
    long[] x = new long[1];
    Range range = Range.of(1).offset(1L << 31);
    ParallelKernel storeId = ParallelKernel.compile(kernel.build(), 1, ScalarType.LONG);
    storeId.run(cl, range, (Object) x);
    assertThat(x).containsExactly(1L << 31);
    assertThatThrownBy(() -> storeId.run(cl, range, (Object) new long[0]))
        .hasMessageContaining("work-item 2147483648 accesses x[0]");
    assertThatThrownBy(() -> ADD_KERNEL.run(cl, range, new int[1], new int[1], 0))
        .hasMessageContaining("takes int indices");
  }

  @Test
  void workGroupsExchangeValuesThroughLocalMemory() {
    ParallelKernel reverse =
        compile(kernel -> {
          Array x = kernel.addArray("x", Type.INT);
          Array tile =
              kernel.builder.addArrayParameter(
                  Array.Space.LOCAL, ElementLayout.of(ScalarType.INT), "tile");
          Expression lane = kernel.query(Query.LOCAL_ID, 0);
          kernel.store(tile, lane, kernel.load(x, kernel.getId(0)));
          kernel.emitBarrier();
          Expression mirrored = kernel.apply(SUBTRACT, Constant.ofInt(3), lane);
          kernel.store(x, kernel.getId(0), kernel.load(tile, mirrored));
        });
    int[] x = IntStream.range(0, 8).toArray();
    reverse.run(cl, Range.of(7).tiled(4), x, 4);
    assertThat(x).containsExactly(3, 2, 1, 0, 7, 6, 5, 4);
    assertThatThrownBy(() -> reverse.run(cl, Range.of(12).local(4), x, 4))
        .hasMessageContaining("work-item 8 accesses x[8]");
    assertThatThrownBy(() -> reverse.run(cl, Range.of(8).local(4), x, 1 << 28))
        .hasMessageContaining("bytes of local memory");
  }

  @Test
  void aDivergentBarrierIsRejectedWithItsLine() {
    assertThatThrownBy(() ->
            compile(kernel ->
                kernel.builder.emitIf(
                    kernel.isLess(kernel.getId(0), kernel.addInt()), kernel::emitBarrier)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("Sample.kernel (Sample.java:1): a work-item may not reach");
  }

  @Test
  void anArrayThatControlsABarrierMustNotBeWrittenUnderAnotherName() {
    ParallelKernel counted =
        compile(kernel -> {
          Constant zero = Constant.ofInt(0);
          Expression count = kernel.load(kernel.addArray("counts", Type.INT), zero);
          kernel.builder.emitCountedLoop(zero, count, _ -> kernel.emitBarrier());
          kernel.store(kernel.addArray("y", Type.INT), zero, kernel.getId(0));
        });
    int[] values = new int[1];
    assertThatThrownBy(() -> counted.run(cl, Range.of(4), values, values))
        .hasMessageEndingWith("because a barrier depends on its values.");
  }

  @Test
  void threadsUpdateSeparatePartsOfOneArray() {
    int[] values = new int[4096];
    IntStream.range(0, 64)
        .parallel()
        .forEach(
            part -> ADD_KERNEL.run(cl, Range.of(64).offset(64L * part), values, values, part + 1));
    assertThat(values).isEqualTo(IntStream.range(0, 4096).map(i -> (i / 64) + 1).toArray());
  }

  @Test
  void theCacheDropsTheLeastRecentlyUsedProgram() {
    ProgramCache cache = ProgramCache.of(ApiUnwrapper.get().unwrapContext(cl));
    for (int i = 0; i <= ProgramCache.MAX_PROGRAM_COUNT; i++) {
      for (String source : List.of("source 0", "source " + i)) {
        cache.getEntry(new GeneratedKernel(source, List.of(), false, false, false));
      }
    }
    assertThat(listPrograms())
        .hasSize(ProgramCache.MAX_PROGRAM_COUNT)
        .contains("source 0")
        .doesNotContain("source 1");
  }

  @Test
  void aContextDoesNotKeepAKernelsSitesReachable() {
    WeakReference<Object> reference = launchWithUserObject();
    System.gc();
    assertThat(reference.get()).isNull();
    assertThat(listPrograms()).hasSize(1);
  }

  /** Launches a kernel whose site refers to a new object, as it can to a class of the user. */
  private WeakReference<Object> launchWithUserObject() {
    Object userObject = new Object();
    var site = new CheckSite("Sample.java:1", (_, _, _) -> new AssertionError(userObject));
    compile(
            kernel -> {
              Expression value = kernel.load(kernel.addArray("x", Type.INT), kernel.getId(0));
              kernel.builder.check(kernel.isLess(value, Constant.ofInt(1)), site);
            })
        .run(cl, Range.of(1), (Object) new int[1]);
    return new WeakReference<>(userObject);
  }

  @Test
  void arraysThatExceedTheDeviceAreRejectedBeforeABuild() {
    for (Array.Space space : List.of(Array.Space.PRIVATE, Array.Space.LOCAL)) {
      ParallelKernel large =
          compile(kernel -> {
            Array array = kernel.createArray(space, 1 << 28);
            Expression i = kernel.getId(0);
            kernel.store(array, i, i);
            kernel.store(kernel.addArray("x", Type.INT), i, kernel.load(array, kernel.addInt()));
          });
      assertThatThrownBy(() -> large.run(cl, Range.of(1), new int[1], 0))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("needs 1073741824 bytes");
    }
    assertThat(listPrograms()).isEmpty();
  }

  @Test
  void unsuitableArgumentsAreRejectedByName() {
    Buffer<int[]> x = cl.buffer(Type.INT, 4);
    Range range = Range.of(1);
    assertThatThrownBy(() -> ADD_KERNEL.run(cl, range, x, cl.buffer(Type.FLOAT, 4), 0))
        .hasMessage("Sample.kernel: y is accessed with elements of type int, but is float[4].");
    assertThatThrownBy(() -> ADD_KERNEL.run(cl, range, new String[1], x, 0))
        .hasMessageContaining("x must be a buffer, or an array of primitives or records");
    assertThatThrownBy(() -> ADD_KERNEL.run(cl, range, x, null, 0))
        .isInstanceOf(NullPointerException.class);
    assertThatThrownBy(() -> ADD_KERNEL.run(cl, Range.of(1, 1), x, x, 0))
        .hasMessageContaining("takes 1 index");
    Buffer<int[]> misaligned = cl.buffer(Type.CHAR, 5).slice(1, 5).reinterpret(Type.INT);
    assertThatThrownBy(() -> ADD_KERNEL.run(cl, range, misaligned, x, 0))
        .hasMessageContaining("x must start on a multiple of 4 bytes");
    ParallelKernel convert =
        compile(kernel -> {
          Expression value = kernel.load(kernel.addArray("x", Type.INT), kernel.getId(0));
          Expression converted = kernel.builder.cast(ScalarType.FLOAT, value);
          kernel.store(kernel.addArray("y", Type.FLOAT), kernel.getId(0), converted);
        });
    assertThatThrownBy(() -> convert.run(cl, range, x, x.reinterpret(Type.FLOAT)))
        .hasMessageContaining("x must not overlap y, which the kernel writes");
    x.close();
    assertThatThrownBy(() -> ADD_KERNEL.run(cl, range, x, x, 0))
        .hasMessage("Sample.kernel: x is closed: int[4].");
  }

  private static ParallelKernel compile(Consumer<TestKernel> body) {
    var kernel = new TestKernel();
    body.accept(kernel);
    return ParallelKernel.compile(kernel.build(), 1, ScalarType.INT);
  }

  private List<String> listPrograms() {
    return ProgramCache.of(ApiUnwrapper.get().unwrapContext(cl)).listSources();
  }

  private List<Step> trace(Runnable body) {
    return ApiUnwrapper.get().unwrapContext(cl).getEngine().trace(body);
  }
}
