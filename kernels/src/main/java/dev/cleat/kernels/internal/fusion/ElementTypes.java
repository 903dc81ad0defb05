package dev.cleat.kernels.internal.fusion;

import dev.cleat.Type;
import java.util.List;
import java.util.Set;

/** Classifies element types, and formats the OpenCL C that declares, loads and stores them. */
public final class ElementTypes {
  /** A float holds every integer up to this magnitude. */
  public static final int MAX_EXACT_FLOAT = 1 << 24;

  /** A half holds every integer up to this magnitude. */
  public static final int MAX_EXACT_HALF = 1 << 11;

  private static final Set<Type<?>> SIGNED = Set.of(Type.CHAR, Type.SHORT, Type.INT, Type.LONG);
  private static final List<Type<?>> UNSIGNED =
      List.of(Type.UCHAR, Type.USHORT, Type.UINT, Type.ULONG);

  private ElementTypes() {}

  /** Whether the type is a scalar integer. */
  public static boolean isInteger(Type<?> type) {
    return SIGNED.contains(type) || UNSIGNED.contains(type);
  }

  public static boolean isBool(Type<?> type) {
    return type.equals(Type.BOOL);
  }

  /** Whether kernels see the type as an integer. They see a bool as a uchar that is 0 or 1. */
  public static boolean isIntegerOrBool(Type<?> type) {
    return isInteger(type) || isBool(type);
  }

  /** Whether the type is a scalar half, float or double. */
  public static boolean isFloatingPoint(Type<?> type) {
    return type.equals(Type.FLOAT) || type.equals(Type.DOUBLE) || type.equals(Type.HALF);
  }

  /** Whether a scalar type has negative values. */
  public static boolean isSigned(Type<?> type) {
    return !UNSIGNED.contains(type) && !isBool(type);
  }

  public static boolean isStruct(Type<?> type) {
    return !type.arrayClass().getComponentType().isPrimitive();
  }

  /** Whether the type is half, or a vector of halves. */
  public static boolean isHalf(Type<?> type) {
    return getLaneType(type).equals(Type.HALF);
  }

  /** Returns the type of a vector's lanes, or else the type itself. */
  public static Type<?> getLaneType(Type<?> type) {
    int suffixLength = type.lanes() == 16 ? 2 : 1;
    return type.lanes() == 1
        ? type
        : Type.named(type.name().substring(0, type.name().length() - suffixLength));
  }

  /** Returns the type in which functions see an element: float for half, and else its own. */
  public static Type<?> getComputeType(Type<?> type) {
    return isHalf(type) ? Type.FLOAT.vector(type.lanes()) : type;
  }

  /** Returns the unsigned integer type of 1, 2, 4 or 8 bytes. */
  public static Type<?> getUnsignedType(int byteCount) {
    return UNSIGNED.get(Integer.numberOfTrailingZeros(byteCount));
  }

  /** Returns the 64-bit integer type that holds every value of an integer type. */
  public static Type<long[]> widenTo64Bits(Type<?> type) {
    return type.equals(Type.ULONG) ? Type.ULONG : Type.LONG;
  }

  /** Returns the C type that a pointer to elements points to, which is half for vectors of it. */
  public static String getStorageName(Type<?> type) {
    return isHalf(type) ? "half" : getDeclaredName(type);
  }

  /** Returns the C expression for {@code pointer[index]}, in the compute type. */
  public static String formatLoad(Type<?> type, String pointer, String index) {
    if (isBool(type)) {
      return "(" + pointer + "[" + index + "] != 0)";
    }
    return isHalf(type)
        ? getHalfAccessorName("vload", type) + "(" + index + ", " + pointer + ")"
        : pointer + "[" + index + "]";
  }

  /**
   * Returns the C statement for {@code to[i] = v}, as the body of a macro with those parameters.
   */
  public static String formatStore(Type<?> type) {
    return isHalf(type) ? getHalfAccessorName("vstore", type) + "(v, i, to)" : "(to)[i] = (v)";
  }

  /** Returns the C expression for one lane of a vector. */
  public static String formatLane(String vector, int lane) {
    return vector + ".s" + Integer.toHexString(lane);
  }

  /** Returns the macros that specialize total_order.h for a scalar type. */
  public static List<Object> createTotalOrderDefines(Type<?> type) {
    String infinityBits =
        type.equals(Type.DOUBLE)
            ? "0x7FF0000000000000UL"
            : type.equals(Type.FLOAT) ? "0x7F800000u" : type.equals(Type.HALF) ? "0x7C00" : "0";
    return List.of(
        "BITS_TYPE",
        getUnsignedType(type.bytes()),
        "IS_SIGNED",
        isSigned(type),
        "INFINITY_BITS",
        infinityBits);
  }

  /** Throws for a vector or a struct. {@code subject} names the argument in the message. */
  public static void checkScalar(Type<?> type, String subject) {
    if (!isIntegerOrBool(type) && !isFloatingPoint(type)) {
      throw new IllegalArgumentException(
          "%s must have a scalar type, but had type %s. Map the elements to numbers first."
              .formatted(subject, type));
    }
  }

  /** Throws unless the type is an integer. {@code subject} names the argument in the message. */
  public static void checkInteger(Type<?> type, String subject) {
    if (!isInteger(type)) {
      throw new IllegalArgumentException(
          "%s must have an integer type, but had type %s.".formatted(subject, type));
    }
  }

  /** Returns the C name. C's bool has no fixed size, and cannot be a kernel argument. */
  static String getDeclaredName(Type<?> type) {
    return isBool(type) ? "uchar" : type.name();
  }

  /** Without cl_khr_fp16, halves are accessible only through built-ins such as vload_half. */
  private static String getHalfAccessorName(String prefix, Type<?> type) {
    return type.lanes() == 1 ? prefix + "_half" : prefix + "a_half" + type.lanes();
  }
}
