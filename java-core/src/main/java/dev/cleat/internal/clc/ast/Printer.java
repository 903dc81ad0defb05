package dev.cleat.internal.clc.ast;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.clc.SourceMap.Location;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Prints syntax trees as OpenCL C, with each statement on the line that it has in the source. */
public final class Printer {
  /** Precedes printed text, which has lost the macros and parentheses that suppress warnings. */
  public static final String DISABLE_WARNINGS =
      "#pragma clang diagnostic ignored \"-Weverything\"\n";

  private static final int ASSIGNMENT_PRECEDENCE = 2;
  private static final int CONDITIONAL_PRECEDENCE = 3;
  private static final int PREFIX_PRECEDENCE = 14;
  private static final int POSTFIX_PRECEDENCE = 15;

  /** The largest gap between two lines that is filled with line feeds instead of a directive. */
  private static final int MAX_LINE_GAP = 8;

  private static final Pattern FLOATING_POINT_PRAGMA =
      Pattern.compile("# ?pragma +(OPENCL +FP_CONTRACT|STDC|clang +fp|float_control)\\b");

  private final StringBuilder out = new StringBuilder();

  /** False within an expression, which may be the argument of one of the driver's macros. */
  private boolean tracksLines;

  /** The location that the compiler assigns to the current line, or null if it is unknown. */
  private @Nullable Location currentLine;

  private Printer(boolean tracksLines) {
    this.tracksLines = tracksLines;
  }

  /** Prints a program with {@code #line} directives, on a {@link LargeStack}. */
  public static String print(TranslationUnit unit) {
    return LargeStack.call(() -> {
      Printer printer = new Printer(true);
      unit.declarations().forEach(printer::printStatement);
      return printer.out.append('\n').toString();
    });
  }

  /** Prints a node without {@code #line} directives, on a {@link LargeStack}. */
  public static String print(Node node) {
    return LargeStack.call(() -> {
      Printer printer = new Printer(false);
      printer.printNode(node, 0);
      return printer.out.toString().strip();
    });
  }

  private void printNode(Node node, int minPrecedence) {
    switch (node) {
      case Expression expression -> printExpression(expression, minPrecedence);
      case Statement statement -> printStatement(statement);
    }
  }

  private void printStatement(Statement statement) {
    moveTo(statement.location());
    switch (statement) {
      case Statement.Block block -> printBraced(block);
      case Statement.ExpressionStatement(_, var expression) -> printBetween("", expression, ";");
      case Statement.If branch -> printIf(branch);
      case Statement.For loop -> printFor(loop);
      case Statement.While loop -> {
        printHints(loop);
        printBetween("while (", loop.condition(), ") ");
        printBraced(loop.body());
      }
      case Statement.DoWhile loop -> {
        printHints(loop);
        out.append("do ");
        printBraced(loop.body());
        printBetween(" while (", loop.condition(), ");");
      }
      case Statement.Switch(_, var selector, var body) -> {
        printBetween("switch (", selector, ") ");
        printBraced(body);
      }
      case Statement.Case(_, var value, var lastValue) -> {
        printBetween("case ", value, lastValue == null ? "" : " ... ");
        printBetween("", lastValue, ":;");
      }
      case Statement.Default _ -> out.append("default:;");
      case Statement.Label(_, var name) -> out.append(name).append(":;");
      case Statement.Goto(_, var label) -> out.append("goto ").append(label).append(';');
      case Statement.Break _ -> out.append("break;");
      case Statement.Continue _ -> out.append("continue;");
      case Statement.Return(_, var value) ->
          printBetween(value == null ? "return" : "return ", value, ";");
      case Declaration.Variable variable -> {
        printVariable(variable);
        out.append(';');
      }
      case Declaration.Function function -> printFunction(function);
      case Declaration.Verbatim verbatim -> printText(verbatim.text());
      case Declaration.Unsupported unsupported -> printText(unsupported.text());
      case Declaration.Template(_, var fragments, var children) ->
          printTemplate(fragments, children);
    }
  }

  private void printBraced(Statement body) {
    List<Statement> statements =
        body instanceof Statement.Block block ? block.statements() : List.of(body);
    out.append('{');
    for (Statement statement : statements) {
      if (mustStartBlock(statement)) {
        printStatement(statement);
      }
    }
    for (Statement statement : statements) {
      if (!mustStartBlock(statement)) {
        printStatement(statement);
      }
    }
    out.append(" }");
  }

  /** Returns whether a statement must stay first in its block, even if a pass inserts others. */
  private static boolean mustStartBlock(Statement statement) {
    return statement instanceof Declaration.Verbatim verbatim
        && FLOATING_POINT_PRAGMA.matcher(verbatim.text()).lookingAt();
  }

