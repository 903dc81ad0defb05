package dev.cleat.spark;

import static dev.cleat.spark.SparkKernel.Argument.INPUT;
import static dev.cleat.spark.SparkKernel.Argument.LENGTH;
import static dev.cleat.spark.SparkKernel.Argument.OUTPUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.Device;
import dev.cleat.Source;
import dev.cleat.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

class SparkKernelTest extends ClusterTestBase {
  private static final Source KERNELS =
      Source.of(
          """
          #define ID get_global_id(0)
          kernel void widen(long a, global const int* x, global long* y, int n) { y[ID] = a * x[ID] + n; }
          kernel void add(global int* x, int2 n) { x[ID] += n.x * n.y; }
          kernel void add_byte(global uchar* x) { x[ID]++; }
          kernel void look_up(global int* x, global const int* a, constant int* b) { x[ID] = a[x[ID]] + b[x[ID]]; }
          kernel void count(global int* x, global int* seen) { seen[0]++; }
          kernel void ends(global const int* x, global int2* y) { y[ID].x = x[3 * ID] - x[3 * ID + 2]; }
          """);

  private record Point(float x) {}

  @Test
  void mapsArraysOfAnyLengthInOrder() {
    Random random = new Random(1);
    List<int[]> arrays =
        IntStream.of(1, 0, 4096, 7, 100_003, 64).mapToObj(n -> random.ints(n).toArray()).toList();
    List<long[]> results =
        getSpark()
            .parallelize(arrays, 8)
            .mapPartitions(getKernel("widen").over(Type.INT, Type.LONG, 3, INPUT, OUTPUT, LENGTH))
            .collect();
    assertThat(results)
        .containsExactlyElementsOf(
            arrays.stream()
                .map(x -> Arrays.stream(x).mapToLong(v -> 3L * v + x.length).toArray())
                .toList());
  }

  @Test
  void inPlaceKernelDoesNotModifyCachedArraysOrArguments() {
    JavaRDD<int[]> cached = createSingleArrayRdd(1, 2).cache();
    int[] vector = {2, 5};
    JavaRDD<int[]> added = cached.mapPartitions(getKernel("add").inPlace(Type.INT, INPUT, vector));
    vector[0] = 0;
    for (int run = 0; run < 3; run++) {
      assertThat(added.first()).containsExactly(11, 12);
    }
  }

  @Test
  void coalescedTaskReleasesArgumentBuffersAfterEachPartition() {
    var lookUp = getKernel("look_up").inPlace(Type.INT, INPUT, new int[777], new int[1]);
    assertThat(
            getSpark()
                .parallelize(Collections.nCopies(5, new int[1]), 5)
                .mapPartitions(lookUp)
                .coalesce(1)
                .map(result ->
                    TaskDevice.context().memory().live().stream()
                        .filter(entry -> entry.label().equals("int[777]"))
                        .count())
                .collect())
        .containsExactly(1L, 1L, 1L, 1L, 1L);
  }

  @Test
  void arraysAndBroadcastsBecomeBuffers() {
    var lookUp =
        getKernel("look_up")
            .inPlace(Type.INT, INPUT, new int[] {10, 20}, getSpark().broadcast(new int[] {1, 2}));
    assertThat(createSingleArrayRdd(1, 0).mapPartitions(lookUp).first()).containsExactly(22, 11);
  }

  @Test
  void perItemSetsElementCountsAndOutputIsZeroed() {
    var ends = getKernel("ends").over(Type.INT, Type.INT, INPUT, OUTPUT).perItem(3, 2);
    assertThat(createSingleArrayRdd(9, 0, 1, 5, 0, 2).mapPartitions(ends).first())
        .containsExactly(8, 0, 3, 0);
    assertThatThrownBy(() -> createSingleArrayRdd(1, 2).mapPartitions(ends).count())
        .hasMessageContaining("takes 3 elements, but got int[2]");
  }

  @Test
  void aDatasetTakesTheSameFunction() {
    var session = SparkSession.builder().sparkContext(getSpark().sc()).getOrCreate();
    assertThat(
            session
                .createDataset(List.of(new byte[] {1, -1}), Encoders.BINARY())
                .mapPartitions(getKernel("add_byte").inPlace(Type.UCHAR, INPUT), Encoders.BINARY())
                .first())
        .containsExactly(2, 0);
  }

  @Test
  void includesDefinesAndOptionsAreSerializedWithTheKernel() throws IOException {
    Path header =
        Files.writeString(tempDirectory.resolve("a.h"), "#pragma once\nint f() { return A; }");
    Path file =
        Files.writeString(
            tempDirectory.resolve("a \"$1\".cl"),
            """
            #include "a.h"
            #include "a.h"
            kernel void put(global int* x) { x[0] = f() + B + g(); }\
            """);
    SparkKernel put =
        SparkKernel.of(
            Source.file(file).define("A", 1).options("-DB=20").prelude("g", "#define g() 300"));
    Files.delete(header);
    Files.delete(file);
    assertThat(createSingleArrayRdd(0).mapPartitions(put.inPlace(Type.INT, INPUT)).first())
        .containsExactly(321);
  }

  @Test
  void buildErrorNamesSourceLocation() {
    Source source = Source.of("\nkernel void f(global int* x) { x[0] = radius; }", "blur.clj", 40);
    // NVIDIA's compiler ignores #line, and counts the lines of the whole text.
    String expectedLocation =
        Device.preferred().computeCapability() > 0 ? "blur.clj:" : "blur.clj:41:";
    assertThatThrownBy(() ->
            createSingleArrayRdd(0)
                .mapPartitions(SparkKernel.of(source).inPlace(Type.INT, INPUT))
                .count())
        .hasMessageContainingAll("does not build", expectedLocation, "radius");
  }

  @Test
  void signatureMismatchFailsTheJob() {
    assertThatThrownBy(() ->
            createSingleArrayRdd(0)
                .mapPartitions(getKernel("add_byte").inPlace(Type.INT, INPUT))
                .count())
        .hasMessageContaining("needs a uchar buffer, but got int[1]");
    var count = getKernel("count").inPlace(Type.INT, INPUT, new int[1]);
    assertThatThrownBy(() -> createSingleArrayRdd(0).mapPartitions(count).count())
        .hasMessageContaining("argument 2 (seen) is an array that all launches share");
  }

  @Test
  void unserializableArgumentsAndSourcesAreRejectedOnTheDriver() {
    SparkKernel add = getKernel("add");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> add.inPlace(Type.INT, INPUT, "two"))
        .withMessageContaining("Argument 2 cannot be sent to executors: it is a java.lang.String");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> add.over(Type.INT, Type.INT, INPUT))
        .withMessageContaining("must contain INPUT, and OUTPUT");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> add.inPlace(Type.INT, INPUT).perItem(1, 2))
        .withMessageContaining("got 1 and 2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> add.inPlace(Type.struct(Point.class), INPUT))
        .withMessageContaining("the struct Point");
    for (Source source : List.of(Source.of("#include HEADER"), KERNELS.editPtx(ptx -> ptx))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> SparkKernel.of(source))
          .withMessageContaining("cannot be sent to executors");
    }
  }

  private static SparkKernel getKernel(String name) {
    return SparkKernel.of(KERNELS, name);
  }

  private static JavaRDD<int[]> createSingleArrayRdd(int... array) {
    return getSpark().parallelize(List.of(array), 1);
  }
}
