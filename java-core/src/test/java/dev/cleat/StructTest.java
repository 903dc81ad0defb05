package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("ArrayRecordComponent")
class StructTest extends DeviceTestBase {
  record Tag(@As("uchar") byte kind, @As("uint") int id) {}

  record Body(
      byte flag,
      @As("float3") float[] position,
      Tag tag,
      @As(length = 3) short[] neighbors,
      long massKg,
      @As(length = 2) Tag[] extraTags) {}

  record Pair(int a, float b) {}

  private static final Type<Body[]> BODY = Type.struct(Body.class);

  private static Body createBody(int i) {
    Tag tag = new Tag((byte) -1, -i);
    return new Body(
        (byte) 1, new float[] {i, 2, 3}, tag, new short[] {4, 5, 6}, 7, new Tag[] {tag, tag});
  }

  @Test
  void bulkEncodingOfPrimitiveRecordsMatchesSingleElementEncoding() {
    record Primitives(@As("uchar") byte a, double b, short c, @As("uint") int d, long e, float f) {}
    Primitives[] records =
        IntStream.range(0, 5000)
            .mapToObj(
                i -> new Primitives((byte) i, i / 3.0, (short) -i, -i, (long) i << 40, i / 7f))
            .toArray(Primitives[]::new);
    Type<Primitives[]> type = Type.struct(Primitives.class);
    Buffer<Primitives[]> buffer = cl.buffer(type, records);
    assertThat(buffer.read()).isEqualTo(records);
    assertThat(buffer.slice(4999, 5000).reinterpret(Type.CHAR).read())
        .isEqualTo(type.codec.toBytes(records[4999]));
    records[4000] = null;
    assertThatIllegalArgumentException()
        .isThrownBy(() -> buffer.write(records))
        .withMessageContaining("Item 4000");
  }

  @Test
  void recordLayoutMatchesTheDevicePadding() {
    Kernel update =
        cl.kernel(
            """
            typedef struct { uchar kind; uint id; } tag_t;
            struct body { char flag; float3 position; tag_t tag; short neighbors[3]; long mass_kg; tag_t extraTags[2]; };
            kernel void update(global struct body* b, struct body delta, global int* size) {
              b += get_global_id(0);
              b->position += delta.position;
              b->neighbors[2] += delta.tag.kind;
              b->mass_kg *= delta.mass_kg;
              b->extraTags[1].id = 0xFFFFFFF0u;
              *size = sizeof(*b);
            }\
            """);
    Buffer<Body[]> bodies =
        cl.buffer(
            BODY, IntStream.range(0, 8192).mapToObj(StructTest::createBody).toArray(Body[]::new));
    Buffer<int[]> size = cl.buffer(Type.INT, 1);
    update.run(Range.of(8192), bodies, createBody(10), size);
    assertThat(size.read()).containsExactly(BODY.bytes());
    Tag tag = new Tag((byte) -1, -8191);
    assertThat(bodies.read()[8191])
        .usingRecursiveComparison()
        .isEqualTo(
            new Body(
                (byte) 1,
                new float[] {8201, 4, 6},
                tag,
                new short[] {4, 5, 261},
                49,
                new Tag[] {tag, new Tag((byte) -1, -16)}));
  }

  @Test
  void recordsAreEncodedInOrderWithZeroPadding() {
    record Padded(byte low, long wide, short high) {}
    for (int count : new int[] {1, 341, 342, 50_003}) {
      Padded[] records = new Padded[count];
      ByteBuffer expected = ByteBuffer.allocate(24 * count).order(ByteOrder.nativeOrder());
      for (int i = 0; i < count; i++) {
        records[i] = new Padded((byte) i, -i, (short) ~i);
        expected.put(24 * i, (byte) i).putLong(24 * i + 8, -i).putShort(24 * i + 16, (short) ~i);
      }
      Buffer<Padded[]> x = cl.buffer(Type.struct(Padded.class), records);
      assertThat(x.reinterpret(Type.CHAR).read()).isEqualTo(expected.array());
      assertThat(x.read()).isEqualTo(records);
    }
  }

