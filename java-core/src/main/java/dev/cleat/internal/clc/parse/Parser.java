package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.ConstantEvaluator;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.TranslationUnit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Parses a preprocessed program, and holds the state that the parsers of its constructs share. Text
 * that cannot be parsed becomes a {@link Declaration.Unsupported}, which affects only the functions
 * that contain it or use its names.
 */
public final class Parser {
  /** A text of at most this length cannot nest deeply enough to need a {@link LargeStack}. */
  private static final int MAX_SHALLOW_TEXT_LENGTH = 128;

  final TokenStream tokens;
  final CType.Scalar sizeType;
  final DepthLimit depth;
  final Scope scope = new Scope();
  final OverloadResolver functions = new OverloadResolver();
  final TypeParser types;
  final ExpressionParser expressions;
  final InitializerParser initializers;
  final StatementParser statements;
  final DeclarationParser declarations;

  /** The struct, union and enum definitions that will precede the current statement. */
  private List<Statement> hoistedDefinitions = new ArrayList<>();

  Parser(String text, int addressBits) {
    tokens = new TokenStream(text);
    sizeType = CType.Scalar.getInteger(addressBits / Byte.SIZE, false);
    depth = new DepthLimit(tokens);
    types = new TypeParser(this);
    expressions = new ExpressionParser(this);
    initializers = new InitializerParser(this);
    statements = new StatementParser(this);
    declarations = new DeclarationParser(this);
  }

  /**
   * Parses {@code text}, which has no macros of its own, for a device with {@code addressBits}.
   *
   * @throws UnsupportedSourceException if its brackets are unbalanced
   */
  public static TranslationUnit parse(String text, int addressBits) {
    return LargeStack.call(() -> new Parser(text, addressBits).parseUnit());
  }

  /**
   * Evaluates an integer constant expression that has no identifiers. It is empty if it is not one.
   */
  public static OptionalLong evaluateConstant(String text) {
    Supplier<OptionalLong> evaluation =
        () -> {
          try {
            Parser parser = new Parser(text, Long.SIZE);
            OptionalLong value = ConstantEvaluator.evaluate(parser.expressions.parseExpression());
            return parser.tokens.isAtEnd() ? value : OptionalLong.empty();
          } catch (UnsupportedSourceException _) {
            return OptionalLong.empty();
          }
        };
    return text.length() <= MAX_SHALLOW_TEXT_LENGTH
        ? evaluation.get()
        : LargeStack.call(evaluation);
  }

  TranslationUnit parseUnit() {
    List<Declaration> items = new ArrayList<>(tokens.takeDirectives());
    while (!tokens.isAtEnd()) {
      int start = tokens.getIndex();
      try {
        if (!tokens.accept(";")) {
          parseWithDefinitions(declarations::parseDeclaration)
              .forEach(item -> items.add((Declaration) item));
        }
      } catch (UnsupportedSourceException e) {
        items.add(rejectDeclaration(start, e));
      }
      items.addAll(tokens.takeDirectives());
    }
    return new TranslationUnit(List.copyOf(items), sizeType);
  }

  /** Skips a program-scope declaration, and makes each use of a name that it may declare throw. */
  private Declaration rejectDeclaration(int start, UnsupportedSourceException cause) {
    int failureIndex = tokens.getIndex();
    int headerEnd;
    tokens.seek(start);
    boolean isLast;
    do {
      headerEnd = tokens.getIndex();
      isLast =
          tokens.isAt(";")
              || (tokens.isAt("{")
                  && headerEnd > start
                  && tokens.getText(headerEnd - 1).equals(")"));
      tokens.seek(tokens.getGroupEnd(headerEnd));
    } while (!tokens.isAtEnd() && (!isLast || tokens.getIndex() <= failureIndex));
    for (int i = start; i < headerEnd; i++) {
      String name = tokens.getText(i);
      boolean isTag =
          i > start && Set.of("struct", "union", "enum").contains(tokens.getText(i - 1));
      Scope.Binding binding = scope.find(name);
      if (isTag && tokens.getText(i + 1).equals("{")) {
        scope.declare(Scope.TAG_PREFIX + name, new Scope.Rejected(cause));
      } else if (tokens.isIdentifier(i) && !(binding instanceof Scope.TypeName)) {
        scope.declare(name, new Scope.Rejected(cause));
      }
    }
    return createUnsupported(start, cause);
  }

  /** Creates a node for the tokens from {@code start} up to the current one. */
  Declaration.Unsupported createUnsupported(int start, UnsupportedSourceException cause) {
    Set<String> names = new LinkedHashSet<>();
    for (int i = start; i < tokens.getIndex(); i++) {
      names.add(tokens.getText(i));
    }
    List<Symbol.Function> callees =
        names.stream().flatMap(name -> functions.getFunctions(name).stream()).toList();
    return new Declaration.Unsupported(
        cause.getLocation(), tokens.takeSourceSince(start), cause.getReason(), callees);
  }

  /** Parses statements, and returns them after the definitions that were hoisted out of them. */
  List<Statement> parseWithDefinitions(Supplier<List<Statement>> statementParser) {
    List<Statement> items = new ArrayList<>();
    List<Statement> parsed = parseHoistingInto(items, statementParser);
    items.addAll(parsed);
    return items;
  }

  /** Parses a construct whose text the caller copies, together with any definitions in it. */
  <T> T parseCopied(Supplier<T> constructParser) {
    return parseHoistingInto(new ArrayList<>(), () -> depth.parseCopied(constructParser));
  }

  private <T> T parseHoistingInto(List<Statement> definitions, Supplier<T> constructParser) {
    List<Statement> outerDefinitions = hoistedDefinitions;
    hoistedDefinitions = definitions;
    try {
      return constructParser.get();
    } finally {
      hoistedDefinitions = outerDefinitions;
    }
  }

  /** Makes a declaration of the definition from token {@code start} up to the current one. */
  void hoistDefinition(Location location, int start) {
    hoistedDefinitions.add(
        new Declaration.Verbatim(location, tokens.getSpellingSince(start) + ";"));
  }

  /** Drops the definitions of a declaration that is copied whole. */
  void discardHoistedDefinitions() {
    hoistedDefinitions.clear();
  }
}
