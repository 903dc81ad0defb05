package dev.cleat.internal.clc.ast;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import java.util.ArrayList;
import java.util.List;

/**
 * A parsed program.
 *
 * @param sizeType the type that {@code size_t} names on the device
 */
public record TranslationUnit(List<Declaration> declarations, CType.Scalar sizeType) {
  /** Returns the function definitions, in source order. */
  public List<Declaration.Function> getFunctions() {
    List<Declaration.Function> functions = new ArrayList<>();
    for (Declaration declaration : declarations) {
      if (declaration instanceof Declaration.Function function && function.body() != null) {
        functions.add(function);
      }
    }
    return functions;
  }

  /**
   * Returns the definition of a kernel.
   *
   * @throws UnsupportedSourceException if the parser found none with that name
   */
  public Declaration.Function getKernel(String name) {
    for (Declaration.Function function : getFunctions()) {
      if (function.isKernel() && function.name().equals(name)) {
        return function;
      }
    }
    for (Declaration declaration : declarations) {
      if (declaration instanceof Declaration.Unsupported unsupported
          && unsupported.text().contains(name)) {
        throw unsupported.toException();
      }
    }
    throw new UnsupportedSourceException(
        "the definition of kernel " + name + " was not found", Location.START);
  }

  public TranslationUnit withDeclarations(List<Declaration> declarations) {
    return new TranslationUnit(List.copyOf(declarations), sizeType);
  }
}
