package dev.cleat.internal.clc.ast;

import dev.cleat.internal.clc.SourceMap.Location;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A typed expression. Parentheses and implicit conversions have no nodes, and an array has its
 * array type. The location is that of the first token.
 */
public sealed interface Expression extends Node {
  CType type();

  /**
   * An integer or character literal, or a predefined name with a known value, such as {@code
   * INT_MAX}.
   *
   * @param value sign- or zero-extended from {@code type}
   */
  record IntegerLiteral(Location location, CType type, String text, long value)
      implements Expression {}

  /** A floating-point literal, as written. */
  record FloatLiteral(Location location, CType type, String text) implements Expression {}

  /** Adjacent string literals, each as written with its quotes. */
  record StringLiteral(Location location, CType type, List<String> tokens) implements Expression {}

  /** A variable, a parameter or an enumeration constant. */
  record Identifier(Location location, CType type, Symbol symbol) implements Expression {}

  /**
   * A name that the driver defines, such as {@code M_PI_F}, {@code CLK_LOCAL_MEM_FENCE} or {@code
   * NULL}.
   */
  record Predefined(Location location, CType type, String name) implements Expression {}

  /** An operator that does not evaluate its operand, such as {@code sizeof}, as written. */
  record Unevaluated(Location location, CType type, String text, OptionalLong value)
      implements Expression {}

  /** A prefix or postfix operation. */
  record Unary(Location location, CType type, UnaryOperator operator, Expression operand)
      implements Expression {}

  /** An infix operation other than an assignment. */
  record Binary(
      Location location, CType type, BinaryOperator operator, Expression left, Expression right)
      implements Expression {}

  /** An assignment. {@code operator} is null for {@code =}, and {@code ADD} for {@code +=}. */
  record Assignment(
      Location location,
      CType type,
      @Nullable BinaryOperator operator,
      Expression target,
      Expression value)
      implements Expression {}

  /** The operator {@code ?:}. {@code whenTrue} is null in the GNU form that omits it. */
  record Conditional(
      Location location,
      CType type,
      Expression condition,
      @Nullable Expression whenTrue,
      Expression whenFalse)
      implements Expression {}

  /** An explicit conversion. */
  record Cast(Location location, QualifiedType writtenType, Expression operand)
      implements Expression {
    @Override
    public CType type() {
      return writtenType.type();
    }
  }

  /**
   * {@code base[index]}. The base is the pointer, array or vector, also if the source has {@code
   * i[p]}.
   */
  record Subscript(Location location, CType type, Expression base, Expression index)
      implements Expression {}

  /** {@code base.field}. The tree represents {@code p->field} as {@code (*p).field}. */
  record Member(Location location, CType type, Expression base, CType.Field field)
      implements Expression {}

  /** A selection of vector components, such as {@code xy}, {@code s01} or {@code lo}. */
  record Swizzle(Location location, CType type, Expression base, String components)
      implements Expression {}

  /** A call of a function that the program declares. */
  record Call(Location location, CType type, Symbol.Function function, List<Expression> arguments)
      implements Expression {}

  /** A call of a function that the program does not declare. */
  record BuiltinCall(Location location, CType type, String name, List<Expression> arguments)
      implements Expression {}

  /** A vector literal, such as {@code (float4)(a, b.xy, 1)}. */
  record VectorLiteral(Location location, QualifiedType writtenType, List<Expression> elements)
      implements Expression {
    @Override
    public CType type() {
      return writtenType.type();
    }
  }

  /** A type name in parentheses, followed by an {@link InitializerList}. */
  record CompoundLiteral(Location location, QualifiedType writtenType, Expression initializer)
      implements Expression {
    @Override
    public CType type() {
      return writtenType.type();
    }
  }

  /** Initializers in braces. Only the outermost list has a known type. */
  record InitializerList(Location location, CType type, List<Expression> elements)
      implements Expression {}

  /**
   * An element of an {@link InitializerList} with its designators as written, such as {@code
   * .x[2]}.
   */
  record Designated(Location location, String designators, Expression value) implements Expression {
    @Override
    public CType type() {
      return value.type();
    }
  }

  /** A GNU statement expression. Its value is that of the last statement. */
  record StatementExpression(Location location, CType type, Statement.Block body)
      implements Expression {}

  /** C text with child nodes. See {@link Templates}. */
  record Template(Location location, CType type, List<String> fragments, List<Node> children)
      implements Expression {}
}