  @Test
  void extraDeviceFieldInThePaddingIsRejected() {
    record Particle(@As("float3") float[] position, float mass) {}
    Source source =
        Source.of(
            "typedef struct { float3 position; float mass, charge; } P; kernel void k(global P* p) {}");
    for (Kernel kernel : List.of(cl.kernel(source), cl.kernel(source.options("-w")))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> kernel.run(Range.of(1), cl.buffer(Type.struct(Particle.class), 1)))
          .withMessageContaining("additional fields");
    }
  }

  @Test
  void commentsDoNotAffectSnakeCaseFieldMatching() {
    record Load(float massKg) {}
    Buffer<float[]> x = cl.buffer(Type.FLOAT, 1);
    cl.kernel(
            "typedef struct { float mass_kg; /* massKg */ } L; kernel void k(global float* x, L l) { *x = l.mass_kg; }")
        .run(Range.of(1), x, new Load(3));
    assertThat(x.read()).containsExactly(3);
  }

  @Test
  void generatedDeclarationMatchesTheHostLayout() {
    Kernel kernel =
        cl.kernel(BODY.declaration() + "kernel void k(global Body* b) { b[1] = b[0]; }");
    Buffer<Body[]> bodies = cl.buffer(BODY, 3).fill(createBody(1)).set(0, createBody(2));
    kernel.run(Range.of(1), bodies);
    assertThat(bodies.read()).extracting(element -> element.tag.id).containsExactly(-2, -2, -1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{ float b; int a; } | the offset of a is 4 on the device and 0 on the host",
        "{ float a; float b; } | the type of a is float on the device and int on the host",
        "{ int a; float b; int c; } | its size is 12 on the device and 8 on the host",
        "{ int a; float c; } | it has no field b",
      })
  void layoutMismatchIsRejectedWithTheFirstDifference(String fields, String difference) {
    Kernel kernel =
        cl.kernel("typedef struct " + fields + " S; kernel void k(global S* s, S one) {}");
    Buffer<Pair[]> pairs = cl.buffer(Type.struct(Pair.class), 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(Range.of(1), pairs, new Pair(1, 2)))
        .withMessageContainingAll("argument 1 (global S* s) does not match Pair", difference);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(Range.of(1), cl.buffer(Type.LONG, 1), 0L));
  }

  @Test
  void rejectedElementLeavesTheBufferUnchanged() {
    Buffer<Pair[]> pairs = cl.buffer(Type.struct(Pair.class), 2).fill(new Pair(1, 2));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> pairs.write(new Pair[] {new Pair(3, 4), null}))
        .withMessage("Item 1 of the Pair buffer needs the struct Pair, but got null.");
    try (MappedView<Pair[]> view = pairs.map()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> view.write(0, new Pair[] {new Pair(3, 4), null}));
    }
    assertThat(pairs.read()).containsOnly(new Pair(1, 2));
  }

  @Test
  void recordWithAnUnsupportedComponentIsRejected() {
    record UnsizedArray(float[] values) {}
    record StringField(String name) {}
    record Recursive(Recursive next) {}
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Type.struct(UnsizedArray.class))
        .withMessageContaining("@As");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Type.struct(StringField.class))
        .withMessageContaining("String");
    assertThatIllegalArgumentException().isThrownBy(() -> Type.struct(Recursive.class));
  }

  @Test
  void bufferOfRecordsPrintsTheItemsOfArrayComponents() {
    String tag = "Tag[kind=-1, id=-1]";
    assertThat(cl.buffer(BODY, new Body[] {createBody(1)}))
        .hasToString(
            "Body[1] [Body[flag=1, position=[1.0, 2.0, 3.0], tag=%s, neighbors=[4, 5, 6], massKg=7, extraTags=[%s, %s]]]",
            tag, tag, tag);
  }
}
