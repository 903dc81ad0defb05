package dev.cleat.kernels.internal.render;

import java.util.List;

/** The body of a view, which can be rendered as terminal text and as HTML. */
public interface Content {
  /** Returns the lines for a terminal, without the view's title. */
  List<String> renderText();

  /** Returns an HTML fragment that starts with {@code title}, unless that is empty. */
  XmlElement renderHtml(String title);
}
