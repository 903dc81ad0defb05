package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Context;
import dev.cleat.KernelBody;
import dev.cleat.Philox;
import dev.cleat.Range;
import dev.cleat.Type;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Compares {@link Philox} on the host with the same calls on a device, and with the library. */
class PhiloxTest {
  private static final int COUNT = 5003;
  private static final long SEED = 0xFEDC_BA98_7654_3210L;

  @AutoClose private final Context cl = Context.open();

  @Test
  void integersAndFloatsHaveTheSameBitsOnHostAndDevice() {
    long[] longs = new long[COUNT];
    int[] ints = new int[COUNT];
    float[] uniform = new float[COUNT];
    float[] normal = new float[COUNT];
    cl.parallelFor(
        Range.of(COUNT),
        i -> {
          longs[i] = Philox.getLong(SEED, i) ^ Philox.getLong(SEED, -i * 0x1_0000_0001L);
          ints[i] = Philox.getInt(SEED, i);
          uniform[i] = Philox.getUniformFloat(SEED, i);
          normal[i] = Philox.getNormalFloat(SEED, i);
        });
    KernelBody.runOnHost(
        Range.of(COUNT),
        i -> {
          assertThat(longs[i])
              .isEqualTo(Philox.getLong(SEED, i) ^ Philox.getLong(SEED, -i * 0x1_0000_0001L));
          assertThat(normal[i]).isEqualTo(Philox.getNormalFloat(SEED, i));
        });
    assertThat(ints).isEqualTo(Buffers.uniform(cl, Type.INT, COUNT, SEED).read());
    assertThat(uniform).isEqualTo(Buffers.uniform(cl, Type.FLOAT, COUNT, SEED).read());
    assertThat(normal)
        .containsExactly(Buffers.normal(cl, Type.FLOAT, COUNT, SEED).read(), within(5e-6f));
  }

  @Test
  void doublesHaveTheSameBitsOnHostAndDevice() {
    assumeTrue(cl.device().extensions().contains("cl_khr_fp64"), "no fp64");
    double[] uniform = new double[COUNT];
    double[] normal = new double[COUNT];
    cl.parallelFor(
        Range.of(COUNT),
        i -> {
          uniform[i] = Philox.getUniformDouble(SEED, i);
          normal[i] = Philox.getNormalDouble(SEED, i);
        });
    KernelBody.runOnHost(
        Range.of(COUNT), i -> assertThat(normal[i]).isEqualTo(Philox.getNormalDouble(SEED, i)));
    assertThat(uniform).isEqualTo(Buffers.uniform(cl, Type.DOUBLE, COUNT, SEED).read());
    assertThat(normal)
        .containsExactly(Buffers.normal(cl, Type.DOUBLE, COUNT, SEED).read(), within(1e-14));
  }
}
