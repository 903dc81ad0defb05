package dev.cleat.view;

import dev.cleat.kernels.internal.render.XmlElement;
import java.util.List;
import java.util.Map;

/**
 * An immutable HTML element, for tools that need a view as a tree. Its strings are unescaped text,
 * which {@link #toString} escapes.
 *
 * @see View#element
 */
public final class Element {
  private final XmlElement delegate;
  private final List<Object> children;

  Element(XmlElement delegate) {
    this.delegate = delegate;
    children =
        delegate.children().stream()
            .map(child -> child instanceof XmlElement element ? new Element(element) : child)
            .toList();
  }

  /** {@return the tag name, such as {@code "table"}} */
  public String tag() {
    return delegate.tag();
  }

  /** {@return an unmodifiable map of all attributes except {@code style}, in document order} */
  public Map<String, String> attributes() {
    return delegate.attributes();
  }

  /** {@return an unmodifiable map of the CSS properties in the {@code style} attribute} */
  public Map<String, String> style() {
    return delegate.style();
  }

  /** {@return an unmodifiable list of the child nodes, each an {@code Element} or a string} */
  public List<Object> children() {
    return children;
  }

  /** {@return the markup of this element and its descendants} */
  @Override
  public String toString() {
    return delegate.toString();
  }
}
