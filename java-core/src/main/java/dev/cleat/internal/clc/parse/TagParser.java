package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.CType.Scalar;
import dev.cleat.internal.clc.ast.ConstantEvaluator;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Symbol;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Parses struct, union and enum specifiers. */
final class TagParser {
  private final Parser parser;
  private final TokenStream tokens;
  private final Scope scope;

  TagParser(Parser parser) {
    this.parser = parser;
    tokens = parser.tokens;
    scope = parser.scope;
  }

  /** Parses a specifier. {@code isMember} tells that it starts the declaration of a member. */
  QualifiedType parseSpecifier(boolean isMember) {
    int start = tokens.getIndex();
    Location location = tokens.getLocation();
    String keyword = tokens.next();
    Attributes attributes = new Attributes().parse(parser);
    if (!tokens.isAt("{") && !tokens.peek(1).equals("{")) {
      if (!attributes.getTexts().isEmpty()) {
        throw tokens.createError(
            "it has attributes on a " + keyword + " that is not defined there");
      }
      return findTag(keyword, tokens.expectIdentifier(), tokens.isAt(";"));
    }
    String tag = parseTag(isMember);
    QualifiedType type =
        parser.parseCopied(() ->
            keyword.equals("enum")
                ? parseEnumBody(tag, attributes)
                : parseStructBody(keyword, tag, attributes));
    parser.hoistDefinition(location, start);
    return type;
  }

  private String parseTag(boolean isMember) {
    if (!tokens.isAt("{")) {
      return tokens.expectIdentifier();
    }
    int end = Attributes.skip(tokens, tokens.getGroupEnd(tokens.getIndex()));
    boolean isAnonymousMember = isMember && tokens.getText(end).equals(";");
    return isAnonymousMember ? "" : tokens.insertTag();
  }

  /** Returns the type of a tag, and declares a struct or union that is not visible. */
  private QualifiedType findTag(String keyword, String tag, boolean isInCurrentBlock) {
    String name = Scope.TAG_PREFIX + tag;
    Scope.Binding binding = isInCurrentBlock ? scope.findInCurrentBlock(name) : scope.find(name);
    if (binding instanceof Scope.Rejected(var cause)) {
      throw cause;
    }
    if (binding instanceof Scope.TypeName(var type) && !tag.isEmpty()) {
      return type;
    }
    if (keyword.equals("enum")) {
      throw tokens.createError("it uses enum " + tag + " before its definition");
    }
    QualifiedType type = QualifiedType.of(new CType.Struct(tag, keyword.equals("union")));
    scope.declare(name, new Scope.TypeName(type));
    return type;
  }

  private QualifiedType parseStructBody(String keyword, String tag, Attributes attributes) {
    QualifiedType type = findTag(keyword, tag, true);
    if (!(type.type() instanceof CType.Struct struct) || !struct.fields().isEmpty()) {
      throw tokens.createError("it defines the tag " + tag + " twice");
    }
    List<StructLayout.Member> members = new ArrayList<>();
    tokens.expect("{");
    while (!tokens.accept("}")) {
      if (!tokens.accept(";") && !parser.declarations.acceptStaticAssertion()) {
        parseMembers(members);
      }
    }
    StructLayout.define(struct, members, attributes.parse(parser), tokens.hasPackPragma());
    return type;
  }

  private void parseMembers(List<StructLayout.Member> members) {
    TypeParser.Specifiers specifiers = parser.types.parseSpecifiers(true);
    if (tokens.accept(";")) {
      if (specifiers.type().type() instanceof CType.Struct struct && struct.isAnonymous()) {
        members.add(new StructLayout.Member("", specifiers.type(), specifiers.attributes()));
      }
      return;
    }
    do {
      TypeParser.Declarator declarator = parser.types.parseObjectDeclarator(specifiers);
      members.add(
          new StructLayout.Member(declarator.name(), declarator.type(), declarator.attributes()));
    } while (tokens.accept(","));
    tokens.expect(";");
  }

  private QualifiedType parseEnumBody(String tag, Attributes attributes) {
    List<Symbol.EnumConstant> constants = new ArrayList<>();
    OptionalLong value = OptionalLong.of(0);
    tokens.expect("{");
    do {
      if (tokens.isAt("}")) {
        break;
      }
      String name = tokens.expectIdentifier();
      new Attributes().parse(parser);
      if (tokens.accept("=")) {
        value = ConstantEvaluator.evaluate(parser.expressions.parseConditional());
      }
      constants.add(new Symbol.EnumConstant(name, value));
      declareConstant(constants.getLast(), CType.UNKNOWN);
      value = value.isPresent() ? OptionalLong.of(value.getAsLong() + 1) : value;
    } while (tokens.accept(","));
    tokens.expect("}");
    CType underlying =
        attributes.parse(parser).contains("packed") ? CType.UNKNOWN : getUnderlyingType(constants);
    constants.forEach(constant -> declareConstant(constant, underlying));
    QualifiedType type =
        QualifiedType.of(underlying).withAlias("enum " + tag, attributes.getAlignment());
    scope.declare(Scope.TAG_PREFIX + tag, new Scope.TypeName(type));
    return type;
  }

  /** Declares a constant, whose type is {@code wideType} if its value does not fit in an int. */
  private void declareConstant(Symbol.EnumConstant constant, CType wideType) {
    long value = constant.value().orElse(0);
    scope.declare(
        constant.name(), new Scope.Value(constant, value == (int) value ? Scalar.INT : wideType));
  }

  /** Returns the type that Clang selects, which is unsigned unless a constant is negative. */
  private static CType getUnderlyingType(List<Symbol.EnumConstant> constants) {
    if (constants.stream().allMatch(constant -> constant.value().isPresent())) {
      for (Scalar type : List.of(Scalar.UINT, Scalar.INT)) {
        if (constants.stream()
            .mapToLong(constant -> constant.value().getAsLong())
            .allMatch(value -> type.wrapValue(value) == value)) {
          return type;
        }
      }
    }
    return CType.UNKNOWN;
  }
}
