package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/**
 * The accesses that are checked, and the arguments that the checks make possible. Each argument is
 * a slice of a larger buffer, so a missed check modifies only the test's own memory.
 */
class BoundsCheckTest extends DeviceTestBase {
  private static final int MARGIN = 1024;
  private static final int LENGTH = 8;

  /** Each case uses the index selector[1], which the host cannot see. */
  private static final String ACCESS_SOURCE =
      """
      typedef struct { int first; int second; } pair_t;
      void store(global int* target, int index) { target[index] = 1; }
      kernel void access(global const int* selector, global int* x, constant int* table,
                         local int* scratch) {
        local int tile[8];
        int stack[8];
        for (int j = 0; j < 8; j++) tile[j] = stack[j] = 0;
        int i = selector[1];
        switch (selector[0]) {
          case 0: x[i] = 1; break;
          case 1: x[0] = x[i]; break;
          case 2: x[0] = table[i]; break;
          case 3: scratch[i] = 1; break;
          case 4: tile[i] = 1; break;
          case 5: stack[i] = 1; break;
          case 6: { global int* p = x + 2; p += i; *(p - 2) = 1; } break;
          case 7: store(x + 1, i - 1); break;
          case 8: vstore4((int4)(1), 0, x + (i < 0 ? i : i - 3)); break;
          case 9: x[0] = vload4(0, x + (i < 0 ? i : i - 3)).w; break;
          case 10: atomic_inc(&x[i]); break;
          case 11: ((global pair_t*)x)[i >> 1].second = 1; break;
          case 12: {
            event_t copy = async_work_group_copy(x + (i < 0 ? i : i - 3), tile, 4, 0);
            wait_group_events(1, &copy);
          } break;
        }
        x[1] = tile[i & 7] + stack[i & 7];
      }
      """;

  /** The array that each case of {@link #ACCESS_SOURCE} accesses. */
  private static final List<String> ACCESSED_ARRAYS =
      List.of("x", "x", "table", "scratch", "tile", "stack", "x", "x", "x", "x", "x", "x", "x");

  private static final String FIRST_SOURCE =
      """
      kernel void first(global const int* x, constant int* bias, global int* y) {
        y[get_global_id(0)] = (x ? x[get_global_id(0)] : 7) + (bias ? bias[0] : 0);
      }
      """;

  @Test
  void workItemsKeepTheirOwnBranchesIfAnotherGroupReturnsBeforeABarrier() {
    Kernel kernel =
        cl.kernel(
            """
            kernel void branch(global int* x, global int* y, int skipped_group) {
              local int tile[4];
              int id = get_local_id(0), i = get_global_id(0);
              tile[id] = i + 1;
              if (get_group_id(0) == skipped_group) return;
              barrier(CLK_LOCAL_MEM_FENCE);
              if (id > 0) {
                x[i] = 2;
                if (id > 2) y[i] = tile[0];
              } else {
                y[i] = 9;
                x[i + 1] = 2;
              }
            }
            """);
    Buffer<int[]> y = cl.buffer(Type.INT, 8);
    kernel.run(Range.of(8).local(4), cl.buffer(Type.INT, 16), y, 1);
    assertThat(y.read()).containsExactly(9, 0, 0, 1, 0, 0, 0, 0);
  }

  @Test
  void wildIndicesTouchNoMemory() {
    assumeTrue(
        cl.device().kind() == Device.Kind.CPU || cl.device().nativeDevice.quirks.isRusticl(),
        "a missed check could make a GPU unusable");
    Kernel kernel =
        cl.kernel(
            """
            kernel void wild(global const long* indices, global int* x, global int* y) {
              long index = indices[get_global_id(0)];
              y[get_global_id(0)] = x[index];
              x[index] += 1;
              atomic_inc(&x[index]);
            }
            """);
    for (long index : new long[] {1L << 28, -1L << 28, 1L << 32, 1L << 45, -1L << 45}) {
      for (long[] indices : new long[][] {{index, 1}, {1, index}, {index, index}}) {
        Buffer<int[]> x = cl.buffer(new int[] {5, 7});
        Buffer<int[]> y = cl.buffer(new int[] {-1, -1});
        kernel.run(Range.of(2), cl.buffer(indices), x, y);
        assertThatThrownBy(cl::finish).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(x.read()).containsExactly(5, indices[0] == indices[1] ? 7 : 9);
        assertThat(y.read()).containsExactly(indices[0] == 1 ? 7 : 0, indices[1] == 1 ? 7 : 0);
      }
    }
  }