  private void printIf(Statement.If branch) {
    printBetween("if (", branch.condition(), ") ");
    printBraced(branch.thenBranch());
    Statement elseBranch = branch.elseBranch();
    if (elseBranch instanceof Statement.If) {
      out.append(" else");
      printStatement(elseBranch);
    } else if (elseBranch != null) {
      out.append(" else ");
      printBraced(elseBranch);
    }
  }

  private void printFor(Statement.For loop) {
    List<Statement> initializers = loop.initializers();
    boolean fitsInHeader =
        initializers.size() == 1
            && (initializers.getFirst() instanceof Declaration.Variable
                || initializers.getFirst() instanceof Statement.ExpressionStatement);
    boolean needsBlock = !fitsInHeader && !initializers.isEmpty();
    if (needsBlock) {
      out.append('{');
      initializers.forEach(this::printStatement);
      moveTo(loop.location());
    }
    printHints(loop);
    out.append("for (");
    if (fitsInHeader && initializers.getFirst() instanceof Declaration.Variable variable) {
      printVariable(variable);
    } else if (fitsInHeader
        && initializers.getFirst() instanceof Statement.ExpressionStatement(_, var expression)) {
      printExpression(expression, 0);
    }
    printBetween("; ", loop.condition(), "; ");
    printBetween("", loop.step(), ") ");
    printBraced(loop.body());
    out.append(needsBlock ? " }" : "");
  }

  private void printHints(Statement.Loop loop) {
    for (String hint : loop.hints()) {
      printText(hint);
      moveTo(loop.location());
    }
  }

  private void printVariable(Declaration.Variable variable) {
    printSpecifiers(variable.specifiers());
    out.append(TypePrinter.print(variable.symbol().type(), variable.symbol().name()));
    Expression initializer = variable.initializer();
    if (initializer != null) {
      out.append(" = ");
      printExpression(initializer, ASSIGNMENT_PRECEDENCE);
    }
  }

  private void printFunction(Declaration.Function function) {
    printSpecifiers(function.specifiers());
    Printer declarator = new Printer(false);
    declarator.out.append(function.name()).append('(');
    String separator = "";
    for (Declaration.Variable parameter : function.parameters()) {
      declarator.out.append(separator);
      declarator.printVariable(parameter);
      separator = ", ";
    }
    declarator.out.append(function.parameters().isEmpty() ? "void)" : ")");
    out.append(TypePrinter.print(function.symbol().returnType(), declarator.out.toString()));
    Statement.Block body = function.body();
    if (body == null) {
      out.append(';');
    } else {
      out.append(' ');
      printBraced(body);
    }
  }

  private void printSpecifiers(List<String> specifiers) {
    specifiers.forEach(specifier -> out.append(specifier).append(' '));
  }

  private void printTemplate(List<String> fragments, List<Node> children) {
    for (int i = 0; i < children.size(); i++) {
      printText(fragments.get(i));
      printNode(children.get(i), POSTFIX_PRECEDENCE);
    }
    printText(fragments.getLast());
  }

  /** Prints text that may span lines. A directive at its start or end gets a line of its own. */
  private void printText(String text) {
    String prefix = text.startsWith("#") && !isAtLineStart() ? "\n" : "";
    String suffix = text.startsWith("#", text.lastIndexOf('\n') + 1) ? "\n" : "";
    out.append(prefix).append(text).append(suffix);
    if (!suffix.isEmpty() || text.contains("\n")) {
      currentLine = null;
    }
  }

  private boolean isAtLineStart() {
    return out.isEmpty() || out.charAt(out.length() - 1) == '\n';
  }

  private void moveTo(Location location) {
    int gap =
        currentLine == null || currentLine.file() != location.file()
            ? -1
            : location.line() - currentLine.line();
    if (!tracksLines || gap == 0) {
      out.append(isAtLineStart() ? "" : " ");
      return;
    }
    if (gap > 0 && gap <= MAX_LINE_GAP) {
      out.repeat('\n', gap);
    } else {
      out.append(isAtLineStart() ? "" : "\n")
          .append(
              FlattenedSource.formatLineDirective(location.file(), Math.max(1, location.line())));
    }
    currentLine = location;
  }

  private void printBetween(String prefix, @Nullable Expression expression, String suffix) {
    out.append(prefix);
    if (expression != null) {
      printExpression(expression, 0);
    }
    out.append(suffix);
  }

  private void printList(String prefix, List<Expression> expressions, String suffix) {
    out.append(prefix);
    String separator = "";
    for (Expression expression : expressions) {
      out.append(separator);
      printExpression(expression, ASSIGNMENT_PRECEDENCE);
      separator = ", ";
    }
    out.append(suffix);
  }

  private void printExpression(Expression expression, int minPrecedence) {
    boolean trackedLines = tracksLines;
    tracksLines = false;
    boolean needsParentheses = getPrecedence(expression) < minPrecedence;
    out.append(needsParentheses ? "(" : "");
    printOperation(expression);
    out.append(needsParentheses ? ")" : "");
    tracksLines = trackedLines;
  }

