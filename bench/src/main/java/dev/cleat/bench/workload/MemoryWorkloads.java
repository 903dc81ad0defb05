package dev.cleat.bench.workload;

import static dev.cleat.bench.harness.Checks.containsText;
import static dev.cleat.bench.harness.Checks.getElement;
import static dev.cleat.bench.harness.Checks.hasElements;
import static dev.cleat.bench.harness.Checks.hasElementsOf;
import static dev.cleat.bench.harness.Checks.isEqualTo;
import static dev.cleat.bench.harness.Checks.toDouble;
import static dev.cleat.bench.harness.Tasks.toCall;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Image2D;
import dev.cleat.Kernel;
import dev.cleat.MappedView;
import dev.cleat.Pictures;
import dev.cleat.Range;
import dev.cleat.Rect;
import dev.cleat.Type;
import dev.cleat.array.Buffers;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.harness.WorkloadGroup;
import java.awt.image.BufferedImage;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** The operations of {@code dev.cleat}: launches, buffers, transfers, files and images. */
public final class MemoryWorkloads {
  /** A kernel that sets y = 2x. */
  static final String DOUBLING_KERNEL =
      """
      kernel void twice(global const float* x, global float* y) {
        y[get_global_id(0)] = 2 * x[get_global_id(0)];
      }
      """;

  private static final double HALF_PRECISION_TOLERANCE = 1e-3;
  private static final int MARKER_ARGB = 0x01020304;

  private final WorkloadGroup group;
  private final Context context;
  private final int length;
  private final long byteCount;
  private final Buffer<float[]> x;
  private final Buffer<float[]> output;
  private final float[] values;
  private final float[] hostOutput;
  private final ByteBuffer directBuffer;
  private final Predicate<Object> hasValues;
  private final Callable<?> arrayCopy;

  private MemoryWorkloads(WorkloadGroup group) {
    this.group = group;
    context = group.getContext();
    length = group.getSize();
    x = group.addInput("x", Buffers.uniform(context, Type.FLOAT, length, 1));
    byteCount = x.bytes();
    output = group.addInput("output", context.buffer(Type.FLOAT, length));
    values = group.addInput("values", x.read());
    hostOutput = group.addInput("host-output", new float[length]);
    directBuffer = ByteBuffer.allocateDirect(Float.BYTES * length).order(ByteOrder.nativeOrder());
    group.addInput("direct-buffer", directBuffer).asFloatBuffer().put(values);
    hasValues = hasElementsOf(() -> values);
    float[] peerOutput = new float[length];
    arrayCopy = toCall(peerOutput, () -> System.arraycopy(values, 0, peerOutput, 0, length));
  }

  /** Adds the workloads to {@code group}. */
  public static void addAll(WorkloadGroup group) {
    MemoryWorkloads workloads = new MemoryWorkloads(group);
    workloads.addDeviceOperations();
    workloads.addTransfers();
    workloads.addConvertingTransfers();
    workloads.addFiles();
    workloads.addImages();
    group.attachClojureCalls("cleat.bench.memory/create-memory-calls");
  }

  /** Returns a workload that writes {@code values} to {@code buffer}. */
  public static Workload createWrite(Buffer<float[]> buffer, float[] values) {
    return new Workload("write", () -> buffer.write(values), hasElementsOf(() -> values))
        .withClojureCall(ClojureApi.bindArguments("cleat.core/write!", buffer, values));
  }

  /** Returns a workload that reads {@code buffer} into an existing array. */
  public static Workload createReadInto(Buffer<float[]> buffer, float[] output) {
    return new Workload("read into", () -> buffer.readInto(output), hasElementsOf(() -> buffer))
        .withClojureCall(ClojureApi.bindArguments("cleat.memory/read-into!", buffer, output));
  }

  private void addDeviceOperations() {
    Kernel kernel = group.addInput("kernel", context.kernel(DOUBLING_KERNEL));
    Runnable launch = () -> kernel.run(Range.of(length), x, output);
    Predicate<Object> isDoubled = hasElements(length, i -> 2 * values[i]);
    group.add("launch", toCall(output, launch::run), isDoubled).withTraffic(2 * byteCount);
    group
        .add(
            "launch with an event",
            toCall(output, () -> context.queue().submit(launch).await()),
            isDoubled)
        .withTraffic(2 * byteCount);
    group
        .add(
            "first use of a zeroed buffer",
            () -> context.buffer(Type.FLOAT, length).set(0, 0),
            hasElements(length, _ -> 0))
        .withTraffic(byteCount);
    group.add("fill", () -> output.fill(7), hasElements(length, _ -> 7)).withTraffic(byteCount);
    group
        .add("copy to", toCall(output, () -> x.copyTo(output)), hasValues)
        .withTraffic(2 * byteCount);
    group
        .add(
            "copy with overlap",
            toCall(output, () -> output.slice(1, length).copyTo(output.slice(0, length - 1))),
            _ -> output.get(length - 2).equals(output.get(length - 1)))
        .withTraffic(2 * byteCount);
    group.add("get", () -> x.get(length - 1), isEqualTo(() -> values[length - 1]));
    group.add(
        "set", () -> output.set(length - 1, 3).slice(length - 1, length), hasElements(1, _ -> 3));
    group.add("print", x::toString, containsText(x.label() + " [" + values[0]));
  }