  @Test
  void everyKindOfAccessIsCheckedAtBothEndsOfItsArray() {
    Kernel kernel = cl.kernel(ACCESS_SOURCE);
    Buffer<int[]> parent = cl.buffer(Type.INT, MARGIN + LENGTH + MARGIN);
    Buffer<int[]> x = parent.slice(MARGIN, MARGIN + LENGTH);
    Buffer<int[]> table = cl.buffer(Type.INT, 2 * MARGIN).slice(MARGIN, MARGIN + LENGTH);
    Local scratch = Local.of(Type.INT, LENGTH);
    for (int kind = 0; kind < ACCESSED_ARRAYS.size(); kind++) {
      String array = ACCESSED_ARRAYS.get(kind);
      for (int index : new int[] {LENGTH - 1, LENGTH, -2}) {
        Buffer<int[]> selector = cl.buffer(new int[] {kind, index});
        kernel.run(Range.of(1), selector, x, table, scratch);
        if (index == LENGTH - 1) {
          cl.finish();
        } else {
          assertThatThrownBy(cl::finish, "case %s with index %s", kind, index)
              .isInstanceOf(IndexOutOfBoundsException.class)
              .hasMessageContaining(
                  "work-item 0 accesses %s[%s], but %1$s has length 8", array, index);
        }
      }
    }
    assertThat(parent.slice(0, MARGIN).read()).containsOnly(0);
    assertThat(parent.slice(MARGIN + LENGTH, parent.length()).read()).containsOnly(0);
  }

  @Test
  void aRangeThatIsTooLargeThrowsFromTheLaunchCall() {
    Kernel saxpy = cl.kernel(Source.of(SAXPY_SOURCE, "saxpy.cl", 1));
    Buffer<float[]> x = cl.buffer(Type.FLOAT, 2048).fill(1);
    Buffer<float[]> parent = cl.buffer(Type.FLOAT, 2048);
    assertThatThrownBy(() -> saxpy.run(Range.of(1009), 2f, x, parent.slice(0, 1000)))
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessage("saxpy (saxpy.cl:3): work-item 1000 accesses y[1000], but y has length 1000.");
    assertThat(parent.slice(1000, 2048).read()).containsOnly(0f);
    saxpy.run(Range.of(1009), 1f, x, parent);
    assertThat(parent.get(1008)).isEqualTo(1f);
  }

  @Test
  void aFaultInFlattenedTextNamesTheOriginalFileAndLine() {
    String text = (String) Source.of(ADD_SOURCE, "add.cl", 40).info().get("text");
    Buffer<int[]> x = cl.buffer(Type.INT, 2).slice(0, 1);
    assertFault(() -> cl.kernel(text).run(Range.of(2), x, 1), "add (add.cl:40): work-item 1");
  }

