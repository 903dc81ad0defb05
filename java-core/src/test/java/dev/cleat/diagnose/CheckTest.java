package dev.cleat.diagnose;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.ChildJvm;
import dev.cleat.CleatException;
import dev.cleat.Context;
import dev.cleat.DeviceTestBase;
import dev.cleat.Diagnostic;
import dev.cleat.Image2D;
import dev.cleat.Image2DArray;
import dev.cleat.Image3D;
import dev.cleat.Kernel;
import dev.cleat.Local;
import dev.cleat.Range;
import dev.cleat.Sampler;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.diagnose.Finding.Kind;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The faulty kernels here are built on the device, but run only under Oclgrind. */
@Tag("driver-independent")
class CheckTest extends DeviceTestBase {
  record Body(byte tag, float mass) {}

  record Pair(int a, int b) {}

  @Test
  void missingOclgrindReportsHowToInstallIt() throws Exception {
    String path = System.getenv("PATH");
    assertThat(
            new ChildJvm(WithoutOclgrind.class)
                .withEnvironmentVariable("PATH", path.replaceAll("[^:]*bin/?(?=:|$)", "none"))
                .awaitOutput())
        .contains("sudo apt-get install oclgrind");
  }

  @Test
  void invalidArgumentsAndOversizedBuffersAreRejected() {
    Kernel add = cl.kernel(ADD_SOURCE);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Check.of(add, Range.of(1), cl.buffer(Type.FLOAT, 1), 1))
        .withMessageContaining("needs an int buffer");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Check.of(add, Range.of(1), cl.buffer(Type.INT, 17 << 20), 1))
        .withMessageContaining("64.0 MiB");
  }

  @Nested
  class UnderOclgrind {
    @BeforeEach
    void assumeOclgrindInstalled() {
      assumeTrue(Check.isAvailable(), "no Oclgrind");
    }

    @Test
    void outOfBoundsAccessesReportParameterLineAndWorkItemAndLeaveBuffersUnchanged() {
      Kernel kernel =
          cl.kernel(
              Source.of(
                  """
                  int left(global const int* x, long i) { return x[i - 1]; }
                  kernel void k(global const int* x, global int2* y) {
                    long i = get_global_id(0);
                    y[i + 1] = left(x, i);
                    int table[4] = {1, 2, 3, 4};
                    if (i == 2) y[3].x = table[i + 2];
                    if (i == 3) *(global int*) 0x123400000000000L = 1;
                  }\
                  """,
                  "k.cl",
                  10));
      Buffer<int[]> y = cl.buffer(Type.INT, 1024).fill(7);
      Check check = Check.of(kernel, Range.of(8), cl.buffer(Type.INT, 8), y.slice(0, 16));
      assertThat(check.findings())
          .extracting(
              finding -> finding.place().line(),
              Finding::workItem,
              finding -> finding.place().message())
          .containsExactlyInAnyOrder(
              tuple(10, List.of(0L), "out of bounds: work-item 0 reads x[-1], but its length is 8"),
              tuple(
                  15, List.of(2L), "out of bounds: work-item 2 uses the index 4 in an array of 4"),
              tuple(16, List.of(3L), "out of bounds: work-item 3 writes outside its global memory"),
              tuple(
                  13, List.of(7L), "out of bounds: work-item 7 writes y[8], but its length is 8"));
      assertThat(check.toString())
          .contains("k.cl:13:", "y[i + 1] = left(x, i);")
          .endsWith(": 4 faults.");
      assertThat(y.read()).containsOnly(7);
    }

    @Test
    void racesUninitializedValuesAndDivergenceAreFound() {
      Kernel kernel =
          cl.kernel(
              """
              kernel void k(global int* x, global const int* alias, local int* uninitialized) {
                int i = get_global_id(0), j = get_global_id(1);
                if (j == 6) x[i] = i + 1;
                if (j == 7 && i == 13) x[32] = alias[10];
                if (i == 11 && j == 7 && uninitialized[0] > 0) x[33] = 1;
                if (i < 12) barrier(CLK_LOCAL_MEM_FENCE);
              }\
              """);
      Buffer<int[]> x = cl.buffer(Type.INT, 64);
      Check check =
          Check.of(kernel, Range.of(4, 2).offset(10, 6).local(4, 2), x, x, Local.of(Type.INT, 1));
      assertThat(check.findings())
          .extracting(Finding::kind)
          .containsExactly(Kind.RACE, Kind.UNINITIALIZED, Kind.DIVERGENCE);
      Finding race = check.findings().get(0);
      assertThat(List.of(race.place().line(), race.other().place().line()))
          .containsExactlyInAnyOrder(3, 4);
      assertThat(List.of(race.workItem(), race.other().workItem()))
          .containsExactlyInAnyOrder(List.of(10L, 6L), List.of(13L, 7L));
      assertThat(check.findings().subList(1, 3))
          .extracting(finding -> finding.place().line(), Finding::workItem)
          .containsExactly(tuple(5, List.of(11L, 7L)), tuple(6, List.of(10L, 6L)));
      assertThat(check.toString()).contains("x[10]", "only 4 of 8");
    }

    @Test
    void correctKernelIsCleanAndReceivesItsArguments() {
      Kernel kernel =
          cl.kernel(
              Source.of(
                      """
                      typedef struct { char tag; float mass; } Body;
                      kernel void k(global Body* bodies, global float3* v, constant int* c, local int* t,
                                    Body b, short2 s, char n, global int* count) {
                        int i = get_global_id(0), l = get_local_id(0);
                        t[l] = c[1];
                        barrier(CLK_LOCAL_MEM_FENCE);
                        Body private_body; private_body.tag = 1; private_body.mass = t[3 - l];
                        bodies[i] = private_body;
                        float3 p; p.x = 1; p.y = 2; p.z = length(v[i]);
                        v[i] = p;
                        v[i] = -1.5f;
                        struct Point { float3 position; } point;
                        point.position = p;
                        ((global struct Point*) v)[i] = point;
                        atomic_inc(count);
                        printf("%d\\n", i);
                        if (private_body.mass + b.mass + s.y + n != EXPECTED) count[99] = 0;
                      }\
                      """)
                  .define("EXPECTED", 5 + 0.5f + 20 - 3));
      Check check =
          Check.of(
              kernel,
              Range.of(8).local(4),
              cl.buffer(Type.struct(Body.class), 8),
              cl.buffer(Type.FLOAT.vector(3), 8),
              cl.buffer(new int[] {4, 5}),
              Local.of(Type.INT, 4),
              new Body((byte) 1, 0.5f),
              List.of(10, 20),
              -3,
              cl.buffer(Type.INT, 1));
      assertThat(check).hasToString("k over 8 in groups of 4: no faults.").matches(Check::isClean);
    }

    @Test
    void failureOfTheUninitializedCheckNeitherAddsNorHidesFaults() {
      Kernel kernel =
          cl.kernel(
              "kernel void k(global float* x) { float c; x[0] = sincos(x[0], &c); x[1] = c; }");
      Check check = Check.of(kernel, Range.of(1), cl.buffer(Type.FLOAT, 1));
      assertThat(check.findings()).singleElement().asString().contains("writes x[1]");
    }

    @Test
    void imagesAndSamplersAreReplayed() {
      Kernel kernel =
          cl.kernel(
              """
              kernel void k(read_only image2d_t image, sampler_t sampler, global int* x) {
                x[(int) read_imagef(image, sampler, (float2) (9, 0.5f)).x] = 1;
              }\
              """);
      Check check =
          Check.of(
              kernel,
              Range.of(1),
              Image2D.create(cl, Image2D.Format.GRAY_FLOAT, 2, 1).write(new float[] {100, 200}),
              new Sampler(Sampler.Filter.NEAREST, Sampler.Edge.CLAMP, false),
              cl.buffer(Type.INT, 1));
      assertThat(check.findings())
          .singleElement()
          .asString()
          .contains("writes x[200], but its length is 1");
    }

    @Test
    void outOfBoundsPixelReadsAndWritesAreFound() {
      Kernel kernel =
          cl.kernel(
              """
              constant sampler_t EDGE = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
              kernel void k(read_only image2d_t from, write_only image2d_t to) {
                int2 position = (int2) (get_global_id(0), get_global_id(1));
                float4 v = read_imagef(from, (int2) {position.x, position.y - 1});
                write_imagef(to, (int2) {position.x, position.y}, v + read_imagef(from, EDGE, (int2) {-1, 9}));
              }\
              """);
      Check check =
          Check.of(
              kernel,
              Range.of(5, 3),
              Image2D.create(cl, Image2D.Format.GRAY_FLOAT, 5, 2),
              Image2D.create(cl, Image2D.Format.GRAY_FLOAT, 4, 4));
      assertThat(check.findings())
          .extracting(finding -> finding.place().line(), Finding::workItem, Finding::workItems)
          .containsExactly(tuple(4, List.of(0L, 0L), 5L), tuple(5, List.of(4L, 0L), 3L));
      assertThat(check.toString())
          .contains("reads a pixel outside its image", "writes a pixel outside its image");
    }

    @Test
    void slicesAndLayersAreReplayedAndChecked() {
      Kernel kernel =
          cl.kernel(
              """
              kernel void k(read_only image3d_t from, write_only image2d_array_t to, global int* x) {
                int4 position = (int4) (0, 0, (int) get_global_id(0), 9);
                uint4 v = read_imageui(from, position);
                write_imageui(to, position, v);
                if (position.z == 1) x[v.x] = 1;
              }\
              """);
      Check check =
          Check.of(
              kernel,
              Range.of(4),
              Image3D.create(cl, Image2D.Format.GRAY_UINT16, 1, 1, 3)
                  .write(new short[] {0, 300, 0}),
              Image2DArray.create(cl, Image2D.Format.GRAY_UINT16, 1, 1, 2),
              cl.buffer(Type.INT, 1));
      assertThat(check.findings())
          .extracting(finding -> finding.place().line(), Finding::workItem)
          .containsExactlyInAnyOrder(
              tuple(3, List.of(3L)), tuple(4, List.of(2L)), tuple(5, List.of(1L)));
      assertThat(check.toString()).contains("writes x[300]");
    }

    @Test
    void overlappingArgumentsAreCheckedForBothBoundsAndRaces() {
      Kernel kernel =
          cl.kernel(
              """
              kernel void k(global const int* x, global int* y) {
                int i = get_global_id(0);
                /* é😀 */ int v = x[i + 1];
                y[i] = v + 1;
              }\
              """);
      Buffer<int[]> parent = cl.buffer(Type.INT, 512);
      Check check =
          Check.within(
              ChronoUnit.FOREVER.getDuration(),
              kernel,
              Range.of(8),
              parent.slice(0, 8),
              parent.slice(0, 256));
      assertThat(check.findings())
          .extracting(Finding::kind)
          .containsExactly(Kind.OUT_OF_BOUNDS, Kind.RACE);
      Diagnostic location = check.findings().get(0).place();
      assertThat(location.message()).endsWith("reads x[8], but its length is 8");
      assertThat(location.sourceLine().substring(location.column() - 1)).isEqualTo("x[i + 1];");
    }

    @Test
    void threeLaneVectorOutsideAStructDoesNotHideAnUninitializedField() {
      Kernel kernel =
          cl.kernel(
              """
              typedef struct { int a; int b; } Pair; // print3
              kernel void k(global Pair* y, global float* x, float3 g) {
                Pair s; s.a = 1; y[0] = s;
                x[0] = vload4(1, x).x;
              }\
              """);
      Check check =
          Check.of(
              kernel,
              Range.of(1),
              cl.buffer(Type.struct(Pair.class), 1),
              cl.buffer(Type.FLOAT, 6),
              List.of(1, 2, 3));
      assertThat(check.toString())
          .contains(
              "stores a value that was never set",
              "reads 4 elements from x[4], but its length is 6");
    }

    @Test
    void infiniteLoopTimesOutAndTheChildIsKilled() {
      Kernel kernel = cl.kernel("kernel void k(volatile global int* x) { while (x[0] == 0) {} }");
      Check check =
          Check.within(Duration.ofSeconds(3), kernel, Range.of(1), cl.buffer(Type.INT, 1));
      assertThat(check.isComplete()).isFalse();
      assertThat(check.obstacle()).contains("stopped after 3.00 s", "infinite loop");
      assertThat(ProcessHandle.current().children()).isEmpty();
    }

    @Test
    void largeRangeIsCheckedOnItsFirstAndLastGroupAndThenInFull() {
      Kernel kernel =
          cl.kernel(
              """
              kernel void k(global int* x) {
                size_t i = get_global_id(0);
                if (i == 1000) x[-1] = 1; else x[i] = 1;
              }\
              """);
      Check check = Check.of(kernel, Range.of(20_000).local(100), cl.buffer(Type.INT, 19_999));
      assertThat(check.findings())
          .extracting(Finding::workItem)
          .containsExactly(List.of(1000L), List.of(19_999L));
      assertThat(check.findings()).allMatch(finding -> finding.workItems() == 1);
    }

    @Test
    void buildErrorUnderOclgrindIsReportedWithItsLine() {
      assumeTrue(!cl.device().name().contains("Oclgrind"), "the device is Oclgrind");
      Kernel kernel =
          cl.kernel(
              "kernel void k(int n) {\n#if defined(__SPIR__) && __OPENCL_VERSION__ < 300\nnot here;\n#endif\n}");
      assertThatExceptionOfType(CleatException.class)
          .isThrownBy(() -> Check.of(kernel, Range.of(1), 1))
          .withMessageContainingAll("cannot run k", ":3:", "not here;");
    }
  }

  static final class WithoutOclgrind {
    public static void main(String[] args) {
      try (Context cl = Context.open()) {
        Check.of(cl.kernel(ADD_SOURCE), Range.of(1), cl.buffer(Type.INT, 1), 1);
      } catch (CleatException e) {
        System.out.println(e.getMessage());
      }
    }

    private WithoutOclgrind() {}
  }
}
