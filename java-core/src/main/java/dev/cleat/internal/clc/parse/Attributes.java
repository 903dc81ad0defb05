package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.ConstantEvaluator;
import dev.cleat.internal.clc.ast.QualifiedType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The GNU attributes of one declaration or type, with the arguments that affect types. */
final class Attributes {
  private static final Set<String> KEYWORDS = Set.of("__attribute__", "__attribute");
  private static final Set<String> EVALUATED = Set.of("aligned", "ext_vector_type", "vector_size");

  /** These change a type or the control flow in a way that the tree does not represent. */
  private static final Set<String> UNSUPPORTED =
      Set.of("address_space", "alias", "cleanup", "mode", "transparent_union");

  private static final int MAX_VECTOR_LENGTH = 1024;

  /** Keeps the work linear, since each declarator gets a copy of the shared attributes. */
  private static final int MAX_TEXT_LENGTH = 1024;

  private final List<String> texts = new ArrayList<>();
  private final Map<String, Long> arguments = new HashMap<>();

  static boolean isKeyword(String token) {
    return KEYWORDS.contains(token);
  }

  /** Returns the index of the first token from {@code index} on that is not in an attribute. */
  static int skip(TokenStream tokens, int index) {
    int end = index;
    while (isKeyword(tokens.getText(end))) {
      end = tokens.getGroupEnd(end + 1);
    }
    return end;
  }

  /** Adds the attributes at the parser's current token, and returns this. */
  Attributes parse(Parser parser) {
    TokenStream tokens = parser.tokens;
    while (isKeyword(tokens.peek())) {
      int start = tokens.getIndex();
      tokens.next();
      tokens.expect("(");
      tokens.expect("(");
      while (!tokens.accept(")")) {
        if (!tokens.accept(",")) {
          parseAttribute(parser);
        }
      }
      tokens.expect(")");
      texts.add(tokens.getSpellingSince(start));
      if (texts.stream().mapToInt(String::length).sum() > MAX_TEXT_LENGTH) {
        throw tokens.createError(
            "the attributes of a declaration exceed " + MAX_TEXT_LENGTH + " characters");
      }
    }
    return this;
  }

  private void parseAttribute(Parser parser) {
    TokenStream tokens = parser.tokens;
    String name = tokens.expectIdentifier().replace("__", "");
    if (UNSUPPORTED.contains(name)) {
      throw tokens.createError("it uses the attribute " + name);
    }
    long argument = QualifiedType.Alias.UNKNOWN_ALIGNMENT;
    if (EVALUATED.contains(name) && tokens.accept("(")) {
      argument =
          ConstantEvaluator.evaluate(parser.depth.parseCopied(parser.expressions::parseAssignment))
              .orElse(argument);
      tokens.expect(")");
    } else if (tokens.isAt("(")) {
      tokens.seek(tokens.getGroupEnd(tokens.getIndex()));
    }
    arguments.merge(
        name,
        argument,
        (first, second) ->
            Math.min(first, second) < 0 ? Math.min(first, second) : Math.max(first, second));
  }

  Attributes copy() {
    Attributes copy = new Attributes();
    copy.texts.addAll(texts);
    copy.arguments.putAll(arguments);
    return copy;
  }

  List<String> getTexts() {
    return List.copyOf(texts);
  }

  boolean contains(String name) {
    return arguments.containsKey(name);
  }

  /** Returns the requested alignment, as {@link QualifiedType.Alias} encodes it. */
  long getAlignment() {
    return arguments.getOrDefault("aligned", QualifiedType.Alias.NATURAL_ALIGNMENT);
  }

  boolean declaresVector() {
    return contains("ext_vector_type") || contains("vector_size");
  }

  /** Returns the vector type that a typedef with these attributes makes of {@code element}. */
  QualifiedType createVector(QualifiedType element, TokenStream tokens) {
    if (element.type() instanceof CType.Scalar scalar && scalar != CType.Scalar.VOID) {
      long length =
          arguments.getOrDefault(
              "ext_vector_type", arguments.getOrDefault("vector_size", 0L) / scalar.getSize());
      if (length > 0 && length <= MAX_VECTOR_LENGTH) {
        return QualifiedType.of(new CType.Vector(scalar, (int) length))
            .withQualifiers(element.addressSpace(), element.isConst(), element.isVolatile(), false);
      }
    }
    throw tokens.createError("it declares a vector whose element type or length is unknown");
  }
}
