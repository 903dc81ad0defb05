package dev.cleat.internal.clc.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.IncludeExpander;
import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.clc.SourceFile;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Printer;
import dev.cleat.internal.clc.ast.Rewriter;
import dev.cleat.internal.clc.ast.TranslationUnit;
import dev.cleat.internal.clc.preprocess.MacroProbe;
import dev.cleat.internal.clc.preprocess.Preprocessor;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks that no source overflows the stack, throws an unexpected exception or takes superlinear
 * work.
 */
class ParserFuzzTest {
  private static final int MUTANT_COUNT = Integer.getInteger("cleat.fuzz.count", 400);
  private static final int GROWTH_FACTOR = 4;

  /** Linear work grows by {@link #GROWTH_FACTOR}, and quadratic work by its square. */
  private static final double MAX_WORK_GROWTH = 2 * GROWTH_FACTOR;

  /**
   * A source of the form {@code prefix open... core close... suffix}. A {@code @} is the
   * repetition's index.
   */
  record SourcePattern(String prefix, String open, String core, String close, String suffix) {
    static SourcePattern inBody(String open, String core, String close) {
      return new SourcePattern(
          "struct S { struct S* p; int a[1]; }; int f(int a); kernel void k(int a, global int* p, struct S* s, int2 v) {",
          open,
          core,
          close,
          ";}");
    }

    String createSource(int count) {
      String opens =
          IntStream.range(0, count)
              .mapToObj(i -> open.replace("@", "" + i))
              .collect(Collectors.joining());
      return prefix + opens + core + close.repeat(count) + suffix;
    }
  }

  /** The token reads of the parser, and the bytes that all stages allocate. */
  private record Work(long readCount, long allocatedBytes) {}

  static List<SourcePattern> listPatterns() {
    return List.of(
        SourcePattern.inBody("a + ", "1", ""),
        SourcePattern.inBody("a, ", "1", ""),
        SourcePattern.inBody("a = ", "1", ""),
        SourcePattern.inBody("a ? 1 : ", "1", ""),
        SourcePattern.inBody("(", "1", " + a + a)"),
        SourcePattern.inBody("- ", "1", ""),
        SourcePattern.inBody("(int2) ", "1", ""),
        SourcePattern.inBody("(int2)(", "1", ", 1).x"),
        SourcePattern.inBody("sizeof ", "1", ""),
        SourcePattern.inBody("sizeof(int[", "1", "])"),
        SourcePattern.inBody("__typeof__(", "int", ")"),
        SourcePattern.inBody("f(", "1", ")"),
        SourcePattern.inBody("p[", "1", "]"),
        SourcePattern.inBody("", "s", "->p"),
        SourcePattern.inBody("", "v", ".yx"),
        SourcePattern.inBody("({", "1", ";})"),
        SourcePattern.inBody("{ int a@ = a;", "", "}"),
        SourcePattern.inBody("if (a) a++; else ", "", ""),
        SourcePattern.inBody("for (int i, j;;) ", "", ""),
        SourcePattern.inBody("label@: ", "", ""),
        SourcePattern.inBody("_Pragma(\"unroll\") a++; ", "", ""),
        SourcePattern.inBody("struct { ", "int a;", "};"),
        new SourcePattern("int ", "*", "a", "", ";"),
        new SourcePattern("int ", "(", "a", ")", ";"),
        new SourcePattern("int a", "[1]", "", "", ";"),
        new SourcePattern("int a[] = ", "{", "1", "}", ";"),
        new SourcePattern("int ", "__attribute__((unused)) ", "a", ", a", ";"),
        new SourcePattern("", "void f(", "int", ")", ";"),
        new SourcePattern("", "unknown f@(int a) { return 1; }\n", "", "", ""),
        new SourcePattern(
            "", "int __attribute__((overloadable)) f(struct S@* a) { return f(a); }\n", "", "", ""),
        new SourcePattern("", "#if 1\n#define M@ \"a\"\n", "", "#endif\n", ""),
        new SourcePattern("#if ", "(", "1", ")", "\n#endif\n"),
        new SourcePattern("#define M(x) x\n", "M(", "1", ")", ""));
  }

