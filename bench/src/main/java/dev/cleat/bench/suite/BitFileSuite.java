package dev.cleat.bench.suite;

import dev.cleat.Context;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.TemporaryDirectory;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.peer.JavaEdgeLists;
import dev.cleat.bench.workload.BitConversionWorkloads;
import dev.cleat.bits.BitFiles;
import dev.cleat.bits.BitMatrix;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import javax.imageio.ImageIO;

/**
 * Reads a graph of ten million edges from a file onto the device. The peers only read it into the
 * heap, and validate nothing.
 */
final class BitFileSuite {
  private static final int NODE_COUNT = 20_000;
  private static final double DENSITY = 1e7 / NODE_COUNT / NODE_COUNT;
  private static final int ROUND_COUNT = 3;

  private final Context context;
  private final BitMatrix graph;
  private final ResultTable table = new ResultTable("Bit matrix files");

  private BitFileSuite(Context context) {
    this.context = context;
    graph = BitMatrix.random(context, NODE_COUNT, NODE_COUNT, DENSITY, 1);
  }

  static void run(SuiteConfig config) {
    try (TemporaryDirectory directory = new TemporaryDirectory()) {
      new BitFileSuite(config.context()).measureAll(directory);
    }
  }

  private void measureAll(TemporaryDirectory directory) {
    Predicate<Object> isGraph = result -> graph.contentEquals((BitMatrix) result);
    for (String fileName : List.of("graph.mtx", "graph.mtx.gz")) {
      Path file = directory.resolveFile(fileName);
      BitFiles.write(graph, file);
      measureTextFile(file, isGraph, () -> JavaEdgeLists.readMatrixMarket(file, NODE_COUNT));
    }

    long[] positions = graph.positions();
    Path numberedFile = JavaEdgeLists.writeCsv(directory.resolveFile("numbers.csv"), positions, "");
    measureTextFile(
        numberedFile,
        isGraph,
        () -> JavaEdgeLists.readCsv(numberedFile, NODE_COUNT, Integer::parseInt));

    // Named nodes are numbered in order of appearance, so only the edge count is compared.
    Path namedFile = JavaEdgeLists.writeCsv(directory.resolveFile("names.csv"), positions, "node-");
    Map<String, Integer> indexByName = new HashMap<>();
    ToIntFunction<String> toIndex =
        name -> indexByName.computeIfAbsent(name, _ -> indexByName.size());
    measureTextFile(
        namedFile,
        result -> ((BitMatrix) result).cardinality() == graph.cardinality(),
        () -> JavaEdgeLists.readCsv(namedFile, NODE_COUNT, toIndex));

    Path pngFile = directory.resolveFile("graph.png");
    BitFiles.write(graph, pngFile);
    measureFile(
        pngFile,
        isGraph,
        "ImageIO",
        () -> {
          int width = Tasks.callUnchecked(() -> ImageIO.read(pngFile.toFile())).getWidth();
          Checks.verify(width == NODE_COUNT, "ImageIO");
        });
  }

  private void measureTextFile(Path file, Predicate<Object> check, Supplier<List<BitSet>> peer) {
    long edgeCount = graph.cardinality();
    measureFile(
        file,
        check,
        JavaEdgeLists.READER_NAME,
        () -> {
          long peerEdgeCount = peer.get().stream().mapToLong(BitSet::cardinality).sum();
          Checks.verify(peerEdgeCount == edgeCount, JavaEdgeLists.READER_NAME);
        });
  }

  private void measureFile(Path file, Predicate<Object> check, String peerName, Runnable peer) {
    String name =
        Formats.format("Read %s, %d MB", file.getFileName(), file.toFile().length() / 1_000_000);
    Workload workload = BitConversionWorkloads.createFileRead(name, context, file, check);
    workload.verifyCalls(context);
    table.printResult(workload.compareWithPeer(context, ROUND_COUNT, peerName, peer));
  }
}
