package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Types;
import java.util.HashMap;
import java.util.Map;

/**
 * The bytes of large private variables that one work-item needs, before any optimization.
 *
 * @param nestedBytes the total along the deepest chain of calls
 * @param inlinedBytes the total if each call is inlined, and has its own copies
 */
public record PrivateMemory(long nestedBytes, long inlinedBytes) {
  public static final PrivateMemory NONE = new PrivateMemory(0, 0);

  /** Smaller variables are not counted, since the compiler keeps most of them in registers. */
  private static final long MIN_VARIABLE_BYTES = 1024;

  /** Larger sums are clamped to this, so that they cannot overflow. */
  private static final long MAX_BYTES = 1L << 48;

  /** Estimates the size for a kernel. A variable whose size only the driver knows counts as 0. */
  public static PrivateMemory estimate(ParsedProgram program, Declaration.Function kernel) {
    Map<Symbol.Function, PrivateMemory> sizes = new HashMap<>();
    for (Declaration.Function function : program.callGraph().findReachable(kernel.symbol())) {
      long nestedBytes = 0;
      long inlinedBytes = 0;
      for (Expression.Call call : program.callGraph().getCalls(function.symbol())) {
        PrivateMemory callee = sizes.getOrDefault(call.function(), NONE);
        nestedBytes = Math.max(nestedBytes, callee.nestedBytes);
        inlinedBytes = addClamped(inlinedBytes, callee.inlinedBytes);
      }
      long ownBytes = sumVariableSizes(function);
      sizes.put(
          function.symbol(),
          new PrivateMemory(addClamped(ownBytes, nestedBytes), addClamped(ownBytes, inlinedBytes)));
    }
    return sizes.getOrDefault(kernel.symbol(), NONE);
  }

  private static long sumVariableSizes(Declaration.Function function) {
    return Nodes.findAll(function, Declaration.Variable.class).stream()
        .map(Declaration.Variable::symbol)
        .filter(PrivateMemory::isPrivate)
        .mapToLong(variable -> Types.getSize(variable.type().type()).orElse(0))
        .filter(bytes -> bytes >= MIN_VARIABLE_BYTES)
        .reduce(0, PrivateMemory::addClamped);
  }

  private static boolean isPrivate(Symbol.Variable variable) {
    AddressSpace space = variable.type().addressSpace();
    return space == AddressSpace.DEFAULT || space == AddressSpace.PRIVATE;
  }

  private static long addClamped(long total, long bytes) {
    return Math.min(MAX_BYTES, total + Math.min(MAX_BYTES, bytes));
  }
}
