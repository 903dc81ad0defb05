package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.ConstantEvaluator;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * Parses the declarations of variables, functions and types, and enters them in the symbol table.
 */
final class DeclarationParser {
  private final Parser parser;
  private final TokenStream tokens;
  private final Scope scope;

  DeclarationParser(Parser parser) {
    this.parser = parser;
    tokens = parser.tokens;
    scope = parser.scope;
  }

  boolean startsDeclaration(int index) {
    return parser.types.startsSpecifiers(index) || tokens.getText(index).equals("_Static_assert");
  }

  /** Parses a static assertion if there is one, and returns whether there was. */
  boolean acceptStaticAssertion() {
    if (!tokens.accept("_Static_assert")) {
      return false;
    }
    tokens.expect("(");
    parser.parseCopied(parser.expressions::parseExpression);
    tokens.expect(")");
    tokens.expect(";");
    return true;
  }

  /** Parses a declaration up to its semicolon, or a function definition. */
  List<Statement> parseDeclaration() {
    Location location = tokens.getLocation();
    int start = tokens.getIndex();
    if (!acceptStaticAssertion()) {
      TypeParser.Specifiers specifiers = parser.types.parseSpecifiers(false);
      if (specifiers.keywords().contains("typedef")) {
        parseTypedefs(specifiers);
      } else if (!tokens.accept(";") && !acceptPrintfPrototype()) {
        return parseDeclarators(specifiers);
      }
    }
    parser.discardHoistedDefinitions();
    return List.of(new Declaration.Verbatim(location, tokens.getSpellingSince(start)));
  }

  /** Skips the declarator of the only variadic function, whose calls stay those of a built-in. */
  private boolean acceptPrintfPrototype() {
    int end = tokens.getGroupEnd(tokens.getIndex() + 1);
    boolean isPrototype = tokens.isAt("printf") && tokens.getText(end).equals(";");
    if (isPrototype) {
      tokens.seek(end + 1);
    }
    return isPrototype;
  }

  private void parseTypedefs(TypeParser.Specifiers specifiers) {
    do {
      TypeParser.Declarator declarator = parser.types.parseObjectDeclarator(specifiers);
      Attributes attributes = declarator.attributes();
      QualifiedType type =
          attributes.declaresVector()
              ? attributes.createVector(declarator.type(), tokens)
              : declarator.type();
      QualifiedType.Alias alias = type.alias();
      long alignment =
          alias == null || attributes.contains("aligned")
              ? attributes.getAlignment()
              : alias.alignment();
      scope.declare(
          declarator.name(), new Scope.TypeName(type.withAlias(declarator.name(), alignment)));
    } while (tokens.accept(","));
    tokens.expect(";");
  }

  private List<Statement> parseDeclarators(TypeParser.Specifiers specifiers) {
    List<Statement> declarations = new ArrayList<>();
    do {
      TypeParser.Declarator declarator = parser.types.parseDeclarator(specifiers);
      if (declarator.name().isEmpty()) {
        throw tokens.createSyntaxError("an identifier");
      }
      List<Declaration.Variable> parameters = declarator.parameters();
      if (parameters == null) {
        declarations.add(parseVariable(specifiers, declarator));
      } else {
        Declaration.Function function = declareFunction(specifiers, declarator, parameters);
        if (tokens.isAt("{") && scope.isProgramScope() && declarations.isEmpty()) {
          return List.of(function.withBody(parseFunctionBody(parameters)));
        }
        declarations.add(function);
      }
    } while (tokens.accept(","));
    tokens.expect(";");
    return List.copyOf(declarations);
  }

  private Declaration.Variable parseVariable(
      TypeParser.Specifiers specifiers, TypeParser.Declarator declarator) {
    boolean isStatic =
        scope.isProgramScope()
            || specifiers.keywords().contains("static")
            || specifiers.keywords().contains("extern");
    QualifiedType type = declarator.type();
    if (isStatic
        && type.addressSpace() == AddressSpace.DEFAULT
        && !(type.type() instanceof CType.Opaque)) {
      type = type.withAddressSpace(AddressSpace.GLOBAL);
    }
    Symbol.Variable symbol =
        scope.isProgramScope()
                && scope.find(declarator.name()) instanceof Scope.Value(Symbol.Variable previous, _)
            ? previous
            : new Symbol.Variable(
                declarator.name(), type, isStatic ? Symbol.Storage.PROGRAM : Symbol.Storage.BLOCK);
    declareVariable(symbol);
    Expression value = null;
    if (tokens.accept("=")) {
      InitializerParser.Initializer initializer = parser.initializers.parseInitializer(type);
      value = initializer.value();
      symbol.complete(initializer.type(), getConstantValue(type, value));
      declareVariable(symbol);
    }
    return new Declaration.Variable(
        declarator.location(), listSpecifiers(specifiers, declarator), symbol, value);
  }

