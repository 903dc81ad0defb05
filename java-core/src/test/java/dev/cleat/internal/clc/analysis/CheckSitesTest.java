package dev.cleat.internal.clc.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.Printer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckSitesTest {
  private static final String PREFIX =
      """
      typedef struct { int a[4]; int tail[1]; } S;
      constant char* constant NAMES[] = {"a"};
      int external(global float* p);
      void synchronize(void) { barrier(CLK_LOCAL_MEM_FENCE); }
      kernel void k(global float* x, global S* s, global half* h, int i, image2d_t image) {
        local float tile[4][4]; float c; int4 v;
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          x[i] = *x;                             | WRITE x 1*1, READ x 1*1
          x[i]++;                                | READ_WRITE x 1*1
          c = tile[i][i];                        | READ tile < 4, READ tile[i] < 4
          s->a[i] = v[i];                        | WRITE s 1*1, WRITE s->a < 4, READ v < 4
          s->tail[i] = 0;                        | WRITE s->tail 1*1
          vstore3(vload8(i, x).xyz, i, x + 1);   | READ x 8*8, WRITE x + 1 3*3
          vloada_half3(i, h);                    | READ h 4*3
          sincos(c, x);                          | WRITE x 1*1
          async_work_group_copy(x, tile[0], i, 0); | WRITE x 1*1, READ tile[0] 1*1
          read_imagef(image, v.xy);              | ImageAccess
          v %= i; i = i / -1;                    | Division, Division
          while (i) i--;                         | Loop
          again: if (i--) goto again;            | Loop
          x = &x[i]; i = sizeof(x[i]);           | ''
          c = tile[3][0] / c; i /= 2;            | ''
          sincos(c, &c); prefetch(x, i);         | ''
          while (i--) synchronize();             | ''
          """)
  void findsTheOperationsThatCanFail(String statements, String expected) {
    CheckSites sites = findSites(statements);
    assertThat(
            sites.getSites().stream()
                .map(CheckSitesTest::describeSite)
                .collect(Collectors.joining(", ")))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          __asm__("nop");           | assembly
          vendor_load(x);           | unknown function vendor_load
          external(x);              | unknown function external
          i = NAMES[0][i];          | NAMES holds a pointer
          i = i / vendor_count();   | unknown type
          """)
  void rejectsAKernelThatCannotBeChecked(String statements, String reason) {
    assertThatThrownBy(() -> findSites(statements))
        .isInstanceOf(UnsupportedSourceException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void trustedFunctionsHaveNoSitesAndMayContainAssembly() {
    String source =
        """
        int lambda(global int* p, int i) { return p[i]; }
        kernel void k(global int* x) { __asm__("nop"); x[0] = lambda(x, 1); }
        """;
    CheckSites sites =
        CheckSites.find(TestPrograms.parse(source).unit(), "k", function -> !function.isKernel());
    assertThat(sites.getSites()).map(site -> site.function().name()).containsExactly("lambda");
  }

  @Test
  void theObjectsAreTheArgumentsAndTheVariablesWhoseAddressIsTaken() {
    assertThat(findSites("tile[i][i] = *&c + v[i];").getObjects())
        .map(MemoryObject::name)
        .containsExactly("x", "s", "h", "c");
  }

  private static CheckSites findSites(String statements) {
    return CheckSites.find(TestPrograms.parse(PREFIX + statements + "}").unit(), "k");
  }

  private static String describeSite(CheckSite site) {
    return switch (site) {
      case CheckSite.PointerAccess(_, _, _, var mode, var pointer, var extent) ->
          mode + " " + Printer.print(pointer) + " " + extent.offsetScale() + "*" + extent.width();
      case CheckSite.IndexAccess(_, _, var node, var mode, var length) ->
          mode + " " + Printer.print(node.base()) + " < " + length.orElseThrow();
      default -> site.getClass().getSimpleName();
    };
  }
}
