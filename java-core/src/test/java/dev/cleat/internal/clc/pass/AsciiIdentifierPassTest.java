package dev.cleat.internal.clc.pass;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.internal.clc.FlattenedSource;
import org.junit.jupiter.api.Test;

class AsciiIdentifierPassTest {
  @Test
  void nonAsciiIdentifiersRoundTrip() {
    String text = "#define Maß int\nMaß α = 𝑥2;";
    assertThat(AsciiIdentifierPass.encode(text))
        .isEqualTo("#define Ma_U000000DF int\nMa_U000000DF _U000003B1 = _U0001D4652;");
    assertThat(AsciiIdentifierPass.decode(AsciiIdentifierPass.encode(text))).isEqualTo(text);
  }

  @Test
  void stringsCommentsAndNonLettersAreUnchanged() {
    String text = FlattenedSource.escapeToAscii("f(\"ö\", 'ö', a × b, “c”); // ö");
    assertThat(AsciiIdentifierPass.encode(text)).isEqualTo(text);
    assertThat(AsciiIdentifierPass.decode("MASK_U00000024 _U000FFFFF"))
        .isEqualTo("MASK_U00000024 _U000FFFFF");
  }
}
