package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.CType.Scalar;
import dev.cleat.internal.clc.ast.ConstantEvaluator;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Types;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses declaration specifiers, declarators and type names. */
@SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
final class TypeParser {
  /**
   * The part of a declaration that its declarators share.
   *
   * @param keywords the storage classes and function specifiers
   */
  record Specifiers(QualifiedType type, List<String> keywords, Attributes attributes) {}

  /**
   * A declared name, which is empty in a type name.
   *
   * @param type the type of the object, or the return type of a function
   * @param parameters null unless this declares a function
   * @param attributes those of the specifiers and of the declarator
   */
  record Declarator(
      Location location,
      String name,
      QualifiedType type,
      @Nullable List<Declaration.Variable> parameters,
      Attributes attributes) {}

  /** The maximum number of pointer and array levels in a type. */
  private static final int MAX_TYPE_DEPTH = 64;

  private static final Set<String> STORAGE_KEYWORDS =
      Set.of(
          "typedef",
          "extern",
          "static",
          "auto",
          "register",
          "inline",
          "__inline",
          "__inline__",
          "kernel",
          "__kernel",
          "_Noreturn");
  private static final Set<String> INTEGER_KEYWORDS =
      Set.of("signed", "__signed", "__signed__", "unsigned", "char", "short", "int", "long");
  private static final Set<String> TAG_KEYWORDS = Set.of("struct", "union", "enum");
  private static final Set<String> TYPEOF_KEYWORDS = Set.of("typeof", "__typeof", "__typeof__");
  private static final Set<String> QUALIFIERS =
      Set.of(
          "const",
          "volatile",
          "restrict",
          "global",
          "local",
          "constant",
          "private",
          "generic",
          "read_only",
          "write_only",
          "read_write");

  private final Parser parser;
  private final TokenStream tokens;
  private final TagParser tags;

  TypeParser(Parser parser) {
    this.parser = parser;
    tokens = parser.tokens;
    tags = new TagParser(parser);
  }

  /** Returns whether the token at {@code index} starts declaration specifiers. */
  boolean startsSpecifiers(int index) {
    String token = tokens.getText(index);
    return tokens.isIdentifier(index)
        && (STORAGE_KEYWORDS.contains(token)
            || INTEGER_KEYWORDS.contains(token)
            || TAG_KEYWORDS.contains(token)
            || isTypeof(token)
            || Attributes.isKeyword(token)
            || findQualifier(token) != null
            || findTypeName(token) != null);
  }

  private boolean isTypeof(String token) {
    return TYPEOF_KEYWORDS.contains(token) && parser.scope.find(token) == null;
  }

  /** Returns the name of a qualifier without underscores, or null for any other token. */
  private static @Nullable String findQualifier(String token) {
    String name = token.startsWith("__") ? token.replace("__", "") : token;
    return QUALIFIERS.contains(name) ? name : null;
  }

  private @Nullable QualifiedType findTypeName(String name) {
    return switch (parser.scope.find(name)) {
      case Scope.TypeName(var type) -> type;
      case Scope.Rejected _ -> BuiltinTypes.find(name, parser.sizeType);
      case null -> BuiltinTypes.find(name, parser.sizeType);
      default -> null;
    };
  }

  /** Parses specifiers. {@code isMember} tells that they start the declaration of a member. */
  Specifiers parseSpecifiers(boolean isMember) {
    Set<String> keywords = new LinkedHashSet<>();
    Set<String> qualifiers = new HashSet<>();
    Set<String> integerKeywords = new HashSet<>();
    Attributes attributes = new Attributes();
    QualifiedType type = null;
    boolean isPipe = false;
    while (true) {
      parseQualifiers(qualifiers, attributes);
      String token = tokens.peek();
      if (STORAGE_KEYWORDS.contains(token)) {
        keywords.add(tokens.next());
      } else if (INTEGER_KEYWORDS.contains(token) && type == null) {
        if (!integerKeywords.add(tokens.next())) {
          // Its width is 128 bits on some drivers, and 64 on others.
          integerKeywords.add("long long");
        }
      } else if (type != null || !integerKeywords.isEmpty()) {
        break;
      } else if (token.equals("pipe") && parser.scope.find(token) == null) {
        isPipe = tokens.accept(token);
      } else if (!(keywords.isEmpty() && qualifiers.isEmpty()) && isAtUntypedName()) {
        integerKeywords.add("int");
      } else {
        type = parseTypeSpecifier(isMember);
      }
    }
    QualifiedType base = type == null ? getIntegerType(integerKeywords) : type;
    base = isPipe ? QualifiedType.of(new CType.Pipe(base, "")) : base;
    return new Specifiers(applyQualifiers(base, qualifiers), List.copyOf(keywords), attributes);
  }

