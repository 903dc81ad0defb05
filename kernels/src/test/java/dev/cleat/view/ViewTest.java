package dev.cleat.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Diagnostic;
import dev.cleat.Image2D;
import dev.cleat.MappedView;
import dev.cleat.Range;
import dev.cleat.Step;
import dev.cleat.Type;
import dev.cleat.Type.Field;
import dev.cleat.bits.BitMatrix;
import dev.cleat.diagnose.Check;
import dev.cleat.diagnose.Finding;
import dev.cleat.diagnose.Profile;
import dev.cleat.diagnose.Tuning;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.render.Palette;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

class ViewTest {
  private static final Context CL = Context.open();
  private static final String MARKUP_INJECTION = "\"'><script>x</script>&lt;]]>";
  private static final int MAX_SVG_LENGTH = 100_000;

  private final SplittableRandom random = new SplittableRandom(6);

  @AfterAll
  static void closeContext() {
    CL.close();
  }

  @Test
  void aBufferShowsItsHeadAndTail() {
    Buffer<long[]> buffer = CL.buffer(Type.ULONG, 100).set(1, 7);
    buffer.write(99, new long[] {-1});
    assertThat(View.table(buffer.slice(1, 100), 3))
        .hasToString(
            """
            ulong[99], 792 B
            index                 value
                0                     7
                1                     0
                ⋮                     ⋮
               98  18446744073709551615\
            """);
    assertThat(View.of(buffer).mimeBundle()).containsOnlyKeys("text/plain", "text/html");
  }

  @Test
  void eachScalarOfAStructIsAColumn() {
    Type<Object[]> inner =
        createStructType("Inner", new Field("h", Type.HALF, 0), new Field("c", Type.UCHAR, 0));
    Type<Object[]> outer =
        createStructType(
            "Outer",
            new Field("a", Type.CHAR, 0),
            new Field("in", inner, 2),
            new Field("v", Type.INT.vector(3), 0),
            new Field("z", Type.DOUBLE, 0));
    Object element = List.of(-1, List.of(List.of(0.5, 200), List.of(1.5, 3)), List.of(4, 5, 6), 7);
    assertThat(View.of(CL.buffer(outer, new Object[] {element, element})))
        .hasToString(
            """
            Outer[2], 96 B
            index   a  in[0].h  in[0].c  in[1].h  in[1].c  v.x  v.y  v.z    z
                0  -1      0.5      200      1.5        3    4    5    6  7.0
                1  -1      0.5      200      1.5        3    4    5    6  7.0\
            """);
  }

  @Test
  void misalignedFieldsOfAPackedStructAreColumns() {
    Type<Object[]> packed =
        Type.struct(
            "Packed",
            List.of(new Field("tag", Type.CHAR, 0), new Field("m", Type.INT, List.of(2, 2))),
            Type.Attributes.PACKED,
            List::of,
            element -> ((List<?>) element).toArray());
    Object[] elements = {List.of(1, List.of(2, 3, 4, 5)), List.of(6, List.of(7, 8, 9, -1))};
    assertThat(View.of(CL.buffer(packed, elements)))
        .hasToString(
            """
            Packed[2], 34 B
            index  tag  m[0][0]  m[0][1]  m[1][0]  m[1][1]
                0    1        2        3        4        5
                1    6        7        8        9       -1\
            """);
  }

  @Test
  void twoSixteenBitChannelsAreShownAsRedAndGreen(@TempDir Path directory) throws IOException {
    assumeTrue(Image2D.supports(CL, Image2D.Format.RG16), "no rg16 images");
    Image2D<short[]> image =
        Image2D.create(CL, Image2D.Format.RG16, 1, 1).write(new short[] {0x3333, -1});
    assertThat(renderPng(View.of(image), directory).getRGB(0, 0)).isEqualTo(0xff33ff00);
  }

  @Test
  void omittedRowsAndColumnsAreReported() {
    Type<Object[]> wide = createStructType("Wide", new Field("samples", Type.FLOAT, 1000));
    Buffer<?> buffer = CL.buffer(wide, 2);
    buffer.reinterpret(Type.FLOAT).set(1001, 2.5);
    assertThat(View.of(buffer).toString())
        .contains(
            "1         0.0         2.5",
            "Omitted columns: samples[6]",
            "the first 16 of 1,000 columns");
    assertThat(View.of(Collections.nCopies(Integer.MAX_VALUE, Map.of("a", 1))).toString())
        .endsWith("Only the first 1,000 rows are shown.");
  }

