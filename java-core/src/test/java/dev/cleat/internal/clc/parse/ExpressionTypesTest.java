package dev.cleat.internal.clc.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.ConstantEvaluator;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.TypePrinter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The expected types and values are those of Clang. */
@SuppressWarnings("InlineFormatString") // The program reads better as a named text block.
class ExpressionTypesTest {
  private static final String PROGRAM =
      """
      typedef struct { char c; float3 v; short s[3]; } Padded;
      typedef struct __attribute__((packed)) { char c; int i; } Packed;
      typedef int Aligned __attribute__((aligned(16)));
      typedef struct { char c; Aligned a; union { char bytes[5]; int word; }; } Nested;
      typedef struct { global int* p; } WithPointer;
      typedef float Wide __attribute__((ext_vector_type(8)));
      enum Positive { ZERO, SIX = 6, SEVEN } ;
      enum Negative { MINUS_ONE = -1 };
      constant char text[] = "a\\n\\x41" "b";
      constant int rows[][2] = {{1, 2}, [4] = {3}};
      constant int elided[][2] = {1, 2, 3};
      int __attribute__((overloadable)) f(int a);
      long __attribute__((overloadable)) f(long a);
      char __attribute__((overloadable)) f(global int* p);
      short __attribute__((overloadable)) f(local int* p);
      Packed __attribute__((overloadable)) min(Packed a, Packed b);
      kernel void k(global int* g, local int* l, const global Padded* s, read_only image3d_t image) {
        char c; uchar b; uint u; long n; float x; double2 d; float4 v; uchar16 bytes; Wide wide;
        enum Positive positive; enum Negative negative; Packed packed; global atomic_uint* counter;
        const char limit = 3 * 100;
        %s;
      }
      """;

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          c + b => int
          u + c => uint
          u + n => long
          n * x => float
          c << n => int
          bytes << 1 => uchar16
          2 * v => float4
          d < d => long2
          !v => int4
          c += n => char
          (c, x) => float
          c ? b : x => float
          v > 0 ? x : x => float4
          c ? NULL : g => __global int *
          1 + l => __local int *
          g - g => long
          2147483648 => long
          0x80000000 => uint
          1e3 => double
          0x1p3f => float
          'a' => int
          positive + 1 => uint
          negative + 1 => int
          SIX => int
          v.zyx => float3
          bytes.even.hi => uchar4
          wide.s7 => float
          v[1] => float
          &s->v => __global const float3 *
          s[1].s + 1 => __global const short *
          rows + 1 => __constant int (*)[2]
          ({ c; x; }) => float
          f(c) => int
          f(n) => long
          f(g) => char
          f(l) => short
          min(packed, packed).c => char
          min(b, b) => uchar
          get_global_id(0) => ulong
          abs(c) => uchar
          mul24(c, c) => int
          upsample(c, b) => short
          step(x, v) => float4
          dot(d, d) => double
          isnan(d) => long2
          shuffle(v, (uint2)(0)) => float2
          convert_uchar4_sat_rte(v) => uchar4
          as_float(u) => float
          vload8(0, g) => int8
          vload_half2(0, 0) => float2
          atomic_inc(l) => int
          atomic_load(counter) => uint
          get_image_dim(image) => int4
          M_PI_F => float
          ULONG_MAX => ulong
          CLK_LOCAL_MEM_FENCE => int
          """)
  void anExpressionHasItsType(String expression, String expectedType) {
    assertThat(TypePrinter.print(parseExpression(expression).type(), "")).isEqualTo(expectedType);
  }

  @ParameterizedTest
  @ValueSource(strings = {"vendor_function(c)", "VENDOR_MACRO + 1", "(long long) n"})
  void onlyTheDriverKnowsSomeTypes(String expression) {
    assertThat(parseExpression(expression).type()).isEqualTo(CType.UNKNOWN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          -7 / 2 * 10 + -7 % 2 => -31
          -1 < 1u => 0
          -1L < 1u => 1
          1 << 33 => 2
          UINT_MAX + 2 => 1
          ULONG_MAX / 2 == LONG_MAX => 1
          INT_MIN => -2147483648
          0 ? 1u : -1 => 4294967295
          (bool) 256 => 1
          0 && 1 / 0 => 0
          '\\377' => -1
          SEVEN => 7
          limit => 44
          sizeof(Padded) => 48
          sizeof packed => 5
          sizeof(Nested) => 32
          _Alignof(Nested) => 16
          sizeof text => 5
          sizeof rows => 40
          vec_step(char3) => 4
          """)
  void aConstantExpressionHasItsValue(String expression, long expected) {
    assertThat(ConstantEvaluator.evaluate(parseExpression(expression))).hasValue(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "c",
        "1 / 0",
        "(c++, 1)",
        "sizeof(WithPointer)",
        "sizeof elided",
        "CLK_LOCAL_MEM_FENCE"
      })
  void otherExpressionsHaveNoValue(String expression) {
    assertThat(ConstantEvaluator.evaluate(parseExpression(expression))).isEmpty();
  }

  private static Expression parseExpression(String text) {
    Declaration.Function kernel = ParserTest.parse(PROGRAM.formatted(text)).getKernel("k");
    return Nodes.findAll(kernel, Statement.ExpressionStatement.class).getFirst().expression();
  }
}
