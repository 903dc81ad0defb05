package dev.cleat.notebook;

import dev.cleat.Buffer;
import dev.cleat.tensor.Tensor;
import dev.cleat.view.View;
import java.lang.reflect.Array;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Displays values in the output of the running notebook cell. */
public final class Cell {
  /** The maximum number of elements that are shown for each collection. */
  public static final int MAX_ELEMENT_COUNT = 100;

  /** The maximum depth to which nested collections are shown. */
  public static final int MAX_NESTING_DEPTH = 12;

  /** The maximum number of characters that are shown for one value. */
  public static final int MAX_TEXT_LENGTH = 20_000;

  private Cell() {}

  /**
   * Displays a value immediately, in the same way as the result of a cell.
   *
   * @param value the value, which is rendered as a {@link View} if it has one, and otherwise as
   *     text
   */
  public static void display(@Nullable Object value) {
    OutputPublisher.INSTANCE.display(renderMimeBundle(value));
  }

  /**
   * Displays a MIME bundle, of which Jupyter renders the richest type that it supports.
   *
   * @param bundle the content for each MIME type; binary images are encoded as Base64
   */
  public static void displayBundle(Map<String, String> bundle) {
    OutputPublisher.INSTANCE.display(bundle);
  }

  /**
   * Truncates text to {@link #MAX_TEXT_LENGTH} characters.
   *
   * @param text the text to truncate
   * @return {@code text} if it fits, and otherwise its prefix followed by "… (truncated)"
   */
  public static String truncate(String text) {
    if (text.length() <= MAX_TEXT_LENGTH) {
      return text;
    }
    boolean splitsSurrogatePair = Character.isHighSurrogate(text.charAt(MAX_TEXT_LENGTH - 1));
    return text.substring(0, MAX_TEXT_LENGTH - (splitsSurrogatePair ? 1 : 0)) + "… (truncated)";
  }

  /** Whether a cell's result is shown as a view. A tensor is printed, and drawn only on request. */
  public static boolean hasDefaultView(@Nullable Object value) {
    return View.canShow(value) && !(value instanceof Tensor);
  }

  static Map<String, String> renderMimeBundle(@Nullable Object value) {
    return value != null && hasDefaultView(value)
        ? View.of(value).mimeBundle()
        : Map.of("text/plain", truncate(formatValue(value, MAX_NESTING_DEPTH, MAX_TEXT_LENGTH)));
  }

  /** Formats a value, eliding collections that are too long or too deep. Cyclic values are safe. */
  private static String formatValue(
      @Nullable Object value, int remainingDepth, int remainingLength) {
    Iterator<?> elements;
    switch (value) {
      case Map.Entry<?, ?> entry when remainingDepth >= 0 -> {
        String key = formatValue(entry.getKey(), remainingDepth - 1, remainingLength);
        return key
            + "="
            + formatValue(entry.getValue(), remainingDepth - 1, remainingLength - key.length());
      }
      case Map<?, ?> map -> elements = map.entrySet().iterator();
      case Collection<?> collection when !(value instanceof Buffer) ->
          elements = collection.iterator();
      case Object array when array.getClass().isArray() ->
          elements =
              IntStream.range(0, Array.getLength(array))
                  .mapToObj(i -> Array.get(array, i))
                  .iterator();
      case null, default -> {
        return "" + value; // Unlike String.valueOf, this is non-null if toString returns null.
      }
    }
    StringJoiner text =
        value instanceof Map ? new StringJoiner(", ", "{", "}") : new StringJoiner(", ", "[", "]");
    for (int elementCount = 0; elements.hasNext(); elementCount++) {
      if (elementCount == MAX_ELEMENT_COUNT
          || remainingDepth <= 0
          || text.length() > remainingLength) {
        return text.add("...").toString();
      }
      text.add(
          formatValue(
              elements.next(),
              value instanceof Map ? remainingDepth : remainingDepth - 1,
              remainingLength - text.length()));
    }
    return text.toString();
  }
}
