package dev.cleat.internal.ir.bytecode.value;

import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.bytecode.capture.HostReference;
import dev.cleat.internal.ir.bytecode.classfile.ClassFiles;
import dev.cleat.internal.ir.bytecode.classfile.MethodCode;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Value.EnumValue;
import dev.cleat.internal.ir.bytecode.value.Value.HostObject;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates field accesses, type tests and comparisons of references. */
public final class ObjectAccess {
  private static final String ASSERTIONS_FIELD = "$assertionsDisabled";
  private static final String COVERAGE_FIELD = "$jacocoData";

  private final Emitter emitter;
  private final HostValues host;
  private final ClassFiles classFiles;

  public ObjectAccess(Emitter emitter, HostValues host, ClassFiles classFiles) {
    this.emitter = emitter;
    this.host = host;
    this.classFiles = classFiles;
  }

  /** Finds a field as the JVM does: in the class, its interfaces, and then its superclass. */
  public static Field findField(Class<?> owner, String name) {
    return searchField(owner, name)
        .orElseThrow(() ->
            new UnsupportedCodeException(
                "uses the field %s.%s, which reflection does not show"
                    .formatted(owner.getName(), name)));
  }

  /** Returns the enum class of an enum constant, or null for any other value. */
  public static @Nullable Class<?> findEnumClass(Value value) {
    if (value instanceof HostObject object && object.getSample() instanceof Enum<?> constant) {
      return constant.getDeclaringClass();
    }
    return value instanceof EnumValue constant ? constant.type() : null;
  }

  public Value readStaticField(Class<?> owner, String name) {
    if (name.equals(COVERAGE_FIELD)) {
      return Marker.PROBES;
    } else if (name.equals(ASSERTIONS_FIELD)) {
      return new Scalar(Constant.ofInt(owner.getNestHost().desiredAssertionStatus() ? 0 : 1));
    }
    Field field = findField(owner, name);
    if (field.isEnumConstant() && !field.trySetAccessible()) {
      List<String> names =
          Arrays.stream(owner.getEnumConstants()).map(value -> ((Enum<?>) value).name()).toList();
      return new EnumValue(owner, Constant.ofInt(names.indexOf(name)));
    }
    return host.readField(host.planner.getRoot(), field);
  }

  public Value readField(Value object, Field field) {
    String name = field.getName();
    Class<?> owner = field.getDeclaringClass();
    return switch (emitter.requireNonNull(object)) {
      case Instance instance -> {
        Value value = instance.getFields().get(Instance.createKey(owner, name));
        if (value == null) {
          throw new UnsupportedCodeException(
              "reads the field %s of a new object, but no constructor has assigned it"
                  .formatted(name));
        }
        yield value;
      }
      case HostObject(HostReference reference) -> {
        Method accessor = field.trySetAccessible() ? null : findImplicitAccessor(field);
        yield accessor == null
            ? host.readField(reference, field)
            : host.toValue(
                host.planner.readAccessor(reference, accessor), TypeKind.from(field.getType()));
      }
      default ->
          throw new UnsupportedCodeException(
              "reads the field %s of a %s that is selected on the device"
                  .formatted(name, owner.getSimpleName()));
    };
  }

  /** Returns the field of a record component. */
  public Value readComponent(Value record, RecordComponent component) {
    return readField(record, findField(component.getDeclaringRecord(), component.getName()));
  }

  /** Returns a host record as its fields, a host enum as its ordinal, and an array as a view. */
  @SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
  public Value flatten(Value value) {
    if (!(value instanceof HostObject)) {
      return value;
    }
    Class<?> type = value.getRuntimeClass();
    if (findEnumClass(value) instanceof Class<?> enumClass) {
      return new EnumValue(enumClass, host.getOrdinal(value));
    } else if (type.isArray()) {
      return host.toArrayView(value);
    } else if (!type.isRecord()) {
      return value;
    }
    Instance instance = new Instance(type);
    for (RecordComponent component : type.getRecordComponents()) {
      instance.setField(component.getName(), readComponent(value, component));
    }
    return instance;
  }

  public static boolean isInstance(Value value, Class<?> type) {
    return value != Marker.NULL && type.isAssignableFrom(value.getRuntimeClass());
  }

  /** Emits a {@link ClassCastException} unless {@code value} is null or a {@code type}. */
  public void checkCast(Value value, Class<?> type) {
    if (!(value instanceof Marker) && !isInstance(value, type)) {
      String action =
          " casts a %s to %s.".formatted(value.getRuntimeClass().getName(), type.getName());
      throw emitter.emitFault((subject, _, _) -> new ClassCastException(subject + action));
    }
  }

  /** Returns whether two references are the same, as a bool. */
  public Expression compareReferences(Value left, Value right) {
    if (left == Marker.NULL || right == Marker.NULL || left.equals(right)) {
      return Constant.ofBool(left.equals(right));
    }
    Class<?> enumClass = findEnumClass(left);
    if (enumClass == null) {
      throw new UnsupportedCodeException(
          "compares two objects with == or !=, but objects have no identity on a device");
    }
    return enumClass.equals(findEnumClass(right))
        ? emitter.compare(Comparison.EQUAL, host.getOrdinal(left), host.getOrdinal(right))
        : Constant.FALSE;
  }

  /** Returns the accessible accessor of a record's field, if it only returns that field. */
  private @Nullable Method findImplicitAccessor(Field field) {
    Class<?> owner = field.getDeclaringClass();
    for (RecordComponent component :
        owner.isRecord() ? owner.getRecordComponents() : new RecordComponent[0]) {
      Method accessor = component.getAccessor();
      if (component.getName().equals(field.getName()) && accessor.trySetAccessible()) {
        MethodCode code = classFiles.resolveMethod(accessor);
        boolean isImplicit =
            code.getInstructionCount() == 3
                && code.getInstruction(1) instanceof FieldInstruction read
                && read.name().equalsString(field.getName());
        return isImplicit ? accessor : null;
      }
    }
    return null;
  }

  private static Optional<Field> searchField(Class<?> type, String name) {
    return Arrays.stream(type.getDeclaredFields())
        .filter(field -> field.getName().equals(name))
        .findFirst()
        .or(() ->
            Stream.concat(
                    Arrays.stream(type.getInterfaces()), Stream.ofNullable(type.getSuperclass()))
                .flatMap(parent -> searchField(parent, name).stream())
                .findFirst());
  }
}
