package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BoolTest extends DeviceTestBase {
  record Node(int id, boolean isLeaf, int keyCount) {}

  record ByteNode(int id, @As("uchar") byte isLeaf, int keyCount) {}

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Options(boolean negate, @As(length = 2) boolean[] enabled) {}

  @Test
  void booleansRoundTripThroughBuffersAndFiles(@TempDir Path directory) throws IOException {
    Random random = new Random(1);
    boolean[] flags = new boolean[3_000_001];
    byte[] bytes = new byte[flags.length];
    for (int i = 0; i < flags.length; i++) {
      bytes[i] = (byte) random.nextInt(2);
      flags[i] = bytes[i] == 1;
    }
    Buffer<boolean[]> mask = cl.buffer(flags);
    assertThat(Arrays.mismatch(mask.read(), flags)).isEqualTo(-1);
    Path file = directory.resolve("mask.bin");
    mask.save(file);
    assertThat(Arrays.mismatch(Files.readAllBytes(file), bytes)).isEqualTo(-1);
    assertThat(Arrays.mismatch(cl.load(Type.BOOL, file).read(), flags)).isEqualTo(-1);
  }

  @Test
  void anyNonZeroByteReadsAsTrue() {
    Buffer<boolean[]> mask = cl.buffer(new byte[] {0, 1, 2, -128}).reinterpret(Type.BOOL);
    assertThat(mask.read()).containsExactly(false, true, true, true);
    assertThat(mask.get(2)).isSameAs(true);
    assertThat(mask).hasToString("bool[4] [false true true true]");
  }

  @Test
  void singleElementsAreBooleans() {
    Buffer<boolean[]> mask = cl.buffer(Type.BOOL, 4).fill(true).set(0, false);
    try (MappedView<boolean[]> view = mask.map()) {
      view.set(1, false);
      view.write(2, Type.BOOL.toArray(List.of(false)));
      assertThat(view.get(3)).isEqualTo(true);
      assertThat(view.read(1, 4)).containsExactly(false, false, true);
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mask.fill(0))
        .withMessage("An element of bool[4] needs true or false, but got 0.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Type.BOOL.vector(4))
        .withMessageContaining("no bool vectors");
  }

  @Test
  void buffersAndStructFieldsBindToBoolAndUchar() {
    Program program =
        cl.program(
            Type.struct(Options.class).declaration()
                + """
                typedef bool flag_t;
                typedef struct { int id; bool is_leaf; int key_count; } Node;
                kernel void negate(global const bool* a, global uchar* b, global flag_t* c) {
                  size_t i = get_global_id(0);
                  b[i] = a[i] ? 0 : 200;
                  c[i] = !a[i];
                }
                kernel void visit(global Node* node, Options options, global int* count) {
                  *count = node->is_leaf && options.enabled[1] ? node->key_count : -1;
                  node->is_leaf ^= options.negate;
                }
                """);
    Kernel negate = program.kernel("negate");
    Buffer<boolean[]> a = cl.buffer(new boolean[] {true, false});
    Buffer<boolean[]> b = cl.buffer(Type.BOOL, 2);
    Buffer<boolean[]> c = cl.buffer(Type.BOOL, 2);
    negate.run(Range.of(2), a, b, c);
    assertThat(b.read()).containsExactly(false, true);
    assertThat(c.read()).containsExactly(false, true);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> negate.run(Range.of(2), cl.buffer(Type.INT, 2), b, c))
        .withMessageContaining("needs a bool buffer, but got int[2]");

    Options options = new Options(true, new boolean[] {false, true});
    Buffer<int[]> count = cl.buffer(Type.INT, 1);
    Buffer<Node[]> node = cl.buffer(Type.struct(Node.class), new Node[] {new Node(1, true, 5)});
    program.kernel("visit").run(Range.of(1), node, options, count);
    assertThat(count.read()).containsExactly(5);
    assertThat(node.read()).containsExactly(new Node(1, false, 5));
    ByteNode[] byteNodes = {new ByteNode(1, (byte) 1, 7)};
    program
        .kernel("visit")
        .run(Range.of(1), cl.buffer(Type.struct(ByteNode.class), byteNodes), options, count);
    assertThat(count.read()).containsExactly(7);
  }

  @Test
  void recordsWithBooleanComponentsRoundTrip() {
    Node[] nodes = new Node[5000];
    Arrays.setAll(nodes, i -> new Node(i, i % 3 == 0, -i));
    assertThat(cl.buffer(Type.struct(Node.class), nodes).read()).isEqualTo(nodes);
    Options[] options = {new Options(true, new boolean[] {false, true})};
    assertThat(cl.buffer(Type.struct(Options.class), options))
        .hasToString("Options[1] [Options[negate=true, enabled=[false, true]]]");
  }
}
