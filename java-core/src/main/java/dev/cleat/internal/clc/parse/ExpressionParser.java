package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.CType.Scalar;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.clc.ast.UnaryOperator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Parses and types expressions, by precedence climbing. */
@SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
final class ExpressionParser {
  private static final Map<String, BinaryOperator> BINARY_OPERATORS = new HashMap<>();
  private static final Map<String, BinaryOperator> COMPOUND_ASSIGNMENTS = new HashMap<>();
  private static final Map<String, UnaryOperator> PREFIX_OPERATORS = new HashMap<>();

  static {
    for (BinaryOperator operator : BinaryOperator.values()) {
      BINARY_OPERATORS.put(operator.getToken(), operator);
      if (!operator.isComparison()) {
        COMPOUND_ASSIGNMENTS.put(operator.getToken() + "=", operator);
      }
    }
    for (UnaryOperator operator : UnaryOperator.values()) {
      PREFIX_OPERATORS.putIfAbsent(operator.getToken(), operator);
    }
  }

  private final Parser parser;
  private final TokenStream tokens;
  private final DepthLimit depth;
  private final TypeOperatorParser typeOperators;

  ExpressionParser(Parser parser) {
    this.parser = parser;
    tokens = parser.tokens;
    depth = parser.depth;
    typeOperators = new TypeOperatorParser(parser);
  }

  Expression parseExpression() {
    int chain = depth.beginChain();
    Expression left = parseAssignment();
    while (tokens.accept(",")) {
      left = createBinary(BinaryOperator.COMMA, left, parseAssignment());
    }
    depth.endChain(chain);
    return left;
  }

  Expression parseAssignment() {
    return depth.parseNested(() -> {
      Expression target = parseConditional();
      BinaryOperator operator = COMPOUND_ASSIGNMENTS.get(tokens.peek());
      if (operator == null && !tokens.isAt("=")) {
        return target;
      }
      tokens.next();
      return new Expression.Assignment(
          target.location(), target.type(), operator, target, parseAssignment());
    });
  }

  Expression parseConditional() {
    Expression condition = parseBinary(BinaryOperator.LOGICAL_OR.getPrecedence());
    if (!tokens.accept("?")) {
      return condition;
    }
    Expression whenTrue = tokens.isAt(":") ? null : parseExpression();
    tokens.expect(":");
    Expression whenFalse = depth.parseNested(this::parseConditional);
    CType type =
        ExpressionTypes.getConditionalType(
            condition, whenTrue == null ? condition : whenTrue, whenFalse);
    return new Expression.Conditional(condition.location(), type, condition, whenTrue, whenFalse);
  }

  private Expression parseBinary(int minPrecedence) {
    int chain = depth.beginChain();
    Expression left = parseUnary();
    while (BINARY_OPERATORS.get(tokens.peek()) instanceof BinaryOperator operator
        && operator.getPrecedence() >= minPrecedence) {
      tokens.next();
      left =
          createBinary(
              operator, left, depth.parseNested(() -> parseBinary(operator.getPrecedence() + 1)));
    }
    depth.endChain(chain);
    return left;
  }

  private Expression createBinary(BinaryOperator operator, Expression left, Expression right) {
    depth.extendChain();
    return new Expression.Binary(
        left.location(),
        ExpressionTypes.getBinaryType(operator, left, right, parser.sizeType),
        operator,
        left,
        right);
  }

  /** Parses a unary expression or a cast. */
  Expression parseUnary() {
    UnaryOperator operator = PREFIX_OPERATORS.get(tokens.peek());
    if (operator != null) {
      Location location = tokens.getLocation();
      tokens.next();
      return createUnary(location, operator, depth.parseNested(this::parseUnary));
    }
    int chain = depth.beginChain();
    Expression expression =
        parsePostfix(isAtParenthesizedType() ? depth.parseNested(this::parseCast) : parsePrimary());
    depth.endChain(chain);
    return expression;
  }

  boolean isAtParenthesizedType() {
    return tokens.isAt("(") && parser.types.startsSpecifiers(tokens.getIndex() + 1);
  }

  private static Expression createUnary(
      Location location, UnaryOperator operator, Expression operand) {
    return new Expression.Unary(
        location, ExpressionTypes.getUnaryType(operator, operand), operator, operand);
  }

  /** Parses a cast, a compound literal or a vector literal. */
  private Expression parseCast() {
    Location location = tokens.getLocation();
    tokens.expect("(");
    QualifiedType type = parser.types.parseTypeName();
    tokens.expect(")");
    if (tokens.isAt("{")) {
      InitializerParser.Initializer initializer = parser.initializers.parseInitializer(type);
      return new Expression.CompoundLiteral(location, initializer.type(), initializer.value());
    }
    if (type.type() instanceof CType.Vector
        && tokens.isAt("(")
        && !isAtParenthesizedType()
        && !tokens.peek(1).equals("{")) {
      if (Set.of(".", "->", "[", "++", "--")
              .contains(tokens.getText(tokens.getGroupEnd(tokens.getIndex())))
          && !hasSeveralElements()) {
        // Clang's releases differ in whether the postfix operator applies before or after the cast.
        throw tokens.createError(
            "it applies a postfix operator to a vector literal of one element");
      }
      return new Expression.VectorLiteral(location, type, parseArguments());
    }
    return new Expression.Cast(location, type, parseUnary());
  }

