package dev.cleat.diagnose;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.DeviceTestBase;
import dev.cleat.Image2D;
import dev.cleat.Image2DArray;
import dev.cleat.Kernel;
import dev.cleat.Local;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.Step;
import dev.cleat.Type;
import dev.cleat.diagnose.Tuning.Trial;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class TunerTest extends DeviceTestBase {
  private static final String REVERSE_SOURCE =
      """
      kernel void reverse(global int* x, local int* tile) {
        size_t l = get_local_id(0), n = get_local_size(0), i = get_global_id(0);
        tile[n - 1 - l] = x[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[i] += tile[n - 1 - l];
      }\
      """;

  @Test
  void localSizesThatDivideTheRangeAreTriedOnCopies() {
    Buffer<int[]> x = cl.buffer(Type.INT, 192).fill(1);
    Kernel add = cl.kernel(ADD_SOURCE);
    Tuning tuning = Tuner.of(add, Range.of(192), x, 2).run();
    assertThat(tuning.trials())
        .allMatch(trial -> trial.problem().isEmpty())
        .isSortedAccordingTo((a, b) -> a.time().compareTo(b.time()))
        .map(trial -> trial.variant().local())
        .containsExactlyInAnyOrder(List.of(), List.of(16L), List.of(32L), List.of(64L));
    assertThat(x.read()).containsOnly(1);
    assertThat(cl.memory().live()).hasSize(1);
    assertThat(tuning.range().localSizes()).isEqualTo(tuning.best().variant().local());
    tuning.kernel().run(tuning.range(), x, 2);
    assertThat(x.read()).containsOnly(3);
    assertThat(tuning.toString())
        .containsPattern("auto .* 1.00x  as given")
        .contains("The best for add is the local size ");
  }

  @Test
  void groupsOf1024AreTriedEvenIfTheDriverReportsALowerKernelLimit() {
    assumeTrue(cl.device().maxGroupSize() >= 1024);
    Tuning tuning =
        Tuner.of(cl.kernel(ADD_SOURCE), Range.of(1024), cl.buffer(Type.INT, 1024), 2).run();
    assertThat(tuning.trials())
        .filteredOn(trial -> trial.problem().isEmpty())
        .map(trial -> trial.variant().local())
        .contains(List.of(512L), List.of(1024L));
  }

  @Test
  void largeIdenticalOutputsAreComparedWithoutDownloading() {
    Kernel kernel =
        cl.kernel(Source.of("kernel void k(global char* x) { x[0] = ONE; }").define("ONE", 1));
    Buffer<byte[]> x = cl.buffer(Type.CHAR, 1 << 21);
    long bytesForOneVariant =
        measureDownloadedBytes(Tuner.of(kernel, Range.of(1), x).define("ONE", "2 - 1"));
    long bytesForThreeVariants =
        measureDownloadedBytes(
            Tuner.of(kernel, Range.of(1), x).define("ONE", "2 - 1", "3 - 2", "4 - 3"));
    assertThat(bytesForThreeVariants - bytesForOneVariant).isBetween(1L, 100L);
  }

  private long measureDownloadedBytes(Tuner tuner) {
    return Profile.of(cl, tuner::run).totals().stream()
        .filter(total -> total.kind() == Step.Kind.DOWNLOAD)
        .mapToLong(Profile.Total::bytes)
        .sum();
  }

  @Test
  void variantWithWrongResultsOrABuildErrorCannotWin() {
    Source source =
        Source.of(
                """
                kernel void k(global float* x) {
                  size_t i = get_global_id(0) * STEP;
                #if STEP == 3
                #error three
                #endif
                  for (int j = 0; j < min(STEP, 2); j++) x[i + j] = x[i + j] * (1 + STEP * 1e-6f) + 1;
                }\
                """)
            .define("STEP", 1);
    Tuning tuning =
        Tuner.of(cl.kernel(source), Range.of(48).local(4), cl.buffer(Type.FLOAT, 48).fill(1))
            .define("STEP", 2, 3, 4)
            .range(defines -> Range.of(48 / (int) defines.get("STEP")).local(4))
            .run();
    Map<Object, String> problems =
        tuning.trials().stream()
            .collect(
                Collectors.toMap(
                    trial -> trial.variant().defines().getOrDefault("STEP", 1), Trial::problem));
    assertThat(problems)
        .isEqualTo(
            Map.of(1, "", 2, "", 3, "does not build: three", 4, "x[2] is 1.0, not 2.000001"));
    assertThat(tuning.best().problem()).isEmpty();
  }

  @Test
  void oneWrongByteOfALargeOutputIsFound() {
    int length = (1 << 20) + 21;
    Source source =
        Source.of("kernel void k(global char* x) { x[0] = 1; x[WRONG] = 1; }").define("WRONG", 0);
    Tuning tuning =
        Tuner.of(cl.kernel(source), Range.of(1), cl.buffer(Type.CHAR, length))
            .define("WRONG", "0 + 0", 70_001, length - 1)
            .run();
    assertThat(tuning.trials())
        .map(Tuning.Trial::problem)
        .containsExactlyInAnyOrder("", "", "x[70001] is 1, not 0", "x[1048596] is 1, not 0");
  }

  @Test
  void localMemoryArgumentCanDependOnTheLocalSize() {
    Kernel reverse = cl.kernel(REVERSE_SOURCE);
    Buffer<int[]> x = cl.buffer(Type.INT, 32).fill(1);
    Tuner.Varying tile = variant -> Local.of(Type.INT, variant.local().get(0));
    Tuning tuning = Tuner.of(reverse, Range.of(32).local(8), x, tile).local(16).local(5).run();
    assertThat(tuning.trials())
        .map(Trial::problem)
        .containsExactly(
            "", "", "The local size 5 does not divide the global size 32 in dimension 0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tuner.of(reverse, Range.of(32).local(8), x, Local.of(Type.INT, 8)).run())
        .withMessageContaining("could make it overrun");
  }

  @Test
  void structAndImageOutputsAreCompared() {
    Type<Object[]> body =
        Type.struct(
            "Body",
            List.of(new Type.Field("id", Type.INT, 0), new Type.Field("mass", Type.FLOAT, 0)),
            List::of,
            value -> ((List<?>) value).toArray());
    Source source =
        Source.of(
            """
            #ifndef MODE
            #define MODE 0
            #endif
            typedef struct { int id; float mass; } Body;
            kernel void k(global Body* b, write_only image2d_t out) {
              b[1].mass = MODE == 1 ? 1.000001f : 1;
              b[1].id = MODE == 2;
              write_imagef(out, (int2) (0, 0), (float4) (MODE == 3));
            }\
            """);
    Image2D<float[]> image =
        Image2D.create(cl, Image2D.Format.GRAY_FLOAT, 1, 1).write(new float[] {5});
    Tuning tuning =
        Tuner.of(cl.kernel(source), Range.of(1), cl.buffer(body, 2), image)
            .define("MODE", 1, 2, 3)
            .run();
    assertThat(tuning.trials())
        .map(Trial::problem)
        .containsExactly("", "", "b[1] is [1, 1.0], not [0, 1.0]", "out[0] is 1.0, not 0.0");
    assertThat(image.read()).containsExactly(5);
  }

  @Test
  void allLayersOfAnImageArrayAreComparedOnACopy() {
    assumeTrue(Image2DArray.supports(cl, Image2D.Format.GRAY_FLOAT), "no image arrays");
    Source source =
        Source.of(
                """
                kernel void k(write_only image2d_array_t out) {
                  write_imagef(out, (int4) (0, 0, 1, 0), (float4) MODE);
                }\
                """)
            .define("MODE", 1);
    Image2DArray<float[]> image = Image2DArray.create(cl, Image2D.Format.GRAY_FLOAT, 1, 1, 2);
    Tuning tuning = Tuner.of(cl.kernel(source), Range.of(1), image).define("MODE", 2).run();
    assertThat(tuning.trials()).map(Trial::problem).containsExactly("", "out[1] is 2.0, not 1.0");
    assertThat(image.read()).containsOnly(0);
  }

  @Test
  void toleranceIsRelativeToTheMedianOfEachStructField() {
    record Pair(float large, float small) {}
    Source source =
        Source.of(
            """
            typedef struct { float large, small; } Pair;
            kernel void k(global Pair* x) {
              size_t i = get_global_id(0);
              x[i] = i == 3 ? (Pair) {MODE == 1 ? 1e-9f : 0, MODE == 2 ? 1e-9f : 0} : (Pair) {1, 1e-8f};
            }\
            """);
    Tuning tuning =
        Tuner.of(
                cl.kernel(source.define("MODE", 0)),
                Range.of(8),
                cl.buffer(Type.struct(Pair.class), 8))
            .define("MODE", 1, 2)
            .run();
    assertThat(tuning.trials())
        .filteredOn(trial -> !trial.problem().isEmpty())
        .map(trial -> trial.variant().defines())
        .containsExactly(Map.of("MODE", 2));
  }

  @Test
  void writeToAConstParameterIsRejectedAndLeavesTheInputUnchanged() {
    Kernel kernel = cl.kernel("kernel void k(global const int* x) { *(global int*) x *= 2; }");
    Buffer<int[]> x = cl.buffer(new int[] {3});
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tuner.of(kernel, Range.of(1), x).run())
        .withMessageContaining("writes x, which it declares const");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tuner.of(kernel, Range.of(1), x.placement()).run());
    Source varying =
        Source.of(
            "kernel void k(global const int* x, global int* y) { *y = *x; if (M == 1) *(global int*) x = 0; }");
    Tuning tuning =
        Tuner.of(cl.kernel(varying.define("M", 0)), Range.of(1), x, cl.buffer(Type.INT, 1))
            .define("M", 1, 2)
            .run();
    assertThat(tuning.trials())
        .map(Trial::problem)
        .containsExactly("", "", "k writes x, which it declares const");
    assertThat(x.read()).containsExactly(3);
  }

  @Test
  void commentsAndIdentifiersAreNotMistakenForLocalMemory() {
    Kernel kernel =
        cl.kernel(
            """
            // a local copy of x[i], with no get_group_id
            kernel void k(global int* locals) {
              int local_sum[2] = {1, 2};
              locals[get_global_id(0)] = local_sum[get_global_id(0) % 2];
            }\
            """);
    assertThat(Tuner.of(kernel, Range.of(32), cl.buffer(Type.INT, 32)).run().trials()).hasSize(3);
  }

  @Test
  void invalidMacrosAndArgumentsAreRejected() {
    cl.sendWarningsTo(warning -> {});
    Kernel kernel =
        cl.kernel("#define N 1\nkernel void k(global int* x, global const int* y) { x[0] = N; }");
    Buffer<int[]> x = cl.buffer(Type.INT, 8);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tuner.of(kernel, Range.of(1), x, x).define("M", 1))
        .withMessageContaining("does not mention M");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tuner.of(kernel, Range.of(1), x, x).define("N", 2).run())
        .withMessageContaining("under #ifndef N");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tuner.of(kernel, Range.of(1), x, x.slice(0, 4)).run())
        .withMessageContaining("overlap");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tuner.of(kernel, Range.of(1), x).run())
        .withMessageContaining("takes 2 arguments");
  }

  @Test
  void outputCannotDependOnTheVariant() {
    Buffer<int[]> x = cl.buffer(Type.INT, 64);
    Tuner.Varying slice = variant -> x.slice(0, 32);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tuner.of(cl.kernel(ADD_SOURCE), Range.of(32), slice, 1).run())
        .withMessageContaining("cannot depend on the variant");
    assertThat(x.read()).containsOnly(0);
  }

  @Test
  void staleOutputsAndInvalidRangesDoNotLetAWrongVariantPass() {
    Kernel kernel =
        cl.kernel(
            Source.of("kernel void k(global int* x) { x[get_global_id(0) * STEP] = 7; }")
                .define("STEP", 1));
    Buffer<int[]> x = cl.buffer(Type.INT, 48);
    Tuner tuner =
        Tuner.of(kernel, Range.of(48), x)
            .define("STEP", 2, 8)
            .range(defines -> Range.of(48 / (int) defines.get("STEP")).local(4));
    assertThat(tuner.run().trials())
        .map(Trial::problem)
        .containsExactly(
            "",
            "x[1] is 0, not 7",
            "The local size 4 does not divide the global size 6 in dimension 0");
    kernel.run(Range.of(48), x);
    assertThatIllegalArgumentException()
        .isThrownBy(tuner::run)
        .withMessageContaining("fresh outputs");
  }

  @Test
  void varyingArgumentThatFailsWithoutALocalSizeIsExplained() {
    Kernel kernel = cl.kernel("kernel void tiles(local int* tile) {}");
    Tuner.Varying tile = variant -> Local.of(Type.INT, variant.local().get(0));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Tuner.of(kernel, Range.of(64), tile).run())
        .withMessageContaining("Give the range a local size");
  }
}
