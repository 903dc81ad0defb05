package dev.cleat.internal.clc.pass.bounds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.analysis.TestPrograms;
import dev.cleat.internal.clc.ast.Printer;
import java.util.BitSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The shape of the generated code. CheckedExpressionTest runs it. */
class BoundsPassTest {
  private static final CheckSites TWO_POINTERS =
      findSites(
          """
          int load(global int* p) { return *p; }
          kernel void k(global int* x, global int* y, int i) {
            global int* row = y + i;
            row[1] = load(x);
          }
          """);

  @Test
  void onlyThePointersOfCheckedSitesCarryBounds() {
    assertThat(instrument(TWO_POINTERS, selectSite(0)))
        .contains("int load(__global int *p, cleat_bounds ", "*row = y + i;", "row[1] = ");
    assertThat(instrument(TWO_POINTERS, selectSite(1)))
        .contains("int load(__global int *p) {", "return *p;", "load(x)")
        .doesNotContain("*row = y + i;");
  }

  @Test
  void aVariantWithoutChecksHasNoState() {
    assertThat(instrument(TWO_POINTERS, new BitSet())).doesNotContain(SupportCode.STATE);
  }

  @Test
  void aSiteAccessesOnlyTheParametersThatFlowIntoIt() {
    assertThat(BoundsPass.findAccessedParameters(TWO_POINTERS, selectSite(0)).stream())
        .containsExactly(0);
    assertThat(BoundsPass.findAccessedParameters(TWO_POINTERS, selectSite(1)).stream())
        .containsExactly(1);
  }

  @Test
  void theOutputIsLinearInTheNestingDepth() {
    assertThat(instrumentNested(200).length()).isLessThan(instrumentNested(100).length() * 21 / 10);
  }

  @Test
  void theWordsOfManyArgumentsFillSeveralVectors() {
    String parameters =
        IntStream.range(0, 9).mapToObj(i -> "global int* x" + i).collect(Collectors.joining(", "));
    CheckSites sites = findSites("kernel void k(" + parameters + ") {}");
    assertThat(new CheckParameters(sites.getKernel(), false).getVectorLengths())
        .containsExactly(16);
    assertThat(new CheckParameters(sites.getKernel(), true).getVectorLengths())
        .containsExactly(16, 4);
  }

  private static String instrumentNested(int depth) {
    String expression = "x[0] /= (i ? x : x + 1)[".repeat(depth) + "i" + "]".repeat(depth);
    CheckSites sites = findSites("kernel void k(global int* x, int i) { " + expression + "; }");
    return instrument(sites, sites.selectAll());
  }

  private static CheckSites findSites(String source) {
    return CheckSites.find(TestPrograms.parse(source).unit(), "k");
  }

  private static BitSet selectSite(int index) {
    return BitSet.valueOf(new long[] {1L << index});
  }

  /** Returns the text of the functions, without the header. */
  private static String instrument(CheckSites sites, BitSet checked) {
    CheckParameters parameters = new CheckParameters(sites.getKernel(), false);
    return BoundsPass.apply(sites, checked, parameters, false).getFunctions().stream()
        .map(Printer::print)
        .collect(Collectors.joining("\n"));
  }
}