  @Test
  void oneSpikeReachesTheTopOfALinePlot() {
    Buffer<float[]> values = CL.buffer(Type.FLOAT, 1_000_000).set(250_000, 9).set(0, Float.NaN);
    List<String> lines = View.line(values).toString().lines().toList();
    assertThat(lines.subList(1, 4))
        .containsExactly("from 0 to 9, 1 NaN", "  │!", "9 ┤" + " ".repeat(19) + "⡇");
  }

  @Test
  void extremeValuesProduceValidPlots() throws Exception {
    assumeTrue(Fp64.isSupported(CL.device()), "The device has no fp64.");
    double[] edgeCases = {
      0,
      -0.0,
      1,
      Math.nextUp(1.0),
      1e18,
      -1e-300,
      Double.MIN_VALUE,
      Double.MAX_VALUE,
      -Double.MAX_VALUE,
      Double.NaN,
      Double.POSITIVE_INFINITY
    };
    for (double a : edgeCases) {
      for (double b : edgeCases) {
        assertAllPlotsAreValid(CL.buffer(new double[] {a, b, b, a}));
      }
      assertAllPlotsAreValid(CL.buffer(new double[] {a}));
    }
    assertAllPlotsAreValid(CL.buffer(new long[] {Long.MIN_VALUE, Long.MAX_VALUE}));
    assertAllPlotsAreValid(CL.buffer(new long[] {Long.MAX_VALUE - 1, Long.MAX_VALUE}));
  }

  @Test
  void plotsOfNoiseStayWithinTheSizeLimit() throws Exception {
    Buffer<float[]> noise = CL.buffer(Type.FLOAT.toArray(random.doubles(1 << 16).toArray()));
    assertAllPlotsAreValid(noise);
    assertValidPlot(View.heatMap(noise, 256));
    assertValidPlot(View.of(BitMatrix.random(CL, 512, 512, 0.5, 1)));
    assertValidPlot(View.of(BitMatrix.random(CL, 2000, 2000, 0.1, 1)));
    assertValidPlot(View.of(BitMatrix.random(CL, 1, 100_000, 0.1, 1)));
    assertValidPlot(View.of(BitMatrix.zeros(CL, 100_000, 3)));
  }

  @Test
  void aSingleSetBitIsVisibleInALargeMatrix(@TempDir Path directory) throws IOException {
    BitMatrix matrix = BitMatrix.fromPositions(CL, 5120, 5120, 5119, 60);
    BufferedImage image = renderPng(View.of(matrix), directory);
    int[] pixels = image.getRGB(0, 0, 256, 256, null, 0, 256);
    assertThat(IntStream.range(0, pixels.length).filter(i -> pixels[i] != pixels[0]))
        .containsExactly(255 * 256 + 3);
  }

  @Test
  void aHeatMapRunsFromDarkToLightAndMarksNaN(@TempDir Path directory) throws IOException {
    View view = View.heatMap(CL.buffer(new float[] {-3, 5, Float.NaN, -3}), 2);
    assertThat(renderPng(view, directory).getRGB(0, 0, 2, 2, null, 0, 2))
        .containsExactly(0xff440154, 0xfffde725, 0xff000000 | Palette.ALERT_RGB, 0xff440154);
  }

  @Test
  void anImageKeepsItsColorsAndALargeImageIsAveraged(@TempDir Path directory) throws IOException {
    assumeTrue(!List.of(0L, 0L).equals(CL.device().info().get("max-image-size")), "no images");
    Image2D<byte[]> small = Image2D.create(CL, Image2D.Format.RGBA8, 1, 1);
    assertThat(renderPng(View.of(small.write(new byte[] {1, 2, -3, -128})), directory).getRGB(0, 0))
        .isEqualTo(0x800102fd);
    float[] stripes = new float[1024];
    IntStream.range(0, 512).forEach(i -> stripes[2 * i] = 0.4f);
    Image2D<float[]> wide = Image2D.create(CL, Image2D.Format.GRAY_FLOAT, 1024, 1).write(stripes);
    assertThat(renderPng(View.of(wide), directory).getRGB(511, 0)).isEqualTo(0xff333333);
    stripes[1022] = Float.NaN;
    stripes[0] = Float.POSITIVE_INFINITY;
    View marked = View.of(wide.write(stripes));
    assertThat(marked.toString()).contains("1 NaN, 1 infinite", "!");
    assertThat(renderPng(marked, directory).getRGB(511, 0))
        .isEqualTo(0xff000000 | Palette.ALERT_RGB);
  }

