package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.IncludeExpander;
import dev.cleat.internal.clc.SourceFile;
import dev.cleat.internal.clc.parse.Parser;
import dev.cleat.internal.clc.preprocess.MacroProbe;
import dev.cleat.internal.clc.preprocess.Preprocessor;
import java.util.List;
import java.util.Optional;

/** Parses test programs that have no conditionals, with no device. */
public final class TestPrograms {
  private TestPrograms() {}

  public static FlattenedSource flatten(String text) {
    return IncludeExpander.flatten(List.of(SourceFile.of("test", 1, text)), _ -> Optional.empty());
  }

  public static ParsedProgram parse(String text) {
    FlattenedSource source = flatten(text);
    return new ParsedProgram(
        source, Parser.parse(Preprocessor.expand(source, "", MacroProbe.NONE).text(), 64));
  }
}
