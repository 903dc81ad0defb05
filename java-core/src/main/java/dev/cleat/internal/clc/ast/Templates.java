package dev.cleat.internal.clc.ast;

import dev.cleat.internal.clc.SourceMap.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Builds generated code from C text. In a format, {@code $0}, {@code $1} and so on refer to the
 * arguments. A node becomes a child, and is parenthesized where needed. A list is separated by
 * commas, unless it holds statements. A type, a symbol or any other value becomes text.
 */
public final class Templates {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\d+)");

  private final List<String> fragments = new ArrayList<>();
  private final List<Node> children = new ArrayList<>();
  private final StringBuilder fragment = new StringBuilder();

  private Templates(String format, Object[] arguments) {
    int index = 0;
    for (Matcher placeholder = PLACEHOLDER.matcher(format);
        placeholder.find();
        index = placeholder.end()) {
      fragment.append(format, index, placeholder.start());
      appendArgument(arguments[Integer.parseInt(placeholder.group(1))]);
    }
    fragments.add(fragment.append(format, index, format.length()).toString());
  }

  /** Creates an expression, which is printed in parentheses. */
  public static Expression createExpression(
      Location location, CType type, String format, Object... arguments) {
    Templates template = new Templates(format, arguments);
    return new Expression.Template(
        location, type, List.copyOf(template.fragments), List.copyOf(template.children));
  }

  /**
   * Creates statements or declarations, for a block or for program scope. The format has the
   * semicolons.
   */
  public static Declaration createStatement(Location location, String format, Object... arguments) {
    Templates template = new Templates(format, arguments);
    return new Declaration.Template(
        location, List.copyOf(template.fragments), List.copyOf(template.children));
  }

  /** Creates a reference to a variable. */
  public static Expression createIdentifier(Location location, Symbol.Variable variable) {
    return new Expression.Identifier(location, variable.type().type(), variable);
  }

  /** Creates a parameter with a new symbol. */
  public static Declaration.Variable createParameter(
      Location location, QualifiedType type, String name) {
    return new Declaration.Variable(
        location, List.of(), new Symbol.Variable(name, type, Symbol.Storage.PARAMETER), null);
  }

  private void appendArgument(Object argument) {
    switch (argument) {
      case Node node -> {
        fragments.add(fragment.toString());
        fragment.setLength(0);
        children.add(node);
      }
      case List<?> list -> {
        String separator = "";
        for (Object element : list) {
          fragment.append(separator);
          appendArgument(element);
          separator = element instanceof Statement ? " " : ", ";
        }
      }
      case CType type -> fragment.append(TypePrinter.print(type, ""));
      case Symbol symbol -> fragment.append(symbol.name());
      default -> fragment.append(argument);
    }
  }
}
