package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.CType.Scalar;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Computes the types and values of numeric, character and string literals. */
final class Literals {
  private static final Pattern INTEGER =
      Pattern.compile(
          "(?i)(?:0x([0-9a-f]++)|0b([01]++)|(0[0-7]*+)|([1-9]\\d*+))(u?l{0,2}|l{1,2}u)");
  private static final Pattern FLOAT =
      Pattern.compile("(?i)(?:0x[0-9a-f.]++p[-+]?\\d++|[\\d.]++(?:e[-+]?\\d++)?)([fhl]?)");
  private static final Pattern CHARACTER =
      Pattern.compile(
          "(?s)\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,8})|u(\\p{XDigit}{4})|U(000\\p{XDigit}{5})|(.))|.");

  /** The radix of the digits in each group of {@link #INTEGER}. */
  private static final int[] RADICES = {16, 2, 8, 10};

  private static final int MAX_INTEGER_LENGTH = 80;

  private Literals() {}

  static Expression parseNumber(Location location, String text) {
    Matcher integer = INTEGER.matcher(text);
    if (text.length() <= MAX_INTEGER_LENGTH && integer.matches()) {
      return parseInteger(location, integer);
    }
    Matcher floatingPoint = FLOAT.matcher(text);
    if (!floatingPoint.matches()) {
      throw new UnsupportedSourceException(
          "the number " + text + " has an unknown format", location);
    }
    Scalar type =
        switch (floatingPoint.group(1)) {
          case "f", "F" -> Scalar.FLOAT;
          case "h", "H" -> Scalar.HALF;
          default -> Scalar.DOUBLE;
        };
    return new Expression.FloatLiteral(location, type, text);
  }

  private static Expression parseInteger(Location location, Matcher integer) {
    int group = 1;
    while (integer.group(group) == null) {
      group++;
    }
    int radix = RADICES[group - 1];
    BigInteger value = new BigInteger(integer.group(group), radix);
    if (value.bitLength() > Long.SIZE) {
      throw new UnsupportedSourceException(
          "the number " + integer.group() + " exceeds 64 bits", location);
    }
    String suffix = integer.group(RADICES.length + 1).toLowerCase(Locale.ROOT);
    boolean isUnsigned = suffix.contains("u");
    boolean allowsUnsigned = isUnsigned || radix != 10;
    boolean fitsInt =
        !suffix.contains("l")
            && value.bitLength() <= (allowsUnsigned ? Integer.SIZE : Integer.SIZE - 1);
    int size = fitsInt ? Integer.BYTES : Long.BYTES;
    Scalar type = Scalar.getInteger(size, !isUnsigned && value.bitLength() < size * Byte.SIZE);
    return new Expression.IntegerLiteral(location, type, integer.group(), value.longValue());
  }

  static Expression parseCharacter(Location location, String text) {
    byte[] bytes = decodeBytes(text);
    long value = 0;
    for (byte character : bytes) {
      value = bytes.length == 1 ? character : value << Byte.SIZE | Byte.toUnsignedLong(character);
    }
    return new Expression.IntegerLiteral(location, Scalar.INT, text, (int) value);
  }

  static Expression parseString(Location location, List<String> tokens) {
    long length = 1;
    for (String token : tokens) {
      length += decodeBytes(token).length;
    }
    return new Expression.StringLiteral(
        location, createStringType(OptionalLong.of(length)), List.copyOf(tokens));
  }

  static CType createStringType(OptionalLong length) {
    return new CType.Array(
        QualifiedType.of(Scalar.CHAR).withAddressSpace(AddressSpace.CONSTANT), length, "");
  }

  /** Returns the UTF-8 bytes between the quotes of a literal. */
  private static byte[] decodeBytes(String literal) {
    var bytes = new ByteArrayOutputStream();
    Matcher character = CHARACTER.matcher(literal).region(1, Math.max(1, literal.length() - 1));
    while (character.find()) {
      String universalName = character.group(3) != null ? character.group(3) : character.group(4);
      if (character.group(1) != null) {
        bytes.write(Integer.parseInt(character.group(1), 8));
      } else if (character.group(2) != null) {
        bytes.write(Integer.parseUnsignedInt(character.group(2), 16));
      } else if (character.group(5) != null) {
        int index = "abefnrtv".indexOf(character.group(5));
        bytes.write(index < 0 ? character.group(5).charAt(0) : "\7\b\33\f\n\r\t\13".charAt(index));
      } else {
        String text =
            universalName == null
                ? character.group()
                : Character.toString(Integer.parseInt(universalName, 16));
        bytes.writeBytes(text.getBytes(StandardCharsets.UTF_8));
      }
    }
    return bytes.toByteArray();
  }
}
