package dev.cleat.internal.ir.bytecode.value;

import dev.cleat.Type;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.bytecode.capture.CapturePlanner;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import java.lang.classfile.TypeKind;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Converts between records and the scalars of their structs, which are in depth-first order. */
public final class RecordElements {
  /** Creates a record from the values of its components. */
  @FunctionalInterface
  public interface RecordFactory {
    Value create(Class<?> type, List<Value> components);
  }

  private final Emitter emitter;
  private final ObjectAccess objects;
  private final ArrayAccess arrays;

  public RecordElements(Emitter emitter, ObjectAccess objects, ArrayAccess arrays) {
    this.emitter = emitter;
    this.objects = objects;
    this.arrays = arrays;
  }

  /** Returns the struct of a record class. */
  public static Type<?> getStructType(Class<?> recordClass) {
    if (!recordClass.getDeclaredConstructors()[0].trySetAccessible()) {
      throw CapturePlanner.createAccessError(
          "stores the record " + recordClass.getName(), recordClass);
    }
    try {
      return Type.struct(recordClass.asSubclass(Record.class));
    } catch (IllegalArgumentException e) {
      throw new UnsupportedCodeException(
          "stores the record %s, which is not a struct: %s"
              .formatted(
                  recordClass.getName(), String.valueOf(e.getMessage()).replaceFirst("\\.$", "")),
          e);
    }
  }

  /** Creates a record that exists already on the host, so that its constructor does not run. */
  public static Value assignComponents(Class<?> type, List<Value> values) {
    Instance instance = new Instance(type);
    RecordComponent[] components = type.getRecordComponents();
    for (int i = 0; i < components.length; i++) {
      instance.setField(components[i].getName(), values.get(i));
    }
    return instance;
  }

  /** Returns the record that consists of the next scalars. */
  public Value assemble(Class<?> type, Iterator<Expression> scalars, RecordFactory factory) {
    List<Value> values = new ArrayList<>();
    for (RecordComponent component : type.getRecordComponents()) {
      Class<?> componentType = component.getType();
      if (componentType.isPrimitive()) {
        values.add(emitter.toJava(scalars.next(), TypeKind.from(componentType)));
      } else if (componentType.isRecord()) {
        values.add(assemble(componentType, scalars, factory));
      } else {
        int length = getArrayLength(component);
        Value array =
            arrays.createArray(Array.Space.PRIVATE, componentType, List.of(Constant.ofInt(length)));
        TypeKind kind = TypeKind.from(componentType.componentType());
        for (int i = 0; i < length; i++) {
          arrays.store(array, Constant.ofInt(i), emitter.toJava(scalars.next(), kind));
        }
        values.add(array);
      }
    }
    return factory.create(type, values);
  }

  /** Returns the scalars of a record, converted to the types of {@code layout}. */
  public List<Expression> disassemble(Value record, ElementLayout layout) {
    List<Expression> scalars = new ArrayList<>();
    addScalars(record, scalars);
    List<ScalarType> types = layout.getFieldTypes();
    for (int i = 0; i < scalars.size(); i++) {
      scalars.set(i, emitter.cast(types.get(i), scalars.get(i)));
    }
    return scalars;
  }

  private void addScalars(Value record, List<Expression> scalars) {
    for (RecordComponent component :
        emitter.requireNonNull(record).getRuntimeClass().getRecordComponents()) {
      Value value = objects.readComponent(record, component);
      if (component.getType().isPrimitive()) {
        scalars.add(value.getExpression());
      } else if (component.getType().isRecord()) {
        addScalars(value, scalars);
      } else {
        int length = getArrayLength(component);
        checkArrayLength(value, length, component.getName());
        for (int i = 0; i < length; i++) {
          scalars.add(arrays.load(value, Constant.ofInt(i)).getExpression());
        }
      }
    }
  }

  private void checkArrayLength(Value array, int expected, String name) {
    Expression length = arrays.getLength(array);
    emitter.builder.check(
        emitter.compare(Comparison.EQUAL, length, Constant.ofInt(expected)),
        emitter.createSite((subject, actual, _) ->
            new IllegalArgumentException(
                "%s stores a record whose %s must have length %s, but has length %s."
                    .formatted(subject, name, expected, actual))),
        length);
  }

  private static int getArrayLength(RecordComponent component) {
    if (!component.getType().componentType().isPrimitive()) {
      throw new UnsupportedCodeException(
          "accesses a struct with the field %s, but an array field must be a flat array of primitives"
              .formatted(component.getName()));
    }
    Type.Field field =
        getStructType(component.getDeclaringRecord()).offsets().keySet().stream()
            .filter(candidate -> candidate.name().equals(component.getName()))
            .findFirst()
            .orElseThrow();
    return Math.max(1, field.length()) * field.type().lanes();
  }
}
