package dev.cleat.internal.ir.bytecode.value;

import dev.cleat.BufferBacked;
import dev.cleat.Type;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ArrayLength;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.bytecode.capture.CapturePlanner;
import dev.cleat.internal.ir.bytecode.capture.HostReference;
import dev.cleat.internal.ir.bytecode.capture.NestedArray;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Value.ArrayChoice;
import dev.cleat.internal.ir.bytecode.value.Value.ArrayView;
import dev.cleat.internal.ir.bytecode.value.Value.EnumValue;
import dev.cleat.internal.ir.bytecode.value.Value.HostObject;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import dev.cleat.internal.ir.pass.ConstantEvaluator;
import dev.cleat.internal.types.ElementTypes;
import java.lang.classfile.TypeKind;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns the host values that a kernel reads into constants, parameters and guarded objects. */
public final class HostValues {
  private static final String BUFFER_CLASS_NAME = "dev.cleat.Buffer";
  private static final int MAX_DEFINITION_DEPTH = 32;

  /** The keys of derived values. */
  private enum Derivation {
    ORDINAL,
    ELEMENT_TYPE,
    ELEMENT_COUNT,
    SIZE,
    BACKING_BUFFER,
    FLATTENED
  }

  public final CapturePlanner planner;
  private final Emitter emitter;
  private final Map<HostReference, ScalarParameter> scalars = new HashMap<>();
  private final Map<HostReference, Array> arrays = new HashMap<>();
  private final Map<Integer, HostReference> referencesById = new HashMap<>();
  private final Set<HostReference> constants = new HashSet<>();

  public HostValues(Emitter emitter, CapturePlanner planner) {
    this.emitter = emitter;
    this.planner = planner;
  }

  public static boolean isBuffer(Value value) {
    return value.getRuntimeClass().getName().equals(BUFFER_CLASS_NAME);
  }

  /** Returns the value of a variable or field whose declared kind is {@code kind}. */
  public Value toValue(HostReference reference, TypeKind kind) {
    Object sample = reference.getValue();
    if (sample == null) {
      return Marker.NULL;
    } else if (kind != TypeKind.REFERENCE) {
      return toScalar(reference, kind);
    } else if (Primitives.isBox(sample.getClass())) {
      TypeKind boxedKind = Primitives.getKind(sample.getClass());
      return Primitives.box(toScalar(reference, boxedKind), boxedKind);
    }
    return new HostObject(reference);
  }

  /** Reads a field of a host object, or a static field if {@code owner} is the root. */
  public Value readField(HostReference owner, Field field) {
    TypeKind kind = TypeKind.from(field.getType());
    if (!field.trySetAccessible()) {
      throw CapturePlanner.createAccessError(
          "reads the field " + field.getDeclaringClass().getName() + "." + field.getName(),
          field.getDeclaringClass());
    }
    HostReference reference = planner.readField(owner, field);
    if (Modifier.isStatic(field.getModifiers()) && Modifier.isFinal(field.getModifiers())) {
      constants.add(reference);
    }
    return toValue(reference, kind);
  }

  /** Returns the ordinal of an enum constant. */
  public Expression getOrdinal(Value constant) {
    if (constant instanceof EnumValue selected) {
      return selected.ordinal();
    }
    HostReference source = ((HostObject) constant).reference();
    HostReference ordinal =
        planner.derive(source, Derivation.ORDINAL, source.getName(), HostValues::readOrdinal);
    if (constants.contains(source)) {
      constants.add(ordinal);
    }
    return toScalar(ordinal, TypeKind.INT).expression();
  }

  /** Returns the element type of a buffer. Another type causes another compilation. */
  public Type<?> getElementType(HostObject buffer) {
    HostReference type =
        planner.derive(
            buffer.reference(),
            Derivation.ELEMENT_TYPE,
            "type",
            value -> ElementTypes.getElementType((BufferBacked) value));
    return (Type<?>) planner.pinValue(type);
  }

  /** Returns a buffer's {@code size()}, which the host evaluates for each launch. */
  public Value getSize(HostObject buffer) {
    HostReference source = buffer.reference();
    return toScalar(
        planner.derive(
            source,
            Derivation.SIZE,
            source.getName() + "_size",
            value -> ((Collection<?>) value).size()),
        TypeKind.INT);
  }

  /** Returns the buffer of a {@link BufferBacked}, which the host requests for each launch. */
  public HostObject getBackingBuffer(HostObject owner) {
    HostReference source = owner.reference();
    return new HostObject(
        planner.derive(
            source,
            Derivation.BACKING_BUFFER,
            source.getName(),
            value -> ElementTypes.getBuffer((BufferBacked) value)));
  }

  /** Returns a view of a buffer as another type, which the host creates for each launch. */
  public Value reinterpret(HostObject buffer, Value typeArgument) {
    Type<?> type =
        (Type<?>) planner.pinValue(((HostObject) emitter.requireNonNull(typeArgument)).reference());
    HostReference source = buffer.reference();
    return new HostObject(
        planner.derive(
            source,
            type,
            source.getName(),
            value -> ElementTypes.reinterpret((BufferBacked) value, type)));
  }

  /** Returns the parameter of a buffer. */
  public Array getBufferArray(HostObject buffer) {
    return addArray(buffer.reference(), ElementLayout.of(getElementType(buffer)));
  }

