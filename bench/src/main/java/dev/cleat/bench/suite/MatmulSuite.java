package dev.cleat.bench.suite;

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.MarkdownTable;
import dev.cleat.bench.harness.MarkdownTable.Column;
import dev.cleat.bench.harness.Metric;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.peer.BlasLibrary;
import dev.cleat.bench.peer.BlasLibrary.Measurement;
import dev.cleat.bench.peer.Clblast;
import dev.cleat.bench.workload.MatmulCase;
import dev.cleat.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Products of numeric tensors, against cuBLAS and CLBlast on a GPU and NumPy on a CPU. */
final class MatmulSuite {
  /** The system property that lists the product kernels to disable. */
  private static final String SKIP_PROPERTY = "cleat.matmul.skip";

  private static final List<Long> GPU_SIDES = List.of(4096L, 5003L, 8192L);
  private static final List<Long> CPU_SIDES = List.of(1024L, 2003L);
  private static final long MIN_SIDE_SHOWN_AS_THROUGHPUT = 1024;
  private static final double GPU_BUDGET_SECONDS = 0.04;
  private static final double CPU_BUDGET_SECONDS = 0.4;
  private static final long WARM_UP_SIDE = 32;

  /** A result with a larger error is wrong. */
  private static final Map<Type<?>, Double> MAX_ERRORS =
      Map.of(Type.HALF, 2e-3, Type.FLOAT, 2e-5, Type.DOUBLE, 1e-12);

  private final SuiteConfig config;
  private final ResultTable table = new ResultTable("Matrix products");
  private final List<List<String>> errorRows = new ArrayList<>();

  private MatmulSuite(SuiteConfig config) {
    this.config = config;
  }

  static void run(SuiteConfig config) {
    new MatmulSuite(config).measureAll();
  }

  private void measureAll() {
    Context context = config.context();
    List<MatmulCase> cases = createCases();
    BlasLibrary library = config.isNvidiaGpu() ? BlasLibrary.CUBLAS : BlasLibrary.NUMPY;
    List<Measurement> measurements = library.measureProducts(cases);
    Tensor small = Tensor.normal(context, Type.FLOAT, 0, WARM_UP_SIDE, WARM_UP_SIDE).evaluate();
    Timer.warmUp(
        createTask(context, ClojureApi.bindArguments("cleat.tensor/matmul", small, small)));
    for (int i = 0; i < cases.size(); i++) {
      MatmulCase product = cases.get(i);
      Tensor left = product.createLeft(context);
      Tensor right = product.createRight(context);
      measureProduct(product, left, right, library.toString(), measurements.get(i));
    }
    if (config.isGpu()) {
      measurePortableKernel();
    }
    MarkdownTable errorTable =
        new MarkdownTable(
            "Relative errors of matrix products",
            List.of(
                Column.ofText("Workload"),
                Column.ofNumbers("Cleat"),
                Column.ofNumbers(library.toString())));
    errorRows.forEach(errorTable::printRow);
  }

  private List<MatmulCase> createCases() {
    List<Type<?>> types = new ArrayList<>(List.of(Type.FLOAT));
    if (config.isNvidiaGpu()) {
      types.add(Type.HALF);
    }
    if (config.context().device().extensions().contains("cl_khr_fp64")) {
      types.add(Type.DOUBLE);
    }
    List<MatmulCase> cases = new ArrayList<>();
    for (Type<?> type : types) {
      for (long side : config.isGpu() ? GPU_SIDES : CPU_SIDES) {
        cases.add(MatmulCase.ofSquares(type, 1, side));
      }
    }
    for (Type<?> type : config.isHeadline() ? List.of(Type.FLOAT) : types) {
      cases.addAll(createSkewedCases(type));
    }
    return cases;
  }

  /** Returns small, thin and batched products. The largest operand has side² elements. */
  private List<MatmulCase> createSkewedCases(Type<?> type) {
    long side = config.isGpu() ? 8192 : 2048;
    long length = side * side;
    return List.of(
        MatmulCase.ofSquares(type, 1, 64),
        MatmulCase.ofSquares(type, 1, side / 8),
        MatmulCase.of(type, side, side, 1),
        MatmulCase.of(type, 1, side, side),
        MatmulCase.of(type, side, side, 16),
        MatmulCase.of(type, side, 32, side),
        MatmulCase.of(type, length / 64, 64, 64),
        MatmulCase.ofGram(type, 32, length / 32),
        MatmulCase.ofSquares(type, length / 64, 4),
        MatmulCase.ofSquares(type, length / (4 * 64 * 64), 64));
  }

  /** Measures the kernel that a GPU without Hopper's tensor cores would run. */
  private void measurePortableKernel() {
    String previousValue = System.getProperty(SKIP_PROPERTY, "");
    System.setProperty(SKIP_PROPERTY, "wgmma");
    try (Context context = Context.open(config.context().device())) {
      for (long side : GPU_SIDES) {
        MatmulCase product = MatmulCase.ofSquares(Type.FLOAT, 1, side);
        Tensor left = product.createLeft(context);
        Tensor right = product.createRight(context);
        Measurement clblast =
            new Measurement(Clblast.measureProduct(left, right, side), Double.NaN);
        measureProduct(product, left, right, Clblast.NAME, clblast);
      }
    } finally {
      System.setProperty(SKIP_PROPERTY, previousValue);
    }
  }

  private void measureProduct(
      MatmulCase product, Tensor left, Tensor right, String peerName, Measurement peer) {
    String name = product.getName() + (peerName.equals(Clblast.NAME) ? ", portable kernel" : "");
    List<Callable<?>> calls =
        List.of(
            () -> left.matmul(right), ClojureApi.bindArguments("cleat.tensor/matmul", left, right));
    double error = 0;
    for (Callable<?> call : calls) {
      error =
          Math.max(error, product.computeError(left, right, (Tensor) Tasks.callUnchecked(call)));
    }
    Checks.verify(error < MAX_ERRORS.getOrDefault(product.type(), 0.0), name);
    double[] seconds =
        Timer.measureSteadyState(
            config.isGpu() ? GPU_BUDGET_SECONDS : CPU_BUDGET_SECONDS,
            calls.stream().map(call -> createTask(left.context(), call)).toList());
    boolean isLarge = product.isSquare() && product.depth() >= MIN_SIDE_SHOWN_AS_THROUGHPUT;
    table.printResult(
        new Result(name, seconds[0], seconds[1], peerName, peer.seconds()),
        isLarge ? createThroughputMetric(product) : Metric.TIME);
    // A peer's double product is its own reference, and CLBlast's error is not measured.
    if (isLarge && peer.error() > 0) {
      errorRows.add(
          List.of(name, Formats.format("%.1e", error), Formats.format("%.1e", peer.error())));
    }
  }

  private Metric createThroughputMetric(MatmulCase product) {
    return config.isGpu()
        ? Metric.ofThroughput(1e-12 * product.countOperations(), "TFLOP/s")
        : Metric.ofThroughput(1e-9 * product.countOperations(), "GFLOP/s");
  }

  /**
   * Returns a task that evaluates the tensor that {@code call} returns, and releases the result.
   */
  private static Runnable createTask(Context context, Callable<?> call) {
    return Tasks.toBlockingTask(
        context,
        () -> {
          Tensor product = (Tensor) call.call();
          return product.toBuffer(product.dtype());
        });
  }
}
