package dev.cleat.bench.peer;

import dev.cleat.bench.workload.MatmulCase;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A library that multiplies numeric matrices in a separate Python process. */
public enum BlasLibrary {
  CUBLAS("cuBLAS"),
  NUMPY("NumPy");

  /** The time of a product, and its error as {@link MatmulCase#computeError} defines it. */
  public record Measurement(double seconds, double error) {
    /** Stands for a library that is not installed. */
    public static final Measurement ABSENT = new Measurement(Double.NaN, Double.NaN);
  }

  private final String displayName;

  BlasLibrary(String displayName) {
    this.displayName = displayName;
  }

  /** Returns one measurement for each product. */
  public List<Measurement> measureProducts(List<MatmulCase> products) {
    List<String> arguments = new ArrayList<>(List.of(name().toLowerCase(Locale.ROOT)));
    products.forEach(product -> arguments.add(formatArgument(product)));
    return PeerPrograms.run(PeerPrograms.getPythonCommand("matmul_peer.py"), arguments)
        .map(lines -> lines.stream().map(BlasLibrary::parseMeasurement).toList())
        .orElseGet(() -> products.stream().map(_ -> Measurement.ABSENT).toList());
  }

  @Override
  public String toString() {
    return displayName;
  }

  private static Measurement parseMeasurement(List<String> fields) {
    return new Measurement(Double.parseDouble(fields.get(0)), Double.parseDouble(fields.get(1)));
  }

  private static String formatArgument(MatmulCase product) {
    return "%s,%s,%s,%s,%s,%s"
        .formatted(
            product.type().name(),
            product.batchSize(),
            product.rowCount(),
            product.depth(),
            product.columnCount(),
            product.isLeftTransposed());
  }
}
