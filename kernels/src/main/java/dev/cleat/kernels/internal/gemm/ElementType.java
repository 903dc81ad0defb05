package dev.cleat.kernels.internal.gemm;

import dev.cleat.Source;
import dev.cleat.Type;

/**
 * The element types for which the kernels are built. Integer products wrap around, so a signed type
 * shares the kernels of its unsigned counterpart.
 */
@SuppressWarnings("ImmutableEnumChecker") // Types are immutable.
enum ElementType {
  INT8(Type.UCHAR, Type.UINT),
  INT16(Type.USHORT, Type.UINT),
  INT32(Type.UINT, Type.UINT),
  INT64(Type.ULONG, Type.ULONG),
  HALF(Type.HALF, Type.FLOAT),
  FLOAT(Type.FLOAT, Type.FLOAT),
  DOUBLE(Type.DOUBLE, Type.DOUBLE);

  private final Type<?> storageType;
  private final Type<?> sumType;

  ElementType(Type<?> storageType, Type<?> sumType) {
    this.storageType = storageType;
    this.sumType = sumType;
  }

  static ElementType of(Type<?> type) {
    return switch (type.name()) {
      case "char", "uchar" -> INT8;
      case "short", "ushort" -> INT16;
      case "int", "uint" -> INT32;
      case "long", "ulong" -> INT64;
      case "half" -> HALF;
      case "float" -> FLOAT;
      case "double" -> DOUBLE;
      default ->
          throw new IllegalArgumentException(
              "A matrix product needs a numeric scalar type, but the type was " + type + ".");
    };
  }

  Type<?> getStorageType() {
    return storageType;
  }

  int getElementBytes() {
    return storageType.bytes();
  }

  /** Returns the type in which products are accumulated. */
  Type<?> getSumType() {
    return sumType;
  }

  /** Loads a kernel file of this package with the macros that product.h needs. */
  Source loadSource(String fileName) {
    return Source.resource(ElementType.class, fileName)
        .define("ELEMENT", storageType)
        .define("SUM", sumType)
        .define("SUM_BYTES", sumType.bytes())
        .define("IS_HALF", this == HALF ? 1 : 0)
        .define("IS_DOUBLE", this == DOUBLE ? 1 : 0);
  }
}
