package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Node;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Types;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** An operation that needs a run-time check unless it is proven safe. */
public sealed interface CheckSite {
  /** Returns the index in {@link CheckSites#getSites}. */
  int index();

  /** Returns the function that contains the site. */
  Symbol.Function function();

  Node node();

  default Location location() {
    return node().location();
  }

  /** What an access does with memory. */
  enum Mode {
    READ,
    WRITE,
    READ_WRITE
  }

  /**
   * The elements that an access covers, relative to a pointer. The first has the index {@code
   * offset * offsetScale}. If {@code count} is null, there are {@code width} adjacent elements.
   * Otherwise there are {@code count} elements, {@code stride} apart.
   *
   * @param offset null for 0
   * @param stride null for 1
   */
  record Extent(
      @Nullable Expression offset,
      int offsetScale,
      int width,
      @Nullable Expression count,
      @Nullable Expression stride) {
    static Extent ofElement(@Nullable Expression offset) {
      return new Extent(offset, 1, 1, null, null);
    }
  }

  /**
   * A subscript or dereference of a pointer, or a pointer argument of a built-in function. It must
   * lie inside the kernel argument or whole variable from which the pointer derives.
   *
   * @param pointer a pointer, or an array that decays to one
   */
  record PointerAccess(
      int index,
      Symbol.Function function,
      Expression node,
      Mode mode,
      Expression pointer,
      Extent extent)
      implements CheckSite {
    public CType getElementType() {
      return Types.getPointee(pointer.type()).type();
    }

    /** Returns the size in bytes of the unit of {@link #extent}, if the host can compute it. */
    public OptionalLong getElementSize() {
      return Types.getSize(getElementType());
    }
  }

  /**
   * One subscript of an array or a vector, whose index must be less than the declared length.
   *
   * @param length empty if the host cannot evaluate it
   */
  record IndexAccess(
      int index,
      Symbol.Function function,
      Expression.Subscript node,
      Mode mode,
      OptionalLong length)
      implements CheckSite {}

  /** An image write, or an image read without a sampler. */
  record ImageAccess(int index, Symbol.Function function, Expression.BuiltinCall node, Mode mode)
      implements CheckSite {
    public Expression getImage() {
      return node.arguments().getFirst();
    }

    public Expression getCoordinate() {
      return node.arguments().get(1);
    }
  }

  /**
   * An integer division or remainder, as a binary operation or a compound assignment.
   *
   * @param type the scalar or vector type in which it is computed
   */
  record Division(
      int index,
      Symbol.Function function,
      Expression node,
      CType type,
      Expression dividend,
      Expression divisor)
      implements CheckSite {}

  /**
   * A loop, or a backward {@code goto}, that repeats no barrier. After a fault or an interrupt, a
   * checked loop ends although its condition is true, and a checked {@code goto} returns zero from
   * its function.
   */
  record Loop(int index, Symbol.Function function, Statement node) implements CheckSite {}
}
