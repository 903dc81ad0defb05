package dev.cleat.internal.clc;

/**
 * Creates the caller's representation of a compiler message.
 *
 * @param <T> the diagnostic type
 */
public interface DiagnosticFactory<T> {
  T create(String severity, String file, int line, int column, String message, String sourceLine);
}
