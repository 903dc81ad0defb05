package dev.cleat.bench.suite;

import dev.cleat.Context;
import dev.cleat.bench.harness.ClojureApi;
import java.util.Locale;
import java.util.function.Consumer;

/** The named suites, in the order in which they run. Each prints one table. */
public enum Suite {
  LAUNCH(LaunchSuite::run),
  TRANSFER(TransferSuite::run),
  ALLOCATION(AllocationSuite::run),
  RANGES(RangeSuite::run),
  BUILD(BuildSuite::run),
  BOUNDS(BoundsSuite::run),
  LAMBDAS(LambdaSuite::compareWithC),
  LAMBDA_ARRAYS(LambdaSuite::compareWithAparapi),
  START(_ -> StartSuite.run()),
  FIRST_CALLS(_ -> FirstCallSuite.run()),
  ARRAYS(ArraySuite::compareWithLibraries),
  ARRAY_SIZES(ArraySuite::compareSizes),
  TENSOR(TensorSuite::compareExpressions),
  TENSOR_AXES(TensorSuite::compareAxes),
  MATMUL(MatmulSuite::run),
  SELECTION(SelectionSuite::run),
  PRODUCTS(ProductSuite::run),
  STREAMING(StreamingSuite::run),
  BIT_OPS(BitOperationSuite::run),
  ECHELON(EliminationSuite::run),
  CLOSURE(ClosureSuite::run),
  BIT_FILES(BitFileSuite::run),
  SHA256(Sha256Suite::run),
  VIEW(ViewSuite::run),
  CHECK(CheckSuite::run),
  SPLIT(SplitSuite::run);

  @SuppressWarnings("ImmutableEnumChecker") // These are references to static methods.
  private final Consumer<SuiteConfig> body;

  Suite(Consumer<SuiteConfig> body) {
    this.body = body;
  }

  /** Returns the name that selects this suite on the command line. */
  public String getCommandName() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Returns whether the performance pages show this suite. */
  public boolean isInHeadlineSet() {
    return switch (this) {
      case START, BIT_FILES, CHECK, SPLIT -> false;
      default -> true;
    };
  }

  /** Runs the suite in a new context. {@code isHeadline} omits the cases that no page shows. */
  public void run(boolean isHeadline) {
    try (Context context = Context.open()) {
      ClojureApi.runWithContext(context, () -> body.accept(new SuiteConfig(context, isHeadline)));
    }
  }
}
