package dev.cleat.kernels.internal.downsample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.As;
import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Type;
import dev.cleat.bits.BitMatrix;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.view.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the CPU and GPU variants of the downsampling kernels with loops on the host. */
class DownsamplingTest {
  record Triple(int a, int b, int c) {}

  record Inner(byte tag, @As("half") float weight) {}

  @SuppressWarnings("ArrayRecordComponent") // Vectors are arrays.
  record Particle(short id, @As("float3") float[] position, Inner inner, float mass) {}

  private static final boolean HAS_FP64 = Fp64.isSupported(Device.preferred());
  private static final DeviceCapabilities CAPABILITIES =
      DeviceCapabilities.detect(Device.preferred());
  private static final Context CPU_VARIANT = openContext(CAPABILITIES.withCpuKernels(true));
  private static final Context GPU_VARIANT = openContext(CAPABILITIES.withCpuKernels(false));
  private static final Context GPU_VARIANT_WITHOUT_FP64 =
      openContext(CAPABILITIES.withCpuKernels(false).withFp64(false));
  private static final List<Context> BOTH_VARIANTS = List.of(CPU_VARIANT, GPU_VARIANT);

  /**
   * A single row, partial edge blocks, blocks smaller and larger than a work-group or vector, and
   * many block rows.
   */
  private static final List<BlockGrid> GRIDS =
      List.of(
          new BlockGrid(3000, 1, 701, 1),
          new BlockGrid(100, 30, 37, 19),
          new BlockGrid(3, 1000, 1, 333),
          new BlockGrid(20, 150, 17, Device.preferred().kind() == Device.Kind.SIMULATOR ? 19 : 2));

  private final SplittableRandom random = new SplittableRandom(6);

  private static Context openContext(DeviceCapabilities capabilities) {
    Context context = Context.open();
    capabilities.install(context);
    return context;
  }

  @AfterAll
  static void closeContexts() {
    List.of(CPU_VARIANT, GPU_VARIANT, GPU_VARIANT_WITHOUT_FP64).forEach(Context::close);
  }

  /** Returns random bits, which cover all magnitudes and NaNs, at an unaligned byte offset. */
  private <A> Buffer<A> createRandomBuffer(Context cl, Type<A> type, int length) {
    byte[] bytes = new byte[length * type.bytes() + 3];
    random.nextBytes(bytes);
    return cl.buffer(bytes).slice(3, bytes.length).reinterpret(type);
  }

