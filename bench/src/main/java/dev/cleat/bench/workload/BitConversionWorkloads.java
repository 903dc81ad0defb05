package dev.cleat.bench.workload;

import static dev.cleat.bench.harness.Checks.hasBits;
import static dev.cleat.bench.harness.Checks.hasElementsOf;
import static dev.cleat.bench.harness.Checks.isEqualTo;
import static dev.cleat.bench.harness.Tasks.callUnchecked;
import static dev.cleat.bench.harness.Tasks.toCall;
import static dev.cleat.bench.peer.JavaBitMatrices.listPositions;
import static dev.cleat.bench.peer.JavaBitMatrices.packBooleans;
import static dev.cleat.bench.peer.JavaBitMatrices.packPositions;

import dev.cleat.Context;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.peer.JavaBitMatrices;
import dev.cleat.bench.peer.JavaEdgeLists;
import dev.cleat.bits.BitFiles;
import dev.cleat.bits.BitMatrix;
import dev.cleat.bits.HostBitMatrix;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import javax.imageio.ImageIO;

/** Conversions between a sparse n × n bit matrix and host data structures or files. */
public final class BitConversionWorkloads {
  private static final String TRANSFER_PEER_NAME = "raw transfer";
  private static final double DENSITY = 0.01;

  private final WorkloadGroup group;
  private final Context context;
  private final int n;
  private final BitMatrix matrix;
  private final long[] positions;
  private final boolean[][] booleans;
  private final Predicate<Object> isMatrix;

  private BitConversionWorkloads(WorkloadGroup group) {
    this.group = group;
    context = group.getContext();
    n = group.getSize();
    // The last bit is set so that an edge list, which has no header, implies the dimensions.
    matrix = BitMatrix.random(context, n, n, DENSITY, 1).set(n - 1, n - 1, true);
    group.addInput("matrix", matrix);
    positions = group.addInput("positions", matrix.positions());
    booleans = group.addInput("boolean-rows", matrix.toBooleans());
    isMatrix =
        hasBits(n, n, (row, column) -> booleans[row][column])
            .and(result -> matrix.contentEquals((BitMatrix) result));
  }

  /** Adds the workloads to {@code group}. */
  public static void addAll(WorkloadGroup group) {
    BitConversionWorkloads workloads = new BitConversionWorkloads(group);
    workloads.addSparseFormats();
    workloads.addDenseFormats();
    workloads.addFiles();
    group.attachClojureCalls("cleat.bench.bits/create-conversion-calls");
  }

  /** Returns a workload that reads a matrix file. Clojure reads into its current context. */
  public static Workload createFileRead(
      String name, Context context, Path file, Predicate<Object> check) {
    return new Workload(name, () -> BitFiles.read(context, file), check)
        .withClojureCall(ClojureApi.bindArguments("cleat.bits/read-file", file));
  }

  private void addSparseFormats() {
    List<?> pairs =
        (List<?>) ClojureApi.call("clojure.core/vec", ClojureApi.call("cleat.bits/pairs", matrix));
    group.addInput("pairs", pairs);
    Callable<?> listPeer = () -> listPositions(n, matrix.toRowWords());
    group
        .add("from positions", () -> BitMatrix.fromPositions(context, n, n, positions), isMatrix)
        .withPeer(JavaBitMatrices.NAME, () -> context.buffer(packPositions(n, positions)));
    group
        .add("from pairs", null, isMatrix)
        .withPeer(
            JavaBitMatrices.NAME, () -> context.buffer(packPositions(n, flattenPairs(pairs))));
    group
        .add("to positions", matrix::positions, hasElementsOf(listPeer))
        .withPeer(JavaBitMatrices.NAME, listPeer);
    group
        .add(
            "iterate over positions",
            () -> {
              long[] count = {0};
              matrix.forEachPosition((_, _) -> count[0]++);
              return count[0];
            },
            isEqualTo(() -> positions.length / 2))
        .withPeer(JavaBitMatrices.NAME, listPeer);
  }

