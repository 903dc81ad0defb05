package dev.cleat.internal.types;

import dev.cleat.Aligned;
import dev.cleat.As;
import dev.cleat.Packed;
import dev.cleat.Type;
import dev.cleat.Type.Attributes;
import dev.cleat.Type.Field;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Derives struct types from record classes, by reflection. */
public final class RecordStructs {
  private static final ClassValue<Type<?>> TYPE_CACHE =
      new ClassValue<>() {
        @Override
        protected Type<?> computeValue(Class<?> recordClass) {
          return deriveType(recordClass, List.of());
        }
      };

  private RecordStructs() {}

  /** Implements {@link Type#struct(Class)}. */
  @SuppressWarnings("unchecked") // The cached type was derived from this class.
  public static <R> Type<R[]> getType(Class<R> recordClass) {
    return (Type<R[]>) TYPE_CACHE.get(recordClass);
  }

  /** The {@code ancestors} are the records that contain this one, for the detection of cycles. */
  @SuppressWarnings("unchecked") // The array type of R is R[].
  private static <R> Type<R[]> deriveType(Class<R> recordClass, List<Class<?>> ancestors) {
    if (!recordClass.isRecord() || ancestors.contains(recordClass)) {
      throw new IllegalArgumentException(
          recordClass.getSimpleName()
              + " cannot be a struct. A struct's fields are numbers, booleans, other"
              + " records that do not contain it, and arrays of those with @As.");
    }
    List<Class<?>> fieldAncestors = new ArrayList<>(ancestors);
    fieldAncestors.add(recordClass);
    RecordComponent[] components = recordClass.getRecordComponents();
    List<Field> fields =
        Arrays.stream(components).map(component -> deriveField(component, fieldAncestors)).toList();
    Class<?>[] componentClasses =
        Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
    Method[] getters =
        Arrays.stream(components).map(RecordComponent::getAccessor).toArray(Method[]::new);
    Constructor<R> constructor =
        Reflection.callUnchecked(() -> recordClass.getDeclaredConstructor(componentClasses));
    constructor.setAccessible(true);
    Method.setAccessible(getters, true);

    Function<Object[], R> fromFieldValues =
        values -> {
          Arrays.setAll(
              values, i -> toComponentValue(fields.get(i), componentClasses[i], values[i]));
          return Reflection.callUnchecked(() -> constructor.newInstance(values));
        };
    Function<Object, Object[]> toFieldValues =
        record -> {
          Object[] values = new Object[getters.length];
          Arrays.setAll(
              values,
              i ->
                  toFieldValue(
                      fields.get(i), Reflection.callUnchecked(() -> getters[i].invoke(record))));
          return values;
        };
    boolean supportsAccessor =
        fields.size() <= PrimitiveRecordAccessor.MAX_FIELD_COUNT
            && Arrays.stream(componentClasses).allMatch(Class::isPrimitive)
            && fields.stream().noneMatch(field -> field.type().equals(Type.HALF));
    Function<int[], PrimitiveRecordAccessor> accessorFactory =
        offsets ->
            Reflection.callUnchecked(
                () -> new PrimitiveRecordAccessor(constructor, getters, offsets));
    StructCodec<R> codec =
        new StructCodec<>(
            recordClass.getSimpleName(),
            (Class<R[]>) recordClass.arrayType(),
            fields,
            deriveAttributes(recordClass),
            fromFieldValues,
            toFieldValues,
            supportsAccessor ? accessorFactory : null);
    return ApiAccess.getInstance().createType(codec);
  }

  /** Returns the type of a primitive other than {@code char}, or null for any other class. */
  private static @Nullable Type<?> findFieldType(Class<?> itemClass) {
    return itemClass == char.class ? null : ElementClasses.findPrimitiveType(itemClass);
  }

