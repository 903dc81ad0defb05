package dev.cleat.kernels.internal.tensor.schedule;

import dev.cleat.Buffer;
import dev.cleat.Scope;
import dev.cleat.kernels.internal.tensor.codegen.FusedKernel;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Operation;
import java.util.List;
import java.util.function.Function;

/** One step of a plan. It computes the elements of its outputs from nodes that are stored. */
sealed interface Step {
  List<Node> outputs();

  /** Returns a new row-major buffer for each output. A kernel's come from {@code allocator}. */
  List<Buffer<?>> run(Function<Node, Buffer<?>> allocator);

  /** Returns what the step does, for a plan. */
  String describe();

  /** Fused kernels that each write all outputs. Only a concatenation has several kernels. */
  record Kernels(List<Node> outputs, List<FusedKernel> kernels) implements Step {
    @Override
    public List<Buffer<?>> run(Function<Node, Buffer<?>> allocator) {
      List<Buffer<?>> buffers = outputs.stream().map(allocator).toList();
      try {
        for (FusedKernel kernel : kernels) {
          kernel.launch(buffers);
        }
        return buffers;
      } catch (RuntimeException e) {
        buffers.forEach(Buffer::close);
        throw e;
      }
    }

    @Override
    public String describe() {
      return kernels.size() == 1
          ? kernels.getFirst().toString()
          : "concat by " + kernels.size() + " kernels";
    }
  }

  /** An operation that is not fused. */
  record Opaque(Node output, Operation.Opaque operation) implements Step {
    @Override
    public List<Node> outputs() {
      return List.of(output);
    }

    @Override
    public List<Buffer<?>> run(Function<Node, Buffer<?>> allocator) {
      var inputs = operation.inputs().stream().map(Evaluator::evaluateStrided).toList();
      try (Scope scope = output.getContext().scope()) {
        return List.of(scope.keep(operation.function().apply(inputs)));
      }
    }

    @Override
    public String describe() {
      return operation.name();
    }
  }
}
