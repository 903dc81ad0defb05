package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Templates;
import dev.cleat.internal.clc.ast.TranslationUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Adds run-time checks to a kernel. It runs first, since sites are nodes of the parsed tree.
 *
 * <p>A checked read {@code x[i]} becomes {@code (t = i, check(t) ? x[t] : 0)}, and a checked write
 * is conditional in the same way. So a fault touches no memory, and changes no control flow that
 * could skip a barrier. {@link CheckPlan} decides which pointers carry bounds, {@link
 * FunctionRewriter} rewrites each body, and bounds.h holds the checks themselves.
 */
public final class BoundsPass {
  /** The specifiers that only a kernel may have. */
  private static final Pattern KERNEL_SPECIFIER =
      Pattern.compile("\\b(__)?kernel\\b|group_size|vec_type_hint");

  /**
   * The specifiers that a function with checks must lose. It is no longer free of side effects, and
   * if it has become too large to inline, an inline definition alone does not link.
   */
  private static final Pattern UNCHECKED_SPECIFIER =
      Pattern.compile("^_*inline_*$|\\(\\(\\s*_*(const|pure)_*\\s*\\)\\)");

  private BoundsPass() {}

  /**
   * Returns a program whose only kernel checks the sites with the indices {@code checkedSites}, and
   * has {@code parameters} after its own.
   *
   * @param targetsCpu whether the program runs on a CPU
   */
  public static TranslationUnit apply(
      CheckSites sites, BitSet checkedSites, CheckParameters parameters, boolean targetsCpu) {
    return LargeStack.call(() -> {
      CheckPlan plan = new CheckPlan(sites, checkedSites);
      SupportCode support = new SupportCode(plan, parameters, targetsCpu);
      Symbol.Function kernel = sites.getKernel().symbol();
      TranslationUnit unit = sites.getCallGraph().removeUnreachable(kernel);
      List<Declaration> declarations = new ArrayList<>(List.of(support.createHeader()));
      for (Declaration declaration : unit.declarations()) {
        if (!(declaration instanceof Declaration.Function function)) {
          declarations.add(declaration);
        } else if (!function.symbol().equals(kernel)) {
          declarations.add(rewriteHelper(function, plan, support));
        } else if (function.body() != null) {
          declarations.add(rewriteKernel(function, plan, support, parameters));
        }
      }
      return unit.withDeclarations(declarations);
    });
  }

  /** Returns the indices of the kernel parameters whose arguments the given sites may access. */
  public static BitSet findAccessedParameters(CheckSites sites, BitSet siteIndices) {
    CheckPlan plan = LargeStack.call(() -> new CheckPlan(sites, siteIndices));
    List<Declaration.Variable> parameters = sites.getKernel().parameters();
    BitSet accessed = new BitSet();
    for (int i = 0; i < parameters.size(); i++) {
      accessed.set(i, plan.mayAccess(parameters.get(i).symbol()));
    }
    return accessed;
  }

  /** Rewrites the definition or a prototype of a function other than the kernel. */
  static Declaration.Function rewriteHelper(
      Declaration.Function function, CheckPlan plan, SupportCode support) {
    Declaration.Function definition =
        plan.getSites().getCallGraph().findDefinition(function.symbol()).orElse(function);
    FunctionRewriter rewriter = new FunctionRewriter(definition, plan, support);
    List<Declaration.Variable> parameters = new ArrayList<>(function.parameters());
    parameters.addAll(rewriter.createHiddenParameters());
    List<String> specifiers = new ArrayList<>(function.specifiers());
    specifiers.removeIf(KERNEL_SPECIFIER.asPredicate());
    if (plan.hasState(function.symbol())) {
      specifiers.removeIf(UNCHECKED_SPECIFIER.asPredicate());
    }
    Statement.Block body = function.body();
    return function
        .withSpecifiers(specifiers)
        .withParameters(parameters)
        .withBody(body == null ? null : rewriter.instrumentBody(body));
  }

  private static Declaration.Function rewriteKernel(
      Declaration.Function kernel, CheckPlan plan, SupportCode support, CheckParameters hidden) {
    List<Declaration.Variable> parameters = new ArrayList<>(kernel.parameters());
    for (CheckParameters.Word word : hidden.getWords()) {
      if (word.kind() == CheckParameters.Kind.ARGUMENT_OFFSET) {
        parameters.set(word.parameterIndex(), removeConst(parameters.get(word.parameterIndex())));
      }
    }
    parameters.addAll(hidden.createDeclarations());
    Statement.Block body = Objects.requireNonNull(kernel.body());
    return kernel
        .withParameters(parameters)
        .withBody(new FunctionRewriter(kernel, plan, support).instrumentBody(body));
  }

  /** Returns a parameter to which the prologue can add an offset. */
  private static Declaration.Variable removeConst(Declaration.Variable parameter) {
    QualifiedType type = parameter.symbol().type();
    return type.isConst()
        ? Templates.createParameter(
            parameter.location(),
            type.withQualifiers(type.addressSpace(), false, type.isVolatile(), type.isRestrict()),
            parameter.symbol().name())
        : parameter;
  }
}