  /** Returns whether a declarator follows without a type, as in C89's {@code const n = 1}. */
  private boolean isAtUntypedName() {
    return tokens.isIdentifier(tokens.getIndex())
        && !startsSpecifiers(tokens.getIndex())
        && Set.of("=", "(", "[", ";").contains(tokens.peek(1));
  }

  private QualifiedType parseTypeSpecifier(boolean isMember) {
    String token = tokens.peek();
    if (TAG_KEYWORDS.contains(token)) {
      return tags.parseSpecifier(isMember);
    }
    if (isTypeof(token)) {
      return parser.depth.parseNested(this::parseTypeof);
    }
    QualifiedType type = findTypeName(token);
    if (type == null) {
      throw parser.scope.find(token) instanceof Scope.Rejected(var cause)
          ? cause
          : tokens.createSyntaxError("a type");
    }
    tokens.next();
    return type;
  }

  private QualifiedType parseTypeof() {
    tokens.next();
    tokens.expect("(");
    QualifiedType type =
        startsSpecifiers(tokens.getIndex())
            ? parseTypeName()
            : Types.getObjectType(parser.expressions.parseExpression());
    tokens.expect(")");
    if (getInnermostType(type.type()) instanceof CType.Unknown) {
      throw tokens.createError("it applies typeof to an expression of unknown type");
    }
    return type;
  }

  private static QualifiedType getIntegerType(Set<String> keywords) {
    int size =
        keywords.contains("char")
            ? Byte.BYTES
            : keywords.contains("short")
                ? Short.BYTES
                : keywords.contains("long") ? Long.BYTES : Integer.BYTES;
    boolean isSigned = !keywords.contains("unsigned");
    if (keywords.contains("long long")) {
      return QualifiedType.of(CType.UNKNOWN)
          .withAlias(
              isSigned ? "long long" : "unsigned long long", QualifiedType.Alias.NATURAL_ALIGNMENT);
    }
    QualifiedType type = QualifiedType.of(Scalar.getInteger(size, isSigned));
    boolean isSignedChar = size == Byte.BYTES && isSigned && keywords.size() > 1;
    return isSignedChar
        ? type.withAlias("signed char", QualifiedType.Alias.NATURAL_ALIGNMENT)
        : type;
  }

  private void parseQualifiers(Set<String> qualifiers, Attributes attributes) {
    attributes.parse(parser);
    while (findQualifier(tokens.peek()) instanceof String qualifier) {
      qualifiers.add(qualifier);
      tokens.next();
      attributes.parse(parser);
    }
  }

  private static QualifiedType applyQualifiers(QualifiedType type, Set<String> qualifiers) {
    QualifiedType base = type;
    AddressSpace space = type.addressSpace();
    for (String qualifier : qualifiers) {
      switch (qualifier) {
        case "const", "volatile", "restrict" -> {}
        case "read_only", "write_only", "read_write" -> base = applyAccess(type, "__" + qualifier);
        default -> space = AddressSpace.valueOf(qualifier.toUpperCase(Locale.ROOT));
      }
    }
    return base.withQualifiers(
        space,
        type.isConst() || qualifiers.contains("const"),
        type.isVolatile() || qualifiers.contains("volatile"),
        type.isRestrict() || qualifiers.contains("restrict"));
  }

  private static QualifiedType applyAccess(QualifiedType type, String access) {
    return switch (type.type()) {
      case CType.Image image -> QualifiedType.of(new CType.Image(image.name(), access));
      case CType.Pipe pipe -> QualifiedType.of(new CType.Pipe(pipe.packet(), access));
      default -> type;
    };
  }

  /** Parses the type in a cast or a {@code sizeof}. */
  QualifiedType parseTypeName() {
    Declarator declarator = parseObjectDeclarator(parseSpecifiers(false));
    if (!declarator.name().isEmpty() || !declarator.attributes().getTexts().isEmpty()) {
      throw tokens.createError("it has a name or an attribute in a type name");
    }
    return declarator.type();
  }

