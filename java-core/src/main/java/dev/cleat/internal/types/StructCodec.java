package dev.cleat.internal.types;

import dev.cleat.Type;
import dev.cleat.Type.Attributes;
import dev.cleat.Type.Field;
import dev.cleat.internal.util.Sizes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The codec of a struct. As in OpenCL C, each field starts at a multiple of its own alignment, and
 * the size is a multiple of the largest alignment. A packed field has the alignment 1, and {@code
 * aligned(n)} raises an alignment to {@code n}.
 *
 * @param <T> the class of an element
 */
public final class StructCodec<T> extends Codec<T[]> {
  /** The element count of one call from which creating a {@link PrimitiveRecordAccessor} pays. */
  private static final int MIN_ACCESSOR_ELEMENT_COUNT = 4096;

  private static final int SCRATCH_BYTES = 8 << 10;

  private final List<Field> fields;
  private final Attributes attributes;
  private final Codec<?>[] fieldCodecs;
  private final int[] fieldOffsets;
  private final int byteSize;
  private final int alignment;
  private final Function<Object[], T> fromFieldValues;
  private final Function<Object, Object[]> toFieldValues;
  private final @Nullable Function<int[], PrimitiveRecordAccessor> accessorFactory;
  private volatile @Nullable PrimitiveRecordAccessor accessor;

  /** Creates a codec that converts each element through an array of its field values. */
  public StructCodec(
      String name,
      Class<T[]> arrayClass,
      List<Field> fields,
      Attributes attributes,
      Function<Object[], T> fromFieldValues,
      Function<Object, Object[]> toFieldValues) {
    this(name, arrayClass, fields, attributes, fromFieldValues, toFieldValues, null);
  }

  /**
   * Creates a codec with an optional fast path.
   *
   * @param accessorFactory creates the accessor for large transfers from the field offsets
   */
  StructCodec(
      String name,
      Class<T[]> arrayClass,
      List<Field> fields,
      Attributes attributes,
      Function<Object[], T> fromFieldValues,
      Function<Object, Object[]> toFieldValues,
      @Nullable Function<int[], PrimitiveRecordAccessor> accessorFactory) {
    checkIdentifier(name);
    List<String> fieldNames = fields.stream().map(Field::name).toList();
    if (fields.isEmpty() || Set.copyOf(fieldNames).size() < fields.size()) {
      throw new IllegalArgumentException(
          "%s needs at least one field, each with a unique name, but got %s."
              .formatted(name, fieldNames));
    }
    super(name, arrayClass);
    this.fields = List.copyOf(fields);
    this.attributes = attributes;
    this.fromFieldValues = fromFieldValues;
    this.toFieldValues = toFieldValues;
    this.accessorFactory = accessorFactory;
    fieldCodecs = new Codec<?>[fields.size()];
    fieldOffsets = new int[fields.size()];
    int maxAlignment = Math.max(1, attributes.alignment());
    long endOffset = 0;
    for (int i = 0; i < fieldOffsets.length; i++) {
      Field field = fields.get(i);
      fieldCodecs[i] = Codec.of(field.type());
      boolean isPacked = attributes.packed() || field.attributes().packed();
      int fieldAlignment =
          Math.max(isPacked ? 1 : fieldCodecs[i].getAlignment(), field.attributes().alignment());
      maxAlignment = Math.max(maxAlignment, fieldAlignment);
      fieldOffsets[i] = (int) Sizes.roundUp(endOffset, fieldAlignment);
      endOffset = fieldOffsets[i] + computeFieldBytes(field);
      if (endOffset > MAX_ELEMENT_BYTES) {
        throw new IllegalArgumentException(
            "%s is above the limit of %s bytes for a struct: its field %s ends at byte %s."
                .formatted(name, MAX_ELEMENT_BYTES, field.name(), endOffset));
      }
    }
    if (maxAlignment > MAX_ELEMENT_BYTES) {
      throw new IllegalArgumentException(
          "%s is above the limit of %s bytes for a struct: its alignment is %s."
              .formatted(name, MAX_ELEMENT_BYTES, maxAlignment));
    }
    alignment = maxAlignment;
    byteSize = (int) Sizes.roundUp(endOffset, alignment);
  }

