package dev.cleat.bench.peer;

import java.util.List;

/** cuBLAS products of 0/1 matrices, through PyTorch in a separate process. */
public final class Cublas {
  /** A product of rowCount × depth by depth × columnCount operands with this share of ones. */
  public record Problem(long rowCount, long depth, long columnCount, double density) {}

  /** The time in the faster of int8 and fp8, and a name that says which it is. */
  public record Timing(String name, double seconds) {}

  private Cublas() {}

  /** Returns one timing for each problem, or an empty list if PyTorch with CUDA is absent. */
  public static List<Timing> measureProducts(List<Problem> problems) {
    List<String> arguments = problems.stream().map(Cublas::formatArgument).toList();
    return PeerPrograms.run(PeerPrograms.getPythonCommand("cublas_peer.py"), arguments).stream()
        .flatMap(List::stream)
        .map(fields -> new Timing("cuBLAS " + fields.get(0), Double.parseDouble(fields.get(1))))
        .toList();
  }

  private static String formatArgument(Problem problem) {
    return "%s,%s,%s,%s"
        .formatted(problem.rowCount(), problem.depth(), problem.columnCount(), problem.density());
  }
}