  /** Parses a declarator that is neither a function nor a typedef. */
  Declarator parseObjectDeclarator(Specifiers specifiers) {
    Declarator declarator = parseDeclarator(specifiers);
    if (declarator.parameters() != null) {
      throw tokens.createError("it uses a function type");
    }
    return declarator;
  }

  Declarator parseDeclarator(Specifiers specifiers) {
    Attributes attributes = specifiers.attributes().copy();
    Declarator declarator = parseDeclarator(specifiers.type(), attributes);
    if (attributes.declaresVector() && !specifiers.keywords().contains("typedef")) {
      throw tokens.createError("it declares a vector type outside a typedef");
    }
    return declarator;
  }

  private Declarator parseDeclarator(QualifiedType base, Attributes attributes) {
    QualifiedType type = base;
    attributes.parse(parser);
    while (tokens.accept("*")) {
      Set<String> qualifiers = new HashSet<>();
      parseQualifiers(qualifiers, attributes);
      type = applyQualifiers(deriveType(new CType.Pointer(type)), qualifiers);
    }
    if (tokens.isAt("^")) {
      throw tokens.createError("it uses a block");
    }
    boolean hasParenthesizedName = tokens.isAtParenthesizedFunctionName();
    if (!hasParenthesizedName
        && tokens.isAt("(")
        && !tokens.peek(1).equals(")")
        && !startsSpecifiers(tokens.getIndex() + 1)) {
      return parseParenthesizedDeclarator(type, attributes);
    }
    Location location = tokens.getLocation();
    boolean hasName =
        tokens.isIdentifier(tokens.getIndex()) && !Attributes.isKeyword(tokens.peek());
    String name = hasName || hasParenthesizedName ? tokens.expectFunctionName() : "";
    List<Declaration.Variable> parameters =
        tokens.isAt("(") ? parser.depth.parseNested(parser.declarations::parseParameters) : null;
    return new Declarator(
        location, name, parseArraySuffixes(type), parameters, attributes.parse(parser));
  }

  /**
   * Parses the suffixes after the parentheses first, since they apply before the declarator inside.
   */
  private Declarator parseParenthesizedDeclarator(QualifiedType base, Attributes attributes) {
    int start = tokens.getIndex();
    tokens.seek(tokens.getGroupEnd(start));
    if (tokens.isAt("(")) {
      throw tokens.createError("it uses a block or a function pointer");
    }
    QualifiedType type = parseArraySuffixes(base);
    attributes.parse(parser);
    int end = tokens.getIndex();
    tokens.seek(start + 1);
    Declarator declarator = parser.depth.parseNested(() -> parseDeclarator(type, attributes));
    tokens.expect(")");
    tokens.seek(end);
    return declarator;
  }

  private QualifiedType parseArraySuffixes(QualifiedType element) {
    if (!tokens.accept("[")) {
      return element;
    }
    // In a parameter, these qualify the pointer. Dropping them does not change a valid program.
    while (tokens.isAt("static") || findQualifier(tokens.peek()) != null) {
      tokens.next();
    }
    int start = tokens.getIndex();
    OptionalLong length =
        tokens.isAt("]")
            ? OptionalLong.empty()
            : ConstantEvaluator.evaluate(parser.parseCopied(parser.expressions::parseAssignment));
    String lengthText = tokens.getSpellingSince(start);
    tokens.expect("]");
    QualifiedType inner = parser.depth.parseNested(() -> parseArraySuffixes(element));
    return deriveType(
        new CType.Array(inner, length.orElse(0) < 0 ? OptionalLong.empty() : length, lengthText));
  }

  private QualifiedType deriveType(CType type) {
    getInnermostType(type);
    return QualifiedType.of(type);
  }

  /** Removes all pointer and array levels, and throws if there are too many. */
  private CType getInnermostType(CType type) {
    CType inner = type;
    for (int depth = 0; depth <= MAX_TYPE_DEPTH; depth++) {
      if (!(Types.decayArray(inner) instanceof CType.Pointer(var pointee))) {
        return inner;
      }
      inner = pointee.type();
    }
    throw tokens.createError("a type has more than " + MAX_TYPE_DEPTH + " pointer or array levels");
  }
}
