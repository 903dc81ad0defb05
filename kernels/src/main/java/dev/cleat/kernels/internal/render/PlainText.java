package dev.cleat.kernels.internal.render;

import java.util.List;

/** Preformatted text, whose line breaks and spaces are preserved. */
public record PlainText(String text) implements Content {
  @Override
  public List<String> renderText() {
    return LabelFormatter.sanitizeText(text).lines().toList();
  }

  @Override
  public XmlElement renderHtml(String title) {
    return Html.createContainer(title)
        .withChildren(
            XmlElement.of("div")
                .withStyle("font-family", "monospace", "white-space", "pre-wrap")
                .withText(text));
  }
}