  /** Throws an {@link IllegalArgumentException} unless {@code name} is an OpenCL C identifier. */
  public static void checkIdentifier(String name) {
    if (!name.matches("[A-Za-z_]\\w*")) {
      throw new IllegalArgumentException(
          "name must be an OpenCL C identifier, but was \"" + name + "\".");
    }
  }

  /** Returns the size of a field on the device, with all its elements if it is an array. */
  public static long computeFieldBytes(Field field) {
    return (long) field.type().bytes() * Math.max(1, field.length());
  }

  public List<Field> getFields() {
    return fields;
  }

  /** Returns the byte offset of the field at {@code fieldIndex}. */
  public int getFieldOffset(int fieldIndex) {
    return fieldOffsets[fieldIndex];
  }

  /** Implements {@link Type#offsets}. */
  public Map<Field, Integer> getOffsetsByField() {
    Map<Field, Integer> offsets = new LinkedHashMap<>();
    for (int i = 0; i < fieldOffsets.length; i++) {
      offsets.put(fields.get(i), fieldOffsets[i]);
    }
    return Collections.unmodifiableMap(offsets);
  }

  @Override
  public int getByteSize() {
    return byteSize;
  }

  @Override
  public int getLaneCount() {
    return 1;
  }

  @Override
  int getAlignment() {
    return alignment;
  }

  /** Returns whether this struct or a nested one has bytes that belong to no field. */
  public boolean hasPadding() {
    for (Codec<?> fieldCodec : fieldCodecs) {
      if (fieldCodec instanceof StructCodec<?> nested && nested.hasPadding()) {
        return true;
      }
    }
    return fields.stream().mapToLong(StructCodec::computeFieldBytes).sum() < byteSize;
  }

  /** Returns whether a number in this struct is not naturally aligned, which needs packing. */
  public boolean hasMisalignedField() {
    return hasMisalignedFieldAt(0);
  }

  private boolean hasMisalignedFieldAt(int structOffset) {
    for (int i = 0; i < fieldCodecs.length; i++) {
      // If two consecutive elements of an array are aligned, then all are.
      for (int index = 0; index < Math.clamp(fields.get(i).length(), 1, 2); index++) {
        int offset = structOffset + fieldOffsets[i] + index * fieldCodecs[i].getByteSize();
        if (fieldCodecs[i] instanceof StructCodec<?> nested
            ? nested.hasMisalignedFieldAt(offset)
            : offset % fieldCodecs[i].getAlignment() != 0) {
          return true;
        }
      }
    }
    return false;
  }

  /** Returns the typedefs of the nested structs, each once, followed by that of this struct. */
  public String formatDeclaration() {
    Set<String> typedefs = new LinkedHashSet<>();
    collectTypedefs(typedefs);
    return String.join("", typedefs);
  }

  private void collectTypedefs(Set<String> typedefs) {
    StringBuilder text =
        new StringBuilder("typedef struct" + formatAttributes(attributes) + " {\n");
    for (Field field : fields) {
      if (Codec.of(field.type()) instanceof StructCodec<?> nested) {
        nested.collectTypedefs(typedefs);
      }
      // OpenCL C forbids a bool field in a struct that a kernel takes by value.
      Type<?> declaredType = field.type().equals(Type.BOOL) ? Type.UCHAR : field.type();
      text.append("  " + declaredType + " " + field.name());
      field.dimensions().forEach(length -> text.append("[" + length + "]"));
      text.append(formatAttributes(field.attributes()) + ";\n");
    }
    typedefs.add(text + "} " + getName() + ";\n");
  }

  /** Returns the {@code __attribute__} clause after a space, or "" if there are no attributes. */
  private static String formatAttributes(Attributes attributes) {
    StringJoiner clause = new StringJoiner(", ", " __attribute__((", "))").setEmptyValue("");
    if (attributes.packed()) {
      clause.add("packed");
    }
    if (attributes.alignment() != 0) {
      clause.add("aligned(" + attributes.alignment() + ")");
    }
    return clause.toString();
  }

  @Override
  T[] convertItems(Collection<?> items) {
    T[] array = createArray(items.size());
    Object[] elements = array;
    int index = 0;
    for (Object item : items) {
      if (!isElement(item)) {
        throw new InvalidElementException(getName(), index, describeMismatch(item));
      }
      elements[index++] = item;
    }
    return array;
  }