  private void printOperation(Expression expression) {
    switch (expression) {
      case Expression.IntegerLiteral literal -> out.append(literal.text());
      case Expression.FloatLiteral literal -> out.append(literal.text());
      case Expression.StringLiteral literal -> out.append(String.join(" ", literal.tokens()));
      case Expression.Identifier identifier -> out.append(identifier.symbol().name());
      case Expression.Predefined predefined -> out.append(predefined.name());
      case Expression.Unevaluated unevaluated -> printText(unevaluated.text());
      case Expression.Unary unary -> printUnary(unary);
      case Expression.Binary(_, _, var operator, var left, var right) -> {
        printExpression(left, operator.getPrecedence());
        out.append(operator == BinaryOperator.COMMA ? "" : " ")
            .append(operator.getToken())
            .append(' ');
        printExpression(right, operator.getPrecedence() + 1);
      }
      case Expression.Assignment(_, _, var operator, var target, var value) -> {
        printExpression(target, PREFIX_PRECEDENCE);
        out.append(' ').append(operator == null ? "" : operator.getToken()).append("= ");
        printExpression(value, ASSIGNMENT_PRECEDENCE);
      }
      case Expression.Conditional(_, _, var condition, var whenTrue, var whenFalse) -> {
        printExpression(condition, CONDITIONAL_PRECEDENCE + 1);
        printBetween(" ? ", whenTrue, " : ");
        printExpression(whenFalse, CONDITIONAL_PRECEDENCE);
      }
      // A parenthesis after a vector type starts a vector literal, so it must enclose the whole
      // operand.
      case Expression.Cast(_, var type, var operand) when type.type() instanceof CType.Vector ->
          printList("(" + type + ")(", List.of(operand), ")");
      case Expression.Cast(_, var type, var operand) -> {
        out.append('(').append(type).append(')');
        printExpression(operand, PREFIX_PRECEDENCE);
      }
      case Expression.Subscript(_, _, var base, var index) -> {
        printExpression(base, POSTFIX_PRECEDENCE);
        printBetween("[", index, "]");
      }
      case Expression.Member(_, _, var base, var field) -> printSelection(base, field.name());
      case Expression.Swizzle(_, _, var base, var components) -> printSelection(base, components);
      case Expression.Call call -> printList(call.function().name() + "(", call.arguments(), ")");
      case Expression.BuiltinCall call -> printList(call.name() + "(", call.arguments(), ")");
      case Expression.VectorLiteral(_, var type, var elements) ->
          printList("(" + type + ")(", elements, ")");
      case Expression.CompoundLiteral(_, var type, var initializer) ->
          printBetween("(" + type + ")", initializer, "");
      case Expression.InitializerList list -> printList("{", list.elements(), "}");
      case Expression.Designated(_, var designators, var value) ->
          printList(designators + " = ", List.of(value), "");
      case Expression.StatementExpression(_, _, var body) -> {
        out.append('(');
        printBraced(body);
        out.append(')');
      }
      case Expression.Template(_, _, var fragments, var children) -> {
        out.append('(');
        printTemplate(fragments, children);
        out.append(')');
      }
    }
  }

  private void printUnary(Expression.Unary unary) {
    String token = unary.operator().getToken();
    if (unary.operator().isPostfix()) {
      printExpression(unary.operand(), POSTFIX_PRECEDENCE);
      out.append(token);
    } else {
      // The space keeps "- -x" from becoming a decrement.
      boolean needsSpace =
          unary.operand() instanceof Expression.Unary inner
              && inner.operator().getToken().charAt(0) == token.charAt(0);
      out.append(token).append(needsSpace ? " " : "");
      printExpression(unary.operand(), PREFIX_PRECEDENCE);
    }
  }

  private void printSelection(Expression base, String name) {
    if (base instanceof Expression.Unary(_, var type, var operator, var pointer)
        && operator == UnaryOperator.DEREFERENCE
        && type instanceof CType.Struct) {
      printExpression(pointer, POSTFIX_PRECEDENCE);
      out.append("->");
    } else {
      printExpression(base, POSTFIX_PRECEDENCE);
      out.append('.');
    }
    out.append(name);
  }

  private static int getPrecedence(Expression expression) {
    return switch (expression) {
      case Expression.Binary binary -> binary.operator().getPrecedence();
      case Expression.Assignment _ -> ASSIGNMENT_PRECEDENCE;
      case Expression.Conditional _ -> CONDITIONAL_PRECEDENCE;
      case Expression.Unary unary when !unary.operator().isPostfix() -> PREFIX_PRECEDENCE;
      case Expression.Cast _,
          Expression.VectorLiteral _,
          Expression.CompoundLiteral _,
          Expression.Unevaluated _ ->
          PREFIX_PRECEDENCE;
      default -> POSTFIX_PRECEDENCE;
    };
  }
}
