package dev.cleat.bench.workload;

import static dev.cleat.bench.harness.Checks.hasElements;
import static dev.cleat.bench.harness.Checks.hasElementsOf;
import static dev.cleat.bench.harness.Checks.isEqualTo;

import clojure.lang.IFn;
import clojure.lang.Keyword;
import clojure.lang.RT;
import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.MappedView;
import dev.cleat.Type;
import dev.cleat.array.Buffers;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.peer.JavaArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Conversions between buffers and Java or Clojure collections. Each peer converts with an explicit
 * loop, and transfers a primitive array.
 */
public final class CollectionWorkloads {
  /** The element type of the struct workloads. */
  public record Point(float x, float y, float z, float mass) {}

  private static final int FIELD_COUNT = 4;
  private static final List<Keyword> FIELD_KEYS =
      Stream.of("x", "y", "z", "mass").map(Keyword::intern).toList();
  private static final String ARRAY_PEER_NAME = "the same on read()";

  private final WorkloadGroup group;
  private final Context context;
  private final int length;
  private final Buffer<float[]> x;
  private final float[] values;
  private final Predicate<Object> hasValues;
  private final IFn vecFunction = ClojureApi.getFunction("clojure.core/vec");

  private CollectionWorkloads(WorkloadGroup group) {
    this.group = group;
    context = group.getContext();
    length = group.getSize();
    x = group.addInput("x", Buffers.uniform(context, Type.FLOAT, length, 1));
    values = x.read();
    hasValues = hasElementsOf(() -> values);
  }

  /** Adds the workloads to {@code group}. */
  public static void addAll(WorkloadGroup group) {
    CollectionWorkloads workloads = new CollectionWorkloads(group);
    workloads.addUploads();
    workloads.addTraversals();
    workloads.addStructs();
    group.attachClojureCalls("cleat.bench.memory/create-collection-calls");
  }

  private void addUploads() {
    List<Float> list = group.addInput("float-list", boxFloats(values));
    Object vector = group.addInput("float-vector", vecFunction.invoke(list));
    IFn toDouble = ClojureApi.getFunction("clojure.core/double");
    Object lazySeq =
        group.addInput("lazy-doubles", ClojureApi.call("clojure.core/map", toDouble, vector));
    Object range = ClojureApi.call("clojure.core/range", (long) length);
    double[] doubles = group.addInput("doubles", list.stream().mapToDouble(v -> v).toArray());
    add(
        "from a list",
        () -> context.buffer(Type.FLOAT, Type.FLOAT.toArray(list)),
        hasValues,
        () -> context.buffer(unboxFloats(list, length)));
    add("from a vector", null, hasValues, () -> context.buffer(unboxFloats(vector, length)));
    add(
        "from a lazy seq",
        null,
        hasValues,
        () -> context.buffer(unboxFloats(lazySeq, RT.count(lazySeq))));
    add(
        "from a range",
        null,
        hasElements(length, i -> i),
        () -> context.buffer(unboxFloats(range, length)));
    add(
        "from an array of another type",
        () -> context.buffer(Type.FLOAT, Type.FLOAT.toArray(doubles)),
        hasValues,
        () -> context.buffer(narrowToFloats(doubles)));
  }

  private void addTraversals() {
    Predicate<Object> isSum = isEqualTo(() -> JavaArrays.sum(values, 1));
    Callable<?> sumPeer = () -> sumBoxed(boxFloats(x.read()));
    add("to a list", () -> new ArrayList<>(x), hasValues, () -> boxFloats(x.read()));
    add("iterate", () -> sumBoxed(x), isSum, sumPeer);
    add(
        "stream",
        () -> x.stream().mapToDouble(v -> (Float) v).sum(),
        isSum,
        () -> boxFloats(x.read()).stream().mapToDouble(v -> v).sum());
    add("iterate over a mapped view", () -> sumThroughMapping(x), isSum, sumPeer);
    IFn into = ClojureApi.getFunction("clojure.core/into");
    IFn last = ClojureApi.getFunction("clojure.core/last");
    IFn reduce = ClojureApi.getFunction("clojure.core/reduce");
    IFn plus = ClojureApi.getFunction("clojure.core/+");
    group.add("vec", null, hasValues).withPeer(ARRAY_PEER_NAME, () -> vecFunction.invoke(x.read()));
    group
        .add("into", null, hasValues)
        .withPeer(ARRAY_PEER_NAME, () -> into.invoke(RT.vector(), x.read()));
    group
        .add("seq", null, isEqualTo(() -> values[length - 1]))
        .withPeer(ARRAY_PEER_NAME, () -> last.invoke(x.read()));
    group.add("reduce", null, isSum).withPeer(ARRAY_PEER_NAME, () -> reduce.invoke(plus, x.read()));
    group.add("first", () -> x.iterator().next(), isEqualTo(() -> values[0]));
  }