  @Test
  @SuppressWarnings("try") // The mapping only has to be open.
  void closedMappedAndEmptyObjectsAreShownAsText() {
    Buffer<int[]> buffer = CL.buffer(new int[] {1, 2});
    View before = View.line(buffer);
    try (MappedView<int[]> mapped = buffer.map()) {
      assertThat(View.of(buffer)).hasToString("int[2] mapped");
    }
    assertThat(View.histogram(buffer.slice(1, 1))).hasToString("int[0] is empty.");
    assertThat(View.of(buffer.slice(1, 1))).hasToString("int[0], 0 B\nindex  value");
    buffer.close();
    assertThat(View.of(buffer).mimeBundle()).isEqualTo(Map.of("text/plain", "int[2] closed"));
    assertThat(View.heatMap(buffer, 1)).hasToString("int[2] closed");
    assertThat(before.toString()).contains("from 1 to 2");
    BitMatrix matrix = BitMatrix.zeros(CL, 0, 3);
    assertThat(View.of(matrix)).hasToString(matrix.toString());
    matrix.close();
    assertThat(View.of(matrix).toString()).startsWith("closed");
  }

  @Test
  void viewsDoNotLeakDeviceMemory() {
    Buffer<float[]> buffer = CL.buffer(Type.FLOAT, 10_000).set(0, 1);
    BitMatrix matrix = BitMatrix.identity(CL, 600);
    // The first histogram in a context may allocate scratch memory that later ones reuse.
    View.histogram(buffer);
    long before = CL.memory().liveBytes();
    List.of(View.line(buffer), View.histogram(buffer), View.of(matrix)).forEach(View::html);
    assertThat(CL.memory().liveBytes()).isLessThanOrEqualTo(before);
  }

  @Test
  void deviceViewsListPropertiesAndDevices() {
    Device device = CL.device();
    assertThat(View.of(device).html())
        .contains("max-group-size", ">" + device.maxGroupSize() + "<");
    assertThat(View.of(Device.all()).toString().lines()).hasSize(1 + Device.all().size());
  }

  @Test
  void markupAndControlCharactersInNamesAreEscaped() throws Exception {
    String controlCharacters = "\u001b[2J\u0000\ud800\u202e";
    Profile profile =
        createProfile(List.of(createStep(MARKUP_INJECTION + controlCharacters, 0, 0, 10)));
    for (View view :
        List.of(
            View.table(
                List.of(MARKUP_INJECTION), List.of(List.of(MARKUP_INJECTION + controlCharacters))),
            View.of(List.of(Map.of(MARKUP_INJECTION, controlCharacters))),
            View.of(profile),
            View.line(CL.buffer(new int[] {1})),
            View.of(CL.device()))) {
      View titled = view.titled(MARKUP_INJECTION + controlCharacters);
      Map<String, String> bundle = titled.mimeBundle();
      Document page = parseXml(bundle.getOrDefault("image/svg+xml", titled.html()));
      assertThat(page.getDocumentElement().getTextContent()).contains(MARKUP_INJECTION);
      assertThat(page.getElementsByTagName("script").getLength()).isZero();
      assertThat(parseXml(titled.html()).getElementsByTagName("script").getLength()).isZero();
      assertThat(titled.toString())
          .contains(MARKUP_INJECTION)
          .doesNotContainPattern("[\u001b\u0000\u202e]");
    }
    assertThat(assertValidPlot(View.timeline(profile)).getDocumentElement().getTextContent())
        .contains(MARKUP_INJECTION.substring(0, 20));
  }

  @Test
  void sourceTextInChecksAndTuningsIsEscaped() throws Exception {
    Diagnostic diagnostic =
        new Diagnostic("error", "k.cl", 3, 1, "invalid write", MARKUP_INJECTION);
    Finding finding = new Finding(Finding.Kind.OUT_OF_BOUNDS, diagnostic, List.of(4L), 1, null);
    View checkView = View.of(new Check("k", Range.of(5), List.of(finding), ""));
    assertThat(parseXml(checkView.html()).getDocumentElement().getTextContent())
        .contains("1 fault", "invalid write", "k.cl:3:1", MARKUP_INJECTION);
    Tuning.Trial trial =
        new Tuning.Trial(
            new Tuning.Variant(List.of(8L), Map.of("N", MARKUP_INJECTION)),
            Duration.ofMillis(2),
            "");
    View tuning =
        View.of(
            new Tuning(CL.kernel("kernel void k(int n) {}"), Range.of(8), List.of(trial), trial));
    assertThat(parseXml(tuning.html()).getDocumentElement().getTextContent())
        .contains("2.00 ms", MARKUP_INJECTION);
  }

