package dev.cleat.bench.workload;

import static dev.cleat.bench.harness.Checks.containsText;
import static dev.cleat.bench.harness.Checks.hasElements;
import static dev.cleat.bench.harness.Tasks.toCall;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.array.Buffers;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bits.BitMatrix;
import dev.cleat.diagnose.Profile;
import dev.cleat.diagnose.Tuner;
import dev.cleat.split.SplitKernel;
import dev.cleat.view.View;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import javax.imageio.ImageIO;

/**
 * Views, profiles, tuning runs and split launches. A view is rendered as far as its text and its
 * HTML or hiccup, which must contain {@code expectedText}.
 */
public final class ToolWorkloads {
  private static final String VIEW_PEER_NAME = "read and ImageIO";
  private static final int MAX_PEER_IMAGE_SIDE = 256;
  private static final int TUNED_LOCAL_SIZE = 32;

  /** The tuner tries two variants, each with one untimed and nine timed launches. */
  private static final int TUNER_LAUNCH_COUNT = 20;

  private ToolWorkloads() {}

  /** Adds the workloads to {@code group}. */
  public static void addAll(WorkloadGroup group) {
    Buffer<float[]> x = Buffers.uniform(group.getContext(), Type.FLOAT, group.getSize(), 1);
    addViews(group, group.addInput("x", x));
    addLaunchTools(group, x);
    group.attachClojureCalls("cleat.bench.tools/create-tool-calls");
  }

  public static Workload createLinePlot(String name, Buffer<?> data, String expectedText) {
    return createView(name, () -> View.line(data), expectedText, "render-line-plot", data);
  }

  public static Workload createHistogram(String name, Buffer<?> data, String expectedText) {
    return createView(name, () -> View.histogram(data), expectedText, "render-histogram", data);
  }

  public static Workload createHeatMap(
      String name, Buffer<?> data, int width, String expectedText) {
    return createView(
        name, () -> View.heatMap(data, width), expectedText, "render-heat-map", data, width);
  }

  /** Returns a workload whose view must show the matrix's number of set bits. */
  public static Workload createMatrixView(String name, BitMatrix matrix) {
    String cardinality = Formats.format("%,d", matrix.cardinality());
    return createView(name, () -> View.of(matrix), cardinality, "render-default-view", matrix);
  }

  private static Workload createView(
      String name,
      Supplier<View> view,
      String expectedText,
      String clojureFunction,
      Object... clojureArguments) {
    return new Workload(name, () -> view.get().mimeBundle(), containsText(expectedText))
        .withClojureCall(
            ClojureApi.bindArguments("cleat.bench.tools/" + clojureFunction, clojureArguments));
  }

  /** The peers download the data, and encode a PNG image of the size that a view draws. */
  private static void addViews(WorkloadGroup group, Buffer<float[]> x) {
    Context context = group.getContext();
    int side = (int) Math.sqrt(group.getSize());
    int imageSide = Math.min(side, MAX_PEER_IMAGE_SIDE);
    BufferedImage image = new BufferedImage(imageSide, imageSide, BufferedImage.TYPE_INT_RGB);
    int[] pixels = Buffers.uniform(context, Type.INT, (long) imageSide * imageSide, 2).read();
    image.setRGB(0, 0, imageSide, imageSide, pixels, 0, imageSide);
    Callable<?> encodePng = () -> ImageIO.write(image, "png", new ByteArrayOutputStream());

    String firstDigits = x.get(0).toString().substring(0, 4);
    for (Workload view :
        List.of(
            createView("table", () -> View.of(x), firstDigits, "render-default-view", x),
            createLinePlot("line plot", x, "svg"),
            createHistogram("histogram", x, "svg"),
            createHeatMap("heat map", x.slice(0, (long) side * side), side, "svg"))) {
      group.add(view).withPeer(VIEW_PEER_NAME, () -> List.of(x.read(), encodePng.call()));
    }
    BitMatrix matrix = BitMatrix.random(context, side, side, 0.1, 1);
    group
        .add(createMatrixView("bit matrix", matrix))
        .withPeer(VIEW_PEER_NAME, () -> List.of(matrix.toRowWords(), encodePng.call()));
  }

  private static void addLaunchTools(WorkloadGroup group, Buffer<float[]> x) {
    Context context = group.getContext();
    int length = group.getSize();
    Kernel kernel = group.addInput("kernel", context.kernel(MemoryWorkloads.DOUBLING_KERNEL));
    Buffer<float[]> output = group.addInput("output", context.buffer(Type.FLOAT, length));
    Runnable launch = () -> kernel.run(Range.of(length), x, output);
    Runnable launchWithEvent = () -> context.queue().submit(launch).await();
    group
        .add("profile", () -> Profile.of(context, launch).toString(), containsText("twice"))
        .withPeer("a launch with an event", toCall(output, launchWithEvent::run));

    group.addInput("local-size", (long) TUNED_LOCAL_SIZE);
    long globalSize = group.addInput("global-size", (long) length - length % TUNED_LOCAL_SIZE);
    group
        .add(
            "tune",
            () ->
                Tuner.of(kernel, Range.of(globalSize), x, output)
                    .local(TUNED_LOCAL_SIZE)
                    .run()
                    .toString(),
            containsText(Integer.toString(TUNED_LOCAL_SIZE)))
        .withPeer(
            "its launches", toCall(output, Tasks.repeat(TUNER_LAUNCH_COUNT, launchWithEvent)::run));

    float[] values = group.addInput("values", x.read());
    float[] hostOutput = group.addInput("host-output", new float[length]);
    SplitKernel split = group.addInput("split-kernel", SplitKernel.of(kernel, List.of(context)));
    group
        .add(
            "split over one device",
            toCall(
                hostOutput,
                () -> split.run(Range.of(length), values, new SplitKernel.Result(hostOutput))),
            hasElements(length, i -> 2 * values[i]))
        .withPeer(
            "write, launch and read",
            () -> {
              x.write(values);
              launch.run();
              return output.readInto(hostOutput);
            });
  }
}