  private void declareVariable(Symbol.Variable symbol) {
    scope.declare(symbol.name(), new Scope.Value(symbol, symbol.type().type()));
  }

  private static OptionalLong getConstantValue(QualifiedType type, Expression initializer) {
    boolean isReadOnly =
        (type.isConst() || type.addressSpace() == AddressSpace.CONSTANT) && !type.isVolatile();
    return isReadOnly
        ? ConstantEvaluator.evaluate(new Expression.Cast(initializer.location(), type, initializer))
        : OptionalLong.empty();
  }

  private Declaration.Function declareFunction(
      TypeParser.Specifiers specifiers,
      TypeParser.Declarator declarator,
      List<Declaration.Variable> parameters) {
    List<CType> parameterTypes =
        parameters.stream().map(parameter -> parameter.symbol().type().type()).toList();
    Symbol.Function symbol =
        parser.functions.declare(
            declarator.location(),
            declarator.name(),
            declarator.type(),
            parameterTypes,
            declarator.attributes().contains("overloadable"));
    if (!(scope.find(declarator.name()) instanceof Scope.Rejected)) {
      scope.declare(declarator.name(), new Scope.FunctionName());
    }
    return new Declaration.Function(
        declarator.location(), listSpecifiers(specifiers, declarator), symbol, parameters, null);
  }

  /** Parses a body. One that cannot be parsed becomes a block with one unsupported statement. */
  private Statement.Block parseFunctionBody(List<Declaration.Variable> parameters) {
    Location location = tokens.getLocation();
    int start = tokens.getIndex();
    try {
      return scope.parseInBlock(() -> {
        parameters.forEach(parameter -> declareVariable(parameter.symbol()));
        return parser.statements.parseBlock();
      });
    } catch (UnsupportedSourceException e) {
      tokens.seek(tokens.getGroupEnd(start));
      Declaration.Unsupported body = parser.createUnsupported(start, e);
      String text = body.text().substring(1, body.text().length() - 1).strip();
      return new Statement.Block(
          location,
          List.of(
              new Declaration.Unsupported(body.location(), text, body.reason(), body.callees())));
    }
  }

  List<Declaration.Variable> parseParameters() {
    tokens.expect("(");
    if (tokens.isAt("void") && tokens.peek(1).equals(")")) {
      tokens.next();
    }
    return scope.parseInBlock(() -> {
      List<Declaration.Variable> parameters = new ArrayList<>();
      if (!tokens.isAt(")")) {
        do {
          parameters.add(parseParameter());
        } while (tokens.accept(","));
      }
      tokens.expect(")");
      return List.copyOf(parameters);
    });
  }

  private Declaration.Variable parseParameter() {
    TypeParser.Specifiers specifiers = parser.types.parseSpecifiers(false);
    TypeParser.Declarator declarator = parser.types.parseObjectDeclarator(specifiers);
    QualifiedType type = declarator.type();
    if (type.type() instanceof CType.Array(var element, _, _)) {
      // Unlike a pointer parameter, an array parameter is private also in OpenCL C 2.0.
      boolean isPrivate = element.addressSpace() == AddressSpace.DEFAULT;
      type =
          QualifiedType.of(
              new CType.Pointer(
                  isPrivate ? element.withAddressSpace(AddressSpace.PRIVATE) : element));
    }
    Symbol.Variable symbol = new Symbol.Variable(declarator.name(), type, Symbol.Storage.PARAMETER);
    declareVariable(symbol);
    return new Declaration.Variable(
        declarator.location(), listSpecifiers(specifiers, declarator), symbol, null);
  }

  private static List<String> listSpecifiers(
      TypeParser.Specifiers specifiers, TypeParser.Declarator declarator) {
    List<String> texts = new ArrayList<>(specifiers.keywords());
    texts.addAll(declarator.attributes().getTexts());
    return List.copyOf(texts);
  }
}
