package dev.cleat.internal.clc.ast;

import org.jspecify.annotations.Nullable;

/**
 * The type of an object: a type with its qualifiers. An array has those of its element.
 *
 * @param alias the typedef, enumeration or {@code typeof} by which the source names the type
 */
public record QualifiedType(
    CType type,
    AddressSpace addressSpace,
    boolean isConst,
    boolean isVolatile,
    boolean isRestrict,
    @Nullable Alias alias) {

  /**
   * A name for a type.
   *
   * @param target the type and the qualifiers that the name implies
   * @param alignment the alignment in bytes that an attribute sets, {@link #NATURAL_ALIGNMENT} or
   *     {@link #UNKNOWN_ALIGNMENT}
   */
  public record Alias(String name, QualifiedType target, long alignment) {
    public static final long NATURAL_ALIGNMENT = 0;
    public static final long UNKNOWN_ALIGNMENT = -1;
  }

  /** Returns {@code type} without further qualifiers. */
  public static QualifiedType of(CType type) {
    if (type instanceof CType.Array array) {
      QualifiedType element = array.element();
      return new QualifiedType(
          type,
          element.addressSpace,
          element.isConst,
          element.isVolatile,
          element.isRestrict,
          null);
    }
    return new QualifiedType(type, AddressSpace.DEFAULT, false, false, false, null);
  }

  /**
   * Returns this type with exactly these qualifiers. It keeps its alias if that implies no others.
   */
  public QualifiedType withQualifiers(
      AddressSpace space, boolean isConst, boolean isVolatile, boolean isRestrict) {
    if (space == addressSpace
        && isConst == this.isConst
        && isVolatile == this.isVolatile
        && isRestrict == this.isRestrict) {
      return this;
    }
    CType qualified =
        type instanceof CType.Array(var element, var length, var lengthText)
            ? new CType.Array(
                element.withQualifiers(space, isConst, isVolatile, isRestrict), length, lengthText)
            : type;
    boolean keepsAlias =
        alias != null
            && (alias.target.addressSpace == AddressSpace.DEFAULT
                || alias.target.addressSpace == space)
            && (isConst || !alias.target.isConst)
            && (isVolatile || !alias.target.isVolatile)
            && (isRestrict || !alias.target.isRestrict);
    return new QualifiedType(
        qualified, space, isConst, isVolatile, isRestrict, keepsAlias ? alias : null);
  }

  public QualifiedType withAddressSpace(AddressSpace space) {
    return withQualifiers(space, isConst, isVolatile, isRestrict);
  }

  /** Returns the type of a temporary variable that can hold a value of this type. */
  public QualifiedType withoutQualifiers() {
    return withQualifiers(AddressSpace.DEFAULT, false, false, false);
  }

  /** Returns this type under a name. See {@link Alias} for {@code alignment}. */
  public QualifiedType withAlias(String name, long alignment) {
    QualifiedType target =
        new QualifiedType(type, addressSpace, isConst, isVolatile, isRestrict, null);
    return new QualifiedType(
        type, addressSpace, isConst, isVolatile, isRestrict, new Alias(name, target, alignment));
  }

  @Override
  public String toString() {
    return TypePrinter.print(this, "");
  }
}