  @Test
  void theBoundsOfSharedMemoryAreThoseOfItsSegment() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(4096, 4096);
      try (Buffer<int[]> x = cl.shared(Type.INT, memory.asSlice(0, 28))) {
        assertFault(() -> cl.kernel(ADD_SOURCE).run(Range.of(8), x, 1), "x[7], but x has length 7");
      }
      assertThat(memory.asSlice(28).mismatch(arena.allocate(4096 - 28))).isEqualTo(-1);
    }
  }

  @Test
  void anImageCoordinateWithoutASamplerIsChecked() {
    assumeTrue(cl.device().nativeDevice.maxImageWidth > 0, "no images");
    Kernel paint =
        cl.kernel(
            """
            kernel void paint(write_only image2d_t image, int row) {
              write_imagef(image, (int2)(0, row), (float4)(1));
            }
            """);
    Image2D<float[]> image = Image2D.create(cl, Image2D.Format.RGBA_FLOAT, 4, 3);
    paint.run(Range.of(1), image, 2);
    cl.finish();
    assertFault(() -> paint.run(Range.of(1), image, 3), "image has height 3");
  }

  @Test
  void printfOutputIsDeliveredBeforeTheFaultIsThrown() {
    StringBuilder output = new StringBuilder();
    cl.sendOutputTo(output::append);
    Kernel show = cl.kernel("kernel void show(global int* x) { printf(\"%d\", x[x[0]]); }");
    Buffer<int[]> x = cl.buffer(Type.INT, MARGIN).fill(5).slice(0, 2);
    assertThatThrownBy(() -> show.run(Range.of(1), x)).hasMessageContaining("x[5]");
    assertThat(output).hasToString("0");
  }

  @Test
  void aPointerTakesNullOrASliceAtAnyOffset() {
    Kernel first = cl.kernel(FIRST_SOURCE);
    Buffer<int[]> values = cl.buffer(new int[] {10, 20, 30, 40, 50});
    Buffer<int[]> y = cl.buffer(Type.INT, 5);
    if (cl.device().nativeDevice.quirks.crashesOnNullArguments()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> first.run(Range.of(2), null, null, y))
          .withMessageContaining("cannot be null");
      first.run(Range.of(2), values.slice(1, 3), values.slice(4, 5), y.slice(3, 5));
      assertThat(y.read()).containsExactly(0, 0, 0, 70, 80);
      return;
    }
    first.run(Range.of(2), null, null, y);
    assertThat(y.read()).containsExactly(7, 7, 0, 0, 0);
    first.run(Range.of(2), values.slice(1, 3), values.slice(4, 5), y.slice(3, 5));
    assertThat(y.read()).containsExactly(7, 7, 0, 70, 80);
    first.run(Range.of(2), null, null, y.slice(1, 3));
    assertThat(y.read()).containsExactly(7, 7, 7, 70, 80);
    assertFault(() -> first.run(Range.of(2), null, null, y.slice(1, 2)), "y has length 1");
    assertFault(() -> first.run(Range.of(2), null, null, null), "y has length 0");
  }

  @Test
  void aSliceMustBeAlignedForTheTypesThatTheKernelAccesses() {
    Buffer<int[]> x = cl.buffer(Type.INT, 16).slice(1, 9);
    try (Program program =
        cl.program(
            """
            kernel void declared(global int4* x) { x[0] = 1; }
            kernel void cast(global int* x) { *(global int4*)x = 1; }
            """)) {
      for (String name : program.kernelNames()) {
        assertThatIllegalArgumentException()
            .isThrownBy(() -> program.kernel(name).run(Range.of(1), x))
            .withMessageContainingAll("multiple of 16 bytes", "starts at byte 4");
      }
    }
  }

  @Test
  void theSwitchSurvivesCopiesOfTheSourceAndAReload() {
    Source source = Source.of(ADD_SOURCE);
    assertThat(cl.kernel(source).isBoundsChecked()).isTrue();
    Kernel unchecked = cl.kernel(source.withBoundsChecks(false).options("")).reload();
    assertThat(unchecked.isBoundsChecked()).isFalse();
    assertThat(unchecked.info()).containsEntry("bounds-checked", false);
    Buffer<int[]> x = cl.buffer(Type.INT, 4);
    unchecked.run(Range.of(2), x.slice(1, 2), 1);
    assertThat(x.read()).containsExactly(0, 1, 1, 0);
  }

  @Test
  void aKernelThatCannotBeAnalyzedRunsAsWrittenWithOneWarning() {
    List<Diagnostic> warnings = new ArrayList<>();
    cl.sendWarningsTo(warnings::add);
    Kernel kernel = cl.kernel("kernel void k(global int* x) { x[0] += _Generic(0, default: 1); }");
    Buffer<int[]> x = cl.buffer(Type.INT, 2);
    kernel.run(Range.of(1), x);
    kernel.run(Range.of(1), x);
    assertThat(x.read()).containsExactly(2, 0);
    assertThat(kernel.isBoundsChecked()).isFalse();
    assertThat(warnings)
        .filteredOn(
            warning -> warning.message().startsWith("k runs without bounds checks, because"))
        .hasSize(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(Range.of(1), x.slice(1, 2)))
        .withMessageContaining("bytes on this device");
  }

  /** Asserts that the launch or the next wait throws. */
  private void assertFault(ThrowingCallable launch, String expectedText) {
    assertThatThrownBy(
            () -> {
              launch.call();
              cl.finish();
            })
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContaining(expectedText);
  }
}
