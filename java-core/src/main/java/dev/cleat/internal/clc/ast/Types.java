package dev.cleat.internal.clc.ast;

import dev.cleat.internal.clc.ast.CType.Scalar;
import java.util.OptionalLong;

/** The rules of OpenCL C for sizes, conversions and the types of objects. */
public final class Types {
  private Types() {}

  /**
   * Returns the size in bytes. It is empty for pointers, whose size can depend on the address
   * space, for opaque and incomplete types, and for aggregates of those.
   */
  public static OptionalLong getSize(CType type) {
    return switch (type) {
      case Scalar scalar ->
          scalar == Scalar.VOID ? OptionalLong.empty() : OptionalLong.of(scalar.getSize());
      case CType.Vector(var element, int length) ->
          OptionalLong.of((long) element.getSize() * Integer.highestOneBit(2 * length - 1));
      case CType.Atomic atomic -> getSize(atomic.value());
      case CType.Struct struct -> struct.size();
      case CType.Array(var element, var length, _) -> {
        OptionalLong elementSize = getSize(element.type());
        yield length.isPresent()
                && elementSize.isPresent()
                && length.getAsLong() <= Long.MAX_VALUE / Math.max(1, elementSize.getAsLong())
            ? OptionalLong.of(length.getAsLong() * elementSize.getAsLong())
            : OptionalLong.empty();
      }
      default -> OptionalLong.empty();
    };
  }

  /** Returns the alignment in bytes, if the host can compute it. */
  public static OptionalLong getAlignment(QualifiedType type) {
    QualifiedType.Alias alias = type.alias();
    if (alias != null && alias.alignment() != QualifiedType.Alias.NATURAL_ALIGNMENT) {
      return alias.alignment() > 0 ? OptionalLong.of(alias.alignment()) : OptionalLong.empty();
    }
    return switch (type.type()) {
      case CType.Struct struct -> struct.alignment();
      case CType.Array array -> getAlignment(array.element());
      default -> getSize(type.type());
    };
  }

  /** Returns whether {@code type} is a scalar integer type. */
  public static boolean isInteger(CType type) {
    return type instanceof Scalar scalar && scalar.isInteger();
  }

  /** Returns the element type of a vector, and any other type unchanged. */
  public static CType getElementType(CType type) {
    return type instanceof CType.Vector vector ? vector.element() : type;
  }

  /** Converts an array to a pointer to its first element, and returns any other type unchanged. */
  public static CType decayArray(CType type) {
    return type instanceof CType.Array array ? new CType.Pointer(array.element()) : type;
  }

  /** Applies the integer promotions, which do not affect vectors. */
  public static CType promoteInteger(CType type) {
    return type instanceof Scalar scalar && scalar.isInteger() && scalar.getSize() < Integer.BYTES
        ? Scalar.INT
        : type;
  }

  /**
   * Applies the usual arithmetic conversions. The result is unknown for other than arithmetic
   * types.
   */
  public static CType getCommonType(CType left, CType right) {
    if (left instanceof CType.Vector || right instanceof CType.Vector) {
      return left instanceof CType.Vector ? left : right;
    }
    if (promoteInteger(left) instanceof Scalar first
        && promoteInteger(right) instanceof Scalar second) {
      return first.compareTo(second) >= 0 ? first : second;
    }
    return CType.UNKNOWN;
  }

  /** Returns whether two types are the same, whatever typedefs name their parts. */
  public static boolean isSameType(CType left, CType right) {
    if (left instanceof CType.Pointer(var first) && right instanceof CType.Pointer(var second)) {
      return isSameQualifiedType(first, second);
    }
    if (left instanceof CType.Array first && right instanceof CType.Array second) {
      return first.length().equals(second.length())
          && isSameQualifiedType(first.element(), second.element());
    }
    return left.equals(right);
  }

  private static boolean isSameQualifiedType(QualifiedType left, QualifiedType right) {
    return left.addressSpace() == right.addressSpace()
        && left.isConst() == right.isConst()
        && left.isVolatile() == right.isVolatile()
        && isSameType(left.type(), right.type());
  }

  /** Returns the type that a pointer or array refers to, or the unknown type for any other. */
  public static QualifiedType getPointee(CType type) {
    return decayArray(type) instanceof CType.Pointer(var pointee)
        ? pointee
        : QualifiedType.of(CType.UNKNOWN);
  }

  /** Returns the type of the object that an lvalue designates, with its address space. */
  public static QualifiedType getObjectType(Expression lvalue) {
    return switch (lvalue) {
      case Expression.Identifier(_, _, Symbol.Variable variable) -> variable.type();
      case Expression.Unary(_, _, var operator, var operand)
          when operator == UnaryOperator.DEREFERENCE ->
          getPointee(operand.type());
      case Expression.Subscript(_, var type, var base, _) ->
          base.type() instanceof CType.Vector
              ? getMemberType(base, QualifiedType.of(type))
              : getPointee(base.type());
      case Expression.Member(_, _, var base, var field) -> getMemberType(base, field.type());
      case Expression.Swizzle(_, var type, var base, _) ->
          getMemberType(base, QualifiedType.of(type));
      case Expression.CompoundLiteral literal -> literal.writtenType();
      default -> QualifiedType.of(lvalue.type());
    };
  }

  /** Returns the type of a member or component of {@code base}, which inherits its qualifiers. */
  public static QualifiedType getMemberType(Expression base, QualifiedType member) {
    QualifiedType owner = getObjectType(base);
    return member.withQualifiers(
        owner.addressSpace(),
        owner.isConst() || member.isConst(),
        owner.isVolatile() || member.isVolatile(),
        member.isRestrict());
  }
}
