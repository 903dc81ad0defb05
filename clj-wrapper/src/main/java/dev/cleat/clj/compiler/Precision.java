package dev.cleat.clj.compiler;

import dev.cleat.clj.semantics.Emitter;
import dev.cleat.internal.ir.ScalarType;
import java.util.function.Function;

/**
 * Selects the precision of literal and closed-over doubles. They are floats in code that reads
 * floats and needs no double. Otherwise they keep their digits until they meet a float.
 */
final class Precision {
  private Precision() {}

  /**
   * Returns the result of {@code compiler} for an emitter with the selected precision.
   *
   * @param mayBeSingle whether the inputs allow single precision, which is then tried first
   */
  static <T> T compile(
      FunctionForm form,
      Emitter.Target target,
      boolean mayBeSingle,
      Function<Emitter, T> compiler) {
    if (mayBeSingle) {
      Emitter emitter = new Emitter(form.name, target, ScalarType.FLOAT, form.position);
      T result = compiler.apply(emitter);
      if (emitter.readsFloat() && !emitter.usesDouble()) {
        return result;
      }
    }
    return compiler.apply(new Emitter(form.name, target, ScalarType.DOUBLE, form.position));
  }
}
