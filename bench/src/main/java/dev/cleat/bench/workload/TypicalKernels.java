package dev.cleat.bench.workload;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Local;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.bench.harness.Formats;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Valid launches of the kernels in typical_kernels.cl, on seeded random inputs. */
public final class TypicalKernels {
  /**
   * One launch.
   *
   * @param label the workload and its size, as a table shows them
   * @param output the argument that the kernel writes, whose elements have 32 bits
   */
  public record Launch(
      String label, String kernelName, Range range, Buffer<?> output, List<Object> arguments) {}

  /** The struct of the same name in the source. */
  record Node(int firstEdge, int edgeCount) {}

  private static final int TILE_SIZE = 16;
  private static final int GROUP_SIZE = 256;
  private static final int BIN_COUNT = 256;
  private static final int VALUES_PER_WORK_ITEM = 64;
  private static final int MEAN_DEGREE = 16;
  private static final int LEVEL_COUNT = 4;
  private static final int FILTER_RADIUS = 2;
  private static final int TABLE_LENGTH = 1 << 16;
  private static final int CLUSTER_COUNT = 16;
  private static final int DIMENSION_COUNT = 16;

  private final Context context;
  private final SplittableRandom random = new SplittableRandom(1);
  private final int side;
  private final int length;
  private final int productSide;
  private final int bodyCount;

  /** Selects sizes for a GPU, or else for a few CPU cores. */
  public TypicalKernels(Context context, boolean isGpu) {
    this.context = context;
    side = isGpu ? 8192 : 1024;
    length = side * side;
    productSide = isGpu ? 2048 : 192;
    bodyCount = isGpu ? 65_536 : 1024;
  }

  /** Returns the source of all the kernels. */
  public static Source getSource() {
    return Source.resource(TypicalKernels.class, "typical_kernels.cl");
  }

  /** Returns a factory for each launch. A factory allocates buffers in the caller's scope. */
  public List<Supplier<Launch>> listFactories() {
    return List.of(
        this::createSaxpy,
        () -> createGridLaunch("5-point stencil", "stencil", Range.of(side, side)),
        () -> createProduct("Naive GEMM", "naive_gemm", Range.of(productSide, productSide)),
        () -> createProduct("Tiled GEMM", "tiled_gemm", createTiledRange(productSide)),
        this::createNBody,
        this::createReduction,
        this::createHistogram,
        this::createSparseProduct,
        this::createFrontierExpansion,
        this::createConvolution,
        () -> createGridLaunch("Transpose", "transpose", createTiledRange(side)),
        this::createGather,
        this::createClusterAssignment,
        this::createBinarySearch);
  }

  private Launch createSaxpy() {
    Buffer<float[]> y = context.buffer(Type.FLOAT, length);
    return new Launch(
        Formats.format("SAXPY, %,d floats", length),
        "saxpy",
        Range.of(length),
        y,
        List.of(2f, createFloats(length), y, length));
  }

  private Launch createGridLaunch(String name, String kernelName, Range range) {
    Buffer<float[]> output = context.buffer(Type.FLOAT, length);
    return new Launch(
        formatSquare(name, side),
        kernelName,
        range,
        output,
        List.of(createFloats(length), output, side, side));
  }

  private Launch createProduct(String name, String kernelName, Range range) {
    int n = productSide;
    Buffer<float[]> c = context.buffer(Type.FLOAT, (long) n * n);
    return new Launch(
        formatSquare(name, n),
        kernelName,
        range,
        c,
        List.of(n, n, n, createFloats(n * n), createFloats(n * n), c));
  }

  private Launch createNBody() {
    Buffer<float[]> accelerations = context.buffer(Type.FLOAT, 4L * bodyCount);
    return new Launch(
        Formats.format("N-body, %,d bodies", bodyCount),
        "n_body",
        Range.of(bodyCount).local(GROUP_SIZE),
        accelerations,
        List.of(createFloats(4 * bodyCount), accelerations, Local.of(Type.FLOAT, 4 * GROUP_SIZE)));
  }

  private Launch createReduction() {
    Buffer<float[]> sums = context.buffer(Type.FLOAT, length / VALUES_PER_WORK_ITEM / GROUP_SIZE);
    return new Launch(
        Formats.format("Tree reduction, %,d floats", length),
        "reduce",
        Range.of(length / VALUES_PER_WORK_ITEM).local(GROUP_SIZE),
        sums,
        List.of(createFloats(length), sums, Local.of(Type.FLOAT, GROUP_SIZE), length));
  }

  private Launch createHistogram() {
    Buffer<int[]> bins = context.buffer(Type.INT, BIN_COUNT);
    return new Launch(
        Formats.format("Histogram, %,d floats", length),
        "histogram",
        Range.of(length / VALUES_PER_WORK_ITEM).local(GROUP_SIZE),
        bins,
        List.of(createFloats(length), length, bins));
  }

