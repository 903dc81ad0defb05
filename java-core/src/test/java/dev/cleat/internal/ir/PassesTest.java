package dev.cleat.internal.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Binary.Guarantee;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.IrFunction.FloatMode;
import dev.cleat.internal.ir.Statement.Assign;
import dev.cleat.internal.ir.Statement.Block;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Check;
import dev.cleat.internal.ir.Statement.Continue;
import dev.cleat.internal.ir.Statement.Return;
import dev.cleat.internal.ir.codegen.GeneratedKernel;
import dev.cleat.internal.ir.codegen.KernelGenerator;
import dev.cleat.internal.ir.pass.LiftedFunction;
import dev.cleat.internal.ir.pass.LiteralLifter;
import dev.cleat.internal.ir.pass.Passes;
import dev.cleat.internal.ir.pass.ProvenGoals;
import dev.cleat.internal.ir.pass.StructuralKey;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Checks the verifier, the passes, the limits and the shape of generated text, with no device. */
@Tag("driver-independent")
class PassesTest {
  private static final ElementLayout FLOATS = ElementLayout.of(ScalarType.FLOAT);
  private static final Constant ZERO = Constant.ofInt(0);

  private final IrBuilder builder = new IrBuilder("test");

  @Test
  void nodesRejectOperandsOfWrongTypes() {
    assertThatThrownBy(() -> builder.apply(BinaryOperator.ADD, ZERO, Constant.ofLong(1)))
        .hasMessage("ADD cannot have operands of types [INT, LONG].");
    assertThatThrownBy(() -> builder.apply(MathFunction.SQRT, ZERO))
        .hasMessage("SQRT cannot have operands of types [INT].");
  }

  @Test
  void verifierRejectsInvalidJumpsIdsSitesAndResults() {
    Check check = new Check(Constant.TRUE, 0, List.of());
    Variable variable = new Variable(0, ScalarType.INT);
    assertInvalid("a break is outside its label", new Break(0));
    assertInvalid("a continue is outside its loop", new Block(0, List.of(new Continue(0))));
    assertInvalid("two checks have the same site", check, check);
    assertInvalid("a return does not match", new Return(List.of(ZERO)));
    assertInvalid("an ID has two owners", new Block(0, List.of(new Assign(variable, ZERO))));
    assertInvalid(
        "a parameter is undeclared", new Assign(variable, new ScalarParameter(1, ScalarType.INT)));
  }

  @Test
  void namesAndFloatLiteralsChangeNeitherKeyNorText() {
    LiftedFunction first = LiteralLifter.lift(Passes.optimize(buildScale("x", 2, 2).function()));
    LiftedFunction second =
        LiteralLifter.lift(Passes.optimize(buildScale("y", 1, 0.3f).function()));

    assertThat(StructuralKey.of(first.function())).isEqualTo(StructuralKey.of(second.function()));
    assertThat(formatSource(first.function())).isEqualTo(formatSource(second.function()));
    assertThat(second.literals()).containsExactly(Constant.ofFloat(1), Constant.ofFloat(0.3f));
  }

  @Test
  void keysAreEqualExactlyIfFunctionsAre() {
    Map<StructuralKey, IrFunction> functionsByKey = new HashMap<>();
    for (int seed = 0; seed < 200; seed++) {
      IrFunction function = new RandomFunction(seed).getFunction();
      StructuralKey key = StructuralKey.of(function);
      assertThat(StructuralKey.of(new RandomFunction(seed).getFunction())).isEqualTo(key);
      assertThat(functionsByKey.computeIfAbsent(key, _ -> function)).isEqualTo(function);
    }
  }

  @Test
  void readableSourceHasNamesAndLocations() {
    IrUnit unit = buildScale("my values*/", 2, 3);

    assertThat(KernelGenerator.formatReadable(Passes.optimize(unit.function()), unit.debugInfo()))
        .contains("global float* my_values___", "// Throws at Scale.java:7.");
  }

  @Test
  void provenLoopIsPlainC() {
    IrFunction function = Passes.optimize(buildScale("x", 2, 3).function());
    IdentityHashMap<Binary, Guarantee> guarantees = new IdentityHashMap<>();
    Trees.forEachExpression(
        function.body(),
        expression -> {
          if (expression instanceof Binary binary && binary.type().isInteger()) {
            guarantees.put(binary, Guarantee.NO_OVERFLOW);
          }
        });

    assertThat(formatSource(function))
        .contains("fault[0] = 1;")
        .containsPattern("\\(uint\\)v\\d \\+ 1u");
    assertThat(formatSource(new ProvenGoals(Set.of(0), Set.of(), guarantees).applyTo(function)))
        .contains(
            """
            #pragma OPENCL FP_CONTRACT OFF
            kernel void test(global float* a3, int p2) {
              int v0 = 0;
              float v4 = 0;
              v0 = 0;
              for (; v0 < p2; v0 = v0 + 1) {
                v4 = a3[v0];
                a3[v0] = (v4 * 2.0f) + 3.0f;
              }
            }
            """);
  }

