package dev.cleat.internal.clc.pass;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.internal.clc.pass.PrintfFormatter.Value;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Compares the formatter with the C library's {@code snprintf}. */
@EnabledOnOs(OS.LINUX)
class PrintfFormatterTest {
  private static final Map<String, MethodHandle> SNPRINTF =
      Map.of(
          "double", linkSnprintf(ValueLayout.JAVA_DOUBLE),
          "long", linkSnprintf(ValueLayout.JAVA_LONG),
          "int", linkSnprintf(ValueLayout.JAVA_INT));

  private static final double[] EDGE_CASES = {
    0,
    -0.0,
    0.5,
    1.5,
    2.5,
    0.125,
    9.5,
    99999.95,
    1e-4,
    1e-5,
    100,
    1e5,
    1e6,
    1e22,
    123456789,
    Double.NaN,
    Double.MIN_VALUE,
    Double.MAX_VALUE,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY
  };

  private final Random random = new Random(6);

  @Test
  void floatsAreFormattedAsInC() throws Throwable {
    for (int i = 0; i < 20_000; i++) {
      double value =
          i % 2 == 0
              ? EDGE_CASES[random.nextInt(EDGE_CASES.length)]
              : random.nextGaussian() * Math.pow(10, random.nextInt(30) - 15);
      assertMatchesSnprintf(
          createRandomFormatPrefix() + chooseRandom("f", "F", "e", "E", "g", "G", "a", "A"),
          "double",
          ByteBuffer.allocate(8).putDouble(0, value),
          value);
    }
  }

  @Test
  void integersAreFormattedAsInC() throws Throwable {
    for (int i = 0; i < 10_000; i++) {
      long value = random.nextLong() >> random.nextInt(64);
      String letter = chooseRandom("d", "i", "u", "o", "x", "X");
      assertMatchesSnprintf(
          createRandomFormatPrefix() + "l" + letter,
          "long",
          ByteBuffer.allocate(8).putLong(0, value),
          value);
      assertMatchesSnprintf(
          createRandomFormatPrefix() + chooseRandom("", "h", "hh") + letter,
          "int",
          ByteBuffer.allocate(4).putInt(0, (int) value),
          (int) value);
    }
  }

  private String createRandomFormatPrefix() {
    return "%"
        + chooseRandom("", "-", "0")
        + chooseRandom("", "+", " ")
        + chooseRandom("", "", "#")
        + chooseRandom("", "1", "12")
        + chooseRandom("", "", ".", ".0", ".1", ".3", ".20");
  }

  private String chooseRandom(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  @SuppressWarnings("restricted")
  private static MethodHandle linkSnprintf(ValueLayout value) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow("snprintf"),
        FunctionDescriptor.ofVoid(
            ValueLayout.ADDRESS, ValueLayout.JAVA_LONG, ValueLayout.ADDRESS, value),
        Linker.Option.firstVariadicArg(3));
  }

  private void assertMatchesSnprintf(String format, String type, ByteBuffer bytes, Object value)
      throws Throwable {
    String expected;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(512);
      SNPRINTF.get(type).invoke(out, out.byteSize(), arena.allocateFrom(format), value);
      expected = out.getString(0);
    }
    StringBuilder text = new StringBuilder();
    PrintfFormatter.append(
        text,
        PrintfFormat.parse(format),
        List.of(new Value(PrintfType.named(type).orElseThrow(), bytes)));
    assertThat(text.toString()).as("%s of %s", format, value).isEqualTo(expected.replace(',', '.'));
  }
}