  @Test
  void aTimelineHasARowForEachQueue() {
    Profile profile =
        createProfile(List.of(createStep("long", 0, 0, 50), createStep("short", 2, 60, 11)));
    assertThat(View.timeline(profile).toString().lines())
        .contains(
            "queue 0 ┤" + "A".repeat(50),
            "queue 2 ┤" + " ".repeat(60) + "B".repeat(11),
            "A  long",
            "B  short");
    assertThat(View.of(profile).html()).contains("<table", "<img");
    assertThat(View.of(createProfile(List.of())).toString()).startsWith("0 steps");
  }

  @Test
  void aTimelineOfManyStepsStaysWithinTheSizeLimit() throws Exception {
    List<Step> steps = new ArrayList<>();
    for (int i = 0; i < 100_000; i++) {
      steps.add(createStep("k" + random.nextInt(20), i % 16, 1000L * i, 4000));
    }
    assertValidPlot(View.timeline(createProfile(steps)));
  }

  @Test
  void saveSelectsTheFormatByFileExtension(@TempDir Path directory) throws IOException {
    View line = View.line(CL.buffer(new int[] {1, 2}));
    line.save(directory.resolve("a.SVG"));
    line.save(directory.resolve("a.html"));
    assertThat(Files.readString(directory.resolve("a.SVG")))
        .isEqualTo(line.mimeBundle().get("image/svg+xml"));
    assertThat(Files.readString(directory.resolve("a.html")))
        .startsWith("<!DOCTYPE html>")
        .contains(line.html());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> line.save(directory.resolve("a.png")))
        .withMessageStartingWith("file must have the extension .html or .svg for this view");
  }

  @Test
  void invalidArgumentsAreRejected() {
    Buffer<int[]> buffer = CL.buffer(Type.INT, 10);
    assertThat(Arrays.asList(null, "text", List.of(), List.of(Map.of(), 1)))
        .noneMatch(View::canShow);
    Map.<String, Runnable>of(
            "but was of type int[]", () -> View.of(new int[0]),
            "length of int[10], but was 3", () -> View.heatMap(buffer, 3),
            "length of int[10], but was 0", () -> View.heatMap(buffer, 0),
            "binCount must be between 1 and 256, but was 0", () -> View.histogram(buffer, 0),
            "1.0 and NaN", () -> View.histogram(buffer, 2, 1, Double.NaN),
            "but was 5000", () -> View.table(buffer, 5000),
            "Row 0 has 2 cells", () -> View.table(List.of("a"), List.of(List.of(1, 2))))
        .forEach((message, call) ->
            assertThatIllegalArgumentException()
                .isThrownBy(call::run)
                .withMessageContaining(message));
  }

  private static Type<Object[]> createStructType(String name, Field... fields) {
    return Type.struct(name, List.of(fields), List::of, element -> ((List<?>) element).toArray());
  }

  private static Step createStep(String name, int queue, long startNanos, long durationNanos) {
    return new Step(
        Step.Kind.KERNEL,
        name,
        queue,
        Duration.ofNanos(startNanos),
        Duration.ofNanos(durationNanos),
        0);
  }

  private static Profile createProfile(List<Step> steps) {
    return new Profile(steps, Duration.ofSeconds(1));
  }

  private static BufferedImage renderPng(View view, Path directory) throws IOException {
    view.save(directory.resolve("view.png"));
    return ImageIO.read(directory.resolve("view.png").toFile());
  }

  private static void assertAllPlotsAreValid(Buffer<?> buffer) throws Exception {
    assertValidPlot(View.line(buffer));
    assertValidPlot(View.histogram(buffer));
    assertValidPlot(View.histogram(buffer, 255));
    assertValidPlot(View.heatMap(buffer, 1));
  }

  /**
   * Asserts that the SVG is small and well-formed with valid coordinates, and that the text fits in
   * a terminal.
   */
  private static Document assertValidPlot(View view) throws Exception {
    String svg = Objects.requireNonNull(view.mimeBundle().get("image/svg+xml"));
    assertThat(svg.length()).isLessThan(MAX_SVG_LENGTH);
    assertThat(svg.replaceAll("base64,[^\"]*|#\\w+|ramp\\w+|>[^<]*<", ""))
        .doesNotContainPattern("NaN|Infinity|\\d{5}[ \"]|\\dE");
    assertThat(view.toString().lines()).allMatch(line -> line.length() <= 80);
    return parseXml(svg);
  }

  private static Document parseXml(String xml) throws Exception {
    return DocumentBuilderFactory.newInstance()
        .newDocumentBuilder()
        .parse(new InputSource(new StringReader(xml)));
  }
}