  @Test
  void mathOnWidenedFloatsNeedsNoDouble() {
    Array array = builder.addArrayParameter(Array.Space.GLOBAL, FLOATS, null);
    Expression wide = builder.cast(ScalarType.DOUBLE, builder.load(array, ZERO, 0));
    Expression root = builder.cast(ScalarType.FLOAT, builder.apply(MathFunction.SQRT, wide));
    Expression square = builder.apply(MathFunction.POW, wide, Constant.ofDouble(2));
    builder.store(
        array,
        ZERO,
        0,
        builder.apply(BinaryOperator.ADD, root, builder.cast(ScalarType.FLOAT, square)));
    GeneratedKernel kernel = RecordingStrategy.generateKernel(builder.build(List.of()).function());

    assertThat(kernel.source()).doesNotContain("double", "pow");
    assertThat(kernel.needsCorrectRounding()).isTrue();
  }

  @Test
  void longAndDeepFunctionsDoNotOverflowTheStack() {
    Array array = builder.addArrayParameter(Array.Space.GLOBAL, FLOATS, null);
    emitNested(
        IrFunction.MAX_NESTING_DEPTH,
        array,
        () -> {
          Expression value = builder.load(array, ZERO, 0);
          for (int step = 0; step < 20_000; step++) {
            value = builder.apply(MathFunction.SIN, value);
          }
          builder.store(array, ZERO, 0, value);
        });
    IrFunction function = builder.build(List.of()).function();

    assertThat(StructuralKey.of(function).encoding()).isNotEmpty();
    assertThat(formatSource(function).split("sin\\(", -1)).hasSize(20_001);
  }

  @Test
  void excessiveNestingAndInliningAreRejected() {
    Array array = builder.addArrayParameter(Array.Space.GLOBAL, FLOATS, null);
    assertThatThrownBy(() -> emitNested(100_000, array, () -> {}))
        .isInstanceOf(IrLimitException.class)
        .hasMessageContaining("at most 200 deep");
    assertThatThrownBy(() -> buildCallTree(60, 2))
        .isInstanceOf(IrLimitException.class)
        .hasMessageContaining("at most 200000 operations");
    assertThatThrownBy(() -> Passes.optimize(buildCallTree(20_000, 1).function()))
        .isInstanceOf(IrLimitException.class)
        .hasMessageContaining("at most 200 deep");
  }

  private void emitNested(int depth, Array array, Runnable innermost) {
    if (depth == 0) {
      innermost.run();
    } else {
      Expression value = builder.load(array, Constant.ofInt(depth), 0);
      builder.emitIf(
          builder.apply(MathFunction.IS_NAN, value), () -> emitNested(depth - 1, array, innermost));
    }
  }

  private static IrUnit buildCallTree(int depth, int callCount) {
    IrUnit unit = new IrBuilder("leaf").build(List.of());
    for (int level = 0; level < depth; level++) {
      IrBuilder caller = new IrBuilder("caller");
      for (int call = 0; call < callCount; call++) {
        assertThat(caller.call(unit, List.of())).isEmpty();
      }
      unit = caller.build(List.of());
    }
    return unit;
  }

  private static IrUnit buildScale(String arrayName, float factor, float term) {
    IrBuilder scale = new IrBuilder("scale");
    Array array = scale.addArrayParameter(Array.Space.GLOBAL, FLOATS, arrayName);
    scale.emitCountedLoop(
        ZERO,
        scale.addParameter(ScalarType.INT, "count"),
        index -> {
          scale.checkIndex(array, index, CheckSite.ofIndex("Scale.java:7", arrayName));
          Expression product =
              scale.apply(
                  BinaryOperator.MULTIPLY, scale.load(array, index, 0), Constant.ofFloat(factor));
          scale.store(
              array, index, 0, scale.apply(BinaryOperator.ADD, product, Constant.ofFloat(term)));
        });
    return scale.build(List.of());
  }

  private static String formatSource(IrFunction function) {
    return RecordingStrategy.generateKernel(function).source();
  }

  private static void assertInvalid(String problem, Statement... body) {
    IrFunction function = new IrFunction(List.of(), List.of(), List.of(body), 2, FloatMode.STRICT);
    assertThatThrownBy(() -> Verifier.verify(function)).hasMessageContaining(problem);
  }
}
