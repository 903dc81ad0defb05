package dev.cleat.kernels.internal.render;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * An immutable HTML or SVG element. Its strings are unescaped, and {@link #toString} serializes it.
 *
 * @param attributes all attributes except {@code style}
 * @param style the CSS properties of the {@code style} attribute
 * @param children child elements and strings
 */
public record XmlElement(
    String tag, Map<String, String> attributes, Map<String, String> style, List<Object> children) {
  private static final Set<String> VOID_TAGS = Set.of("img", "meta");

  /**
   * Creates an element without children.
   *
   * @param attributes alternating names and values; a {@code Double} value is a length in pixels
   */
  public static XmlElement of(String tag, Object... attributes) {
    return new XmlElement(tag, appendEntries(Map.of(), attributes), Map.of(), List.of());
  }

  /** Returns a copy with additional CSS properties, given as alternating names and values. */
  public XmlElement withStyle(Object... properties) {
    return new XmlElement(tag, attributes, appendEntries(style, properties), children);
  }

  /** Returns a copy with {@code elements} appended to its children. */
  public XmlElement withChildren(XmlElement... elements) {
    return withChildren(List.of(elements));
  }

  /** Returns a copy with {@code elements} appended to its children. */
  public XmlElement withChildren(Collection<XmlElement> elements) {
    return withNodes(elements);
  }

  /** Returns a copy with the sanitized {@code text} appended to its children. */
  public XmlElement withText(String text) {
    return withNodes(List.of(LabelFormatter.sanitizeText(text)));
  }

  @Override
  public String toString() {
    StringBuilder markup = new StringBuilder();
    appendMarkup(markup);
    return markup.toString();
  }

  /** Formats a length in pixels, rounded to one decimal digit. */
  static String formatPixels(double length) {
    long tenths = Math.round(10 * length);
    return tenths % 10 == 0 ? Long.toString(tenths / 10) : Double.toString(tenths / 10.0);
  }

  private XmlElement withNodes(Collection<?> nodes) {
    List<Object> newChildren = new ArrayList<>(children);
    newChildren.addAll(nodes);
    return new XmlElement(tag, attributes, style, List.copyOf(newChildren));
  }

  private void appendMarkup(StringBuilder markup) {
    markup.append('<').append(tag);
    attributes.forEach(
        (name, value) -> markup.append(" " + name + "=\"" + escapeText(value) + "\""));
    if (!style.isEmpty()) {
      markup.append(
          style.entrySet().stream()
              .map(property -> escapeText(property.getKey() + ":" + property.getValue()))
              .collect(Collectors.joining(";", " style=\"", "\"")));
    }
    if (VOID_TAGS.contains(tag)) {
      markup.append("/>");
      return;
    }
    markup.append('>');
    for (Object child : children) {
      if (child instanceof XmlElement element) {
        element.appendMarkup(markup);
      } else {
        markup.append(escapeText((String) child));
      }
    }
    markup.append("</").append(tag).append('>');
  }

  private static Map<String, String> appendEntries(
      Map<String, String> entries, Object... namesAndValues) {
    Map<String, String> result = new LinkedHashMap<>(entries);
    for (int i = 0; i < namesAndValues.length; i += 2) {
      Object value = namesAndValues[i + 1];
      result.put(
          (String) namesAndValues[i],
          value instanceof Double length
              ? formatPixels(length)
              : LabelFormatter.sanitizeText(value.toString()));
    }
    return Collections.unmodifiableMap(result);
  }

  private static String escapeText(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }
}
