package dev.cleat.cli;

import clojure.java.api.Clojure;
import dev.cleat.Buffer;
import dev.cleat.CleatException;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Scope;
import dev.cleat.bits.BitMatrix;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * The program behind {@code ./cleat demo}. It launches kernels on one buffer from Java and from
 * Clojure, and then finds the dependency cycles in a JDK module with bit matrices.
 */
public final class Demo {
  private static final String MODULE = "java.base";

  private Demo() {}

  /**
   * Runs the demo, and exits with status 1 if it fails or its result is wrong.
   *
   * @param args ignored
   */
  public static void main(String[] args) {
    CompletableFuture<ClassGraph> graph =
        CompletableFuture.supplyAsync(() -> ClassGraph.ofModule(MODULE));
    boolean verified = false;
    try (Context cl = Context.open()) {
      System.out.println("Device: " + cl.device());
      shareBufferWithClojure(cl);
      verified = reportDependencyCycles(cl, graph.join());
    } catch (CleatException | IllegalArgumentException e) {
      System.err.println(e.getMessage());
    }
    System.exit(verified ? 0 : 1);
  }

  private static void shareBufferWithClojure(Context cl) {
    Kernel saxpy =
        cl.kernel(
            """
            kernel void saxpy(float a, global const float* x, global float* y) {
              size_t i = get_global_id(0);
              y[i] += a * x[i];
            }\
            """);
    Buffer<float[]> x = cl.buffer(new float[] {1, 2, 3, 4});
    Buffer<float[]> y = cl.buffer(new float[] {10, 20, 30, 40});
    System.out.println("\nOne buffer, two languages");
    System.out.println("  Initial values              " + y);
    saxpy.run(Range.of(4), 2f, x, y);
    System.out.println("  Java adds 2x                " + y);
    Clojure.var("clojure.core", "require").invoke(Clojure.read("cleat.cli.demo"));
    Clojure.var("cleat.cli.demo", "square-last-two!").invoke(y);
    System.out.println("  Clojure squares the last 2  " + y);
  }

  /** Prints the result, and returns whether a search on the host confirms it. */
  private static boolean reportDependencyCycles(Context cl, ClassGraph graph) {
    int classCount = graph.names.size();
    long[] edgePositions = graph.toEdgePositions();
    System.out.printf("%nWhich classes of %s lie on a dependency cycle?%n", MODULE);
    System.out.printf(
        "  jdeps finds %,d classes and %,d references%n", classCount, edgePositions.length / 2);
    BitSet onCycles;
    try (BitMatrix references =
        BitMatrix.fromPositions(cl, classCount, classCount, edgePositions)) {
      onCycles = findNodesOnCycles(references);
    }
    System.out.printf("  %,d classes lie on cycles, most of them in%n", onCycles.cardinality());
    onCycles.stream()
        .mapToObj(graph.names::get)
        .collect(
            Collectors.groupingBy(
                name -> name.substring(0, Math.max(0, name.lastIndexOf('.'))),
                TreeMap::new,
                Collectors.counting()))
        .entrySet()
        .stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .limit(3)
        .forEach(entry -> System.out.printf("    %-24s %,5d%n", entry.getKey(), entry.getValue()));
    boolean agrees = onCycles.equals(graph.findNodesOnCycles());
    System.out.println(
        agrees
            ? "  A breadth-first search on the host agrees."
            : "  A breadth-first search on the host DISAGREES.");
    return agrees;
  }

  /** Computes the transitive closure by repeated squaring, and returns its diagonal. */
  static BitSet findNodesOnCycles(BitMatrix edges) {
    try (Scope scope = edges.context().scope()) {
      BitMatrix paths = edges;
      long pairCount = edges.cardinality();
      int productCount = 0;
      for (long previousPairCount = -1;
          pairCount > previousPairCount;
          pairCount = paths.cardinality(), productCount++) {
        previousPairCount = pairCount;
        paths = paths.product(paths).or(paths);
      }
      System.out.printf(
          "  %d Boolean products find %,d pairs connected by a path%n", productCount, pairCount);
      BitSet diagonal = new BitSet();
      paths
          .and(BitMatrix.identity(edges.context(), edges.rows()))
          .forEachPosition((row, _) -> diagonal.set((int) row));
      return scope.keep(diagonal);
    }
  }
}