  private static Field deriveField(RecordComponent component, List<Class<?>> ancestors) {
    As annotation = component.getAnnotation(As.class);
    Class<?> declaredClass = component.getType();
    Class<?> itemClass = declaredClass;
    while (itemClass.isArray()) {
      itemClass = itemClass.getComponentType();
    }
    Type<?> type =
        annotation != null && !annotation.value().isEmpty()
            ? Type.named(annotation.value())
            : findFieldType(itemClass);
    if (type == null) {
      type = deriveType(itemClass, ancestors);
    }
    Field field =
        new Field(
            component.getName(),
            type,
            deriveDimensions(component, annotation),
            deriveAttributes(component));
    boolean needsArray = field.length() > 0 || type.lanes() > 1;
    Class<?> flatClass = needsArray ? type.arrayClass() : type.arrayClass().getComponentType();
    Class<?> expectedClass = flatClass;
    for (int i = 1; i < field.dimensions().size(); i++) {
      expectedClass = expectedClass.arrayType();
    }
    if (declaredClass != expectedClass && declaredClass != flatClass) {
      throw new IllegalArgumentException(
          ("%s.%s is a %s, but %s needs a %s. An array needs a vector type or a length, as in"
                  + " @As(\"float4\"), @As(length = 8) or @As(dimensions = {3, 3}).")
              .formatted(
                  component.getDeclaringRecord().getSimpleName(),
                  component.getName(),
                  declaredClass.getSimpleName(),
                  type,
                  expectedClass.getSimpleName()));
    }
    return field;
  }

  private static List<Integer> deriveDimensions(
      RecordComponent component, @Nullable As annotation) {
    if (annotation == null) {
      return List.of();
    }
    List<Integer> dimensions = Arrays.stream(annotation.dimensions()).boxed().toList();
    if (annotation.length() != 0 && !dimensions.isEmpty()) {
      throw new IllegalArgumentException(
          "%s.%s may have either a length or dimensions, but has the length %s and the dimensions %s."
              .formatted(
                  component.getDeclaringRecord().getSimpleName(),
                  component.getName(),
                  annotation.length(),
                  dimensions));
    }
    return annotation.length() == 0 ? dimensions : List.of(annotation.length());
  }

  private static Attributes deriveAttributes(AnnotatedElement recordOrComponent) {
    Aligned aligned = recordOrComponent.getAnnotation(Aligned.class);
    return new Attributes(
        recordOrComponent.isAnnotationPresent(Packed.class), aligned == null ? 0 : aligned.value());
  }

  /** Widens the component of an unsigned field, which holds raw bits as a host array does. */
  private static Object toFieldValue(Field field, Object componentValue) {
    return Codec.of(field.type()) instanceof NumericCodec<?> codec
            && componentValue instanceof Number number
            && Values.isBoxedInteger(number)
        ? codec.getKind().fromBits(number.longValue())
        : componentValue;
  }

  /** The inverse of {@link #toFieldValue}. It also converts a decoded list to a host array. */
  private static Object toComponentValue(Field field, Class<?> componentClass, Object fieldValue) {
    if (componentClass.isArray()) {
      return toComponentArray(field, componentClass, (List<?>) fieldValue);
    }
    if (!(fieldValue instanceof Number number)
        || componentClass == float.class
        || componentClass == double.class) {
      return fieldValue;
    }
    return switch (field.type().bytes()) {
      case 1 -> Byte.valueOf(number.byteValue());
      case 2 -> Short.valueOf(number.shortValue());
      case 4 -> Integer.valueOf(number.intValue());
      default -> Long.valueOf(number.longValue());
    };
  }

  /** Converts decoded nested lists to {@code arrayClass}, which is either as deep or flat. */
  private static Object toComponentArray(Field field, Class<?> arrayClass, List<?> items) {
    if (arrayClass.getComponentType().isArray()) {
      return toNestedArray(field.type(), arrayClass, items);
    }
    List<?> elements = items;
    for (int i = 1; i < field.dimensions().size(); i++) {
      elements = elements.stream().flatMap(row -> ((List<?>) row).stream()).toList();
    }
    return field.type().toArray(elements);
  }

  private static Object toNestedArray(Type<?> type, Class<?> arrayClass, List<?> items) {
    if (arrayClass == type.arrayClass()) {
      return type.toArray(items);
    }
    Class<?> rowClass = arrayClass.getComponentType();
    Object[] rows = (Object[]) Array.newInstance(rowClass, items.size());
    Arrays.setAll(rows, i -> toNestedArray(type, rowClass, (List<?>) items.get(i)));
    return rows;
  }
}
