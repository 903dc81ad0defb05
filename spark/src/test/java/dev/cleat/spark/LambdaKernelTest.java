package dev.cleat.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.Type;
import dev.cleat.array.Pipeline;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.junit.jupiter.api.Test;

class LambdaKernelTest extends ClusterTestBase {
  record Pair(int first, long second) implements Serializable {}

  @Test
  void executorsCompileALambdaWithItsCaptures() {
    int[] table = {10, 20, 30};
    Pair scale = new Pair(2, 1L << 40);
    JavaRDD<int[]> cached =
        getSpark().parallelize(List.of(new int[] {2, 0}, new int[0], new int[] {1}), 2).cache();
    JavaRDD<long[]> results =
        cached.mapPartitions(
            SparkKernel.ofLambda(
                Type.INT,
                Type.LONG,
                (x, y, i) -> y[i] = (table[x[i]++] * scale.second()) + x.length));
    for (int run = 0; run < 2; run++) {
      assertThat(results.collect())
          .containsExactly(
              new long[] {(30L << 40) + 2, (10L << 40) + 2},
              new long[0],
              new long[] {(20L << 40) + 1});
    }
  }

  @Test
  void aWorkItemCanCombineSeveralElementsIntoARecord() {
    ArrayFunction<int[], Pair[]> toPairs =
        SparkKernel.ofLambda(
            Type.INT,
            Type.struct(Pair.class),
            (x, y, i) -> y[i] = new Pair(x[2 * i], x[(2 * i) + 1]));
    assertThat(createRdd(1, 2, 3, 4).mapPartitions(toPairs.perItem(2, 1)).first())
        .containsExactly(new Pair(1, 2), new Pair(3, 4));
  }

  @Test
  void aFaultFailsTheJobWithItsSourceLine() {
    ArrayFunction<int[], int[]> divide =
        SparkKernel.ofLambda(Type.INT, Type.INT, (x, y, i) -> y[i] = 6 / x[i]);
    assertThatThrownBy(() -> createRdd(1, 0).mapPartitions(divide).collect())
        .hasRootCauseInstanceOf(ArithmeticException.class)
        .hasMessageContainingAll("LambdaKernelTest.java", "work-item 1 divides by zero");
  }

  @Test
  void aTaskCanRunAPipelineOfLambdas() {
    JavaRDD<Number> sums =
        createRdd(3, 4)
            .map(x -> Pipeline.of(TaskDevice.context().buffer(x)).mapInt(v -> v * v).sum());
    assertThat(sums.first()).isEqualTo(25L);
  }

  @Test
  void rejectsVectorTypes() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkKernel.ofLambda(Type.named("int2"), Type.INT, (_, y, i) -> y[i] = i))
        .withMessageContaining("int2");
  }

  private static JavaRDD<int[]> createRdd(int... array) {
    return getSpark().parallelize(List.of(array), 1);
  }
}
