package dev.cleat.internal.ir;

import dev.cleat.Type;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.NumericCodec;
import dev.cleat.internal.types.ScalarKind;
import dev.cleat.internal.types.StructCodec;
import java.util.ArrayList;
import java.util.List;

/**
 * An element type without its names, flattened to scalars.
 *
 * @param byteSize the distance between adjacent elements
 * @param fields the scalars in declaration order, depth first: one for a scalar type, and one for
 *     each lane of a vector and each item of an array field
 */
public record ElementLayout(int byteSize, List<Field> fields) {
  /** One scalar of an element, at {@code offset} bytes from the element's start. */
  public record Field(int offset, ScalarKind kind) {
    /** Returns the type of the values that are loaded from and stored to this field. */
    public ScalarType type() {
      return ScalarType.of(kind);
    }
  }

  public ElementLayout {
    fields = List.copyOf(fields);
  }

  /** Returns the layout of a scalar. */
  public static ElementLayout of(ScalarType type) {
    ScalarKind kind = type.getKind();
    return new ElementLayout(kind.getByteSize(), List.of(new Field(0, kind)));
  }

  /** Returns the layout of a scalar, vector or struct type. */
  public static ElementLayout of(Type<?> type) {
    List<Field> fields = new ArrayList<>();
    addFields(type, 0, fields);
    return new ElementLayout(type.bytes(), fields);
  }

  /** Returns whether an element is one scalar with no padding. */
  public boolean isScalar() {
    return fields.size() == 1 && fields.getFirst().kind().getByteSize() == byteSize;
  }

  /** Returns the value type of each field. */
  public List<ScalarType> getFieldTypes() {
    return fields.stream().map(Field::type).toList();
  }

  private static void addFields(Type<?> type, int offset, List<Field> fields) {
    switch (Codec.of(type)) {
      case NumericCodec<?> numeric -> {
        ScalarKind kind = numeric.getKind();
        for (int lane = 0; lane < numeric.getLaneCount(); lane++) {
          fields.add(new Field(offset + (lane * kind.getByteSize()), kind));
        }
      }
      case StructCodec<?> struct -> {
        for (int index = 0; index < struct.getFields().size(); index++) {
          Type.Field field = struct.getFields().get(index);
          int start = offset + struct.getFieldOffset(index);
          for (int item = 0; item < Math.max(1, field.length()); item++) {
            addFields(field.type(), start + (item * field.type().bytes()), fields);
          }
        }
      }
    }
  }
}
