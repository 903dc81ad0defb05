package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.ast.CallGraph;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.TranslationUnit;

/**
 * The result of parsing a program, which all its analyses and kernel variants share.
 *
 * @param source the original text, with the files that the locations in {@code unit} refer to
 */
public record ParsedProgram(FlattenedSource source, TranslationUnit unit, CallGraph callGraph) {
  public ParsedProgram(FlattenedSource source, TranslationUnit unit) {
    this(source, unit, new CallGraph(unit));
  }

  /**
   * Returns the definition of a kernel, whose name may contain letters outside ASCII.
   *
   * @throws dev.cleat.internal.clc.UnsupportedSourceException if the parser found none
   */
  public Declaration.Function getKernel(String name) {
    return unit.getKernel(FlattenedSource.escapeToAscii(name));
  }
}
