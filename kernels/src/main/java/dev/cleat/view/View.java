package dev.cleat.view;

import static dev.cleat.kernels.internal.render.LabelFormatter.TERMINAL_WIDTH;
import static dev.cleat.kernels.internal.render.LabelFormatter.truncateText;
import static dev.cleat.kernels.internal.render.LabelFormatter.wrapText;

import dev.cleat.Buffer;
import dev.cleat.Device;
import dev.cleat.Image2D;
import dev.cleat.Resource;
import dev.cleat.bits.BitMatrix;
import dev.cleat.diagnose.Check;
import dev.cleat.diagnose.Live;
import dev.cleat.diagnose.Profile;
import dev.cleat.diagnose.Table;
import dev.cleat.diagnose.Tuning;
import dev.cleat.internal.io.AtomicFileWriter;
import dev.cleat.kernels.internal.plot.HistogramPlot;
import dev.cleat.kernels.internal.plot.LinePlot;
import dev.cleat.kernels.internal.plot.RasterFigures;
import dev.cleat.kernels.internal.plot.RasterPlot;
import dev.cleat.kernels.internal.plot.Tables;
import dev.cleat.kernels.internal.plot.TimelinePlot;
import dev.cleat.kernels.internal.render.Axis;
import dev.cleat.kernels.internal.render.CheckReport;
import dev.cleat.kernels.internal.render.Content;
import dev.cleat.kernels.internal.render.Figure;
import dev.cleat.kernels.internal.render.Html;
import dev.cleat.kernels.internal.render.PlainText;
import dev.cleat.kernels.internal.render.TableView;
import dev.cleat.kernels.internal.render.VerticalStack;
import dev.cleat.tensor.Tensor;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table or a plot that can be printed in a terminal, shown in a notebook or saved to a file.
 *
 * <pre>{@code
 * System.out.println(View.line(samples));
 * View.heatMap(field, 512).titled("Pressure").save(Path.of("pressure.svg"));
 * }</pre>
 *
 * <p>The factory methods wait for pending commands, and downsample large data on the device. A view
 * is an immutable snapshot in host memory, so it stays valid after its source changes or is closed.
 * The view of a closed object, or the plot of an empty one, is a line of text. Each vector lane and
 * each struct field is a separate column or series, of which the first 16 are shown.
 */
public final class View {
  /** The maximum number of bins in {@link #histogram(Buffer)}. */
  public static final int DEFAULT_BINS = 64;

  private static final int DEFAULT_ROW_COUNT = 10;
  private static final int MAX_TITLE_LENGTH = 400;

  private final String title;
  private final Content content;

  private View(String title, Content content) {
    this.title = title;
    this.content = content;
  }

  private View(Content content) {
    this("", content);
  }

  /**
   * Returns the default view of a value. For a buffer, that is its {@link #table(Buffer) table}, or
   * a line of text while it is mapped. A tensor is drawn as a line if it has one axis and as a heat
   * map if it has two, and is otherwise printed.
   *
   * @param value a {@link Buffer}, {@link Tensor}, {@link BitMatrix}, {@link Image2D}, {@link
   *     Profile}, {@link Tuning}, {@link Live}, {@link Check}, {@link Table} or {@link Device}, or
   *     a non-empty list of devices or of maps
   * @return the view, which is {@code value} itself if that is a {@code View}
   * @throws IllegalArgumentException if {@code value} is null or of any other type
   */
  public static View of(@Nullable Object value) {
    return findDefaultFactory(value)
        .orElseThrow(() ->
            new IllegalArgumentException(
                "value must be a buffer, tensor, bit matrix, image, profile, device, or a list of devices"
                    + " or of maps, but was "
                    + (value == null ? "null" : "of type " + value.getClass().getTypeName())
                    + "."))
        .get();
  }

  /**
   * Tests a value without using the device.
   *
   * @param value any object, or null
   * @return whether {@link #of} accepts {@code value}
   */
  public static boolean canShow(@Nullable Object value) {
    return findDefaultFactory(value).isPresent();
  }

  /**
   * {@return a table of the first five and the last five elements of a buffer}
   *
   * @param buffer the buffer to show
   * @throws IllegalStateException if {@code buffer} is mapped
   */
  public static View table(Buffer<?> buffer) {
    return table(buffer, DEFAULT_ROW_COUNT);
  }