  @Override
  public void encode(T[] array, int firstElement, ByteBuffer target) {
    int elementCount = target.remaining() / byteSize;
    PrimitiveRecordAccessor fastPath = findAccessor(elementCount);
    // Nothing writes the padding in the scratch buffer, so it stays zero.
    ByteBuffer scratch = allocateScratch(elementCount);
    int maxBatchSize = scratch.capacity() / byteSize;
    for (int batchStart = 0; batchStart < elementCount; batchStart += maxBatchSize) {
      int batchSize = Math.min(maxBatchSize, elementCount - batchStart);
      for (int i = 0, index = firstElement + batchStart; i < batchSize; i++, index++) {
        try {
          if (fastPath == null || array[index] == null) {
            encodeElement(scratch, i * byteSize, array[index]);
          } else {
            fastPath.writeRecord(scratch, i * byteSize, array[index]);
          }
        } catch (IllegalArgumentException e) {
          throw new InvalidElementException(getName(), index, String.valueOf(e.getMessage()));
        }
      }
      target.put(batchStart * byteSize, scratch, 0, batchSize * byteSize);
    }
  }

  @Override
  public void decode(ByteBuffer source, T[] array, int firstElement) {
    int elementCount = source.remaining() / byteSize;
    PrimitiveRecordAccessor fastPath = findAccessor(elementCount);
    Object[] elements = array;
    ByteBuffer scratch = allocateScratch(elementCount);
    int maxBatchSize = scratch.capacity() / byteSize;
    for (int batchStart = 0; batchStart < elementCount; batchStart += maxBatchSize) {
      int batchSize = Math.min(maxBatchSize, elementCount - batchStart);
      scratch.put(0, source, batchStart * byteSize, batchSize * byteSize);
      for (int i = 0; i < batchSize; i++) {
        elements[firstElement + batchStart + i] =
            fastPath == null
                ? decodeElement(scratch, i * byteSize)
                : fastPath.readRecord(scratch, i * byteSize);
      }
    }
  }

  /** Fields are converted on the heap, because each access to native memory checks its lifetime. */
  private ByteBuffer allocateScratch(int elementCount) {
    int capacity = Math.min(elementCount, Math.max(1, SCRATCH_BYTES / byteSize));
    return ByteBuffer.allocate(capacity * byteSize).order(ByteOrder.nativeOrder());
  }

  /** Creates the accessor lazily. Threads may race, since the instances are interchangeable. */
  private @Nullable PrimitiveRecordAccessor findAccessor(int elementCount) {
    if (accessor == null && accessorFactory != null && elementCount >= MIN_ACCESSOR_ELEMENT_COUNT) {
      accessor = accessorFactory.apply(fieldOffsets);
    }
    return accessor;
  }

  @Override
  public void encodeElement(ByteBuffer target, int offset, @Nullable Object value) {
    if (value == null || !isElement(value)) {
      throw new IllegalArgumentException(describeMismatch(value));
    }
    Object[] fieldValues = toFieldValues.apply(value);
    for (int i = 0; i < fieldOffsets.length; i++) {
      Field field = fields.get(i);
      int fieldOffset = offset + fieldOffsets[i];
      try {
        if (field.dimensions().isEmpty()) {
          fieldCodecs[i].encodeElement(target, fieldOffset, fieldValues[i]);
        } else {
          ArrayFields.encodeArray(
              fieldCodecs[i], field.dimensions(), fieldValues[i], target, fieldOffset);
        }
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "has a field " + field.name() + " that " + e.getMessage());
      }
    }
  }

  @Override
  public T decodeElement(ByteBuffer source, int offset) {
    Object[] fieldValues = new Object[fieldOffsets.length];
    for (int i = 0; i < fieldValues.length; i++) {
      fieldValues[i] =
          ArrayFields.decodeArray(
              fieldCodecs[i], fields.get(i).dimensions(), source, offset + fieldOffsets[i]);
    }
    return Objects.requireNonNull(fromFieldValues.apply(fieldValues));
  }

  private boolean isElement(@Nullable Object value) {
    return getArrayClass().getComponentType().isInstance(value);
  }

  private String describeMismatch(@Nullable Object value) {
    return "needs the struct " + getName() + ", but got " + Values.describe(value);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StructCodec<?> that
        && getName().equals(that.getName())
        && fields.equals(that.fields)
        && attributes.equals(that.attributes);
  }

  @Override
  public int hashCode() {
    return getName().hashCode();
  }
}
