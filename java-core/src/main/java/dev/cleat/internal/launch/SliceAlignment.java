package dev.cleat.internal.launch;

import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Types;

/**
 * Computes the alignment that a kernel assumes for its pointer arguments. A misaligned access
 * crashes a CPU's vector load, and costs an NVIDIA context.
 */
final class SliceAlignment {
  private SliceAlignment() {}

  /**
   * Returns the alignment in bytes for each parameter. A pointer cast to a more strictly aligned
   * type counts for all parameters, since any of them may be its operand.
   */
  static long[] computeAlignments(CheckSites sites) {
    long castAlignment =
        sites.getFunctions().stream()
            .flatMap(function -> Nodes.findAll(function, Expression.Cast.class).stream())
            .filter(cast -> getAlignment(cast.type()) > getAlignment(cast.operand().type()))
            .mapToLong(cast -> getAlignment(cast.type()))
            .max()
            .orElse(1);
    return sites.getKernel().parameters().stream()
        .map(parameter -> parameter.symbol().type().type())
        .mapToLong(type -> Math.max(castAlignment, getAlignment(type)))
        .toArray();
  }

  /** Returns the alignment of what a pointer to a buffer points to, and 1 for other types. */
  private static long getAlignment(CType type) {
    return type instanceof CType.Pointer(QualifiedType pointee)
            && (pointee.addressSpace() == AddressSpace.GLOBAL
                || pointee.addressSpace() == AddressSpace.CONSTANT)
        ? Types.getAlignment(pointee).orElse(1)
        : 1;
  }
}