  @ParameterizedTest
  @MethodSource("listPatterns")
  void workIsLinearInTheSource(SourcePattern shape) {
    int count = 200;
    Work small = measureWork(shape.createSource(count));
    Work large = measureWork(shape.createSource(GROWTH_FACTOR * count));
    assertThat((double) large.readCount()).isLessThanOrEqualTo(MAX_WORK_GROWTH * small.readCount());
    assertThat((double) large.allocatedBytes())
        .isLessThan(MAX_WORK_GROWTH * small.allocatedBytes());
  }

  @ParameterizedTest
  @MethodSource("listPatterns")
  void nestingBeyondTheLimitDoesNotOverflowTheStack(SourcePattern shape) {
    assertThatCode(() -> listRejections(shape.createSource(LargeStack.MAX_DEPTH + 1)))
        .doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(strings = {"a + ", "a = ", "a ? 1 : ", "- ", "if (a) a++; else "})
  void chainsAreSupportedUpToTheDepthLimit(String link) {
    SourcePattern shape = SourcePattern.inBody(link, "1", "");
    assertThat(listRejections(shape.createSource(LargeStack.MAX_DEPTH - 10))).isEmpty();
    assertThat(listRejections(shape.createSource(LargeStack.MAX_DEPTH)))
        .singleElement()
        .asString()
        .contains("nesting depth");
  }

  @Test
  void aMutatedSourceIsParsedOrReportedAsUnsupported() {
    List<String> tokens = List.of(ParserTest.SAMPLE.split("(?<=\\W)|(?=\\W)", -1));
    Random random = new Random(1);
    int acceptedCount = 0;
    for (int i = 0; i < MUTANT_COUNT; i++) {
      String mutant = mutateTokens(tokens, random);
      try {
        acceptedCount += listRejections(mutant).isEmpty() ? 1 : 0;
      } catch (RuntimeException e) {
        throw new AssertionError(mutant, e);
      }
    }
    assertThat(acceptedCount).isBetween(1, MUTANT_COUNT - 1);
  }

  /**
   * Deletes, inserts or replaces a few tokens. Most brackets stay, so that the parser is reached.
   */
  private static String mutateTokens(List<String> tokens, Random random) {
    List<String> mutant = new ArrayList<>(tokens);
    for (int remaining = 1 + random.nextInt(4); remaining > 0; ) {
      int index = random.nextInt(mutant.size());
      String other = tokens.get(random.nextInt(tokens.size()));
      if ((mutant.get(index) + other).matches("[^(){}\\[\\]]*") || random.nextInt(10) == 0) {
        mutant.set(index, List.of("", other, other + mutant.get(index)).get(random.nextInt(3)));
        remaining--;
      }
    }
    return String.join("", mutant);
  }

  /** Runs every stage on a source, and returns the reasons why parts of it are unsupported. */
  private static List<String> listRejections(String source) {
    try {
      return listRejections(ParserTest.parse(source));
    } catch (UnsupportedSourceException e) {
      return List.of(e.getReason());
    }
  }

  private static List<String> listRejections(TranslationUnit unit) {
    Printer.print(new Rewriter() {}.rewriteUnit(unit));
    return unit.declarations().stream()
        .flatMap(declaration -> Nodes.findAll(declaration, Declaration.Unsupported.class).stream())
        .map(Declaration.Unsupported::reason)
        .toList();
  }

  private static Work measureWork(String source) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    return LargeStack.call(() -> {
      long initialBytes = threads.getCurrentThreadAllocatedBytes();
      long readCount;
      try {
        FlattenedSource program =
            IncludeExpander.flatten(
                List.of(SourceFile.of("k.cl", 1, source)), _ -> Optional.empty());
        Parser parser = new Parser(Preprocessor.expand(program, "", MacroProbe.NONE).text(), 64);
        listRejections(parser.parseUnit());
        readCount = parser.tokens.getReadCount();
      } catch (UnsupportedSourceException _) {
        readCount = 0;
      }
      return new Work(readCount, threads.getCurrentThreadAllocatedBytes() - initialBytes);
    });
  }
}