  private boolean hasSeveralElements() {
    int end = tokens.getGroupEnd(tokens.getIndex());
    int index = tokens.getIndex() + 1;
    while (index < end && !tokens.getText(index).equals(",")) {
      index = tokens.getGroupEnd(index);
    }
    return index < end;
  }

  private Expression parsePostfix(Expression primary) {
    Expression base = primary;
    Location location = primary.location();
    while (true) {
      if (tokens.accept("[")) {
        base = createSubscript(base, parseExpression());
        tokens.expect("]");
      } else if (tokens.accept(".")) {
        base = parseSelection(base);
      } else if (tokens.accept("->")) {
        depth.extendChain();
        base = parseSelection(createUnary(location, UnaryOperator.DEREFERENCE, base));
      } else if (tokens.accept("++")) {
        base = createUnary(location, UnaryOperator.POST_INCREMENT, base);
      } else if (tokens.accept("--")) {
        base = createUnary(location, UnaryOperator.POST_DECREMENT, base);
      } else {
        return base;
      }
      depth.extendChain();
    }
  }

  private static Expression createSubscript(Expression left, Expression right) {
    if (left.type() instanceof CType.Vector vector) {
      return new Expression.Subscript(left.location(), vector.element(), left, right);
    }
    boolean isReversed = Types.decayArray(right.type()) instanceof CType.Pointer;
    Expression base = isReversed ? right : left;
    return new Expression.Subscript(
        left.location(), ExpressionTypes.getPointee(base), base, isReversed ? left : right);
  }

  private Expression parseSelection(Expression base) {
    String name = tokens.expectIdentifier();
    if (base.type() instanceof CType.Vector vector) {
      return new Expression.Swizzle(
          base.location(), ExpressionTypes.getSwizzleType(vector, name), base, name);
    }
    CType.Field field =
        (base.type() instanceof CType.Struct struct
                ? struct.findField(name)
                : Optional.<CType.Field>empty())
            .orElseThrow(
                () -> tokens.createError("the type of the member " + name + " is unknown"));
    QualifiedType type =
        field.type().type() instanceof CType.Array
            ? Types.getMemberType(base, field.type())
            : field.type();
    return new Expression.Member(base.location(), type.type(), base, field);
  }

  private Expression parsePrimary() {
    Location location = tokens.getLocation();
    String token = tokens.peek();
    if (tokens.isAtParenthesizedFunctionName()
        && (parser.scope.find(tokens.peek(1)) != null
            || BuiltinFunctions.isBuiltin(tokens.peek(1)))) {
      return parseName(location);
    }
    if (tokens.accept("(")) {
      Expression inner = tokens.isAt("{") ? parseStatementExpression(location) : parseExpression();
      tokens.expect(")");
      return inner;
    }
    if (tokens.isIdentifier(tokens.getIndex())) {
      return typeOperators.isAtOperator() ? typeOperators.parseOperator() : parseName(location);
    }
    if (token.startsWith("\"")) {
      List<String> parts = new ArrayList<>();
      while (tokens.peek().startsWith("\"")) {
        parts.add(tokens.next());
      }
      return Literals.parseString(location, parts);
    }
    if (token.startsWith("'")) {
      return Literals.parseCharacter(location, tokens.next());
    }
    if (!token.isEmpty()
        && Character.isDigit(token.charAt(token.length() > 1 && token.startsWith(".") ? 1 : 0))) {
      return Literals.parseNumber(location, tokens.next());
    }
    throw token.equals("^")
        ? tokens.createError("it uses a block")
        : tokens.createSyntaxError("an expression");
  }

  private Expression parseStatementExpression(Location location) {
    Statement.Block body = depth.parseNested(parser.statements::parseBlock);
    CType type =
        !body.statements().isEmpty()
                && body.statements().getLast() instanceof Statement.ExpressionStatement(_, var last)
            ? Types.decayArray(last.type())
            : Scalar.VOID;
    return new Expression.StatementExpression(location, type, body);
  }

  private Expression parseName(Location location) {
    String name = tokens.expectFunctionName();
    Scope.Binding binding = parser.scope.find(name);
    if (binding instanceof Scope.Rejected(var cause)) {
      throw cause;
    }
    if (binding instanceof Scope.Value(var symbol, var type)) {
      return new Expression.Identifier(location, type, symbol);
    }
    if (tokens.isAt("(")) {
      List<Expression> arguments = parseArguments();
      Optional<Symbol.Function> function =
          binding == null ? Optional.empty() : parser.functions.resolve(location, name, arguments);
      return function.isPresent()
          ? new Expression.Call(
              location, function.get().returnType().type(), function.get(), arguments)
          : new Expression.BuiltinCall(
              location,
              BuiltinFunctions.getResultType(name, arguments, parser.sizeType),
              name,
              arguments);
    }
    Expression constant = binding == null ? BuiltinConstants.find(location, name) : null;
    if (constant == null) {
      throw new UnsupportedSourceException("the meaning of " + name + " is unknown", location);
    }
    return constant;
  }

  private List<Expression> parseArguments() {
    List<Expression> arguments = new ArrayList<>();
    tokens.expect("(");
    if (!tokens.isAt(")")) {
      do {
        arguments.add(parseAssignment());
      } while (tokens.accept(","));
    }
    tokens.expect(")");
    return List.copyOf(arguments);
  }
}
