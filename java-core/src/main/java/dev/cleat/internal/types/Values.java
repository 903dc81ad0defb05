package dev.cleat.internal.types;

import dev.cleat.BufferBacked;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Classifies and formats the values of arbitrary classes that Java and Clojure callers pass. */
public final class Values {
  private static final int MAX_DESCRIPTION_LENGTH = 40;

  /** The number of decimal digits in the largest {@code ulong}. */
  private static final int MAX_INTEGER_DIGITS = 20;

  /** Bounds the cost of {@link BigDecimal#toBigIntegerExact} for a number such as 1E-999999999. */
  private static final int MAX_DECIMAL_SCALE = 2000;

  /** Holds the pattern, so that only {@link #formatElement} pays for compiling it. */
  private static final class DefaultArrayString {
    /** Matches what {@code toString} returns for an array, such as {@code [F@1b6d3586}. */
    static final Pattern PATTERN = Pattern.compile("\\[([BSIJFDZ]|L[^;]+;)@\\p{XDigit}");
  }

  private Values() {}

  /** Returns whether the class of {@code number} is integral, as Clojure's BigInt is too. */
  public static boolean isInteger(Number number) {
    return isBoxedInteger(number)
        || (!(number instanceof BigDecimal) && number.toString().matches("-?\\d+"));
  }

  static boolean isBoxedInteger(Number number) {
    return number instanceof Long
        || number instanceof Integer
        || number instanceof Short
        || number instanceof Byte;
  }

  /** Returns whether {@code number} is a Float or a Double that a long represents exactly. */
  static boolean isFloatWithLongValue(Number number) {
    return (number instanceof Double || number instanceof Float)
        && Math.abs(number.doubleValue()) < 0x1p63
        && Math.rint(number.doubleValue()) == number.doubleValue();
  }

  /** Returns the exact value, or null if it is no integer or has more digits than any ulong. */
  static @Nullable BigInteger toExactInteger(Number number) {
    try {
      BigDecimal decimal =
          number instanceof Double || number instanceof Float
              ? new BigDecimal(number.doubleValue())
              : new BigDecimal(number.toString());
      return decimal.precision() - decimal.scale() > MAX_INTEGER_DIGITS
              || decimal.scale() > MAX_DECIMAL_SCALE
          ? null
          : decimal.toBigIntegerExact();
    } catch (NumberFormatException | ArithmeticException notAnInteger) {
      return null;
    }
  }

  /** Returns the items of an array or an iterable, or null if {@code value} is neither. */
  public static @Nullable Collection<?> asCollection(@Nullable Object value) {
    if (value instanceof Collection<?> collection) {
      return collection;
    }
    if (value instanceof Iterable<?> iterable) {
      List<Object> items = new ArrayList<>();
      iterable.forEach(items::add);
      return items;
    }
    if (value == null || !value.getClass().isArray()) {
      return null;
    }
    return new AbstractList<Object>() {
      @Override
      public Object get(int index) {
        return getArrayItem(value, index);
      }

      @Override
      public int size() {
        return Array.getLength(value);
      }
    };
  }

  /** Replaces {@link Array#get}, which is a native call and many times slower. */
  private static Object getArrayItem(Object array, int index) {
    return switch (array) {
      case double[] doubles -> doubles[index];
      case float[] floats -> floats[index];
      case long[] longs -> longs[index];
      case int[] ints -> ints[index];
      case short[] shorts -> shorts[index];
      case byte[] bytes -> bytes[index];
      case boolean[] flags -> flags[index];
      case Object[] objects -> objects[index];
      default -> Array.get(array, index);
    };
  }

  /** Returns a short noun phrase for a value in an error message. It never downloads a buffer. */
  public static String describe(@Nullable Object value) {
    if (value == null) {
      return "null";
    }
    if (value instanceof BufferBacked backed) {
      return ApiAccess.getInstance().getLabel(backed);
    }
    if (value.getClass().isArray()) {
      String itemClass = value.getClass().getComponentType().getSimpleName();
      return "a Java " + itemClass + "[" + Array.getLength(value) + "]";
    }
    if (value instanceof Map<?, ?>) {
      return "a map";
    }
    if (value instanceof Iterable<?>) {
      return "a collection";
    }
    String text = value.toString();
    if (text.length() > MAX_DESCRIPTION_LENGTH) {
      text = text.substring(0, MAX_DESCRIPTION_LENGTH) + "...";
    }
    return value instanceof CharSequence ? '"' + text + '"' : text;
  }

  /** Formats a decoded element. Unlike a record's {@code toString}, it shows arrays' items. */
  public static String formatElement(Object element) {
    if (element.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(element))
          .mapToObj(i -> formatElement(Array.get(element, i)))
          .collect(Collectors.joining(", ", "[", "]"));
    }
    String defaultText = element.toString();
    if (!(element instanceof Record) || !DefaultArrayString.PATTERN.matcher(defaultText).find()) {
      return defaultText;
    }
    StringJoiner text = new StringJoiner(", ", element.getClass().getSimpleName() + "[", "]");
    for (RecordComponent component : element.getClass().getRecordComponents()) {
      Method getter = component.getAccessor();
      getter.setAccessible(true);
      Object value = Reflection.callUnchecked(() -> getter.invoke(element));
      text.add(component.getName() + "=" + formatElement(value));
    }
    return text.toString();
  }

  /**
   * Completes an error whose message has no subject, such as "needs a number, but got null".
   *
   * @param subject what the value is for, such as "saxpy: argument 1 (float a)"
   */
  public static IllegalArgumentException prependSubject(
      String subject, IllegalArgumentException error) {
    return new IllegalArgumentException(subject + " " + error.getMessage() + ".");
  }
}