  private void addTransfers() {
    MemorySegment segment = group.addInput("segment", MemorySegment.ofBuffer(directBuffer));
    Predicate<Object> isInDirectBuffer =
        _ -> directBuffer.getFloat(Float.BYTES * (length - 1)) == values[length - 1];
    group.add(createWrite(output, values)).withPeer("arraycopy", arrayCopy);
    group.add(createReadInto(x, hostOutput)).withPeer("arraycopy", arrayCopy);
    addCopy("from an array", () -> context.buffer(values), hasValues);
    addRead("read", x::read, hasValues);
    addRead("read asynchronously", () -> x.readAsync().join(), hasValues);
    addCopy("write from NIO", () -> output.writeFrom(directBuffer), hasValues);
    addCopy("read to NIO", toCall(directBuffer, () -> x.readTo(directBuffer)), isInDirectBuffer);
    addCopy("write from a segment", () -> output.writeFrom(segment), hasValues);
    addCopy("read to a segment", toCall(segment, () -> x.readTo(segment)), isInDirectBuffer);
    addCopy("shared", () -> context.shared(Type.FLOAT, directBuffer), hasValues);
    group
        .add("pinned", () -> context.pinned(Type.FLOAT, length), hasElements(length, _ -> 0))
        .withPeer("new array", () -> new float[length]);
    addRead(
        "map and read",
        () -> {
          try (MappedView<float[]> view = x.map()) {
            return view.read(0, length);
          }
        },
        hasValues);
  }

  /** Transfers that change the element type or the layout. */
  private void addConvertingTransfers() {
    Buffer<float[]> halves = group.addInput("halves", context.buffer(Type.HALF, values));
    Predicate<Object> hasRoundedValues =
        result ->
            Math.abs(toDouble(getElement(result, length - 1)) - values[length - 1])
                < HALF_PRECISION_TOLERANCE;
    addCopy("write halves", () -> halves.write(values), hasRoundedValues);
    addCopy("read halves", () -> halves.readInto(hostOutput), hasRoundedValues);

    float[] components = group.addInput("components", x.slice(0, length / 3 * 3L).read());
    Buffer<float[]> float3s = context.buffer(Type.FLOAT.vector(3), length / 3);
    group.addInput("float3s", float3s).write(components);
    Predicate<Object> hasComponents = hasElementsOf(() -> components);
    addCopy(
        "write float3", () -> float3s.write(components), _ -> hasComponents.test(float3s.read()));
    addRead("read float3", float3s::read, hasComponents);

    int side = group.addInput("side", (int) Math.sqrt(length));
    int width = side - 1;
    Rect rect = new Rect(1, 0, width, side, side);
    float[] rectValues = group.addInput("rect-values", x.read(rect));
    addCopy(
        "write a rectangle",
        () -> output.write(rect, rectValues),
        _ -> output.get(side + 1).equals(values[side + 1]));
    addRead(
        "read a rectangle",
        () -> x.read(rect),
        hasElements(rectValues.length, i -> values[i / width * side + i % width + 1]));
  }

  private void addFiles() {
    Path file = group.addInput("file", group.resolveFile("saved.bin"));
    Path peerFile = group.resolveFile("peer.bin");
    x.save(file);
    group
        .add(
            "save",
            toCall(file, () -> x.save(file)),
            _ -> hasValues.test(context.load(Type.FLOAT, file)))
        .withPeer(
            "FileChannel",
            () -> {
              try (FileChannel channel =
                  FileChannel.open(peerFile, CREATE, WRITE, TRUNCATE_EXISTING)) {
                int writtenBytes = channel.write(directBuffer.duplicate());
                channel.force(false);
                return writtenBytes;
              }
            });
    group
        .add("load", () -> context.load(Type.FLOAT, file), hasValues)
        .withPeer("readAllBytes", () -> Files.readAllBytes(file));
  }

  private void addImages() {
    int side = (int) Math.sqrt(length);
    Buffer<float[]> pixelBuffer = group.addInput("pixel-buffer", x.slice(0, (long) side * side));
    float[] pixels = group.addInput("pixels", pixelBuffer.read());
    Image2D<float[]> grayImage = Image2D.create(context, Image2D.Format.GRAY_FLOAT, side, side);
    group.addInput("gray-image", grayImage).write(pixels);
    Predicate<Object> hasPixels = hasElementsOf(() -> pixels);
    Predicate<Object> imageHasPixels = _ -> hasPixels.test(grayImage.read());
    addCopy("write an image", () -> grayImage.write(pixels), imageHasPixels);
    addRead("read an image", grayImage::read, hasPixels);
    group
        .add("buffer to image", () -> grayImage.copyFrom(pixelBuffer), imageHasPixels)
        .withTraffic(2 * byteCount);
    group.add("image to buffer", grayImage::toBuffer, hasPixels).withTraffic(2 * byteCount);

    BufferedImage hostImage = new BufferedImage(side, side, BufferedImage.TYPE_INT_ARGB);
    group.addInput("host-image", hostImage).setRGB(side - 1, side - 1, MARKER_ARGB);
    Image2D<byte[]> colorImage =
        group.addInput("color-image", Pictures.toImage(context, hostImage));
    Predicate<Object> hasMarker =
        result -> ((BufferedImage) result).getRGB(side - 1, side - 1) == MARKER_ARGB;
    group
        .add(
            "from a BufferedImage",
            () -> Pictures.toImage(context, hostImage),
            result -> hasMarker.test(Pictures.toPicture((Image2D<?>) result)))
        .withPeer("getData", hostImage::getData);
    group
        .add("to a BufferedImage", () -> Pictures.toPicture(colorImage), hasMarker)
        .withPeer("getData", hostImage::getData);
  }

  /** Adds a transfer whose peer copies into an existing array. */
  private void addCopy(String name, Callable<?> javaCall, Predicate<Object> resultCheck) {
    group.add(name, javaCall, resultCheck).withPeer("arraycopy", arrayCopy);
  }

  /** Adds a transfer that returns a new array, as its peer does. */
  private void addRead(String name, Callable<?> javaCall, Predicate<Object> resultCheck) {
    group.add(name, javaCall, resultCheck).withPeer("clone", values::clone);
  }
}