  @Test
  void boolsCountAsZeroAndOne() {
    Buffer<boolean[]> mask = createRandomBuffer(CPU_VARIANT, Type.BOOL, 3000);
    assertStatisticsMatch(
        mask, 0, mask.stream().mapToDouble(flag -> (Boolean) flag ? 1 : 0).toArray());
    assertThat(View.table(mask.slice(0, 1).fill(false)).toString()).contains("false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"char", "ushort", "int", "ulong", "half", "float", "double"})
  void computesStatisticsOfEachScalarType(String name) {
    assumeTrue(HAS_FP64 || !name.equals("double"), "The device has no fp64.");
    for (Context cl : BOTH_VARIANTS) {
      Buffer<?> buffer = createRandomBuffer(cl, Type.named(name), 3000);
      assertStatisticsMatch(
          buffer, 0, buffer.stream().mapToDouble(x -> ((Number) x).doubleValue()).toArray());
    }
  }

  @Tag("small")
  @ParameterizedTest(autoCloseArguments = false)
  @FieldSource("BOTH_VARIANTS")
  void computesStatisticsOfEachFieldOfAStructSlice(Context cl) {
    Particle[] elements = new Particle[3001];
    for (int i = 0; i < elements.length; i++) {
      float sometimesNonFinite =
          i % 97 == 0 ? Float.NaN : i % 89 == 0 ? Float.NEGATIVE_INFINITY : i;
      float[] position = {1, (float) random.nextGaussian(), sometimesNonFinite};
      elements[i] =
          new Particle((short) i, position, new Inner((byte) 1, i % 512), i < 900 ? Float.NaN : -i);
    }
    Buffer<?> buffer = cl.buffer(Type.struct(Particle.class), elements).slice(1, elements.length);
    List<Particle> sliced = Arrays.asList(elements).subList(1, elements.length);
    assertStatisticsMatch(
        buffer, 3, sliced.stream().mapToDouble(particle -> particle.position[2]).toArray());
    assertStatisticsMatch(
        buffer, 5, sliced.stream().mapToDouble(particle -> particle.inner.weight).toArray());
    assertStatisticsMatch(
        buffer, 6, sliced.stream().mapToDouble(particle -> particle.mass).toArray());
  }

  @Tag("small")
  @Test
  void computesStatisticsOfStructsWhoseSizeDoesNotDivideTheVectorWidth() {
    Triple[] elements = new Triple[3000];
    Arrays.setAll(elements, i -> new Triple(random.nextInt(), -i, random.nextInt(9)));
    Buffer<?> buffer = CPU_VARIANT.buffer(Type.struct(Triple.class), elements);
    assertStatisticsMatch(buffer, 0, Arrays.stream(elements).mapToDouble(Triple::a).toArray());
    assertStatisticsMatch(buffer, 2, Arrays.stream(elements).mapToDouble(Triple::c).toArray());
  }

  @Test
  void meanOfTheLargestFloatsDoesNotOverflowWithoutFp64() {
    double[] values = random.doubles(3000, 1e38, 3.4e38).map(x -> (float) x).toArray();
    assertStatisticsMatch(
        GPU_VARIANT_WITHOUT_FP64.buffer(Type.FLOAT, Type.FLOAT.toArray(values)), 0, values);
  }

  @Tag("small")
  @ParameterizedTest(autoCloseArguments = false)
  @FieldSource("BOTH_VARIANTS")
  void countsTheSetBitsOfEachBlock(Context cl) {
    boolean[][] bits = new boolean[41][1000];
    for (boolean[] row : bits) {
      IntStream.range(0, row.length).forEach(i -> row[i] = random.nextInt(3) == 0);
    }
    BitMatrix matrix = BitMatrix.fromBooleans(cl, bits);
    for (int[] blockSize : new int[][] {{1, 1}, {61, 41}, {64, 41}, {333, 4}, {1000, 30}}) {
      BlockGrid grid = new BlockGrid(1000, 41, blockSize[0], blockSize[1]);
      long[] expected = new long[grid.getBlockCount()];
      for (int i = 0; i < 41_000; i++) {
        expected[computeBlockIndex(grid, i)] += bits[i / 1000][i % 1000] ? 1 : 0;
      }
      assertThat(BlockPopcount.countSetBits(grid, matrix.buffer(), matrix.stride()))
          .as(grid.toString())
          .isEqualTo(expected);
    }
  }

  private static int computeBlockIndex(BlockGrid grid, int cell) {
    long row = cell / grid.width() / grid.blockHeight();
    return (int) (row * grid.getBlockColumnCount() + cell % grid.width() / grid.blockWidth());
  }

  private static void assertStatisticsMatch(Buffer<?> buffer, int column, double[] values) {
    for (BlockGrid grid : GRIDS) {
      List<List<Double>> valuesByBlock = new ArrayList<>();
      IntStream.range(0, grid.getBlockCount())
          .forEach(block -> valuesByBlock.add(new ArrayList<>()));
      IntStream.range(0, values.length)
          .forEach(i -> valuesByBlock.get(computeBlockIndex(grid, i)).add(values[i]));
      List<BlockStatistics> actual =
          new BufferDownsampler(buffer, grid)
              .computeStatistics(ColumnLayout.of(buffer.type()).columns().get(column));
      assertThat(actual).hasSameSizeAs(valuesByBlock);
      for (int block = 0; block < valuesByBlock.size(); block++) {
        assertThat(valuesByBlock.get(block)).hasSize((int) grid.getCellCount(block));
        assertBlockMatches(actual.get(block), valuesByBlock.get(block));
      }
    }
  }

  /** Without fp64, the kernel compares integers as floats. */
  private static double roundToKernelPrecision(double value) {
    return HAS_FP64 ? value : (float) value;
  }

  private static void assertBlockMatches(BlockStatistics actual, List<Double> values) {
    double[] finiteValues = values.stream().mapToDouble(x -> x).filter(Double::isFinite).toArray();
    DoubleSummaryStatistics expected = Arrays.stream(finiteValues).summaryStatistics();
    assertThat(actual.nanCount()).isEqualTo(values.stream().filter(x -> x.isNaN()).count());
    assertThat(actual.infinityCount())
        .isEqualTo(values.stream().filter(x -> x.isInfinite()).count());
    assertThat(actual.hasFiniteValues()).isEqualTo(finiteValues.length > 0);
    if (finiteValues.length > 0) {
      assertThat(actual.min()).isEqualTo(roundToKernelPrecision(expected.getMin()));
      assertThat(actual.max()).isEqualTo(roundToKernelPrecision(expected.getMax()));
      assertThat(actual.mean())
          .isCloseTo(
              Arrays.stream(finiteValues).map(x -> x / finiteValues.length).sum(),
              within(1e-5 * Math.max(-expected.getMin(), expected.getMax())));
    }
  }
}