  /**
   * {@return a table of all elements of a buffer, or of its first and last elements if it has more
   * than {@code rowCount}}
   *
   * @param buffer the buffer to show
   * @param rowCount the maximum number of elements to show
   * @throws IllegalArgumentException if {@code rowCount} is not between 1 and 999
   * @throws IllegalStateException if {@code buffer} is mapped
   */
  public static View table(Buffer<?> buffer, int rowCount) {
    // One row is reserved for the ellipsis.
    checkCount("rowCount", rowCount, TableView.MAX_ROW_COUNT - 1);
    return createViewIfOpen(buffer, () -> Tables.ofBuffer(buffer, rowCount));
  }

  /**
   * {@return a table of the first 1,000 rows and 100 columns}
   *
   * @param columns the column names
   * @param rows the cells of each row, where null is an empty cell
   * @throws IllegalArgumentException if a row does not have one cell for each column
   */
  public static View table(List<String> columns, List<? extends List<?>> rows) {
    return new View(TableView.of("", columns, rows, List.of()));
  }

  /**
   * {@return a table of the first 1,000 maps, with a column for each of the first 100 distinct
   * keys}
   *
   * @param rows one map for each row
   */
  public static View table(List<? extends Map<?, ?>> rows) {
    return new View(Tables.ofMaps(rows));
  }

  /**
   * {@return a line plot of a buffer's elements against their indices} Each pixel column spans the
   * minimum to the maximum of its elements, so a single spike stays visible. Red marks above the
   * plot indicate NaN and infinities.
   *
   * @param buffer the buffer to plot
   */
  public static View line(Buffer<?> buffer) {
    return createPlot(buffer, () -> LinePlot.createFigure(buffer));
  }

  /**
   * {@return a histogram of a buffer's finite values, with at most {@value #DEFAULT_BINS} bins}
   *
   * @param buffer the buffer to plot
   */
  public static View histogram(Buffer<?> buffer) {
    return histogram(buffer, DEFAULT_BINS);
  }

  /**
   * {@return a histogram of a buffer's finite values}
   *
   * @param buffer the buffer to plot
   * @param binCount the number of bins; integer data may get fewer, so that every bin spans the
   *     same number of integers
   * @throws IllegalArgumentException if {@code binCount} is not between 1 and 256
   */
  public static View histogram(Buffer<?> buffer, int binCount) {
    checkCount("binCount", binCount, HistogramPlot.MAX_BIN_COUNT);
    return createPlot(buffer, () -> HistogramPlot.createFigure(buffer, binCount, null));
  }

  /**
   * {@return a histogram of a buffer's values within a range} Each bin includes its lower edge, and
   * the last bin also includes its upper edge.
   *
   * @param buffer the buffer to plot
   * @param binCount the number of bins
   * @param low the lower edge of the first bin
   * @param high the upper edge of the last bin
   * @throws IllegalArgumentException if {@code binCount} is not between 1 and 256, if {@code low}
   *     or {@code high} is not finite, or if {@code low >= high}
   */
  public static View histogram(Buffer<?> buffer, int binCount, double low, double high) {
    checkCount("binCount", binCount, HistogramPlot.MAX_BIN_COUNT);
    if (!(low < high && Double.isFinite(low) && Double.isFinite(high))) {
      throw new IllegalArgumentException(
          "low and high must be finite with low < high, but were %s and %s.".formatted(low, high));
    }
    return createPlot(
        buffer, () -> HistogramPlot.createFigure(buffer, binCount, new Axis(low, high, false)));
  }

  /**
   * {@return a heat map of a buffer's elements} If a side is longer than 256 elements, each pixel
   * is the mean of a block. A pixel is red if its block contains a NaN or an infinity.
   *
   * @param buffer the elements, in row-major order
   * @param width the number of elements in a row
   * @throws IllegalArgumentException if {@code width} is not a positive divisor of the length
   */
  public static View heatMap(Buffer<?> buffer, long width) {
    if (width < 1 || buffer.length() % width != 0) {
      throw new IllegalArgumentException(
          "width must be a positive divisor of the length of %s, but was %d. Change it, or pass a slice."
              .formatted(buffer.label(), width));
    }
    return createPlot(buffer, () -> RasterFigures.createHeatMap(buffer, width));
  }

