package dev.cleat.internal.ir.range;

import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the analysis knows about the value of an expression. */
sealed interface Value {
  /** An integer. */
  record Integral(SymbolicInteger integer) implements Value {}

  /**
   * A bool.
   *
   * @param prover returns the check that the value is true on a path, if that is more precise than
   *     refuting the negation of {@code predicate}
   */
  record Condition(Predicate predicate, @Nullable Function<Constraints, IntervalNode> prover)
      implements Value {
    Condition(Predicate predicate) {
      this(predicate, null);
    }
  }

  /** A floating-point number, which is not analysed. */
  record Real() implements Value {}
}
