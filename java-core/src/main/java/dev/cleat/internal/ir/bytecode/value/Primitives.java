package dev.cleat.internal.ir.bytecode.value;

import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.ScalarType;
import java.lang.classfile.TypeKind;
import java.lang.invoke.MethodType;

/** Maps Java's primitive types and their boxes to the IR. */
public final class Primitives {
  private static final String BOX_FIELD = "value";

  private Primitives() {}

  /** Returns the type that holds exactly the values of a primitive kind. */
  public static ScalarType getStorageType(TypeKind kind) {
    return switch (kind) {
      case BOOLEAN -> ScalarType.BOOL;
      case BYTE -> ScalarType.BYTE;
      case SHORT -> ScalarType.SHORT;
      case CHAR -> ScalarType.USHORT;
      case INT -> ScalarType.INT;
      case LONG -> ScalarType.LONG;
      case FLOAT -> ScalarType.FLOAT;
      case DOUBLE -> ScalarType.DOUBLE;
      case REFERENCE, VOID -> throw new IllegalArgumentException(kind + " is not a primitive.");
    };
  }

  /** Returns the type of a primitive kind on the operand stack. */
  public static ScalarType getStackType(TypeKind kind) {
    return getStorageType(kind.asLoadable());
  }

  /** Returns the kind of a primitive class or of its box, or else {@code REFERENCE}. */
  public static TypeKind getKind(Class<?> type) {
    return TypeKind.from(unwrap(type));
  }

  /** Returns the primitive class of a box, or else {@code type} itself. */
  public static Class<?> unwrap(Class<?> type) {
    return MethodType.methodType(type).unwrap().returnType();
  }

  public static boolean isBox(Class<?> type) {
    return !type.isPrimitive() && getKind(type) != TypeKind.REFERENCE;
  }

  public static Instance box(Value value, TypeKind kind) {
    Class<?> primitive = Class.forPrimitiveName(kind.upperBound().displayName());
    return new Instance(MethodType.methodType(primitive).wrap().returnType())
        .setField(BOX_FIELD, value);
  }

  public static Value unbox(Instance box) {
    return box.getField(BOX_FIELD);
  }

  /** Returns a boxed primitive as it appears on the operand stack. */
  public static Constant toConstant(Object boxed) {
    return switch (boxed) {
      case Boolean flag -> Constant.ofInt(flag ? 1 : 0);
      case Character character -> Constant.ofInt(character);
      case Long number -> Constant.ofLong(number);
      case Float number -> Constant.ofFloat(number);
      case Double number -> Constant.ofDouble(number);
      default -> Constant.ofInt(((Number) boxed).intValue());
    };
  }

  /** Boxes the bits of a primitive. */
  public static Object fromBits(long bits, TypeKind kind) {
    return switch (kind) {
      case BOOLEAN -> (int) bits != 0;
      case BYTE -> (byte) bits;
      case SHORT -> (short) bits;
      case CHAR -> (char) bits;
      case INT -> (int) bits;
      case FLOAT -> Float.intBitsToFloat((int) bits);
      case DOUBLE -> Double.longBitsToDouble(bits);
      default -> bits;
    };
  }
}
