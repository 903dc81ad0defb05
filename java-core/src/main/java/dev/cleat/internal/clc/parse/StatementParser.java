package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses statements and blocks. */
@SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
final class StatementParser {
  private static final Set<String> LOOP_KEYWORDS = Set.of("for", "while", "do");
  private static final Set<String> ASSEMBLY_KEYWORDS = Set.of("asm", "__asm", "__asm__");

  /** The directives that do not belong to the loop that follows them. */
  private static final Pattern SCOPED_DIRECTIVE =
      Pattern.compile("# ?(?!pragma| )|# ?pragma +(OPENCL|STDC|(clang|GCC) (diagnostic|fp))");

  private final Parser parser;
  private final TokenStream tokens;

  StatementParser(Parser parser) {
    this.parser = parser;
    tokens = parser.tokens;
  }

  Statement.Block parseBlock() {
    Location location = tokens.getLocation();
    tokens.expect("{");
    return parser.scope.parseInBlock(() -> {
      List<Statement> items = new ArrayList<>();
      while (!tokens.isAt("}")) {
        parseItem(items);
      }
      items.addAll(tokens.takeDirectives());
      tokens.next();
      return new Statement.Block(location, List.copyOf(items));
    });
  }

  private boolean isAtAssembly() {
    return ASSEMBLY_KEYWORDS.contains(tokens.peek()) && parser.scope.find(tokens.peek()) == null;
  }

  /** Adds a label, a declaration or a statement, after the directives that precede it. */
  private void parseItem(List<Statement> items) {
    int start = Attributes.skip(tokens, tokens.getIndex());
    boolean isLoop = LOOP_KEYWORDS.contains(tokens.getText(start));
    List<String> hints = new ArrayList<>();
    for (Declaration.Verbatim directive : tokens.takeDirectives()) {
      if (isLoop && !SCOPED_DIRECTIVE.matcher(directive.text()).lookingAt()) {
        hints.add(directive.text());
      } else {
        items.add(directive);
      }
    }
    if (isAtLabel()) {
      items.add(parseLabel());
    } else if (parser.declarations.startsDeclaration(start)) {
      items.addAll(parser.parseWithDefinitions(parser.declarations::parseDeclaration));
    } else if (!tokens.accept(";")) {
      hints.addAll(new Attributes().parse(parser).getTexts());
      items.addAll(
          parser.parseWithDefinitions(
              () -> List.of(parser.depth.parseNested(() -> parseStatement(List.copyOf(hints))))));
    }
  }

  private boolean isAtLabel() {
    return tokens.isAt("case")
        || (tokens.isIdentifier(tokens.getIndex()) && tokens.peek(1).equals(":"));
  }

  private Statement parseLabel() {
    Location location = tokens.getLocation();
    String name = tokens.next();
    Statement label =
        switch (name) {
          case "case" ->
              new Statement.Case(
                  location,
                  parser.expressions.parseConditional(),
                  tokens.accept("...") ? parser.expressions.parseConditional() : null);
          case "default" -> new Statement.Default(location);
          default -> new Statement.Label(location, name);
        };
    tokens.expect(":");
    return label;
  }

  /** Parses the body of a selection or iteration statement, with its labels. */
  private Statement parseBody() {
    Location location = tokens.getLocation();
    List<Statement> items = new ArrayList<>();
    while (isAtLabel()) {
      parseItem(items);
    }
    parseItem(items);
    return items.size() == 1 ? items.getFirst() : new Statement.Block(location, List.copyOf(items));
  }

  private Statement parseStatement(List<String> hints) {
    Location location = tokens.getLocation();
    if (tokens.isAt("{")) {
      return parseBlock();
    }
    if (isAtAssembly()) {
      return parseAssembly(location);
    }
    int start = tokens.getIndex();
    return switch (tokens.next()) {
      case ";" -> new Statement.Block(location, List.of());
      case "if" ->
          new Statement.If(
              location, parseCondition(), parseBody(), tokens.accept("else") ? parseBody() : null);
      case "switch" -> new Statement.Switch(location, parseCondition(), parseBody());
      case "while" -> new Statement.While(location, hints, parseCondition(), parseBody());
      case "for" -> parser.scope.parseInBlock(() -> parseFor(location, hints));
      case "do" -> {
        Statement body = parseBody();
        tokens.expect("while");
        yield expectSemicolon(new Statement.DoWhile(location, hints, body, parseCondition()));
      }
      case "goto" -> expectSemicolon(new Statement.Goto(location, tokens.expectIdentifier()));
      case "break" -> expectSemicolon(new Statement.Break(location));
      case "continue" -> expectSemicolon(new Statement.Continue(location));
      case "return" -> new Statement.Return(location, parseOptionalExpression(";"));
      default -> {
        tokens.seek(start);
        yield expectSemicolon(
            new Statement.ExpressionStatement(location, parser.expressions.parseExpression()));
      }
    };
  }

  private Statement parseFor(Location location, List<String> hints) {
    tokens.expect("(");
    List<Statement> initializers = new ArrayList<>();
    if (parser.declarations.startsDeclaration(tokens.getIndex())) {
      initializers.addAll(parser.parseWithDefinitions(parser.declarations::parseDeclaration));
    } else if (parseOptionalExpression(";") instanceof Expression expression) {
      initializers.add(new Statement.ExpressionStatement(expression.location(), expression));
    }
    return new Statement.For(
        location,
        hints,
        List.copyOf(initializers),
        parseOptionalExpression(";"),
        parseOptionalExpression(")"),
        parseBody());
  }

  private Statement parseAssembly(Location location) {
    int start = tokens.getIndex();
    while (tokens.isIdentifier(tokens.getIndex())) {
      tokens.next();
    }
    tokens.seek(tokens.getGroupEnd(tokens.getIndex()));
    tokens.expect(";");
    return parser.createUnsupported(
        start, new UnsupportedSourceException("it contains inline assembly", location));
  }

  private Expression parseCondition() {
    tokens.expect("(");
    Expression condition = parser.expressions.parseExpression();
    tokens.expect(")");
    return condition;
  }

  private @Nullable Expression parseOptionalExpression(String terminator) {
    Expression expression = tokens.isAt(terminator) ? null : parser.expressions.parseExpression();
    tokens.expect(terminator);
    return expression;
  }

  private Statement expectSemicolon(Statement statement) {
    tokens.expect(";");
    return statement;
  }
}
