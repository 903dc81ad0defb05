package dev.cleat.kernels.internal.fusion;

import dev.cleat.BuildException;
import dev.cleat.Diagnostic;
import dev.cleat.kernels.internal.fusion.PipelineSignature.Step;
import java.util.List;
import java.util.Optional;

/** Moves the compiler's messages from the generated code to the text lambdas that cause them. */
final class LambdaDiagnostics {
  private static final String LAMBDA_FILE_NAME = "<lambda>";

  private LambdaDiagnostics() {}

  /** Returns the exception with locations in the lambdas, or unchanged if no error is in one. */
  static BuildException relocateErrors(PipelineSignature signature, BuildException failure) {
    List<Diagnostic> diagnostics =
        failure.diagnostics().stream()
            .map(diagnostic -> relocate(signature, diagnostic).orElse(diagnostic))
            .toList();
    return diagnostics.equals(failure.diagnostics())
        ? failure
        : new BuildException("A lambda", failure.status(), diagnostics, failure.log());
  }

  private static Optional<Diagnostic> relocate(PipelineSignature signature, Diagnostic diagnostic) {
    if (!diagnostic.file().equals(KernelSpec.PRELUDE_NAME)) {
      return Optional.empty();
    }
    for (Step step : signature.steps()) {
      List<String> bodyLines = step.body().lines().toList();
      int lineIndex = bodyLines.indexOf(diagnostic.sourceLine());
      if (lineIndex >= 0) {
        return Optional.of(moveToLambda(diagnostic, step, lineIndex));
      }
    }
    return Optional.empty();
  }

  private static Diagnostic moveToLambda(Diagnostic diagnostic, Step step, int bodyLineIndex) {
    String names = String.join(", ", step.parameters());
    String head = (step.parameters().size() == 1 ? names : "(" + names + ")") + " -> ";
    String body = TextFunction.unwrapBody(step.body());
    List<String> lines = (head + body).lines().toList();
    int lineIndex = Math.min(bodyLineIndex, lines.size() - 1);
    String line = lines.get(lineIndex);
    int columnShift = lineIndex == 0 ? head.length() - step.body().indexOf(body) : 0;
    // The line after an expression holds only the generated parenthesis.
    int column = lineIndex < bodyLineIndex ? line.length() + 1 : diagnostic.column() + columnShift;
    return new Diagnostic(
        diagnostic.severity(), LAMBDA_FILE_NAME, lineIndex + 1, column, diagnostic.message(), line);
  }
}
