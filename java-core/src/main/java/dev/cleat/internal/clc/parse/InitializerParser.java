package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.ConstantEvaluator;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Parses initializers, and infers the length of an array from them. */
final class InitializerParser {
  /** An initializer, and the type of the object with any length that it determines. */
  record Initializer(Expression value, QualifiedType type) {}

  private static final long UNKNOWN_INDEX = Long.MIN_VALUE;

  private final Parser parser;
  private final TokenStream tokens;

  InitializerParser(Parser parser) {
    this.parser = parser;
    tokens = parser.tokens;
  }

  Initializer parseInitializer(QualifiedType type) {
    if (tokens.isAt("{")) {
      return parser.depth.parseNested(() -> parseList(type));
    }
    Expression value = parser.expressions.parseAssignment();
    return new Initializer(
        value,
        value.type() instanceof CType.Array string ? completeArray(type, string.length()) : type);
  }

  private Initializer parseList(QualifiedType type) {
    Location location = tokens.getLocation();
    CType elementType = Types.getPointee(type.type()).type();
    List<Expression> elements = new ArrayList<>();
    boolean isLengthKnown = true;
    long length = 0;
    long index = 0;
    tokens.expect("{");
    do {
      if (tokens.isAt("}")) {
        break;
      }
      Location elementLocation = tokens.getLocation();
      int start = tokens.getIndex();
      if (tokens.isAt("[") || tokens.isAt(".")) {
        index = parser.parseCopied(this::parseDesignators);
      }
      String designators = tokens.getSpellingSince(start);
      tokens.accept("=");
      Expression value = parseInitializer(QualifiedType.of(CType.UNKNOWN)).value();
      elements.add(
          designators.isEmpty()
              ? value
              : new Expression.Designated(elementLocation, designators, value));
      isLengthKnown &= index >= 0 && initializesWholeElement(value, elementType);
      length = Math.max(length, ++index);
    } while (tokens.accept(","));
    tokens.expect("}");
    QualifiedType complete = isLengthKnown ? completeArray(type, OptionalLong.of(length)) : type;
    return new Initializer(
        new Expression.InitializerList(location, complete.type(), List.copyOf(elements)), complete);
  }

  /**
   * Returns the last index that a single array designator selects, or else {@link #UNKNOWN_INDEX}.
   */
  private long parseDesignators() {
    long index = UNKNOWN_INDEX;
    for (int count = 0; tokens.isAt("[") || tokens.isAt("."); count++) {
      index = UNKNOWN_INDEX;
      if (tokens.next().equals(".")) {
        tokens.expectIdentifier();
        continue;
      }
      Expression last = parser.expressions.parseConditional();
      if (tokens.accept("...")) {
        last = parser.expressions.parseConditional();
      }
      tokens.expect("]");
      index = count == 0 ? ConstantEvaluator.evaluate(last).orElse(UNKNOWN_INDEX) : UNKNOWN_INDEX;
    }
    return index;
  }

  /** Returns false where the braces around an element may have been omitted. */
  private static boolean initializesWholeElement(Expression value, CType elementType) {
    if (value instanceof Expression.StringLiteral) {
      return elementType instanceof CType.Pointer
          || (elementType instanceof CType.Array array && Types.isInteger(array.element().type()));
    }
    return value instanceof Expression.InitializerList
        || elementType instanceof CType.Scalar
        || elementType instanceof CType.Pointer
        || (!(elementType instanceof CType.Unknown) && Types.isSameType(value.type(), elementType));
  }

  private static QualifiedType completeArray(QualifiedType type, OptionalLong length) {
    return type.type() instanceof CType.Array array
            && array.length().isEmpty()
            && array.lengthText().isEmpty()
        ? QualifiedType.of(new CType.Array(array.element(), length, ""))
        : type;
  }
}
