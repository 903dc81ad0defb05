package dev.cleat.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Atomics;
import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.KernelBody;
import dev.cleat.LocalMemory;
import dev.cleat.Range;
import dev.cleat.WorkItem;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DeviceGroupTest {
  private static final int GROUP_SIZE = 8;
  private static final int INTERRUPT_DELAY_MILLIS = 50;

  @AutoClose private static final Context FIRST = Context.open();
  @AutoClose private static final Context SECOND = Context.open();

  private final DeviceGroup devices = DeviceGroup.of(List.of(FIRST, SECOND));

  record Pair(int index, long length) {}

  @Test
  void givesTheResultsOfTheHostInTwoDimensions() {
    int[] input = IntStream.range(0, 40 * 30).toArray();
    int[][] expected = new int[30][2 * 40];
    int[][] actual = new int[30][2 * 40];
    Range range = Range.of(37, 28).offset(3, 2);
    for (int launch = 0; launch < 3; launch++) {
      KernelBody.runOnHost(range, createMirror(input, expected));
      devices.parallelFor(range, createMirror(input, actual));
    }
    assertThat(actual).isDeepEqualTo(expected);
    assertThat(List.of(FIRST, SECOND)).allMatch(context -> context.memory().peakBytes() > 0);
  }

  @Test
  void workGroupsAreThoseOfTheWholeRange() {
    int[] output = new int[10 * GROUP_SIZE];
    KernelBody.Int1D body =
        i -> {
          int[] shared = LocalMemory.allocateInts(GROUP_SIZE);
          shared[WorkItem.getLocalId(0)] = i;
          WorkItem.barrier();
          output[i] = shared[0] + (100 * WorkItem.getGroupId(0)) + WorkItem.getGroupCount(0);
        };
    assertThatIllegalArgumentException()
        .isThrownBy(() -> devices.parallelFor(Range.of(output.length), body))
        .withMessageContaining("needs a local size");
    devices.parallelFor(Range.of(output.length).local(GROUP_SIZE), body);
    assertThat(output)
        .isEqualTo(
            IntStream.range(0, output.length)
                .map(i -> ((GROUP_SIZE + 100) * (i / GROUP_SIZE)) + 10)
                .toArray());
  }

  @Test
  void fillsAnArrayOfRecords() {
    Pair[] pairs = new Pair[100];
    devices.parallelFor(Range.of(pairs.length), i -> pairs[i] = new Pair(i, pairs.length));
    assertThat(pairs)
        .containsExactlyElementsOf(
            IntStream.range(0, 100).mapToObj(i -> new Pair(i, 100)).toList());
  }

  @Test
  void aFailedPartitionLeavesAllArraysUnchanged() {
    int[] indices = IntStream.range(0, 100).toArray();
    int[] output = new int[100];
    KernelBody.Int1D scatter = i -> output[indices[i]] = 1;
    indices[99] = 3;
    assertThatIllegalArgumentException()
        .isThrownBy(() -> devices.parallelFor(Range.of(100), scatter))
        .withMessageContainingAll("DeviceGroupTest.java", "work-item 99", "[3]", "cannot be split");
    indices[99] = 100;
    assertThatThrownBy(() -> devices.parallelFor(Range.of(100), scatter))
        .isInstanceOf(ArrayIndexOutOfBoundsException.class)
        .hasMessageContaining("length 100");
    assertThat(output).containsOnly(0);
  }

  @Test
  void anEndlessLaunchCanBeInterrupted() {
    assumeTrue(FIRST.device().kind() == Device.Kind.CPU, "a failure would hang a GPU");
    assumeTrue(!FIRST.device().name().contains("llvmpipe"), "llvmpipe ends long loops itself");
    int[] links = {0, 1};
    int[] output = new int[2];
    KernelBody.Int1D followLinks =
        i -> {
          for (int node = i; node != 0; node = links[node]) {
            output[i]++;
          }
        };
    Thread caller = Thread.currentThread();
    CompletableFuture.delayedExecutor(INTERRUPT_DELAY_MILLIS, TimeUnit.MILLISECONDS)
        .execute(caller::interrupt);
    Throwable thrown = catchThrowable(() -> devices.parallelFor(Range.of(2), followLinks));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(thrown).isInstanceOf(CancellationException.class);
    assertThat(output).containsOnly(0);
  }

  @Test
  void rejectsWhatDevicesCannotShare() {
    int[] array = new int[4];
    int[] alias = array;
    Buffer<int[]> buffer = FIRST.buffer(array);
    assertRejected(i -> Atomics.getAndAdd(array, 0, i), "atomics");
    assertRejected(i -> array[i] = buffer.getInt(i), "is a buffer");
    assertRejected(i -> array[i] = alias[0], "another name");
    int[] longer = new int[5];
    assertRejected(i -> longer[i] = i, "multiple of 4");
  }

  private void assertRejected(KernelBody.Int1D body, String expectedReason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> devices.parallelFor(Range.of(4), body))
        .withMessageContainingAll("cannot be split", expectedReason);
  }

  private static KernelBody.Int2D createMirror(int[] input, int[][] output) {
    return (x, y) ->
        output[y][(2 * x) + 1] +=
            input[input.length - 1 - (y * 40) - x] + (int) WorkItem.getGlobalSize(1);
  }
}
