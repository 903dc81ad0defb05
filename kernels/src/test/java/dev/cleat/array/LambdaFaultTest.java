package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Device;
import dev.cleat.Type;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class LambdaFaultTest extends KernelVariantTestBase {
  private static final int INTERRUPT_DELAY_MILLIS = 50;

  /** Element 0 selects no fault, and each of 1 to 4 selects another. */
  private static int computeOrFail(int selector, int[] table) {
    if (selector == 4) {
      throw new IllegalStateException("selector was " + selector);
    }
    int quotient = 1 / (selector - 1);
    int sum = Math.addExact(Integer.MAX_VALUE, selector == 2 ? 1 : 0);
    return table[selector == 3 ? 9 : 0] + ((quotient + sum) & 1);
  }

  @Test
  void throwsTheExceptionAndTheLineOfTheHostForTheFirstElement() {
    int[] table = new int[2];
    for (int selector = 1; selector <= 4; selector++) {
      int[] selectors = new int[5000];
      Arrays.fill(selectors, 4000, 4002, 5 - selector);
      selectors[77] = selector;
      Throwable expected = catchThrowable(() -> computeOrFail(selectors[77], table));
      Throwable actual = catchThrowable(createPipeline(selectors, table)::sum);
      assertThat(actual).hasSameClassAs(expected);
      assertThat(findOwnLine(actual)).isEqualTo(findOwnLine(expected));
      assertThat(actual)
          .hasMessageContaining(
              List.of("element 77 divides", "int overflow", "[9]", "selector was 4")
                  .get(selector - 1));
    }
  }

  @Test
  void eachTerminalOperationThrows() {
    Pipeline<int[]> pipeline = createPipeline(new int[] {0, 3, 0}, new int[2]);
    Buffer<int[]> target = cl.buffer(new int[] {5, 6, 7});
    List<ThrowingCallable> operations =
        List.of(
            pipeline::toBuffer,
            pipeline.filterInt(v -> v > 0)::toBuffer,
            () -> pipeline.into(target),
            () -> pipeline.scan(Reducer.MAX),
            () -> pipeline.histogram(2));
    for (ThrowingCallable operation : operations) {
      assertThatThrownBy(operation)
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining("element 1 accesses");
    }
    assertThat(target.read()).containsExactly(5, 6, 7);
  }

  @Test
  void aReducerThrows() {
    Reducer exactSum = Reducer.ofInt(Math::addExact);
    Buffer<int[]> values = cl.buffer(new int[] {Integer.MAX_VALUE, 1});
    assertThat(Pipeline.of(values.slice(1, 2)).reduce(exactSum)).contains(1);
    List<ThrowingCallable> operations =
        List.of(
            () -> Pipeline.of(values).reduce(exactSum),
            () -> Pipeline.of(values).scan(exactSum),
            () -> Buffers.reduceByKey(cl.buffer(new int[2]), values, exactSum));
    for (ThrowingCallable operation : operations) {
      assertThatThrownBy(operation)
          .isInstanceOf(ArithmeticException.class)
          .hasMessageContaining("the reducer causes int overflow");
    }
  }

  @Test
  void anUnboundedLoopReportsFaultsAndCanBeInterrupted() {
    Fn followLinks = createLinkFollower(new int[] {0, 0, 2, 8});
    assertThat(Pipeline.of(cl.buffer(new int[] {1})).map(followLinks).sum()).isEqualTo(1L);
    assertThatThrownBy(() -> Pipeline.of(cl.buffer(new int[] {1, 3})).map(followLinks).sum())
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContainingAll("element 1 accesses", "[8]");
    assumeTrue(cl.device().kind() == Device.Kind.CPU, "a failure would hang a GPU");
    assumeTrue(!cl.device().name().contains("llvmpipe"), "llvmpipe ends long loops itself");
    Pipeline<?> endless = Pipeline.of(cl.buffer(new int[] {2})).map(followLinks);
    Thread caller = Thread.currentThread();
    CompletableFuture.delayedExecutor(INTERRUPT_DELAY_MILLIS, TimeUnit.MILLISECONDS)
        .execute(caller::interrupt);
    Throwable thrown = catchThrowable(endless::sum);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(thrown).isInstanceOf(CancellationException.class);
  }

  private static Fn createLinkFollower(int[] links) {
    return Fn.ofInt(start -> {
      int linkCount = 0;
      for (int node = start; node != 0; node = links[node]) {
        linkCount++;
      }
      return linkCount;
    });
  }

  private Pipeline<int[]> createPipeline(int[] selectors, int[] table) {
    return Pipeline.of(cl.buffer(Type.INT, selectors)).mapInt(v -> computeOrFail(v, table));
  }

  private static int findOwnLine(Throwable exception) {
    return Arrays.stream(exception.getStackTrace())
        .filter(frame -> frame.getClassName().equals(LambdaFaultTest.class.getName()))
        .findFirst()
        .orElseThrow()
        .getLineNumber();
  }
}
