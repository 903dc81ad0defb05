package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.CType.Scalar;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Templates;
import dev.cleat.internal.clc.ast.Types;
import java.util.OptionalLong;
import java.util.Set;

/** Parses the operators that can have a type as an operand, such as {@code sizeof}. */
final class TypeOperatorParser {
  private static final Set<String> UNEVALUATED =
      Set.of(
          "sizeof",
          "vec_step",
          "_Alignof",
          "__alignof",
          "__alignof__",
          "__builtin_offsetof",
          "__builtin_types_compatible_p");
  private static final Set<String> CONVERSIONS =
      Set.of("__builtin_astype", "__builtin_convertvector");

  private final Parser parser;
  private final TokenStream tokens;

  TypeOperatorParser(Parser parser) {
    this.parser = parser;
    tokens = parser.tokens;
  }

  boolean isAtOperator() {
    return UNEVALUATED.contains(tokens.peek()) || CONVERSIONS.contains(tokens.peek());
  }

  Expression parseOperator() {
    Location location = tokens.getLocation();
    int start = tokens.getIndex();
    String operator = tokens.next();
    if (CONVERSIONS.contains(operator)) {
      tokens.expect("(");
      Expression operand = parser.expressions.parseAssignment();
      tokens.expect(",");
      QualifiedType type = parser.depth.parseNested(parser.types::parseTypeName);
      tokens.expect(")");
      return Templates.createExpression(
          location, type.type(), "$0($1, $2)", operator, operand, type);
    }
    OptionalLong value = parser.parseCopied(() -> parseValue(operator));
    CType type = operator.equals("__builtin_types_compatible_p") ? Scalar.INT : parser.sizeType;
    return new Expression.Unevaluated(location, type, tokens.getSpellingSince(start), value);
  }

  private OptionalLong parseValue(String operator) {
    if (operator.startsWith("__builtin")) {
      tokens.seek(tokens.getGroupEnd(tokens.getIndex()));
      return OptionalLong.empty();
    }
    boolean hasTypeOperand =
        parser.expressions.isAtParenthesizedType()
            && !tokens.getText(tokens.getGroupEnd(tokens.getIndex())).equals("{");
    QualifiedType type =
        hasTypeOperand
            ? parseParenthesizedType()
            : QualifiedType.of(parser.expressions.parseUnary().type());
    return switch (operator) {
      case "sizeof" -> Types.getSize(type.type());
      case "vec_step" -> getVectorStep(type.type());
      // The alignment of a variable depends on its attributes.
      default -> hasTypeOperand ? Types.getAlignment(type) : OptionalLong.empty();
    };
  }

  private QualifiedType parseParenthesizedType() {
    tokens.expect("(");
    QualifiedType type = parser.types.parseTypeName();
    tokens.expect(")");
    return type;
  }

  private static OptionalLong getVectorStep(CType type) {
    return switch (type) {
      case CType.Vector vector -> OptionalLong.of(vector.length() == 3 ? 4 : vector.length());
      case Scalar _ -> OptionalLong.of(1);
      default -> OptionalLong.empty();
    };
  }
}