  /**
   * {@return an image of the set bits of a matrix} If a side is longer than 512 bits, each pixel is
   * the density of a block, and a single set bit is enough to color it.
   *
   * @param matrix the matrix to show
   */
  public static View picture(BitMatrix matrix) {
    return createViewIfOpen(
        matrix,
        () ->
            matrix.rows() == 0 || matrix.columns() == 0
                ? new PlainText(matrix.toString())
                : RasterFigures.createBitMatrixFigure(
                    matrix.buffer(), matrix.rows(), matrix.columns(), matrix.stride()));
  }

  /**
   * {@return a view of an image} If a side is longer than 512 pixels, each pixel of the view is the
   * mean of a block.
   *
   * @param image the image to show
   */
  public static View picture(Image2D<?> image) {
    return createViewIfOpen(image, () -> RasterFigures.createImageFigure(image));
  }

  /**
   * {@return a table of the properties in {@link Device#info}}
   *
   * @param device the device to describe
   */
  public static View device(Device device) {
    return new View(Tables.ofDevice(device));
  }

  /**
   * {@return a table with a row for each device, including its index in {@link Device#all}}
   *
   * @param devices the devices to list
   */
  public static View devices(List<Device> devices) {
    return new View(Tables.ofDevices(devices));
  }

  /**
   * {@return a table of a profile's totals, above its {@link #timeline}}
   *
   * @param profile the profile to show
   */
  public static View profile(Profile profile) {
    if (profile.steps().isEmpty()) {
      return timeline(profile);
    }
    Content totals = TableView.of(profile.summary(), profile.table());
    return new View(new VerticalStack(List.of(totals, TimelinePlot.createFigure(profile))));
  }

  /**
   * {@return a chart of a profile's steps over time, with a row for each queue} With more than 500
   * steps, a row shows its queue's utilization by each kernel and transfer instead.
   *
   * @param profile the profile to show
   */
  public static View timeline(Profile profile) {
    return new View(
        profile.steps().isEmpty()
            ? new PlainText(profile.summary())
            : TimelinePlot.createFigure(profile));
  }

  /**
   * {@return a copy of this view with a title}
   *
   * @param title the title, which is truncated to one line of 400 characters
   */
  public View titled(String title) {
    return new View(truncateText(title, MAX_TITLE_LENGTH), content);
  }

  /**
   * {@return this view as a Jupyter MIME bundle} It always has {@code text/plain}. A plot also has
   * {@code image/svg+xml}, and a table has {@code text/html}.
   */
  public Map<String, String> mimeBundle() {
    Map<String, String> bundle = new LinkedHashMap<>();
    bundle.put("text/plain", toString());
    if (content instanceof Figure figure) {
      bundle.put("image/svg+xml", figure.renderSvg(title).toString());
    } else if (!(content instanceof PlainText)) {
      bundle.put("text/html", html());
    }
    return Collections.unmodifiableMap(bundle);
  }

  /** {@return this view as an HTML fragment that needs no script, style sheet or other file} */
  public String html() {
    return content.renderHtml(title).toString();
  }

  /** {@return the {@link #html} fragment as a tree} */
  public Element element() {
    return new Element(content.renderHtml(title));
  }

  /**
   * Writes this view to a file, in the format of the file's extension. Every view supports {@code
   * .html}, and a plot supports {@code .svg}. A single heat map, matrix or image also supports
   * {@code .png}, which contains its pixels without axes or text.
   *
   * @param file the file to create or replace
   * @throws IllegalArgumentException if this view does not support the extension
   * @throws java.io.UncheckedIOException if the file cannot be written
   */
  public void save(Path file) {
    Map<String, Supplier<byte[]>> encoders = createEncodersByExtension();
    String name = file.toString().toLowerCase(Locale.ROOT);
    Supplier<byte[]> encoder = encoders.get(name.substring(Math.max(0, name.lastIndexOf('.'))));
    if (encoder == null) {
      throw new IllegalArgumentException(
          "file must have the extension %s for this view, but was %s."
              .formatted(String.join(" or ", encoders.keySet()), file));
    }
    AtomicFileWriter.write(file, channel -> Channels.newOutputStream(channel).write(encoder.get()));
  }

