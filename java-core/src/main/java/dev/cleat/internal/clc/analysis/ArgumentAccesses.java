package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.clc.ast.UnaryOperator;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Relates a kernel's accesses of global memory to its arguments, where their syntax shows that. */
public final class ArgumentAccesses {
  private static final Set<AddressSpace> GLOBAL_SPACES =
      Set.of(AddressSpace.GLOBAL, AddressSpace.GENERIC, AddressSpace.DEFAULT);

  private final CheckSites sites;

  /** The index of each of the kernel's parameters that is never modified. */
  private final Map<Symbol, Integer> fixedParameters = new HashMap<>();

  public ArgumentAccesses(CheckSites sites) {
    this.sites = sites;
    List<Declaration.Variable> parameters = sites.getKernel().parameters();
    for (int i = 0; i < parameters.size(); i++) {
      fixedParameters.put(parameters.get(i).symbol(), i);
    }
    fixedParameters.keySet().removeIf(sites::isAddressTaken);
    for (Expression expression : Nodes.findAll(sites.getKernel(), Expression.class)) {
      if (Lvalues.findTarget(expression) instanceof Expression.Identifier target) {
        fixedParameters.remove(target.symbol());
      }
    }
  }

  /** Returns the indices of the sites that may access one of these global arguments. */
  public BitSet findPossibleSites(Collection<Integer> parameterIndices) {
    BitSet indices = new BitSet();
    for (CheckSite site : sites.getSites()) {
      if (site instanceof CheckSite.PointerAccess access
          && GLOBAL_SPACES.contains(Types.getPointee(access.pointer().type()).addressSpace())) {
        Integer parameterIndex = findParameterIndex(access.pointer());
        indices.set(
            site.index(), parameterIndex == null || parameterIndices.contains(parameterIndex));
      }
    }
    return indices;
  }

  /** Returns the indices of the arguments whose {@code const} the kernel may cast away to write. */
  public static BitSet findWrittenConstArguments(CheckSites sites) {
    BitSet indices = new BitSet();
    ArgumentAccesses accesses = null;
    for (Declaration.Function function : sites.getFunctions()) {
      for (Expression.Cast cast : Nodes.findAll(function, Expression.Cast.class)) {
        if (discardsConst(cast)) {
          accesses = accesses == null ? new ArgumentAccesses(sites) : accesses;
          Integer parameterIndex = accesses.findParameterIndex(cast);
          for (int i = 0; i < sites.getKernel().parameters().size(); i++) {
            if ((parameterIndex == null || parameterIndex == i) && accesses.mayWriteArgument(i)) {
              indices.set(i);
            }
          }
        }
      }
    }
    return indices;
  }

  private static boolean discardsConst(Expression.Cast cast) {
    return cast.operand().type() instanceof CType.Pointer(var source)
        && source.isConst()
        && GLOBAL_SPACES.contains(source.addressSpace())
        && cast.type() instanceof CType.Pointer(var target)
        && !target.isConst();
  }

  private boolean mayWriteArgument(int parameterIndex) {
    return findPossibleSites(List.of(parameterIndex)).stream()
        .mapToObj(sites.getSites()::get)
        .anyMatch(site ->
            site instanceof CheckSite.PointerAccess access && access.mode() != CheckSite.Mode.READ);
  }

  /** Returns the parameter from which {@code pointer} derives, or null if that is not evident. */
  private @Nullable Integer findParameterIndex(Expression pointer) {
    Expression base = pointer;
    while (base != null && !(base instanceof Expression.Identifier)) {
      base = findBasePointer(base);
    }
    return base instanceof Expression.Identifier name ? fixedParameters.get(name.symbol()) : null;
  }

  private static @Nullable Expression findBasePointer(Expression pointer) {
    Expression base =
        switch (pointer) {
          case Expression.Cast cast -> cast.operand();
          case Expression.Binary(_, _, var operator, var left, var right)
              when operator == BinaryOperator.ADD || operator == BinaryOperator.SUBTRACT ->
              Builtins.isPointer(left) ? left : right;
          case Expression.Unary(_, _, var operator, var lvalue)
              when operator == UnaryOperator.ADDRESS_OF ->
              Lvalues.findPointer(lvalue);
          default -> null;
        };
    return base != null && base.type() instanceof CType.Pointer ? base : null;
  }
}
