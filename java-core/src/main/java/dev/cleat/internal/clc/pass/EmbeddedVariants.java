package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Printer;
import dev.cleat.internal.clc.ast.Rewriter;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.TranslationUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checked variants that follow the original text in one program. That saves a build, most of whose
 * time is a fixed cost, and which neither PoCL nor NVIDIA can overlap with another one.
 *
 * <p>Such a variant consists of renamed functions. It uses the original's types and constants.
 */
public final class EmbeddedVariants {
  /**
   * One variant.
   *
   * @param kernelName the name of its kernel in the program
   * @param hiddenParameters the parameters that follow the user's, in order
   */
  public record Variant(
      String kernelName, VariantSpec spec, List<HiddenParameter> hiddenParameters) {}

  private static final String NAME_PREFIX = "cleat_variant";

  private static final Pattern ENABLING_PRAGMA =
      Pattern.compile("# ?pragma +OPENCL +EXTENSION .*: *enable");

  private static final Pattern CONTRACTION_PRAGMA =
      Pattern.compile("# ?pragma +(OPENCL|STDC) +FP_CONTRACT .*");

  /** The parser's tags for anonymous structs, which the original lacks, and a function's name. */
  private static final Pattern NON_EMBEDDABLE_IDENTIFIER =
      Pattern.compile("cleat_tag_|__func__|FUNCTION__");

  private final Map<String, Variant> variantsByKernel = new HashMap<>();
  private final StringBuilder text = new StringBuilder();

  /** The support code that all variants share, or null while there is no variant. */
  private @Nullable String header;

  /** Returns whether the driver's name of a kernel is that of an embedded variant. */
  public static boolean isVariantName(String kernelName) {
    return kernelName.startsWith(NAME_PREFIX);
  }

  /**
   * Adds a variant of a kernel, unless it could mean something else after the original's text.
   *
   * @param spec selects only the bounds pass
   * @throws dev.cleat.internal.clc.UnsupportedSourceException if that pass cannot be applied
   */
  public void tryAdd(ParsedProgram program, String kernelName, VariantSpec spec) {
    Declaration.Function kernel = program.getKernel(kernelName);
    if (!hasUniformScope(program.unit())
        || program.callGraph().findUnsupported(kernel.symbol()).isPresent()) {
      return;
    }
    VariantBuilder variant = PassPipeline.runPasses(program, kernelName, spec);
    TranslationUnit unit = variant.getUnit();
    String variantHeader = Printer.print(unit.declarations().getFirst());
    String prefix = NAME_PREFIX + variantsByKernel.size() + "_";
    String functions = Printer.print(LargeStack.call(() -> renameFunctions(unit, prefix)));
    boolean isHeaderUsable =
        header == null ? !hidesFunctionOf(program, variantHeader) : header.equals(variantHeader);
    if (isHeaderUsable && !NON_EMBEDDABLE_IDENTIFIER.matcher(functions).find()) {
      header = variantHeader;
      text.append(functions);
      variantsByKernel.put(
          kernel.name(), new Variant(prefix + kernel.name(), spec, variant.getHiddenParameters()));
    }
  }

  public boolean isEmpty() {
    return variantsByKernel.isEmpty();
  }

  /** Finds the variant of the kernel that has this name in the source. */
  public Optional<Variant> findVariant(String kernelName) {
    return Optional.ofNullable(variantsByKernel.get(FlattenedSource.escapeToAscii(kernelName)));
  }

  /** Returns the text to append to the original, at whose end {@code macroNames} are defined. */
  public String formatText(List<String> macroNames) {
    StringBuilder result = new StringBuilder("\n\n" + Printer.DISABLE_WARNINGS);
    macroNames.forEach(name -> result.append("#undef ").append(name).append('\n'));
    return result.append(header).append('\n').append(text).toString();
  }

  /** Returns whether each function would compile to the same code at the end of the program. */
  private static boolean hasUniformScope(TranslationUnit unit) {
    boolean followsFunction = false;
    for (Declaration declaration : unit.declarations()) {
      boolean isUniform =
          switch (declaration) {
            case Declaration.Unsupported _ -> false;
            case Declaration.Function function ->
                function.specifiers().stream().noneMatch(word -> word.contains("overloadable"));
            case Declaration.Verbatim(_, var line) when line.matches("(?s)# ?pragma.*") ->
                ENABLING_PRAGMA.matcher(line).matches()
                    || (!followsFunction && CONTRACTION_PRAGMA.matcher(line).matches());
            default -> true;
          };
      if (!isUniform) {
        return false;
      }
      followsFunction |= declaration instanceof Declaration.Function;
    }
    return true;
  }

  /** Returns whether the program may redefine a built-in function that {@code code} calls. */
  private static boolean hidesFunctionOf(ParsedProgram program, String code) {
    Set<String> identifiers = program.source().withText(code).findIdentifiers();
    return program.unit().getFunctions().stream()
        .map(Declaration.Function::name)
        .anyMatch(name -> identifiers.contains(name) && code.contains(name + "("));
  }

  /** Returns only the functions that {@code unit} defines, with {@code prefix} in their names. */
  private static TranslationUnit renameFunctions(TranslationUnit unit, String prefix) {
    Map<Symbol.Function, Symbol.Function> renamed = new HashMap<>();
    for (Declaration.Function function : unit.getFunctions()) {
      Symbol.Function symbol = function.symbol();
      renamed.put(symbol, new Symbol.Function(prefix + symbol.name(), symbol.returnType()));
    }
    List<Declaration> functions =
        unit.declarations().stream()
            .filter(declaration ->
                declaration instanceof Declaration.Function function
                    && renamed.containsKey(function.symbol()))
            .toList();
    return new Rewriter() {
      @Override
      public Declaration.Function rewriteFunction(Declaration.Function function) {
        return new Declaration.Function(
            function.location(),
            function.specifiers(),
            renamed.getOrDefault(function.symbol(), function.symbol()),
            function.parameters(),
            super.rewriteFunction(function).body());
      }

      @Override
      public Expression rewriteExpression(Expression expression) {
        return expression instanceof Expression.Call(var location, var type, var callee, var values)
            ? new Expression.Call(
                location, type, renamed.getOrDefault(callee, callee), rewriteExpressions(values))
            : super.rewriteExpression(expression);
      }
    }.rewriteUnit(unit.withDeclarations(functions));
  }
}
