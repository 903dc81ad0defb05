package dev.cleat.kernels.internal.render;

import dev.cleat.diagnose.Check;
import dev.cleat.diagnose.Finding;
import java.util.List;

/** The summary of a kernel check, followed by each finding with its source lines. */
public record CheckReport(Check check) implements Content {
  @Override
  public List<String> renderText() {
    return new PlainText(check.toString()).renderText();
  }

  @Override
  public XmlElement renderHtml(String title) {
    return Html.createContainer(title)
        .withChildren(XmlElement.of("div").withText(check.summary()))
        .withChildren(check.findings().stream().map(CheckReport::renderFinding).toList());
  }

  private static XmlElement renderFinding(Finding finding) {
    return new PlainText(finding.toString())
        .renderHtml("")
        .withStyle("border-left", "3px solid " + Palette.toCssColor(Palette.ALERT_RGB))
        .withStyle("margin", "0.6em 0", "padding-left", "0.8em");
  }
}
