package dev.cleat.internal.context;

import dev.cleat.Diagnostic;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** The destinations of a context's printf output and warnings. */
public final class OutputSinks {
  private volatile Consumer<String> outputSink = OutputSinks::printToStandardOutput;
  private volatile Consumer<Diagnostic> warningSink = OutputSinks::logWarning;

  OutputSinks() {}

  public Consumer<String> getOutputSink() {
    return outputSink;
  }

  public void setOutputSink(Consumer<String> sink) {
    outputSink = Objects.requireNonNull(sink, "sink must not be null.");
  }

  public void setWarningSink(Consumer<Diagnostic> sink) {
    warningSink = Objects.requireNonNull(sink, "sink must not be null.");
  }

  /** Passes the diagnostics of severity {@code warning} to the warning sink. */
  public void reportWarnings(List<Diagnostic> diagnostics) {
    Consumer<Diagnostic> sink = warningSink;
    for (Diagnostic diagnostic : diagnostics) {
      if (diagnostic.severity().equals("warning")) {
        sink.accept(diagnostic);
      }
    }
  }

  private static void printToStandardOutput(String text) {
    System.out.print(text);
    System.out.flush();
  }

  private static void logWarning(Diagnostic warning) {
    System.getLogger("dev.cleat").log(System.Logger.Level.WARNING, warning::toString);
  }
}
