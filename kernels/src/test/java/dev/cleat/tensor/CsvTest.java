package dev.cleat.tensor;

import static java.lang.Double.NaN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.cleat.Context;
import dev.cleat.Type;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("driver-independent")
class CsvTest {
  @AutoClose private static final Context CL = Context.open();
  private static final Csv DETECTED = Csv.detected().type(Type.DOUBLE);
  private static final double[] VALUES = {1.5, -2, 1234.5, 4};

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,b\n1.5,-2\n1234.5,4\n",
        "\uFEFFa,b\r\n1.5,-2\r\n1234.5,4",
        "a,b\r1.5,-2\r1234.5,4\r",
        "a,b\r\r\n1.5,-2\r\r\n1234.5,4\r\r\n",
        "a;b\n1,5;-2\n1234,5;4\n",
        "a;b\n1,5;\u22122\n1.234,5;4\n",
        "a;b\n1,5;-2\n1\u00A0234,5;4\n",
        "a;b\n1.5;-2\n1'234.5;4\n",
        "a\tb\n1,5\t-2\n1234,5\t4\n",
        "a|b\n1.5|-2\n1234.5|4\n",
        "  a       b\n  1.5\t -2\n1234.5  4\n",
        "a b\n1,5 -2\n1234,5 4\n",
        "a, b\n1.5, -2\n1234.5, +4\n",
        "a,\tb\n1.5,\t-2\n1234.5,\t4\n",
        "\"a\",\"b\"\n\"1,5\",\"-2\"\n\"1234,5\",\"4\"\n",
        "a,b\n1.5,-2\n\"1,234.5\",4\n",
        "a,b\n15e-1,-2.\n1.2345E+3,.4e1\n",
        "sep=;\na;b\n1,5;-2\n1234,5;4\n",
        "Results of 2026\n\na,b\n1.5,-2\n1234.5,4\n",
        "Results\na,b\n1.5,-2\n1234.5,4\n",
        "The \"best\" results, by far\n\na;b\n1,5;-2\n1234,5;4\n",
        "Results,\nSample rate,100\n,\na,b\n1.5,-2\n1234.5,4\n,\n,\n",
        "Results of 2026\na b\n1.5 -2\n1234.5 4\n",
        "a,b,\n1.5,-2,\n1234.5,4,\n",
        "a,b\n1.5,-2,\n1234.5,4,\n",
        ",,\n,a,b\n,1.5,-2\n,1234.5,4\n",
        ",a,b\n0,1.5,-2\n1,1234.5,4\n",
        "\"\",\"a\",\"b\"\n\"Mazda\",1.5,-2\n\"Fiat\",1234.5,4\n",
        "\"a\" \"b\"\n\"1\" 1.5 -2\n\"2\" 1234.5 4\n",
        "# a b\n1.5 -2\n1234.5 4\n",
        "# Saved by \"numpy\n# a,b\n1.5,-2\n#7,8\n\n1234.5,4\n# end\n"
      })
  void readsEachDialectAsTheCleanFile(String text) throws IOException {
    assertThat(read(text, DETECTED)).isEqualTo(Result.of(List.of("a", "b"), 2, VALUES));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1.5,-2\n1234.5,4",
        "1,5;-2\n1234,5;4",
        "1,5;-2;\n1234,5;4;",
        "Results\n1.5,-2\n1234.5,4",
        "Results of the run\n1.5 -2\n1234.5 4",
        "# Results of the run\n1.5 -2\n1234.5 4"
      })
  void readsFilesWithoutHeader(String text) throws IOException {
    assertThat(read(text, DETECTED)).isEqualTo(Result.of(List.of(), 2, VALUES));
  }

  static Stream<Arguments> listTables() {
    List<String> ab = List.of("a", "b");
    double infinity = Double.POSITIVE_INFINITY;
    return Stream.of(
        table(
            "a,b\n1,\n,2\n,\nNA,#N/A\n3,4",
            DETECTED,
            ab,
            5,
            1,
            NaN,
            NaN,
            2,
            NaN,
            NaN,
            NaN,
            NaN,
            3,
            4),
        table("a,b\n#N/A,1\n-inf,Infinity", DETECTED, ab, 2, NaN, 1, -infinity, infinity),
        table("a\tb\n\t1\n2\t", DETECTED, ab, 2, NaN, 1, 2, NaN),
        table("a,b\n1,\n2,", DETECTED, ab, 2, 1, NaN, 2, NaN),
        table("nan,nan\n1,2", DETECTED, List.of(), 2, NaN, NaN, 1, 2),
        table(",1\n2,3", DETECTED, List.of(), 2, NaN, 1, 2, 3),
        table("a,b\n", DETECTED, ab, 0),
        table("0,1,2\n3,4,5", DETECTED, List.of(), 2, 0, 1, 2, 3, 4, 5),
        table("1,5\n2,25", DETECTED, List.of(), 2, 1, 5, 2, 25),
        table("1\n2\n", DETECTED, List.of(), 2, 1, 2),
        table("body mass\n1\n\n2\n\"\"\n\n", DETECTED, List.of("body mass"), 4, 1, NaN, 2, NaN),
        table("Run 7\nmass\n1\n\n\n", DETECTED, List.of("mass"), 1, 1),
        table("mass\r\r\n1\r\r\n2\r\r\n", DETECTED, List.of("mass"), 2, 1, 2),
        table("mass\n1,5\n2,25", DETECTED.decimal(','), List.of("mass"), 2, 1.5, 2.25),
        table("a;b\n1,234;0,125", DETECTED, ab, 1, 1.234, 0.125),
        table("a;b\n1.234;2.500", DETECTED, ab, 1, 1.234, 2.5),
        table("a;b\n1.234;2,5", DETECTED, ab, 1, 1234, 2.5),
        table("a;b\n1,234;2", DETECTED.decimal('.'), ab, 1, 1234, 2),
        table(",0,1\n0,5,6\n1,7,8", DETECTED, List.of("0", "1"), 2, 5, 6, 7, 8),
        table("7,8\n1,2", DETECTED.header(true), List.of("7", "8"), 1, 1, 2),
        table("2025,2026\n1,5", DETECTED.header(false), List.of(), 2, 2025, 2026, 1, 5),
        table("a,b\ns,kg\n1,2", DETECTED.skipLines(0), ab, 1, 1, 2),
        table("3 4 5\n1,2", DETECTED.skipLines(1), List.of(), 1, 1, 2),
        table("a:b\n1:2", DETECTED.separator(':'), ab, 1, 1, 2),
        table("b,name,a\n2,\"Doe,\nJane\",1", DETECTED.columns("a", 0), ab, 1, 1, 2),
        table("time,a\n2026-01-01 10:00,1.5", DETECTED.columns(1), List.of("a"), 1, 1.5),
        table("road,a\nRoute 66 north,1\nA 1,2", DETECTED.columns("a"), List.of("a"), 2, 1, 2),
        table("tag,a\n#red,1\n#blue,2", DETECTED.columns("a"), List.of("a"), 2, 1, 2),
        table("tag,a\nred,1\n#blue,2\n# note", DETECTED.columns("a"), List.of("a"), 2, 1, 2),
        table("ann,1\nbob,2", DETECTED.columns(1), List.of(), 2, 1, 2),
        table("ann,NA\nbob,2", DETECTED.columns(1), List.of(), 2, NaN, 2),
        table("name,2025,2026\nann,1,5", DETECTED.columns("2026"), List.of("2026"), 1, 5));
  }

  @ParameterizedTest
  @MethodSource("listTables")
  void readsMissingValuesAndHonorsOptions(String text, Csv options, Result expected)
      throws IOException {
    assertThat(read(text, options)).isEqualTo(expected);
  }

  static Stream<Arguments> listRejectedFiles() {
    return Stream.of(
        arguments("", DETECTED, 1, "no rows"),
        arguments("a,b\n1,2\n3\n4,5", DETECTED, 3, "Expected 2 cells"),
        arguments("a,b\n1,2\n3,4,5\n4,5", DETECTED, 3, "found 3"),
        arguments("a,b,c\n1,2\n3,4", DETECTED, 1, "has 3 cells"),
        arguments("a,b\n1,x\n3,4\n5,6", DETECTED, 2, "\"x\" in the column \"b\" is not a number"),
        arguments("a,b\n1,2\n3f,4", DETECTED, 3, "\"3f\""),
        arguments("a,b\n1,2\nTotal,2", DETECTED, 3, "\"Total\""),
        arguments("a,b\n1,2\n#DIV/0!,4", DETECTED, 3, "\"#DIV/0!\""),
        arguments("a,b\n1,2\n\"3,4\n5,6", DETECTED, 3, "quotes"),
        arguments("1,x,3\n4,5,6\n7,8,9", DETECTED, 1, "option header"),
        arguments("2 3\n1,2,3\n4,5,6", DETECTED, 1, "Expected 3 cells"),
        arguments("name,a\nann,1", DETECTED, 2, "option columns"),
        arguments("a,b\nx,y\nz,w", DETECTED, 2, "not a number"),
        arguments("name,2025,2026\nann,1,5", DETECTED.columns(1, 2), 1, "option header"),
        arguments("0,1\n0.5,2.5\n1.5,3.5", DETECTED, 1, "option header"),
        arguments("a,b\ns,kg\n1,2", DETECTED, 1, "option skipLines"),
        arguments("mass\n1,5\n2,25", DETECTED, 1, "option decimal"),
        arguments("a,b\n1,5,2,5", DETECTED, 1, "option decimal"),
        arguments("a;b\n1;2\n1,234;2", DETECTED, 3, "thousands separator"),
        arguments("a;b\n1,5;2\n1.5;2", DETECTED, 3, "decimal mark"),
        arguments("a;b\n" + "1.234;2\n".repeat(2000) + "1,5;2", DETECTED, 2002, "decimal mark"),
        arguments("a,b\n1,2", DETECTED.columns("c"), 1, "\"a\", \"b\""),
        arguments("a,a\n1,2", DETECTED.columns("a"), 1, "[0, 1]"),
        arguments("a,b\n1,2", DETECTED.columns(2), 2, "only 2 columns"),
        arguments("a,b\n1,1e999", DETECTED, 2, "cannot be stored as double"),
        arguments("a,b\n1,1e39", DETECTED.type(Type.FLOAT), 2, "cannot be stored as float"),
        arguments("a,b\n1,2.5", DETECTED.type(Type.INT), 2, "cannot be stored as int"),
        arguments("a,b\n1,256", DETECTED.type(Type.UCHAR), 2, "cannot be stored as uchar"),
        arguments("a,b\n1,2\n3,", DETECTED.type(Type.LONG), 3, "cannot be stored as long"));
  }

  @ParameterizedTest
  @MethodSource("listRejectedFiles")
  void rejectsAFileWithItsLineAndCause(String text, Csv options, int lineNumber, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(text, options))
        .withMessageContainingAll("data.csv, line " + lineNumber + ": ", cause);
  }

  @Test
  void readsIntegersExactly() throws IOException {
    Path file = write("9007199254740993,-9223372036854775808,1e3,7.00");
    assertThat((long[]) readElements(file, DETECTED.type(Type.LONG)))
        .containsExactly(9007199254740993L, Long.MIN_VALUE, 1000, 7);
    assertThat((long[]) readElements(write("18446744073709551615"), DETECTED.type(Type.ULONG)))
        .containsExactly(-1);
  }

  @Test
  void roundsAsTheJdkDoesInALongGzippedFile() throws IOException {
    Random random = new Random(1);
    List<String> cells =
        Stream.generate(() ->
                String.format(
                    Locale.ROOT,
                    "%." + random.nextInt(20) + (random.nextBoolean() ? "e" : "f"),
                    random.nextGaussian() * Math.pow(10, random.nextInt(-25, 25))))
            .limit(30_000)
            .toList();
    Path file = directory.resolve("data.csv.gz");
    try (OutputStream output = new GZIPOutputStream(Files.newOutputStream(file))) {
      for (int i = 0; i < cells.size(); i += 3) {
        output.write((String.join(",", cells.subList(i, i + 3)) + "\n").getBytes(ISO_8859_1));
      }
    }
    assertThat((double[]) readElements(file, DETECTED))
        .isEqualTo(cells.stream().mapToDouble(Double::parseDouble).toArray());
  }

  @Test
  void readsAWideTable() throws IOException {
    List<String> titles = IntStream.range(0, 20_000).mapToObj(i -> "gene" + i).toList();
    double[] row = IntStream.range(0, titles.size()).mapToDouble(i -> i + 0.5).toArray();
    String cells =
        IntStream.range(0, row.length).mapToObj(i -> "" + row[i]).collect(Collectors.joining(","));
    assertThat(read(String.join(",", titles) + "\n" + cells, DETECTED))
        .isEqualTo(Result.of(titles, 1, row));
  }

  @Test
  void namesTheOptionForAnotherEncoding() throws IOException {
    for (var charset : List.of(ISO_8859_1, UTF_16)) {
      Path file = Files.writeString(directory.resolve("data.csv"), "\u00B0C,b\n1,2", charset);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> read(file, DETECTED))
          .withMessageContaining("option charset");
      assertThat(read(file, DETECTED.charset(charset)))
          .isEqualTo(Result.of(List.of("\u00B0C", "b"), 1, 1, 2));
    }
  }

  record Result(List<String> titles, long rowCount, List<Double> values) {
    static Result of(List<String> titles, long rowCount, double... values) {
      return new Result(titles, rowCount, Arrays.stream(values).boxed().toList());
    }
  }

  private static Arguments table(
      String text, Csv options, List<String> titles, int rowCount, double... values) {
    return arguments(text, options, Result.of(titles, rowCount, values));
  }

  private Path write(String text) throws IOException {
    return Files.writeString(directory.resolve("data.csv"), text);
  }

  private Result read(String text, Csv options) throws IOException {
    return read(write(text), options);
  }

  private static Result read(Path file, Csv options) {
    Table table = Tensor.readCsv(CL, file, options);
    return Result.of(
        table.columns(), table.data().shape(0), (double[]) table.data().buffer().read());
  }

  private static Object readElements(Path file, Csv options) {
    return Tensor.readCsv(CL, file, options).data().buffer().read();
  }
}
