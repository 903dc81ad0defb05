package dev.cleat.internal.clc.ast;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An item of a program or of a block. The parser splits {@code int a, b;} into two declarations.
 */
public sealed interface Declaration extends Statement {
  /**
   * A variable or a parameter, located at its name.
   *
   * @param specifiers storage classes and attributes, as written
   */
  record Variable(
      Location location,
      List<String> specifiers,
      Symbol.Variable symbol,
      @Nullable Expression initializer)
      implements Declaration {}

  /**
   * A function definition, or a prototype if {@code body} is null, located at its name.
   *
   * @param specifiers {@code __kernel}, {@code inline}, storage classes and attributes, as written
   */
  record Function(
      Location location,
      List<String> specifiers,
      Symbol.Function symbol,
      List<Variable> parameters,
      Statement.@Nullable Block body)
      implements Declaration {
    public String name() {
      return symbol.name();
    }

    public boolean isKernel() {
      return specifiers.contains("__kernel") || specifiers.contains("kernel");
    }

    public Function withBody(Statement.@Nullable Block body) {
      return new Function(location, specifiers, symbol, parameters, body);
    }

    public Function withParameters(List<Variable> parameters) {
      return new Function(location, specifiers, symbol, List.copyOf(parameters), body);
    }

    public Function withSpecifiers(List<String> specifiers) {
      return new Function(location, List.copyOf(specifiers), symbol, parameters, body);
    }
  }

  /**
   * Source text that executes nothing: a typedef, a struct or enum definition, an assertion or a
   * pragma.
   */
  record Verbatim(Location location, String text) implements Declaration {}

  /**
   * Source text that cannot be analysed: inline assembly, or a function body or program-scope
   * declaration that the parser rejected.
   *
   * @param location the location of the cause
   * @param callees the functions that the text names
   */
  record Unsupported(Location location, String text, String reason, List<Symbol.Function> callees)
      implements Declaration {
    public UnsupportedSourceException toException() {
      return new UnsupportedSourceException(reason, location);
    }
  }

  /** Statements or declarations as C text with child nodes. See {@link Templates}. */
  record Template(Location location, List<String> fragments, List<Node> children)
      implements Declaration {}
}