  private void addDenseFormats() {
    long[] rowWords = group.addInput("row-words", matrix.toRowWords());
    int[] columnWords = group.addInput("column-words", matrix.toColumnWords());
    List<BitSet> bitSets = group.addInput("bit-sets", matrix.toBitSets());
    HostBitMatrix hostMatrix = group.addInput("host-matrix", HostBitMatrix.copyOf(matrix));
    Callable<?> upload = () -> context.buffer(rowWords);
    Callable<?> download = () -> matrix.buffer().read();
    group
        .add("from row words", () -> BitMatrix.fromRowWords(context, n, n, rowWords), isMatrix)
        .withPeer(TRANSFER_PEER_NAME, upload);
    group
        .add("to row words", matrix::toRowWords, isEqualTo(() -> packPositions(n, positions)))
        .withPeer(TRANSFER_PEER_NAME, download);
    group
        .add(
            "from column words",
            () -> BitMatrix.fromColumnWords(context, n, n, columnWords),
            isMatrix)
        .withPeer(TRANSFER_PEER_NAME, upload);
    group
        .add("to column words", matrix::toColumnWords, isEqualTo(() -> columnWords))
        .withPeer(TRANSFER_PEER_NAME, download);
    group
        .add("from BitSets", () -> BitMatrix.fromBitSets(context, n, bitSets), isMatrix)
        .withPeer(
            JavaBitMatrices.NAME,
            () -> List.of(bitSets.stream().map(BitSet::toLongArray).toList(), upload.call()));
    group
        .add("to BitSets", matrix::toBitSets, hasElementsOf(() -> bitSets))
        .withPeer(
            JavaBitMatrices.NAME,
            () -> List.of(bitSets.stream().map(BitSet::clone).toList(), download.call()));
    group
        .add("from booleans", () -> BitMatrix.fromBooleans(context, booleans), isMatrix)
        .withPeer(JavaBitMatrices.NAME, () -> context.buffer(packBooleans(booleans)));
    group
        .add("to booleans", matrix::toBooleans, hasElementsOf(() -> booleans))
        .withPeer("clone", () -> Arrays.stream(booleans).map(boolean[]::clone).toList());
    group
        .add("from a host matrix", () -> hostMatrix.submatrix(context, 0, 0, n, n), isMatrix)
        .withPeer(TRANSFER_PEER_NAME, upload);
    group
        .add(
            "to a host matrix",
            () -> HostBitMatrix.copyOf(matrix),
            result -> hostMatrix.contentEquals((HostBitMatrix) result))
        .withPeer(TRANSFER_PEER_NAME, download);
  }

  private void addFiles() {
    Path mtxFile = group.addInput("mtx-file", group.resolveFile("matrix.mtx"));
    Path pngFile = group.addInput("png-file", group.resolveFile("matrix.png"));
    Path csvFile = group.addInput("csv-file", group.resolveFile("matrix.csv"));
    Path peerFile = group.resolveFile("peer");
    BitFiles.write(matrix, mtxFile);
    BitFiles.write(matrix, pngFile);
    JavaEdgeLists.writeCsv(csvFile, positions, "");
    BufferedImage image = callUnchecked(() -> ImageIO.read(pngFile.toFile()));
    group
        .add(createFileRead("read Matrix Market", context, mtxFile, isMatrix))
        .withPeer(JavaEdgeLists.READER_NAME, () -> JavaEdgeLists.readMatrixMarket(mtxFile, n));
    group
        .add("read an edge list", () -> BitFiles.readGraph(context, csvFile).matrix(), isMatrix)
        .withPeer(
            JavaEdgeLists.READER_NAME, () -> JavaEdgeLists.readCsv(csvFile, n, Integer::parseInt));
    group
        .add(createFileRead("read PNG", context, pngFile, isMatrix))
        .withPeer("ImageIO", () -> ImageIO.read(pngFile.toFile()));
    addFileWrite("write Matrix Market", mtxFile)
        .withPeer("Writer", () -> JavaEdgeLists.writeCsv(peerFile, positions, ""));
    addFileWrite("write PNG", pngFile)
        .withPeer("ImageIO", () -> ImageIO.write(image, "png", peerFile.toFile()));
  }

  private Workload addFileWrite(String name, Path file) {
    return group.add(
        name,
        toCall(file, () -> BitFiles.write(matrix, file)),
        _ -> isMatrix.test(BitFiles.read(context, file)));
  }

  private static long[] flattenPairs(List<?> pairs) {
    long[] positions = new long[2 * pairs.size()];
    Arrays.setAll(positions, i -> (Long) ((List<?>) pairs.get(i / 2)).get(i % 2));
    return positions;
  }
}
