package dev.cleat.kernels.internal.io.text;

import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The fields of the current row, as ranges of a character array. One instance is reused for all
 * rows. The parameter {@code field} is a 0-based index, and a field past the last one is empty.
 */
public final class FieldList {
  private char[] text = {};
  private CharBuffer textView = CharBuffer.wrap(text);

  /** The start and the end of each field in {@code text}, interleaved. */
  private int[] bounds = new int[16];

  private boolean[] quotedFlags = new boolean[8];
  private int fieldCount;

  void clear() {
    fieldCount = 0;
  }

  /** Sets the array that the ranges refer to. */
  @SuppressWarnings("ReferenceEquality")
  void setText(char[] newText) {
    if (newText != text) {
      text = newText;
      textView = CharBuffer.wrap(newText);
    }
  }

  void add(int start, int end, boolean isQuoted) {
    if (fieldCount == quotedFlags.length) {
      bounds = Arrays.copyOf(bounds, 4 * fieldCount);
      quotedFlags = Arrays.copyOf(quotedFlags, 2 * fieldCount);
    }
    bounds[2 * fieldCount] = start;
    bounds[2 * fieldCount + 1] = end;
    quotedFlags[fieldCount++] = isQuoted;
  }

  /** Keeps at most {@code maxCount} fields, and removes trailing empty fields. */
  public void truncate(int maxCount) {
    fieldCount = Math.min(fieldCount, maxCount);
    while (fieldCount > 0 && getLength(fieldCount - 1) == 0) {
      fieldCount--;
    }
  }

  public int size() {
    return fieldCount;
  }

  public int getLength(int field) {
    return field < fieldCount ? bounds[2 * field + 1] - bounds[2 * field] : 0;
  }

  public char charAt(int field, int index) {
    return text[bounds[2 * field] + index];
  }

  /** Returns whether the field was enclosed in quotes. */
  public boolean isQuoted(int field) {
    return field < fieldCount && quotedFlags[field];
  }

  /** Returns the first character of an unquoted field, or 0 if it is quoted or empty. */
  public char getFirstCharacterIfUnquoted(int field) {
    return getLength(field) == 0 || quotedFlags[field] ? 0 : charAt(field, 0);
  }

  public String get(int field) {
    return field < fieldCount ? new String(text, bounds[2 * field], getLength(field)) : "";
  }

  public List<String> toList() {
    return IntStream.range(0, fieldCount).mapToObj(this::get).toList();
  }

  /** Returns a field without copying it. The view is valid until the next call. */
  public CharBuffer getView(int field) {
    int start = field < fieldCount ? bounds[2 * field] : 0;
    return textView.limit(start + getLength(field)).position(start);
  }

  /** Returns a field in quotes and of bounded length, for an error message. */
  public String quoteField(int field) {
    return Quoting.quoteText(get(field));
  }

  /**
   * Parses decimal digits with an optional plus sign, saturating at {@code Long.MAX_VALUE}. Returns
   * -1 for any other field.
   */
  public long parseUnsigned(int field) {
    int length = getLength(field);
    long value = length == 0 ? -1 : 0;
    for (int i = length > 1 && charAt(field, 0) == '+' ? 1 : 0; i < length; i++) {
      int digit = charAt(field, i) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = value >= Long.MAX_VALUE / 10 ? Long.MAX_VALUE : 10 * value + digit;
    }
    return value;
  }
}
