package dev.cleat.internal.clc.ast;

/** Prints types as OpenCL C. */
public final class TypePrinter {
  private TypePrinter() {}

  /** Prints a declaration of {@code name}, or a type name if {@code name} is empty. */
  public static String print(CType type, String name) {
    return print(QualifiedType.of(type), name);
  }

  /**
   * Prints a declaration of {@code name}, such as {@code __global float (*name)[4]}, or a type name
   * if {@code name} is empty.
   *
   * @throws IllegalArgumentException if the type is unknown and has no alias
   */
  public static String print(QualifiedType type, String name) {
    QualifiedType.Alias alias = type.alias();
    if (alias != null) {
      return joinWords(printQualifiers(type, alias.target()), alias.name(), name);
    }
    String qualifiers = printQualifiers(type, QualifiedType.of(CType.UNKNOWN));
    return switch (type.type()) {
      case CType.Pointer(var pointee) -> {
        String declarator = "*" + joinWords(qualifiers, name);
        boolean needsParentheses = pointee.type() instanceof CType.Array && pointee.alias() == null;
        yield print(pointee, needsParentheses ? "(" + declarator + ")" : declarator);
      }
      case CType.Array(var element, var length, var lengthText) ->
          print(
              element,
              name
                  + "["
                  + (lengthText.isEmpty() && length.isPresent() ? length.getAsLong() : lengthText)
                  + "]");
      case CType.Scalar scalar -> joinWords(qualifiers, scalar.getKeyword(), name);
      case CType.Vector(var element, int length) ->
          joinWords(qualifiers, element.getKeyword() + length, name);
      case CType.Struct struct -> joinWords(qualifiers, struct.toString(), name);
      case CType.Image image -> joinWords(qualifiers, image.access(), image.name(), name);
      case CType.Pipe pipe ->
          joinWords(qualifiers, pipe.access(), "pipe", print(pipe.packet(), name));
      case CType.Atomic atomic -> joinWords(qualifiers, atomic.name(), name);
      case CType.Opaque opaque -> joinWords(qualifiers, opaque.name(), name);
      case CType.Unknown _ ->
          throw new IllegalArgumentException(
              "type of '" + name + "' must be known to be printed, but was unknown.");
    };
  }

  /** Prints the qualifiers of {@code type} that {@code implied} lacks. */
  private static String printQualifiers(QualifiedType type, QualifiedType implied) {
    return joinWords(
        type.addressSpace() == implied.addressSpace() ? "" : type.addressSpace().getKeyword(),
        type.isConst() && !implied.isConst() ? "const" : "",
        type.isVolatile() && !implied.isVolatile() ? "volatile" : "",
        type.isRestrict() && !implied.isRestrict() ? "restrict" : "");
  }

  private static String joinWords(String... words) {
    StringBuilder text = new StringBuilder();
    for (String word : words) {
      text.append(text.isEmpty() || word.isEmpty() ? "" : " ").append(word);
    }
    return text.toString();
  }
}