  /** {@return this view as text for a terminal of 80 columns} */
  @Override
  public String toString() {
    List<String> lines = new ArrayList<>(wrapText(title, TERMINAL_WIDTH));
    lines.addAll(content.renderText());
    return String.join("\n", lines);
  }

  private Map<String, Supplier<byte[]>> createEncodersByExtension() {
    Map<String, Supplier<byte[]>> encoders = new LinkedHashMap<>();
    encoders.put(
        ".html", () -> Html.renderDocument(title, content).getBytes(StandardCharsets.UTF_8));
    if (content instanceof Figure figure) {
      encoders.put(
          ".svg", () -> figure.renderSvg(title).toString().getBytes(StandardCharsets.UTF_8));
      if (figure.panels().size() == 1 && figure.panels().getFirst() instanceof RasterPlot plot) {
        encoders.put(".png", plot.image()::toByteArray);
      }
    }
    return encoders;
  }

  @SuppressWarnings("unchecked") // hasElementType checks the elements that a table shows.
  private static Optional<Supplier<View>> findDefaultFactory(@Nullable Object value) {
    return switch (value) {
      case View view -> Optional.of(() -> view);
      case Buffer<?> buffer -> Optional.of(() -> createDefaultBufferView(buffer));
      case Tensor tensor -> Optional.of(() -> createDefaultTensorView(tensor));
      case BitMatrix matrix -> Optional.of(() -> picture(matrix));
      case Image2D<?> image -> Optional.of(() -> picture(image));
      case Profile profile -> Optional.of(() -> profile(profile));
      case Tuning tuning ->
          Optional.of(() -> new View(TableView.of(tuning.summary(), tuning.table())));
      case Live live -> Optional.of(() -> new View(TableView.of(live.summary(), live.table())));
      case Check check -> Optional.of(() -> new View(new CheckReport(check)));
      case Table table -> Optional.of(() -> new View(TableView.of("", table)));
      case Device device -> Optional.of(() -> device(device));
      case List<?> list when hasElementType(list, Device.class) ->
          Optional.of(() -> devices((List<Device>) list));
      case List<?> list when hasElementType(list, Map.class) ->
          Optional.of(() -> table((List<Map<?, ?>>) list));
      case null, default -> Optional.empty();
    };
  }

  /** Examines as few elements as possible, because realizing a lazy sequence may be expensive. */
  private static boolean hasElementType(List<?> list, Class<?> elementType) {
    return !list.isEmpty()
        && elementType.isInstance(list.getFirst())
        && Tables.takeLeadingRows(list).stream().allMatch(elementType::isInstance);
  }

  private static View createDefaultBufferView(Buffer<?> buffer) {
    try {
      return table(buffer);
    } catch (IllegalStateException _) {
      // A mapped buffer cannot be read. Its toString() reports that it is mapped.
      return new View(new PlainText(buffer.toString()));
    }
  }

  private static View createDefaultTensorView(Tensor tensor) {
    if (tensor.size() <= 1 || tensor.ndim() > 2 || tensor.context().isClosed()) {
      return new View(new PlainText(tensor.toString()));
    }
    return tensor.ndim() == 1 ? line(tensor.buffer()) : heatMap(tensor.buffer(), tensor.shape(1));
  }

  private static View createPlot(Buffer<?> buffer, Supplier<Content> plotFactory) {
    return createViewIfOpen(
        buffer,
        () -> buffer.isEmpty() ? new PlainText(buffer.label() + " is empty.") : plotFactory.get());
  }

  /** Falls back to {@code resource.toString()} if it is closed, even by a concurrent thread. */
  private static View createViewIfOpen(Resource resource, Supplier<Content> contentFactory) {
    try {
      if (!resource.isClosed()) {
        return new View(contentFactory.get());
      }
    } catch (IllegalStateException e) {
      if (!resource.isClosed()) {
        throw e;
      }
    }
    return new View(new PlainText(resource.toString()));
  }

  private static void checkCount(String parameterName, int count, int maxCount) {
    if (count < 1 || count > maxCount) {
      throw new IllegalArgumentException(
          parameterName + " must be between 1 and " + maxCount + ", but was " + count + ".");
    }
  }
}
