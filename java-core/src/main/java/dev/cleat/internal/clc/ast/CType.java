package dev.cleat.internal.clc.ast;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * An OpenCL C type without top-level qualifiers, with typedefs resolved. An enumeration is its
 * underlying integer type, and {@code size_t} is the integer type of the device's address width.
 */
public sealed interface CType {
  /** The type of an expression that only the driver can type. */
  CType UNKNOWN = new Unknown();

  /** {@code void} and the arithmetic types, in order of conversion rank. */
  enum Scalar implements CType {
    VOID(0),
    BOOL(1),
    CHAR(1),
    UCHAR(1),
    SHORT(2),
    USHORT(2),
    INT(4),
    UINT(4),
    LONG(8),
    ULONG(8),
    HALF(2),
    FLOAT(4),
    DOUBLE(8);

    private final int size;

    Scalar(int size) {
      this.size = size;
    }

    /** Returns the size in bytes. */
    public int getSize() {
      return size;
    }

    public String getKeyword() {
      return name().toLowerCase(Locale.ROOT);
    }

    /** Returns whether this is an integer type, which includes {@code bool}. */
    public boolean isInteger() {
      return this != VOID && !isFloatingPoint();
    }

    public boolean isFloatingPoint() {
      return this == HALF || this == FLOAT || this == DOUBLE;
    }

    /** Returns whether this is a signed integer type. */
    public boolean isSigned() {
      return this == CHAR || this == SHORT || this == INT || this == LONG;
    }

    /** Converts an integer to this integer type. The result is sign- or zero-extended. */
    public long wrapValue(long value) {
      if (this == BOOL) {
        return value == 0 ? 0 : 1;
      }
      int shift = Long.SIZE - Byte.SIZE * size;
      return isSigned() ? value << shift >> shift : value << shift >>> shift;
    }

    /** Returns the integer type of {@code size} bytes. */
    public static Scalar getInteger(int size, boolean isSigned) {
      return switch (size) {
        case 1 -> isSigned ? CHAR : UCHAR;
        case 2 -> isSigned ? SHORT : USHORT;
        case 4 -> isSigned ? INT : UINT;
        default -> isSigned ? LONG : ULONG;
      };
    }
  }

  /** A vector, such as {@code float4}. */
  record Vector(Scalar element, int length) implements CType {}

  /** A pointer. The pointee carries the address space. */
  record Pointer(QualifiedType pointee) implements CType {}

  /**
   * An array. The element carries the address space.
   *
   * @param length the element count, if the host can evaluate it
   * @param lengthText the length as written, or an empty string
   */
  record Array(QualifiedType element, OptionalLong length, String lengthText) implements CType {}

  /** An image, such as {@code image2d_t}, with its access qualifier or an empty string. */
  record Image(String name, String access) implements CType {}

  /** A pipe, with its access qualifier or an empty string. */
  record Pipe(QualifiedType packet, String access) implements CType {}

  /** An atomic type of OpenCL C 2.0, such as {@code atomic_int}. */
  record Atomic(String name, Scalar value) implements CType {}

  /** A type that only built-in functions use, such as {@code sampler_t} or {@code event_t}. */
  record Opaque(String name) implements CType {}

  /** See {@link #UNKNOWN}. */
  record Unknown() implements CType {}

  /**
   * A member of a struct or union.
   *
   * @param name empty for an anonymous struct or union
   * @param offset in bytes, if the host can compute it
   */
  record Field(String name, QualifiedType type, OptionalLong offset) {}

  /** A struct or union, compared by identity. The parser gives a tag to one that has none. */
  final class Struct implements CType {
    private final String tag;
    private final boolean isUnion;
    private final Map<String, Field> fieldsByName = new HashMap<>();
    private List<Field> fields = List.of();
    private OptionalLong size = OptionalLong.empty();
    private OptionalLong alignment = OptionalLong.empty();

    public Struct(String tag, boolean isUnion) {
      this.tag = tag;
      this.isUnion = isUnion;
    }

    /** Completes the type. Only the parser calls this, at the end of the definition. */
    public void define(List<Field> fields, OptionalLong size, OptionalLong alignment) {
      this.fields = List.copyOf(fields);
      this.size = size;
      this.alignment = alignment;
      fields.forEach(field -> indexField(field, OptionalLong.of(0)));
    }

    private void indexField(Field field, OptionalLong baseOffset) {
      OptionalLong offset =
          baseOffset.isPresent() && field.offset().isPresent()
              ? OptionalLong.of(baseOffset.getAsLong() + field.offset().getAsLong())
              : OptionalLong.empty();
      if (field.name().isEmpty() && field.type().type() instanceof Struct anonymous) {
        anonymous.fieldsByName.values().forEach(member -> indexField(member, offset));
      } else {
        fieldsByName.put(field.name(), new Field(field.name(), field.type(), offset));
      }
    }

    /** Finds a member, also inside anonymous members, with its offset in this type. */
    public Optional<Field> findField(String name) {
      return Optional.ofNullable(fieldsByName.get(name));
    }

    /** Returns whether this is the type of an anonymous member, which cannot be named. */
    public boolean isAnonymous() {
      return tag.isEmpty();
    }

    public boolean isUnion() {
      return isUnion;
    }

    public List<Field> fields() {
      return fields;
    }

    public OptionalLong size() {
      return size;
    }

    public OptionalLong alignment() {
      return alignment;
    }

    @Override
    public String toString() {
      return (isUnion ? "union " : "struct ") + tag;
    }
  }
}
