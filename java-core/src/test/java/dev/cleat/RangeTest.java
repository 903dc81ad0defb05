package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.internal.launch.LaunchPlan;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RangeTest extends DeviceTestBase {
  private static final long PRIME = 10_007;

  @Test
  void localSizeFitsLargePrivateArraysOnPoclsStack() {
    assumeTrue(
        cl.device().nativeDevice.quirks.getMaxGroupPrivateBytes() < Long.MAX_VALUE,
        "The driver limits the group size itself.");
    Kernel kernel =
        cl.kernel(
            """
            int look_up(global int* x, int n) {
              int table[300000];
              for (int i = 0; i < n; i++) table[i] = n * i;
              barrier(CLK_LOCAL_MEM_FENCE);
              return table[x[get_global_id(0)] + 1];
            }
            kernel void k(global int* x, int n) { x[get_global_id(0)] = look_up(x, n); }
            """);
    Buffer<int[]> x = cl.buffer(Type.INT, 1000);
    kernel.run(Range.of(1000), x, 10);
    assertThat(x.read()).containsOnly(10);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(Range.of(1000).local(250), x, 10))
        .withMessageContainingAll("1200000 bytes of private memory", "at most 209 work-items");
  }

  @Test
  void privateMemoryAboveIntelStackLimitIsRejected() {
    assumeTrue(
        cl.device().nativeDevice.quirks.isIntelCpu(), "The device is not Intel's CPU runtime.");
    Kernel large =
        cl.kernel(
            "kernel void large(global int* x) { int a[1000000];"
                + " for (int i = 0; i < 1000000; i++) a[i] = *x + i; *x = a[*x]; }");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> large.run(Range.of(1), cl.buffer(Type.INT, 1)))
        .withMessageContaining("bytes of private memory");
  }

  @Test
  void betweenRunsOnlyTheIdsInItsInterval() {
    Buffer<int[]> x = cl.buffer(Type.INT, 100);
    cl.kernel(ADD_SOURCE).run(Range.between(50, 100), x, 1);
    assertThat(x.read()).isEqualTo(IntStream.range(0, 100).map(i -> i / 50).toArray());
  }

  @Test
  void emptyRangeRunsNothingAndInvalidRangesAreRejected() {
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    Kernel add = cl.kernel(ADD_SOURCE);
    add.run(Range.of(0), x, 1);
    add.run(Range.of(5, 0), x, 1);
    add.run(Range.of(0).local(8), cl.buffer(Type.INT, 0), 1);
    assertThat(x.read()).containsExactly(0);
    assertThatIllegalArgumentException().isThrownBy(() -> Range.of(-1));
    assertThatIllegalArgumentException().isThrownBy(() -> Range.between(3, 2));
    assertThatIllegalArgumentException().isThrownBy(() -> Range.of(1, 1, 1, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> Range.of(1L << 40, 1L << 40));
    assertThatIllegalArgumentException().isThrownBy(() -> Range.of(2, 2).offset(1));
  }

  @Test
  void invalidLocalSizeErrorNamesTheSizes() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Range.of(10).local(3))
        .withMessageContainingAll("local size 3", "global size 10", "round up to 12");
    Kernel add = cl.kernel(ADD_SOURCE);
    long tooLarge = 2 * cl.device().maxGroupSize();
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> add.run(Range.of(tooLarge).local(tooLarge), cl.buffer(Type.INT, tooLarge), 1))
        .withMessageContainingAll("groups of " + tooLarge, "at most " + tooLarge / 2);
  }

  @Test
  void simpleKernelRunsWithTheDeviceMaxGroupSize() {
    int maxGroupSize = (int) cl.device().maxGroupSize();
    Buffer<int[]> x = cl.buffer(Type.INT, 2L * maxGroupSize);
    cl.kernel("kernel void k(global int* x) { x[get_global_id(0)] = get_local_size(0); }")
        .run(Range.of(2L * maxGroupSize).local(maxGroupSize), x);
    assertThat(x.read()).containsOnly(maxGroupSize);
  }

  @Test
  void groupWithTooManyRegistersIsRejectedAndKernelStaysUsable() {
    assumeTrue(
        cl.device().computeCapability() > 0, "only NVIDIA checks the register count at launch");
    Kernel kernel =
        cl.kernel(
            """
            #define EACH _Pragma("unroll") for (int i = 0; i < 150; i++)
            kernel void register_heavy(global int* x, int iterations) {
              int values[150], sum = 0;
              EACH values[i] = x[get_global_id(0) + i];
              while (iterations-- > 0) EACH values[i] = values[i] * values[(i + 7) % 150] + 1;
              EACH sum += values[i];
              x[2048 + get_global_id(0)] = sum;
            }\
            """);
    Buffer<int[]> x = cl.buffer(Type.INT, 3072);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(Range.of(1024).local(1024), x, 1))
        .withMessageContainingAll("register_heavy", "registers", "1024", "256");
    kernel.run(Range.of(1024).local(256), x, 1);
    assertThat(x.get(2048)).isEqualTo(x.get(3071)).isNotEqualTo(0);
  }

  @Test
  void aRequiredGroupSizeIsUsedAndEnforced() {
    Kernel kernel =
        cl.kernel(
            "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global int* x) {"
                + " x[get_global_id(0)] = get_local_id(0); }");
    Buffer<int[]> x = cl.buffer(Type.INT, 8);
    kernel.run(Range.of(8), x);
    assertThat(x.read()).containsExactly(0, 1, 2, 3, 0, 1, 2, 3);
    assertThatIllegalArgumentException().isThrownBy(() -> kernel.run(Range.of(6), x));
    assertThatIllegalArgumentException().isThrownBy(() -> kernel.run(Range.of(8).local(2), x));
  }

  @Test
  void everyWorkItemRunsOnceAndObservesTheRequestedRange() {
    Kernel kernel =
        cl.kernel(
            """
            #define AT(d) (get_global_id(d) - get_global_offset(d))
            kernel void k(global int* visits, global long* observed) {
              size_t i = (AT(2) * get_global_size(1) + AT(1)) * get_global_size(0) + AT(0);
              atomic_inc(visits + i);
              for (int d = 0; d < 3 && i == 0; d++) {
                observed[d] = get_global_size(d);
                observed[3 + d] = get_global_id(d);
                observed[6] = get_work_dim();
              }
            }\
            """);
    Random random = new Random(1);
    for (long[] sizes :
        new long[][] {{PRIME}, {1031}, {101, 103}, {3, 1009}, {1009, 2}, {13, 17, 19}}) {
      long[] offset = random.longs(sizes.length, 0, 1000).toArray();
      Range range = Range.of(sizes).offset(offset);
      Buffer<int[]> visits = cl.buffer(Type.INT, range.count() + 1000);
      Buffer<long[]> observed = cl.buffer(Type.LONG, 7);
      kernel.run(range, visits, observed);
      long[] expected = {1, 1, 1, 0, 0, 0, sizes.length};
      System.arraycopy(sizes, 0, expected, 0, sizes.length);
      System.arraycopy(offset, 0, expected, 3, sizes.length);
      assertThat(observed.read()).isEqualTo(expected);
      assertThat(visits.slice(0, range.count()).read()).containsOnly(1);
      assertThat(visits.slice(range.count(), visits.length()).read()).containsOnly(0);
    }
  }

  @Test
  void offsetAbove32BitsIsPreservedOrRejected() {
    Kernel kernel = cl.kernel("kernel void k(global long* x) { x[0] = get_global_id(0); }");
    Buffer<long[]> x = cl.buffer(Type.LONG, 1);
    Range largeOffset = Range.of(1).offset(5L << 30);
    if (cl.device().computeCapability() > 0) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> kernel.run(largeOffset, x))
          .withMessageContaining("32 bits");
    } else {
      kernel.run(largeOffset, x);
      assertThat(x.read()).containsExactly(5L << 30);
    }
  }

  @Test
  void primeRangeIsPaddedToLargeGroups() {
    Kernel add = cl.kernel(ADD_SOURCE);
    LaunchPlan plan = add.compiled.getPlan(Range.of(16_777_213));
    assertThat(plan.padding()).isNotNull();
    assertThat(plan.localSize()[0]).isGreaterThanOrEqualTo(128);
    assertThat(add.compiled.getPlan(Range.of(1 << 24)).padding()).isNull();
  }

  @Test
  void kernelThatQueriesItsGroupsIsNeverPadded() {
    Kernel kernel =
        cl.kernel(
            """
            size_t total() { return get_num_groups(0) * get_local_size(0); }
            kernel void k(global long* x) { x[get_global_id(0)] = total(); }\
            """);
    Buffer<long[]> x = cl.buffer(Type.LONG, PRIME);
    kernel.run(Range.of(PRIME), x);
    assertThat(x.read()).containsOnly(PRIME);
  }

  @Test
  void kernelRunsUnpaddedIfItsPaddedVariantDoesNotBuild() {
    Kernel kernel = cl.kernel("kernel void add(global int* x, int n);\n" + ADD_SOURCE);
    Buffer<int[]> x = cl.buffer(Type.INT, PRIME);
    kernel.run(Range.of(PRIME), x, 3);
    assertThat(x.read()).containsOnly(3);
  }

  @Test
  void kernelRunsUnpaddedIfTheRewrittenDefinitionIsInactive() {
    Buffer<int[]> x = cl.buffer(Type.INT, PRIME);
    cl.kernel(
            """
            #define MAKE(name) kernel void name(global int* x) { x[get_global_id(0)] = 7; }
            #ifdef BY_HAND
            kernel void k(global int* x) {}
            #else
            MAKE(k)
            #endif\
            """)
        .run(Range.of(PRIME), x);
    assertThat(x.read()).containsOnly(7);
  }

  @Test
  void theSuggestedLocalSizeDividesTheRangeAndNamesItsSource() {
    Kernel add = cl.kernel(ADD_SOURCE);
    Buffer<int[]> x = cl.buffer(Type.INT, 6000);
    Kernel.Suggestion suggestion = add.suggestLocalSize(Range.of(6000), x, 1);
    assertThat(6000 % suggestion.localSize().get(0)).isZero();
    assertThat(suggestion.localSize().get(0)).isBetween(2L, add.maxGroupSize());
    assertThat(suggestion.fromDriver()).isEqualTo(supportsLocalSizeSuggestions());
  }

  @Test
  void driverSuggestionEqualsTheDriverDefaultLocalSize() {
    assumeTrue(supportsLocalSizeSuggestions(), "the driver lacks cl_khr_suggested_local_work_size");
    String source = "kernel void k(global long* x) { x[0] = get_local_size(0); }";
    Buffer<long[]> x = cl.buffer(Type.LONG, 1);
    List<Long> suggested = cl.kernel(source).suggestLocalSize(Range.of(6000), x).localSize();
    InteropTest.launchThroughJocl(cl, source, x, 6000);
    assertThat(suggested).containsExactly(x.read()[0]);
  }

  private boolean supportsLocalSizeSuggestions() {
    return cl.device().extensions().contains("cl_khr_suggested_local_work_size")
        || (cl.device().platform().vendor().contains("Intel")
            && cl.device().kind() == Device.Kind.CPU);
  }

  @Test
  void aTiledRangeIsRoundedUpToWholeGroups() {
    assertThat(Range.of(501, 32).tiled(16, 16)).isEqualTo(Range.of(512, 32).local(16, 16));
    assertThat(Range.between(5, 6).tiled(3)).isEqualTo(Range.of(3).offset(5).local(3));
    assertThat(Range.of(0).tiled(64).count()).isZero();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Range.of(5).tiled(0))
        .withMessageContaining("must be positive");
    assertThatIllegalArgumentException().isThrownBy(() -> Range.of(5, 5).tiled(4));
    assertThatIllegalArgumentException().isThrownBy(() -> Range.of(Long.MAX_VALUE).tiled(64));

    Kernel fixed =
        cl.kernel(
            "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void last(global int* x) { x[get_group_id(0)] = get_global_size(0); }");
    Buffer<int[]> x = cl.buffer(Type.INT, 3);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> fixed.run(Range.of(9), x))
        .withMessageContaining("Range.tiled");
    fixed.run(Range.of(9).tiled(4), x);
    assertThat(x.read()).containsExactly(12, 12, 12);
  }
}