  private void addStructs() {
    Type<Point[]> pointType = group.addInput("point-type", Type.struct(Point.class));
    Point[] points =
        IntStream.range(0, length)
            .mapToObj(i -> new Point(values[i], 1, 2, 3))
            .toArray(Point[]::new);
    group.addInput("points", points);
    Buffer<Point[]> pointBuffer = group.addInput("point-buffer", context.buffer(pointType, points));
    Buffer<float[]> fields = pointBuffer.reinterpret(Type.FLOAT);
    add(
        "from records",
        () -> context.buffer(pointType, points),
        hasElementsOf(() -> points),
        () -> context.buffer(flattenRecords(points)));
    add(
        "to records",
        pointBuffer::read,
        hasElementsOf(() -> points),
        () -> toRecords(fields.read()));

    Object[] maps = toMaps(fields.read());
    group.addInput("point-maps", RT.vector(maps));
    add("from maps", null, hasElementsOf(() -> maps), () -> context.buffer(flattenMaps(maps)));
    add(
        "to maps",
        null,
        hasElementsOf(() -> maps),
        () -> vecFunction.invoke(toMaps(fields.read())));

    Buffer<float[]> float4s =
        group.addInput("float4s", pointBuffer.reinterpret(Type.FLOAT.vector(FIELD_COUNT)));
    List<Object> lists = group.addInput("float4-lists", List.copyOf(float4s));
    add(
        "from lists of four",
        () -> context.buffer(float4s.type(), float4s.type().toArray(lists)),
        hasElementsOf(() -> lists),
        () -> context.buffer(flattenLists(lists)));
    add(
        "to lists of four",
        () -> new ArrayList<>(float4s),
        hasElements(length, i -> List.of(values[i], 1f, 2f, 3f)),
        () -> toLists(fields.read()));
  }

  private void add(
      String name,
      @Nullable Callable<?> javaCall,
      Predicate<Object> resultCheck,
      Callable<?> peerCall) {
    group.add(name, javaCall, resultCheck).withPeer(JavaArrays.NAME, peerCall);
  }

  private static List<Float> boxFloats(float[] values) {
    List<Float> list = new ArrayList<>(values.length);
    for (float value : values) {
      list.add(value);
    }
    return list;
  }

  private static float[] unboxFloats(Object iterable, int length) {
    float[] values = new float[length];
    int index = 0;
    for (Object number : (Iterable<?>) iterable) {
      values[index++] = ((Number) number).floatValue();
    }
    return values;
  }

  private static float[] narrowToFloats(double[] doubles) {
    float[] values = new float[doubles.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) doubles[i];
    }
    return values;
  }

  private static double sumBoxed(Iterable<?> floats) {
    double sum = 0;
    for (Object value : floats) {
      sum += (Float) value;
    }
    return sum;
  }

  private static double sumThroughMapping(Buffer<float[]> buffer) {
    try (MappedView<float[]> view = buffer.map()) {
      double sum = 0;
      for (long i = 0; i < view.length(); i++) {
        sum += (Float) view.get(i);
      }
      return sum;
    }
  }

  private static float[] flattenRecords(Point[] points) {
    float[] fields = new float[FIELD_COUNT * points.length];
    for (int i = 0; i < points.length; i++) {
      fields[FIELD_COUNT * i] = points[i].x;
      fields[FIELD_COUNT * i + 1] = points[i].y;
      fields[FIELD_COUNT * i + 2] = points[i].z;
      fields[FIELD_COUNT * i + 3] = points[i].mass;
    }
    return fields;
  }

  private static Point[] toRecords(float[] fields) {
    Point[] points = new Point[fields.length / FIELD_COUNT];
    for (int i = 0, offset = 0; i < points.length; i++, offset += FIELD_COUNT) {
      points[i] =
          new Point(fields[offset], fields[offset + 1], fields[offset + 2], fields[offset + 3]);
    }
    return points;
  }

  private static float[] flattenMaps(Object[] maps) {
    float[] fields = new float[FIELD_COUNT * maps.length];
    for (int i = 0; i < fields.length; i++) {
      Object value = RT.get(maps[i / FIELD_COUNT], FIELD_KEYS.get(i % FIELD_COUNT));
      fields[i] = ((Number) value).floatValue();
    }
    return fields;
  }

  private static Object[] toMaps(float[] fields) {
    Object[] maps = new Object[fields.length / FIELD_COUNT];
    Arrays.setAll(
        maps,
        i -> {
          Object[] keysAndValues = new Object[2 * FIELD_COUNT];
          for (int field = 0; field < FIELD_COUNT; field++) {
            keysAndValues[2 * field] = FIELD_KEYS.get(field);
            keysAndValues[2 * field + 1] = fields[FIELD_COUNT * i + field];
          }
          return RT.mapUniqueKeys(keysAndValues);
        });
    return maps;
  }

  private static float[] flattenLists(List<Object> lists) {
    float[] fields = new float[FIELD_COUNT * lists.size()];
    for (int i = 0; i < fields.length; i++) {
      List<?> list = (List<?>) lists.get(i / FIELD_COUNT);
      fields[i] = ((Number) list.get(i % FIELD_COUNT)).floatValue();
    }
    return fields;
  }

  private static Object[] toLists(float[] fields) {
    Object[] lists = new Object[fields.length / FIELD_COUNT];
    for (int i = 0, offset = 0; i < lists.length; i++, offset += FIELD_COUNT) {
      lists[i] =
          List.of(fields[offset], fields[offset + 1], fields[offset + 2], fields[offset + 3]);
    }
    return lists;
  }
}
