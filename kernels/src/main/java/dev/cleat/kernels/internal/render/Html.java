package dev.cleat.kernels.internal.render;

/** The HTML that surrounds a view's content. */
public final class Html {
  private Html() {}

  /**
   * Creates a view's root element, which starts with {@code title} unless that is empty. Its CSS
   * classes stop a notebook's MathJax from interpreting the text as formulas.
   */
  static XmlElement createContainer(String title) {
    XmlElement container =
        XmlElement.of("div", "class", "cleat-view tex2jax_ignore mathjax_ignore");
    return title.isEmpty()
        ? container
        : container.withChildren(
            XmlElement.of("div").withStyle("font-weight", "bold").withText(title));
  }

  /** Returns a standalone HTML document that shows {@code content}. */
  public static String renderDocument(String title, Content content) {
    XmlElement head =
        XmlElement.of("head")
            .withChildren(
                XmlElement.of("meta", "charset", "utf-8"),
                XmlElement.of("meta", "name", "color-scheme", "content", "light dark"),
                XmlElement.of("title").withText(title.isEmpty() ? "Cleat" : title));
    XmlElement body =
        XmlElement.of("body")
            .withStyle("font-family", "sans-serif")
            .withChildren(content.renderHtml(title));
    return "<!DOCTYPE html>\n" + XmlElement.of("html").withChildren(head, body) + "\n";
  }
}
