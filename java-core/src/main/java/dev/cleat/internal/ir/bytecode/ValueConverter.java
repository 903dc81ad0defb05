package dev.cleat.internal.ir.bytecode;

import dev.cleat.Type;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.bytecode.classfile.ClassFiles;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Instance;
import dev.cleat.internal.ir.bytecode.value.Primitives;
import dev.cleat.internal.ir.bytecode.value.RecordElements;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.types.ElementClasses;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts the elements of a function's operands to Java values, and its result to an element. */
final class ValueConverter {
  /** Each kind widens to the later ones. */
  private static final List<TypeKind> WIDENING_ORDER =
      List.of(
          TypeKind.BYTE,
          TypeKind.SHORT,
          TypeKind.INT,
          TypeKind.LONG,
          TypeKind.FLOAT,
          TypeKind.DOUBLE);

  private final Translation translation;
  private final Class<?> host;

  ValueConverter(Translation translation, Class<?> host) {
    this.translation = translation;
    this.host = host;
  }

  /** Returns the element type of a primitive, a box or a record, or null for any other class. */
  static @Nullable Type<?> findType(Class<?> type) {
    return type.isRecord()
        ? RecordElements.getStructType(type)
        : ElementClasses.findPrimitiveType(Primitives.unwrap(type));
  }

  /**
   * Returns an element as a value of the declared type, to which a number may widen. An unsigned
   * number keeps its value if it widens, and otherwise its bits.
   */
  Value toValue(List<Expression> scalars, Type<?> type, ClassDesc declaredType) {
    Class<?> declared = ClassFiles.loadClass(declaredType, host);
    Class<?> element = type.arrayClass().getComponentType();
    if (element.isRecord() && declared.isAssignableFrom(element)) {
      return translation.records.assemble(
          element, scalars.iterator(), translation.calls::constructRecord);
    }
    TypeKind source = TypeKind.from(element);
    boolean isGeneric = Primitives.getKind(declared) == TypeKind.REFERENCE;
    TypeKind target = isGeneric ? source : Primitives.getKind(declared);
    if (type.lanes() == 1 && widens(source, target)) {
      Value primitive = translation.emitter.toJava(scalars.getFirst(), target);
      Value value = declared.isPrimitive() ? primitive : Primitives.box(primitive, target);
      if (!isGeneric || declared.isAssignableFrom(value.getRuntimeClass())) {
        return value;
      }
    }
    throw new UnsupportedCodeException(
        "takes a %s, but receives elements of the type %s"
            .formatted(declared.getSimpleName(), type));
  }

  /** Returns the scalars of a box or a record as an element of {@code type}. */
  List<Expression> toScalars(Value result, @Nullable Type<?> type) {
    Class<?> actual = translation.emitter.requireNonNull(result).getRuntimeClass();
    if (type == null) {
      throw new UnsupportedCodeException(
          "returns a %s, but must return a primitive or a record"
              .formatted(actual.getSimpleName()));
    }
    ElementLayout layout = ElementLayout.of(type);
    Class<?> element = type.arrayClass().getComponentType();
    if (element.isRecord() && actual == element) {
      return translation.records.disassemble(result, layout);
    } else if (result instanceof Instance box
        && type.lanes() == 1
        && (widens(Primitives.getKind(actual), TypeKind.from(element))
            || type.equals(findType(actual)))) {
      ScalarType scalarType = layout.getFieldTypes().getFirst();
      return List.of(translation.emitter.cast(scalarType, Primitives.unbox(box).getExpression()));
    }
    throw new UnsupportedCodeException(
        "returns a %s, but must return the type %s".formatted(actual.getSimpleName(), type));
  }

  private static boolean widens(TypeKind source, TypeKind target) {
    int rank = WIDENING_ORDER.indexOf(source);
    return source == target
        ? source != TypeKind.REFERENCE
        : rank >= 0 && rank < WIDENING_ORDER.indexOf(target);
  }
}
