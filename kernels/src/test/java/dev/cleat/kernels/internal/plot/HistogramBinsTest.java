package dev.cleat.kernels.internal.plot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.render.Axis;
import dev.cleat.kernels.internal.render.Figure;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistogramBinsTest {
  @AutoClose private static final Context CL = Context.open();

  @BeforeAll
  static void selectCpuKernels() {
    DeviceCapabilities.detect(CL.device()).withCpuKernels(true).install(CL);
  }

  @Test
  void eachBinSpansTheSameNumberOfIntegers() {
    int[] lanes = new SplittableRandom(6).ints(9000, -100, 101).toArray();
    HistogramBins bins = computeBins(CL.buffer(Type.INT.vector(3), lanes), 1, 64);
    long[] expected = new long[51];
    IntStream.range(0, 3000).forEach(i -> expected[(lanes[3 * i + 1] + 100) / 4]++);
    assertThat(bins.axis()).isEqualTo(new Axis(-100.5, 103.5, true));
    assertThat(bins.counts()).isEqualTo(LongStream.of(expected).boxed().toList());
  }

  @Test
  void nonFiniteValuesAreNotCounted() {
    float[] lanes = {9, 0, 9, 1.5f, 9, Float.NaN, 9, 4, 9, Float.POSITIVE_INFINITY, 9, 1};
    assertThat(computeBins(CL.buffer(Type.HALF.vector(2), lanes), 1, 4).counts())
        .containsExactly(1L, 2L, 0L, 1L);
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.MAX_VALUE, 1, 8 * Double.MIN_VALUE})
  void binsCoverRangesOfAnyMagnitude(double max) {
    assumeTrue(Fp64.isSupported(CL.device()), "The device has no fp64.");
    double[] values = {-max, -max / 4, max / 4, max / 4, max};
    assertThat(computeBins(CL.buffer(values), 0, 4).counts()).containsExactly(1L, 1L, 2L, 1L);
  }

  private static HistogramBins computeBins(Buffer<?> buffer, int columnIndex, int binCount) {
    Figure figure = HistogramPlot.createFigure(buffer, binCount, null);
    return ((HistogramPlot) figure.panels().get(columnIndex)).getBins();
  }
}
