package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.SourceFile;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.ast.CallGraph;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Printer;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Rewriter;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Templates;
import dev.cleat.internal.clc.ast.TranslationUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The tree of a kernel variant between passes, with the edits that several passes share. */
final class VariantBuilder {
  private final ParsedProgram program;
  private final Declaration.Function originalKernel;
  private final List<HiddenParameter> hiddenParameters = new ArrayList<>();
  private final StringBuilder prelude = new StringBuilder(Printer.DISABLE_WARNINGS);
  private TranslationUnit unit;

  VariantBuilder(ParsedProgram program, Declaration.Function kernel) {
    this.program = program;
    this.originalKernel = kernel;
    this.unit = program.callGraph().removeUnreachable(kernel.symbol());
  }

  ParsedProgram getProgram() {
    return program;
  }

  TranslationUnit getUnit() {
    return unit;
  }

  List<HiddenParameter> getHiddenParameters() {
    return List.copyOf(hiddenParameters);
  }

  /** Returns the kernel's definition, as the passes so far have left it. */
  Declaration.Function getKernel() {
    return unit.getKernel(originalKernel.name());
  }

  /** Returns the text of a header among this package's resources. */
  static String readHeader(String fileName) {
    String path = "dev/cleat/internal/clc/pass/" + fileName;
    return SourceFile.resource(VariantBuilder.class.getClassLoader(), path).orElseThrow().text();
  }

  /** Adds support code before the program. */
  void addPrelude(String text) {
    prelude.append(text).append('\n');
  }

  /** Appends a parameter to the kernel, and returns a reference to it. */
  Expression addHiddenParameter(HiddenParameter parameter, QualifiedType type, String name) {
    Declaration.Variable declaration =
        Templates.createParameter(originalKernel.location(), type, name);
    hiddenParameters.add(parameter);
    appendParameter(Set.of(originalKernel.symbol()), declaration);
    return Templates.createIdentifier(declaration.location(), declaration.symbol());
  }

  /**
   * Replaces calls of built-in functions.
   *
   * @param values the kernel's parameters that the replacements use. Each function that reaches a
   *     replaced call gets them as further parameters.
   * @param replace maps the original call and its rewritten arguments to the replacement
   */
  void replaceBuiltinCalls(
      Predicate<String> isReplaced,
      List<Expression> values,
      BiFunction<Expression.BuiltinCall, List<Expression>, Expression> replace) {
    Set<Symbol.Function> helpers = findHelpersThatCall(isReplaced);
    for (Expression value : values) {
      appendParameter(
          helpers,
          Templates.createParameter(
              value.location(), QualifiedType.of(value.type()), Printer.print(value)));
    }
    unit =
        new Rewriter() {
          @Override
          public Expression rewriteExpression(Expression expression) {
            return switch (expression) {
              case Expression.BuiltinCall call when isReplaced.test(call.name()) ->
                  replace.apply(call, rewriteExpressions(call.arguments()));
              case Expression.Call(var location, var type, var function, var arguments)
                  when helpers.contains(function) ->
                  new Expression.Call(
                      location, type, function, concatenate(rewriteExpressions(arguments), values));
              default -> super.rewriteExpression(expression);
            };
          }
        }.rewriteUnit(unit);
  }

  /** Inserts a statement at the start of the kernel. */
  void prependStatement(Statement statement) {
    editKernel(kernel -> {
      Statement.Block body = kernel.body();
      return body == null
          ? kernel
          : kernel.withBody(
              new Statement.Block(
                  body.location(), concatenate(List.of(statement), body.statements())));
    });
  }

  /** Makes a parameter of the kernel assignable, and returns it. */
  Declaration.Variable makeParameterAssignable(int index) {
    Declaration.Variable original = getKernel().parameters().get(index);
    QualifiedType type = original.symbol().type();
    Declaration.Variable replacement =
        Templates.createParameter(
            original.location(),
            type.withQualifiers(type.addressSpace(), false, type.isVolatile(), type.isRestrict()),
            original.symbol().name());
    editKernel(kernel -> {
      List<Declaration.Variable> parameters = new ArrayList<>(kernel.parameters());
      parameters.set(index, replacement);
      return kernel.withParameters(parameters);
    });
    return replacement;
  }

  /** Adopts the result of a pass that has appended {@code appended} to the kernel itself. */
  void replaceUnit(TranslationUnit rewritten, List<HiddenParameter> appended) {
    unit = rewritten;
    hiddenParameters.addAll(appended);
  }

  VariantSource build() {
    return new VariantSource(
        program.source().withText(prelude + Printer.print(unit)), getHiddenParameters());
  }

  /** Finds the functions other than the kernel that reach a call of a selected built-in. */
  private Set<Symbol.Function> findHelpersThatCall(Predicate<String> isSelected) {
    CallGraph graph = new CallGraph(unit);
    Set<Symbol.Function> helpers = new HashSet<>();
    for (Declaration.Function function : graph.findReachable(originalKernel.symbol())) {
      if (!Collections.disjoint(helpers, graph.getCallees(function.symbol()))
          || Nodes.findAll(function, Expression.BuiltinCall.class).stream()
              .anyMatch(call -> isSelected.test(call.name()))) {
        helpers.add(function.symbol());
      }
    }
    helpers.remove(originalKernel.symbol());
    return helpers;
  }

  private void appendParameter(Set<Symbol.Function> functions, Declaration.Variable parameter) {
    editFunctions(
        functions,
        function ->
            function.withParameters(concatenate(function.parameters(), List.of(parameter))));
  }

  void editKernel(UnaryOperator<Declaration.Function> edit) {
    editFunctions(Set.of(originalKernel.symbol()), edit);
  }

  /** Edits the definitions and the prototypes of {@code functions}. */
  private void editFunctions(
      Set<Symbol.Function> functions, UnaryOperator<Declaration.Function> edit) {
    unit =
        new Rewriter() {
          @Override
          public Declaration.Function rewriteFunction(Declaration.Function function) {
            Declaration.Function rewritten = super.rewriteFunction(function);
            return functions.contains(function.symbol()) ? edit.apply(rewritten) : rewritten;
          }

          @Override
          public Expression rewriteExpression(Expression expression) {
            return expression;
          }
        }.rewriteUnit(unit);
  }

  private static <T> List<T> concatenate(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
