package dev.cleat.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cleat.As;
import dev.cleat.Atomics;
import dev.cleat.Buffer;
import dev.cleat.DeviceTestBase;
import dev.cleat.KernelBody;
import dev.cleat.LocalMemory;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.WorkItem;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests that code which cannot run on a device is rejected, with its line and the reason. */
@Tag("driver-independent")
class RejectionTest extends DeviceTestBase {
  private record One() implements IntSupplier {
    @Override
    public int getAsInt() {
      return 1;
    }
  }

  private record Two() implements IntSupplier {
    @Override
    public int getAsInt() {
      return 2;
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Color(@As("float4") float[] channels) {}

  private final int[] out = new int[4];
  private int counter;

  @Test
  void rejectsStringsCollectionsAndOtherJdkObjects() {
    String text = "abc";
    List<Integer> list = List.of(1);
    Random random = new Random(1);
    assertRejected(
        i -> out[i] = text.charAt(i), "java.lang.String.charAt, but a device has no strings");
    assertRejected(i -> out[i] = ("" + i).length(), "no strings");
    assertRejected(
        i -> out[i] = list.get(i), "java.util.List.get, but a device has no collections");
    assertRejected(i -> out[i] = new ArrayList<Integer>().size(), "creates a java.util.ArrayList");
    assertRejected(i -> out[i] = random.nextInt(), "Use dev.cleat.Philox");
    assertRejected(
        i -> out[i] = (int) (10 * Math.random()), "calls java.lang.Math.random, which has no");
    assertRejected(i -> out[i] = (int) StrictMath.sin(i), "calls java.lang.StrictMath.sin");
    assertRejected(i -> System.out.println(i), "calls java.io.PrintStream.println");
    assertRejected(i -> out[i] = out.clone()[0], "clone");
    assertRejected(i -> out[i] = new One().hashCode(), "calls the generated method hashCode");
  }

  @Test
  void rejectsWhatNeedsAHeap() {
    IntUnaryOperator plain = x -> x;
    Color[] colors = {new Color(new float[4])};
    assertRejected(i -> colors[i].channels()[0] = 1, "whose records contain arrays");
    assertRejected(i -> counter += i, "writes the field RejectionTest.counter");
    assertRejected(i -> out[i] = (i < 1 ? new One() : new Two()).getAsInt(), "a One and a Two");
    assertRejected(i -> out[i] = plain.applyAsInt(i), "plain, whose bytecode cannot be found");
    assertRejected(
        i -> out[i] = new int[i].length, "computes the length of an array on the device");
    assertRejected(i -> out[i] = new One[2].length, "creates a One[]");
    assertRejected(i -> out[i] = new int[1 << 20].length, "creates arrays of 4194304 bytes");
  }

  @Test
  void rejectsMisusedIntrinsics() {
    Buffer<int[]> ints = cl.buffer(Type.UINT, 4);
    assertRejected(i -> ints.setFloat(i, 1), "a buffer of uint has the Java type int, not float");
    assertRejected(_ -> ints.fill(1), "calls Buffer.fill");
    assertRejected(i -> Atomics.getAndMax(ints, i, 1), "does not take a buffer of uint");
    assertRejected(i -> Atomics.getAndAdd(new int[1], i, 1), "updates a new array atomically");
    assertRejected(i -> out[i] = WorkItem.getLocalId(3), "passes the dimension 3");
    assertRejected(i -> LocalMemory.allocateInts(i), "must be a constant");
  }

  @Test
  void namesEachCallerOfTheRejectedMethod() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.parallelFor(Range.of(1), i -> out[i] = computeFactorial(i)))
        .withMessageMatching(
            "dev.cleat.lambda.RejectionTest.computeFactorial \\(RejectionTest.java:\\d+\\) cannot run"
                + " on a device: it calls computeFactorial recursively.*\n  called from .*lambda.*");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.parallelFor(Range.of(1), i -> out[i] = divideOrZero(i)))
        .withMessageContaining("has a try or synchronized statement");
  }

  @Test
  void rejectsAnExponentialCallGraph() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.generateSource(i -> out[i] = applyManyTimes(i)))
        .withMessageContaining("once its calls are inlined");
  }

  @Test
  void showsTheSourceWithTheNamesOfCaptures() {
    float scale = 2;
    float[] samples = new float[1];
    assertThat(cl.generateSource(i -> samples[i] *= scale))
        .contains("kernel void", "samples", "scale");
  }

  /** Expects an error at the caller's line, or at one of the next lines if the call is wrapped. */
  private void assertRejected(KernelBody.Int1D body, String reason) {
    int line = new Throwable().getStackTrace()[1].getLineNumber();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.parallelFor(Range.of(1), body))
        .withMessageMatching(
            "(?s).*RejectionTest.lambda.* \\(RejectionTest.java:(%s|%s)\\).*"
                .formatted(line, line + 1))
        .withMessageContaining(reason);
  }

  private static int computeFactorial(int n) {
    return n < 2 ? 1 : n * computeFactorial(n - 1);
  }

  private static int divideOrZero(int n) {
    try {
      return 1 / n;
    } catch (ArithmeticException _) {
      return 0;
    }
  }

  private static int applyManyTimes(int value) {
    IntUnaryOperator once = x -> x * 3;
    return repeat(
            repeat(repeat(repeat(repeat(repeat(repeat(repeat(repeat(repeat(repeat(once)))))))))))
        .applyAsInt(value);
  }

  private static IntUnaryOperator repeat(IntUnaryOperator f) {
    return x -> f.applyAsInt(f.applyAsInt(f.applyAsInt(f.applyAsInt(x))));
  }
}
