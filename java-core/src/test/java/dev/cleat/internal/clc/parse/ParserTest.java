package dev.cleat.internal.clc.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.CallGraph;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Printer;
import dev.cleat.internal.clc.ast.Rewriter;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Templates;
import dev.cleat.internal.clc.ast.TranslationUnit;
import dev.cleat.internal.clc.preprocess.Preprocessor;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParserTest {
  /** Uses every kind of node, and is also the seed of {@link ParserFuzzTest}. */
  static final String SAMPLE =
      """
      #pragma OPENCL EXTENSION cl_khr_fp64 : enable
      #define SQUARE(x) ((x) * (x))
      #if defined(SQUARE) && 2 > 1
      typedef struct { float x, y[3]; union { int i; float f; }; } Point;
      #endif
      enum Mode { FIRST, SECOND = 5 };
      constant int table[] = {1, 2, [7] = 3};
      int __attribute__((overloadable)) pick(int a) { return -(-a) ?: sizeof(Point); }
      float __attribute__((overloadable)) pick(float a);
      kernel void run(global Point* restrict p, read_only image2d_t image, const unsigned n) {
        local float tile[4][SQUARE(2)];
        struct { int a; } v = {.a = 1}, w;
        #pragma unroll 2
        for (int i = 0, j = 1; i < n; i++, j <<= 1)
          if (i) p[i].y[j] += pick(1) * pick(2.0f); else if (j) continue; else ;
        float4 q = (float4)(1, (float2)(2), 3).wzyx + (float4) M_PI_F;
        __typeof__(q.lo) h = ({ int t = SECOND; q.s01 * t; });
        switch (n) { case 1 ... 3: case 4: break; default: goto end; }
        do p->i = (int) 0[table]; while (0);
        while (n) printf("a" "b\\n", 'c', ((union { int i; float f; }) {.f = 1}).i);
        end: return;
      }
      """;

  static TranslationUnit parse(String text) {
    return Parser.parse(Preprocessor.expand(text), 64);
  }

  @Test
  void printedTextParsesToTheSameProgram() {
    TranslationUnit unit = parse(SAMPLE);
    assertThat(findUnsupportedReason(unit, "run")).isEmpty();
    String printed = Printer.print(unit);
    assertThat(Printer.print(parse(printed)).replaceAll("#line.*|\\s", ""))
        .isEqualTo(printed.replaceAll("#line.*|\\s", ""));
  }

  @Test
  void printedStatementsKeepTheirLines() {
    TranslationUnit unit = parse(SAMPLE);
    assertThat(listCallLines(unit)).containsExactly(15, 15);
    assertThat(listCallLines(parse(Printer.print(unit)))).containsExactly(15, 15);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          (a + b) * (a - (b - a));            => (a + b) * (a - (b - a));
          ((a * b) + (a << (b + 1)));         => a * b + (a << b + 1);
          a = (b = -(-a));                    => a = b = - -a;
          (a ? b : a) ? (a, b) : (a = b);     => (a ? b : a) ? a, b : (a = b);
          (*p)++ + *(p++) + a[p];             => (*p)++ + *p++ + p[a];
          max((a, b), 0x1Fu);                 => max((a, b), 0x1Fu);
          (int2) a + (int2) -b;               => (int2)(a) + (int2)(-b);
          if (a) if (b) a++; else b++;        => if (a) { if (b) { a++; } else { b++; } }
          unsigned x, *y[2], (*z)[1 + 1];     => uint x; uint *y[2]; uint (*z)[1 + 1];
          int global* const q = p;            => __global int *const q = p;
          int x __attribute__((aligned(8)));  => __attribute__((aligned(8))) int x;
          for (int i, j;;) break;             => { int i; int j; for (; ; ) { break; } }
          typedef int a; a * b;               => typedef int a; a *b;
          int (f)(int); (f)((abs)(a));        => int f(int); f(abs(a));
          const n = 1;                        => const int n = 1;
          int printf(constant char*, ...);    => int printf(constant char*, ...);
          int uint; uint * b;                 => int uint; uint * b;
          """)
  void statementsArePrintedInNormalForm(String statements, String expected) {
    Declaration.Function kernel =
        parse("kernel void k(int a, int b, global int* p) {{" + statements + "}}").getKernel("k");
    assertThat(Printer.print(Nodes.findAll(kernel, Statement.Block.class).get(1)))
        .isEqualTo("{ " + expected + " }");
  }

  @Test
  void anIdentifierResolvesToTheInnermostDeclaration() {
    Declaration.Function kernel = parse("kernel void k(int x) { { int x; x; } x; }").getKernel("k");
    List<Declaration.Variable> variables = Nodes.findAll(kernel, Declaration.Variable.class);
    assertThat(Nodes.findAll(kernel, Expression.Identifier.class))
        .map(Expression.Identifier::symbol)
        .containsExactly(variables.get(1).symbol(), variables.get(0).symbol());
  }

  @Test
  void aLoopOwnsThePragmasAndAttributesBeforeIt() {
    TranslationUnit unit =
        parse(
            "kernel void k() { if (1)\n#pragma nounroll\n__attribute__((opencl_unroll_hint)) for (;;); }");
    assertThat(Nodes.findAll(unit.getKernel("k"), Statement.For.class).getFirst().hints())
        .containsExactly("#pragma nounroll", "__attribute__((opencl_unroll_hint))");
  }

  @Test
  void unsupportedCodeAffectsOnlyTheKernelsThatReachIt() {
    TranslationUnit unit =
        parse(
            """
            void assemble(void) { __asm__ volatile ("nop" : :); }
            void block(void) { int (^b)(void) = ^{ return 1; }; }
            vendor_t query(void) { return 0; }
            kernel void a() { assemble(); }
            kernel void b() { block(); }
            kernel void c() { query(); }
            kernel void d(global int* p) { *p = vendor_function(); }
            kernel void e(vendor_t v) {}
            """);
    assertThat(findUnsupportedReason(unit, "a")).contains("it contains inline assembly");
    assertThat(findUnsupportedReason(unit, "b")).get().asString().contains("block");
    assertThat(findUnsupportedReason(unit, "c")).get().asString().contains("vendor_t");
    assertThat(findUnsupportedReason(unit, "d")).isEmpty();
    assertThatThrownBy(() -> unit.getKernel("e")).isInstanceOf(UnsupportedSourceException.class);
    assertThat(Printer.print(unit))
        .contains("__asm__ volatile (\"nop\" : :);", "int (^b)(void) = ^{ return 1; };");
    assertThat(Printer.print(new CallGraph(unit).removeUnreachable(unit.getKernel("d").symbol())))
        .doesNotContain("vendor_t", "nop", "void a(");
  }

  @Test
  void theCallGraphListsCalleesBeforeCallers() {
    TranslationUnit unit =
        parse(
            "void f(void); void g(void) { f(); } void unused(void) {} void f(void) {} kernel void k() { g(); f(); }");
    assertThat(new CallGraph(unit).findReachable(unit.getKernel("k").symbol()))
        .map(Declaration.Function::name)
        .containsExactly("f", "g", "k");
  }

  @Test
  void aRewriterRebuildsOnlyTheAncestorsOfChangedNodes() {
    TranslationUnit unit = parse(SAMPLE);
    assertThat(new Rewriter() {}.rewriteUnit(unit)).isSameAs(unit);
    TranslationUnit original =
        parse("int f(void) { return 1; } kernel void k(global int* p) { (p + 1)[p[0]]++; }");
    TranslationUnit checked =
        new Rewriter() {
          @Override
          public Expression rewriteExpression(Expression expression) {
            Expression rewritten = super.rewriteExpression(expression);
            return rewritten
                    instanceof Expression.Subscript(var location, var type, var base, var index)
                ? Templates.createExpression(location, type, "$0[check($1, $2)]", base, index, type)
                : rewritten;
          }
        }.rewriteUnit(original);
    assertThat(checked.getFunctions().getFirst()).isSameAs(original.getFunctions().getFirst());
    assertThat(Printer.print(checked)).contains("((p + 1)[check((p[check(0, int)]), int)])++;");
  }

  private static Optional<String> findUnsupportedReason(TranslationUnit unit, String kernel) {
    return new CallGraph(unit)
        .findUnsupported(unit.getKernel(kernel).symbol())
        .map(Declaration.Unsupported::reason);
  }

  private static List<Integer> listCallLines(TranslationUnit unit) {
    return Nodes.findAll(unit.getKernel("run"), Expression.Call.class).stream()
        .map(call -> call.location().line())
        .toList();
  }
}
