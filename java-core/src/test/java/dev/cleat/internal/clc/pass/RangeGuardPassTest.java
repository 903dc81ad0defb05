package dev.cleat.internal.clc.pass;

import static dev.cleat.internal.clc.analysis.TestPrograms.flatten;
import static dev.cleat.internal.clc.analysis.TestPrograms.parse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.internal.clc.analysis.KernelFeatures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RangeGuardPassTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "kernel void k(global int* x) { x[get_local_id(0)] = 1; }",
        "kernel void k(local int* x) {}",
        "kernel void k() { __local int a[4]; }",
        "kernel void k() { barrier(0); }",
        "int a() { return get_group_id(0); } int b() { return a(); } kernel void k() { b(); }",
        "#define DEF(f) int f() { return get_local_id(0); }\nDEF(id)\nkernel void k() { id(); }",
        "#define CALL(a, b) a##b()\nint ab() { return get_local_id(0); } kernel void k() { CALL(a, b); }",
        "#define CAT(a, b) a##b\nkernel void k() { CAT(get_num, _groups)(0); }",
        "kernel void k() { get_local\\\n_id(0); }",
        "kernel void k() { get_sub_group_id(); }",
        "kernel void k() { __nvvm_read_ptx_sreg_tid_x(); }",
        "kernel void k() { asm(\"mov.u32 %0, %tid.x;\"); }",
      })
  void kernelThatMayDependOnItsGroupIsNotPadded(String source) {
    assertThat(RangeGuardPass.canPad(parse(source), "k")).isFalse();
    assertThat(KernelFeatures.mayUseWorkGroups(flatten(source), "")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "kernel void k(void) {}",
        "kernel void k(global int* x) { x[0] = get_global_size(0); /* barrier */ } // get_local_id",
        "kernel void other(local int* a) { barrier(0); } kernel void k() { printf(\"local\"); }",
        "#define LID get_local_id(0)\nkernel void other() { LID; } kernel void k() { int local_sum; }",
        "typedef struct { int a; } S; constant int T[] = {1}; kernel void k() { T[0]; }",
        "#define N get_global_size(0)\nkernel void k() { N; }",
        "#define CAT(a, b) a##b\nkernel void k() { CAT(get_global, _id)(0); }",
        "int size(void) { return get_global_size(0); } kernel void k() { size(); }",
      })
  void kernelThatUsesOnlyGlobalIdsIsPadded(String source) {
    assertThat(RangeGuardPass.canPad(parse(source), "k")).isTrue();
  }

  @Test
  void kernelThatUsesAProgramScopeVariableIsNotPadded() {
    String source = "global int n; kernel void k() { n++; } kernel void other() {}";
    assertThat(RangeGuardPass.canPad(parse(source), "k")).isFalse();
    assertThat(RangeGuardPass.canPad(parse(source), "other")).isTrue();
  }

  @Test
  void macrosFromOptionsAreScanned() {
    String source = "kernel void k() { ID; }";
    assertThat(KernelFeatures.mayUseWorkGroups(flatten(source), "-DID=get_local_id(0)")).isTrue();
    assertThat(KernelFeatures.mayUseWorkGroups(flatten(source), "-DID=get_global_id(0)")).isFalse();
  }

  @Test
  void helpersReceiveTheUnpaddedRangeAndOtherKernelsAreOmitted() {
    String source =
        """
        int size(void);
        int twice(int n) { return 2 * n; }
        int outer(void) { return twice(size()); }
        kernel void k(global int* x) { x[0] = outer(); }
        int size(void) { return get_global_size(0); }
        kernel void caller(global int* x) { k(x); }
        """;
    VariantSource variant =
        PassPipeline.createVariant(
            parse(source),
            "k",
            VariantSpec.ORIGINAL.withPadding(new VariantSpec.Padding(1, false)));
    assertThat(variant.hiddenParameters()).containsExactly(new HiddenParameter.RangeEnd());
    assertThat(variant.source().text())
        .contains("size(ulong4 cleat_end);", "twice(size(cleat_end))", "outer(cleat_end)")
        .doesNotContain("get_global_size", "caller");
  }
}
