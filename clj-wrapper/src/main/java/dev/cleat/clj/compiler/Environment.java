package dev.cleat.clj.compiler;

import dev.cleat.clj.semantics.Assumption;
import dev.cleat.clj.semantics.Scalar;
import dev.cleat.clj.semantics.Value;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values that a form can name, and what the enclosing tests imply for them.
 *
 * @param captures the values that the function closes over
 * @param locals the innermost binding, or null if there is none
 * @param assumptions the assumptions of the enclosing branches
 */
record Environment(List<Value> captures, @Nullable Binding locals, List<Assumption> assumptions) {
  /** A local, in a list that ends with the outermost one. */
  record Binding(String name, Value value, @Nullable Binding outer) {}

  static Environment of(List<Value> captures) {
    return new Environment(captures, null, List.of());
  }

  Environment bind(String name, Value value) {
    return new Environment(captures, new Binding(name, value, locals), assumptions);
  }

  Environment bindAll(List<String> names, List<Value> values) {
    Environment result = this;
    for (int i = 0; i < names.size(); i++) {
      result = result.bind(names.get(i), values.get(i));
    }
    return result;
  }

  Environment assume(List<Assumption> newAssumptions) {
    return new Environment(
        captures, locals, Stream.concat(assumptions.stream(), newAssumptions.stream()).toList());
  }

  Value getLocal(String name) {
    for (Binding binding = locals; binding != null; binding = binding.outer) {
      if (binding.name.equals(name)) {
        return refine(binding.value);
      }
    }
    throw new IllegalStateException("The local " + name + " is not bound.");
  }

  private Value refine(Value value) {
    if (!(value instanceof Scalar scalar)) {
      return value;
    }
    for (Assumption assumption : assumptions) {
      scalar = assumption.refine(scalar);
    }
    return scalar;
  }
}
