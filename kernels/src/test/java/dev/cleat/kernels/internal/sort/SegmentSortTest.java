package dev.cleat.kernels.internal.sort;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.cleat.Type;
import dev.cleat.array.Buffers;
import dev.cleat.array.KernelVariantTestBase;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SegmentSortTest extends KernelVariantTestBase {
  @Test
  @Tag("small")
  void sortsShortSegmentsAndReportsThoseThatExceedATile() {
    assumeFalse(capabilities.prefersCpuKernels(), "Only the GPU variant sorts segments.");
    int n = 9001;
    int[] keys =
        IntStream.range(0, n)
            .map(i -> i < 600 ? 5 : (i / 100) << 16 | random.nextInt(1 << (i / 100 % 17)))
            .toArray();
    SpanLayout layout = SpanLayout.of(cl, n, 4, 64, 1);
    KernelSpec spec =
        KernelSpec.of(SegmentSort.class, "segment_sort.cl", null, layout)
            .withDefines(ElementTypes.createTotalOrderDefines(Type.INT))
            .withDefines("HAS_PAYLOAD", true, "PAYLOAD_TYPE", "uint", "USE_BALLOT", false)
            .withDefines("SAMPLE_COUNT", SegmentSort.SAMPLE_COUNT);
    SortBuffers input = new SortBuffers(cl.buffer(keys), Buffers.iota(cl, Type.INT, n));
    SortBuffers output = new SortBuffers(cl.buffer(Type.INT, n), cl.buffer(Type.INT, n));
    assertThat(new SegmentSort(spec, layout, 16, 256, 0).sortSegments(input, output))
        .containsExactly(new SegmentSort.IndexRange(0, 600));
    int[] expectedIndices =
        IntStream.range(0, n)
            .boxed()
            .sorted(Comparator.comparingInt(i -> keys[i]))
            .skip(600)
            .mapToInt(i -> i)
            .toArray();
    assertThat(output.payload().slice(600, n).read()).isEqualTo(expectedIndices);
  }
}