  private Launch createSparseProduct() {
    int rowCount = length / MEAN_DEGREE;
    int[] rowStarts = createRowStarts(rowCount);
    int entryCount = rowStarts[rowCount];
    Buffer<float[]> y = context.buffer(Type.FLOAT, rowCount);
    return new Launch(
        Formats.format("CSR matrix × vector, %,d rows", rowCount),
        "sparse_product",
        Range.of(rowCount),
        y,
        List.of(
            rowCount,
            context.buffer(rowStarts),
            createIndices(entryCount, TABLE_LENGTH),
            createFloats(entryCount),
            createFloats(TABLE_LENGTH),
            y));
  }

  private Launch createFrontierExpansion() {
    int nodeCount = length / MEAN_DEGREE;
    int[] edgeStarts = createRowStarts(nodeCount);
    int[] nodeFields = new int[2 * nodeCount];
    for (int i = 0; i < nodeCount; i++) {
      nodeFields[2 * i] = edgeStarts[i];
      nodeFields[2 * i + 1] = edgeStarts[i + 1] - edgeStarts[i];
    }
    Buffer<int[]> nextLevels = context.buffer(Type.INT, nodeCount);
    return new Launch(
        Formats.format("One BFS level, %,d nodes", nodeCount),
        "expand_frontier",
        Range.of(nodeCount),
        nextLevels,
        List.of(
            context.buffer(nodeFields).reinterpret(Type.struct(Node.class)),
            createIndices(edgeStarts[nodeCount], nodeCount),
            createIndices(nodeCount, LEVEL_COUNT),
            nextLevels,
            LEVEL_COUNT - 1,
            nodeCount));
  }

  private Launch createConvolution() {
    int width = side / 2;
    int diameter = 2 * FILTER_RADIUS + 1;
    Buffer<int[]> pixels = context.buffer(Type.INT, (long) width * width);
    return new Launch(
        formatSquare(diameter + " × " + diameter + " image filter", width),
        "convolve",
        Range.of(width, width),
        pixels,
        List.of(
            createIndices(width * width, Integer.MAX_VALUE).reinterpret(Type.UCHAR),
            pixels.reinterpret(Type.UCHAR),
            createFloats(diameter * diameter),
            FILTER_RADIUS,
            width,
            width));
  }

  private Launch createGather() {
    Buffer<float[]> output = context.buffer(Type.FLOAT, length);
    return new Launch(
        Formats.format("Gather, %,d floats", length),
        "gather",
        Range.of(length),
        output,
        List.of(createFloats(TABLE_LENGTH), createIndices(length, TABLE_LENGTH), output));
  }

  private Launch createClusterAssignment() {
    int pointCount = length / DIMENSION_COUNT / 2;
    Buffer<int[]> assignments = context.buffer(Type.INT, pointCount);
    return new Launch(
        Formats.format("K-means assignment, %,d points", pointCount),
        "assign_clusters",
        Range.of(pointCount),
        assignments,
        List.of(
            createFloats(pointCount * DIMENSION_COUNT),
            createFloats(CLUSTER_COUNT * DIMENSION_COUNT),
            assignments,
            pointCount,
            CLUSTER_COUNT,
            DIMENSION_COUNT));
  }

  private Launch createBinarySearch() {
    int keyCount = length / 16;
    Buffer<int[]> sorted = context.buffer(random.ints(TABLE_LENGTH, 0, length).sorted().toArray());
    Buffer<int[]> positions = context.buffer(Type.INT, keyCount);
    return new Launch(
        Formats.format("Binary search, %,d keys", keyCount),
        "binary_search",
        Range.of(keyCount),
        positions,
        List.of(sorted, TABLE_LENGTH, createIndices(keyCount, length), positions));
  }

  /** Returns the offsets of rows with random lengths, followed by the total length. */
  private int[] createRowStarts(int rowCount) {
    int[] starts = new int[rowCount + 1];
    for (int i = 0; i < rowCount; i++) {
      starts[i + 1] = starts[i] + random.nextInt(2 * MEAN_DEGREE + 1);
    }
    return starts;
  }

  /** Returns {@code count} floats in [0, 1). */
  private Buffer<float[]> createFloats(int count) {
    float[] values = new float[count];
    IntStream.range(0, count).forEach(i -> values[i] = random.nextFloat());
    return context.buffer(values);
  }

  /** Returns {@code count} ints in [0, {@code bound}). */
  private Buffer<int[]> createIndices(int count, int bound) {
    return context.buffer(random.ints(count, 0, bound).toArray());
  }

  private static Range createTiledRange(int size) {
    return Range.of(size, size).local(TILE_SIZE, TILE_SIZE);
  }

  private static String formatSquare(String name, int size) {
    return Formats.format("%s, %,d × %,d", name, size, size);
  }
}
