package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Printer;
import dev.cleat.internal.clc.ast.Types;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The type of an argument of printf. Its index in {@link #ALL} is its code on the device. */
record PrintfType(String scalar, int bytes, int lanes) {
  static final PrintfType STRING = new PrintfType("string", 1, 1);
  static final PrintfType POINTER = new PrintfType("pointer", Long.BYTES, 1);
  static final List<PrintfType> ALL = listAllTypes();

  /**
   * Returns the type under which an argument is stored.
   *
   * @throws UnsupportedSourceException if printf cannot take the argument
   */
  static PrintfType of(Expression argument) {
    Optional<PrintfType> type =
        switch (Types.decayArray(argument.type())) {
          case CType.Pointer(var pointee) ->
              Optional.of(
                  pointee.type() == CType.Scalar.CHAR
                          && pointee.addressSpace() == AddressSpace.CONSTANT
                      ? STRING
                      : POINTER);
          case CType.Scalar scalar ->
              named(scalar == CType.Scalar.BOOL ? "int" : scalar.getKeyword());
          case CType.Vector(var element, int length) -> named(element.getKeyword() + length);
          default -> Optional.empty();
        };
    return type.orElseThrow(() ->
        new UnsupportedSourceException(
            "the argument `%s` is not a number, a vector, a string or a pointer"
                .formatted(Printer.print(argument)),
            argument.location()));
  }

  static Optional<PrintfType> named(String name) {
    return ALL.stream().filter(type -> type.name().equals(name)).findFirst();
  }

  String name() {
    return lanes == 1 ? scalar : scalar + lanes;
  }

  String withArticle() {
    return (scalar.equals("int") ? "an " : "a ") + name();
  }

  int code() {
    return ALL.indexOf(this) + 1;
  }

  boolean isFloating() {
    return scalar.equals("half") || scalar.equals("float") || scalar.equals("double");
  }

  boolean isUnsigned() {
    return scalar.startsWith("u");
  }

  boolean isNumber() {
    return !equals(STRING) && !equals(POINTER);
  }

  /** Returns a key that is equal for types which match the same conversions, ignoring the sign. */
  String kind() {
    if (!isNumber()) {
      return scalar;
    } else if (lanes > 1) {
      return (isFloating() ? "floats" : "integers") + bytes + "x" + lanes;
    }
    return isFloating() ? "floating" : bytes == Long.BYTES ? "long" : "int";
  }

  /** The length modifier of a conversion for it. */
  String modifier() {
    if (lanes == 1) {
      return bytes == Long.BYTES && isNumber() && !isFloating() ? "l" : "";
    }
    return "v" + lanes + List.of("hh", "h", "hl", "l").get(Integer.numberOfTrailingZeros(bytes));
  }

  /** A lane of an integer or a pointer, extended by its sign. */
  long readIntegerLane(ByteBuffer value, int lane) {
    return switch (Math.min(bytes, value.limit())) {
      case 1 -> isUnsigned() ? Byte.toUnsignedLong(value.get(lane)) : value.get(lane);
      case 2 -> isUnsigned() ? value.getChar(2 * lane) : value.getShort(2 * lane);
      case 4 ->
          scalar.equals("int")
              ? value.getInt(4 * lane)
              : Integer.toUnsignedLong(value.getInt(4 * lane));
      default -> value.getLong(8 * lane);
    };
  }

  /** A lane of a floating type. The device stores halves as floats. */
  double readFloatLane(ByteBuffer value, int lane) {
    return bytes == Long.BYTES ? value.getDouble(8 * lane) : value.getFloat(4 * lane);
  }

  private static List<PrintfType> listAllTypes() {
    List<PrintfType> all = new ArrayList<>(List.of(STRING, POINTER));
    for (int lanes : new int[] {1, 2, 3, 4, 8, 16}) {
      int bytes = 1;
      for (String integer : List.of("char", "short", "int", "long")) {
        all.add(new PrintfType(integer, bytes, lanes));
        all.add(new PrintfType("u" + integer, bytes, lanes));
        bytes *= 2;
      }
      all.add(new PrintfType("half", 2, lanes));
      all.add(new PrintfType("float", 4, lanes));
      all.add(new PrintfType("double", 8, lanes));
    }
    return List.copyOf(all);
  }
}
