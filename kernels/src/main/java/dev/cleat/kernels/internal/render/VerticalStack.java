package dev.cleat.kernels.internal.render;

import java.util.List;
import java.util.stream.Stream;

/** Several contents, laid out from top to bottom with a gap between them. */
public record VerticalStack(List<Content> children) implements Content {
  @Override
  public List<String> renderText() {
    return children.stream()
        .flatMap(child -> Stream.concat(Stream.of(""), child.renderText().stream()))
        .skip(1)
        .toList();
  }

  @Override
  public XmlElement renderHtml(String title) {
    return Html.createContainer(title)
        .withChildren(
            children.stream()
                .map(child -> child.renderHtml("").withStyle("margin-bottom", "0.8em"))
                .toList());
  }
}