  /** Returns the view of a Java array on the host or on the device. */
  public ArrayView toArrayView(Value value) {
    if (emitter.requireNonNull(value) instanceof ArrayView view) {
      return view;
    } else if (value instanceof ArrayChoice) {
      throw new UnsupportedCodeException(
          "stores an array that is selected at run time in a struct");
    }
    HostReference reference = ((HostObject) value).reference();
    Class<?> type = value.getRuntimeClass();
    String name = reference.getName();
    ElementLayout layout = getLayout(type);
    List<Expression> lengths = new ArrayList<>();
    if (!type.componentType().isArray()) {
      Array array = addArray(reference, layout);
      lengths.add(emitter.cast(ScalarType.INT, new ArrayLength(array)));
      return new ArrayView(array, type, name, Constant.ofInt(0), lengths);
    }
    HostReference flattened =
        planner.derive(reference, Derivation.FLATTENED, name, rows -> new NestedArray(name, rows));
    for (Class<?> level = type; level.isArray(); level = level.componentType()) {
      int dimension = lengths.size();
      HostReference length =
          planner.derive(
              flattened,
              dimension,
              name + "_length",
              nested -> ((NestedArray) nested).getLength(dimension));
      lengths.add(toScalar(length, TypeKind.INT).expression());
    }
    return new ArrayView(addArray(flattened, layout), type, name, Constant.ofInt(0), lengths);
  }

  /**
   * Returns the value of an int that depends only on constants and host values. A launch with other
   * such host values causes another compilation.
   */
  public int requireConstant(Expression value, String description) {
    if (evaluatePinned(value, 0) instanceof Constant constant) {
      return (int) constant.bits();
    }
    throw new UnsupportedCodeException(
        "computes %s on the device, but that must be a constant or depend only on captured values"
            .formatted(description));
  }

  @SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
  private Expression evaluatePinned(Expression value, int depth) {
    emitter.countSteps(1);
    Expression definition = emitter.getDefinition(value);
    if (definition instanceof ScalarParameter parameter
        && referencesById.get(parameter.id()) instanceof HostReference reference) {
      return new Constant(
          parameter.type(), Primitives.toConstant(planner.pinValue(reference)).bits());
    } else if (definition instanceof ArrayLength(Array array)
        && referencesById.get(array.id()) instanceof HostReference reference) {
      HostReference count =
          planner.derive(reference, Derivation.ELEMENT_COUNT, "length", HostValues::countElements);
      return Constant.ofLong((Long) planner.pinValue(count));
    } else if (depth == MAX_DEFINITION_DEPTH) {
      return definition;
    }
    int next = depth + 1;
    return ConstantEvaluator.evaluate(
        switch (definition) {
          case Binary(var operator, var left, var right, _) ->
              new Binary(operator, evaluatePinned(left, next), evaluatePinned(right, next));
          case Convert(var mode, var type, var operand) ->
              new Convert(mode, type, evaluatePinned(operand, next));
          default -> definition;
        });
  }

  private Scalar toScalar(HostReference reference, TypeKind kind) {
    if (constants.contains(reference)) {
      return new Scalar(Primitives.toConstant(planner.pinValue(reference)));
    }
    ScalarParameter parameter =
        scalars.computeIfAbsent(
            reference,
            _ -> {
              planner.addArgument(reference);
              return emitter.builder.addParameter(
                  Primitives.getStorageType(kind), reference.getName());
            });
    referencesById.put(parameter.id(), reference);
    return emitter.toJava(parameter, kind);
  }

  private Array addArray(HostReference reference, ElementLayout layout) {
    return arrays.computeIfAbsent(
        reference,
        _ -> {
          planner.addArgument(reference);
          Array array =
              emitter.builder.addArrayParameter(Array.Space.GLOBAL, layout, reference.getName());
          referencesById.put(array.id(), reference);
          return array;
        });
  }

  private static ElementLayout getLayout(Class<?> arrayClass) {
    Class<?> element = NestedArray.getElementClass(arrayClass);
    if (element.isPrimitive()) {
      return ElementLayout.of(Primitives.getStorageType(TypeKind.from(element)));
    } else if (!element.isRecord()) {
      throw new UnsupportedCodeException(
          "uses a %s, but the elements of an array must be primitives or records"
              .formatted(arrayClass.getSimpleName()));
    }
    ElementLayout layout = ElementLayout.of(RecordElements.getStructType(element));
    if (containsArray(element)) {
      // An element would be a copy on the device, so a write to its array would be lost.
      throw new UnsupportedCodeException(
          "uses a %s, whose records contain arrays. Put them in a buffer"
              .formatted(arrayClass.getSimpleName()));
    }
    return layout;
  }

  private static boolean containsArray(Class<?> type) {
    return type.isArray()
        || (type.isRecord()
            && Arrays.stream(type.getRecordComponents())
                .anyMatch(component -> containsArray(component.getType())));
  }

  private static Long countElements(Object array) {
    return array instanceof BufferBacked buffer
        ? ElementTypes.getLength(buffer)
        : java.lang.reflect.Array.getLength(array);
  }

  @SuppressWarnings("EnumOrdinal") // The device represents a constant by its ordinal.
  private static Integer readOrdinal(Object constant) {
    return ((Enum<?>) constant).ordinal();
  }
}
