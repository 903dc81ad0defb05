package dev.cleat.tensor;

import dev.cleat.Buffer;
import dev.cleat.BufferBacked;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.io.csv.CsvReader;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.operation.AxisIndices;
import dev.cleat.kernels.internal.tensor.operation.Creation;
import dev.cleat.kernels.internal.tensor.operation.Downloads;
import dev.cleat.kernels.internal.tensor.operation.Elementwise;
import dev.cleat.kernels.internal.tensor.operation.Joining;
import dev.cleat.kernels.internal.tensor.operation.Manipulation;
import dev.cleat.kernels.internal.tensor.operation.Operator;
import dev.cleat.kernels.internal.tensor.operation.Scalars;
import dev.cleat.kernels.internal.tensor.operation.TensorFiles;
import dev.cleat.kernels.internal.tensor.operation.Uploads;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable n-dimensional array of numbers or bools on a device. Its operations have the names
 * and semantics of the Python array API standard, and are declared by the interfaces of this class.
 *
 * <pre>{@code
 * Tensor x = Tensor.of(cl, new float[] {1, 2, 3, 4, 5, 6}, 2, 3);
 * Tensor z = x.subtract(x.mean(0)).divide(x.std(0));
 * float[] gram = z.transpose().matmul(z).toFloatArray();
 * }</pre>
 *
 * <p><b>Evaluation</b> is lazy, and fuses elementwise operations and views with each other and with
 * a following reduction. A tensor has the value that its inputs had at the call.
 *
 * <p><b>Shapes</b> broadcast: they are aligned at the last axis, and a missing axis or one of size
 * 1 is repeated. <b>Types</b> are promoted to the smallest type that holds both operands, except
 * that an integer takes the floating-point type of the other operand. A plain number takes the type
 * of the tensor if it is of that kind, and must fit it. The default floating-point type is {@code
 * double}, or {@code float} on a device without doubles. Operands whose shapes, types or contexts
 * do not match throw {@link IllegalArgumentException} at the call.
 *
 * <p>A tensor needs no closing, and no scope closes it. Its memory is released when it is
 * unreachable, or when its context closes. It is thread-safe, and its equality is identity.
 */
public final class Tensor
    implements ArithmeticOperations,
        BufferBacked,
        GroupingOperations,
        HostConversions,
        IndexingOperations,
        LogicalOperations,
        MatrixOperations,
        RealFunctions,
        ReductionOperations,
        ShapeOperations,
        SortingOperations {
  final Node node;

  /** What takes part in type promotion: the node, or the value of a {@link #scalar}. */
  final Object operand;

  private volatile @Nullable Buffer<?> readOnlyBuffer;

  Tensor(Node node) {
    this(node, node);
  }

  private Tensor(Node node, Object operand) {
    this.node = node;
    this.operand = operand;
  }

  /**
   * Copies an array to a new tensor of type {@code float}.
   *
   * @param context the context that holds the tensor
   * @param values the elements, in row-major order
   * @param shape as for {@link #reshape}, or nothing for a vector
   * @return the tensor
   */
  public static Tensor of(Context context, float[] values, long... shape) {
    return of(context, Type.FLOAT, values, shape);
  }

  /**
   * Copies an array to a new tensor of type {@code double}.
   *
   * @param context the context that holds the tensor
   * @param values the elements, in row-major order
   * @param shape as for {@link #reshape}, or nothing for a vector
   * @return the tensor
   */
  public static Tensor of(Context context, double[] values, long... shape) {
    return of(context, Type.DOUBLE, values, shape);
  }

  /**
   * Copies an array to a new tensor of type {@code int}.
   *
   * @param context the context that holds the tensor
   * @param values the elements, in row-major order
   * @param shape as for {@link #reshape}, or nothing for a vector
   * @return the tensor
   */
  public static Tensor of(Context context, int[] values, long... shape) {
    return of(context, Type.INT, values, shape);
  }

  /**
   * Copies an array to a new tensor of type {@code long}.
   *
   * @param context the context that holds the tensor
   * @param values the elements, in row-major order
   * @param shape as for {@link #reshape}, or nothing for a vector
   * @return the tensor
   */
  public static Tensor of(Context context, long[] values, long... shape) {
    return of(context, Type.LONG, values, shape);
  }

  /**
   * Copies an array to a new tensor of type {@code short}.
   *
   * @param context the context that holds the tensor
   * @param values the elements, in row-major order
   * @param shape as for {@link #reshape}, or nothing for a vector
   * @return the tensor
   */
  public static Tensor of(Context context, short[] values, long... shape) {
    return of(context, Type.SHORT, values, shape);
  }

  /**
   * Copies an array to a new tensor of type {@code char}.
   *
   * @param context the context that holds the tensor
   * @param values the elements, in row-major order
   * @param shape as for {@link #reshape}, or nothing for a vector
   * @return the tensor
   */
  public static Tensor of(Context context, byte[] values, long... shape) {
    return of(context, Type.CHAR, values, shape);
  }

  /**
   * Copies an array to a new tensor of type {@code bool}.
   *
   * @param context the context that holds the tensor
   * @param values the elements, in row-major order
   * @param shape as for {@link #reshape}, or nothing for a vector
   * @return the tensor
   */
  public static Tensor of(Context context, boolean[] values, long... shape) {
    return of(context, Type.BOOL, values, shape);
  }

  /**
   * Copies nested arrays, such as a {@code float[][]}, to a tensor of their shape and type.
   *
   * @param context the context that holds the tensor
   * @param values rectangular nested arrays
   * @return the tensor
   * @throws IllegalArgumentException if {@code values} is ragged, or holds anything but numbers or
   *     bools
   */
  public static Tensor of(Context context, Object[] values) {
    return of(context, Uploads.inferType(context, values), values);
  }

  /**
   * Copies nested collections to a tensor of their shape. Its type is {@code bool}, {@code long},
   * {@code float} for {@link Float}s, or the default floating-point type.
   *
   * @param context the context that holds the tensor
   * @param values rectangular nested collections or arrays
   * @return the tensor
   * @throws IllegalArgumentException if {@code values} is ragged, or holds anything but numbers or
   *     bools
   */
  public static Tensor of(Context context, List<?> values) {
    return of(context, Uploads.inferType(context, values), values);
  }

  /**
   * Copies host data to a new tensor of the given type.
   *
   * @param context the context that holds the tensor
   * @param dtype a scalar type
   * @param values a number, a Boolean, arrays or collections that can be nested, a {@link
   *     java.lang.foreign.MemorySegment} in native byte order, or the remaining content of an NIO
   *     buffer in its own byte order. The memory can be read-only.
   * @param shape as for {@link #reshape}, or nothing for the shape of {@code values}
   * @return the tensor
   * @throws IllegalArgumentException if {@code values} is ragged, or does not fit the type or shape
   */
  public static Tensor of(Context context, Type<?> dtype, Object values, long... shape) {
    if (values instanceof BufferBacked) {
      throw new IllegalArgumentException(
          "values must be host data, but was on a device. Use Tensor.of(buffer, shape) and astype.");
    }
    Tensor tensor = new Tensor(Uploads.upload(context, dtype, values));
    return shape.length == 0 ? tensor : tensor.reshape(shape);
  }

  /**
   * Creates a tensor that shares a buffer's memory, as {@link Buffer#snapshot} does. It keeps its
   * value when the buffer is written or closed.
   *
   * @param buffer the elements, of a scalar type and in row-major order
   * @param shape as for {@link #reshape}, or nothing for a vector
   * @return the tensor
   * @throws IllegalArgumentException if {@code buffer} has another type, or does not fit the shape
   */
  public static Tensor of(Buffer<?> buffer, long... shape) {
    ElementTypes.checkScalar(buffer.type(), "buffer");
    long[] sizes = shape.length == 0 ? new long[] {buffer.length()} : shape;
    long[] resolved = Manipulation.resolveShape(new long[] {buffer.length()}, sizes);
    return new Tensor(Nodes.fromBuffer(buffer.context().unscoped(buffer::snapshot), resolved));
  }

  /**
   * Reads a file that {@code numpy.save} wrote, with any order and byte order. It can be gzipped.
   *
   * @param context the context of the result
   * @param file a .npy file of bools, integers, or floating-point numbers of up to 64 bits
   * @return a tensor with the file's shape and type
   * @throws IllegalArgumentException if the file is malformed or truncated, or has another dtype
   * @throws java.io.UncheckedIOException if it cannot be read
   */
  public static Tensor readNpy(Context context, Path file) {
    return new Tensor(TensorFiles.readNpy(context, file));
  }

  /**
   * Reads a table of numbers, with the {@linkplain Csv#detected default options}.
   *
   * @param context the context of the result
   * @param file delimited text, as for {@link #readCsv(Context, Path, Csv)}
   * @return the titles of the columns, and a matrix of their values
   */
  public static Table readCsv(Context context, Path file) {
    return readCsv(context, file, Csv.detected());
  }

  /**
   * Reads a table of numbers from delimited text. An empty cell is NaN.
   *
   * @param context the context of the result
   * @param file the text, which can be gzipped
   * @param csv the options
   * @return the titles of the columns, and a matrix of their values
   * @throws IllegalArgumentException if the file is malformed or ambiguous. The message names the
   *     line and the cause.
   * @throws java.io.UncheckedIOException if it cannot be read
   */
  public static Table readCsv(Context context, Path file, Csv csv) {
    CsvReader.Content table = context.unscoped(() -> CsvReader.read(context, file, csv.options));
    Node data = Nodes.fromBuffer(table.elements(), table.rowCount(), table.columnCount());
    return new Table(table.titles(), new Tensor(data));
  }

  /**
   * Wraps a number for the left side of an operation, as in {@code scalar(cl, 1).subtract(x)}. It
   * takes the other operand's type, as a plain number does.
   *
   * @param context the context of the other operand
   * @param value the number
   * @return a tensor of rank 0, which on its own is a {@code long} or has the default
   *     floating-point type
   */
  public static Tensor scalar(Context context, Number value) {
    return new Tensor(Scalars.createNode(context, value), value);
  }

  /**
   * Creates a tensor of zeros, which takes no memory until it is evaluated.
   *
   * @param context the context that holds the tensor
   * @param dtype a scalar type
   * @param shape the size of each axis
   * @return the tensor
   */
  public static Tensor zeros(Context context, Type<?> dtype, long... shape) {
    return full(context, dtype, 0, shape);
  }

  /**
   * Creates a tensor of ones.
   *
   * @param context the context that holds the tensor
   * @param dtype a scalar type
   * @param shape the size of each axis
   * @return the tensor
   */
  public static Tensor ones(Context context, Type<?> dtype, long... shape) {
    return full(context, dtype, 1, shape);
  }

  /**
   * Creates a tensor whose elements all have one value.
   *
   * @param context the context that holds the tensor
   * @param dtype a scalar type
   * @param value a number or a Boolean that fits the type
   * @param shape the size of each axis
   * @return the tensor
   */
  public static Tensor full(Context context, Type<?> dtype, Object value, long... shape) {
    return new Tensor(Creation.createFull(context, dtype, value, shape));
  }

  /**
   * Creates the {@code long} vector 0, 1, 2 and so on.
   *
   * @param context the context that holds the tensor
   * @param stop the number of elements
   * @return the vector, which is empty if {@code stop} is not positive
   */
  public static Tensor arange(Context context, long stop) {
    return new Tensor(Nodes.createRange(context, Math.max(0, stop)));
  }

  /**
   * Creates a vector of numbers that are a step apart.
   *
   * @param context the context that holds the tensor
   * @param dtype an integer or floating-point type
   * @param start the first element
   * @param stop the value before which the elements end
   * @param step the difference between two elements
   * @return the vector
   * @throws IllegalArgumentException if {@code step} is 0, or the elements do not fit an integer
   *     type
   */
  public static Tensor arange(
      Context context, Type<?> dtype, Number start, Number stop, Number step) {
    return new Tensor(Creation.createRange(context, dtype, start, stop, step));
  }

  /**
   * Creates a vector of evenly spaced numbers, which includes both bounds.
   *
   * @param context the context that holds the tensor
   * @param dtype a floating-point type
   * @param start the first element
   * @param stop the last element
   * @param count the number of elements
   * @return the vector
   */
  public static Tensor linspace(
      Context context, Type<?> dtype, double start, double stop, long count) {
    return new Tensor(Creation.createLinearSpace(context, dtype, start, stop, count));
  }

  /**
   * Creates an identity matrix.
   *
   * @param context the context that holds the tensor
   * @param dtype a scalar type
   * @param size the number of rows and of columns
   * @return the matrix
   */
  public static Tensor eye(Context context, Type<?> dtype, long size) {
    return eye(context, dtype, size, size, 0);
  }

  /**
   * Creates a matrix with ones on one diagonal, and zeros elsewhere.
   *
   * @param context the context that holds the tensor
   * @param dtype a scalar type
   * @param rowCount the number of rows
   * @param columnCount the number of columns
   * @param offset the distance of the diagonal above the main one
   * @return the matrix
   */
  public static Tensor eye(
      Context context, Type<?> dtype, long rowCount, long columnCount, long offset) {
    return new Tensor(Creation.createIdentity(context, dtype, rowCount, columnCount, offset));
  }

  /**
   * Generates uniform random numbers: floats in [0, 1), or integers over their type's range.
   *
   * @param context the context that holds the tensor
   * @param dtype an integer type, {@code float} or {@code double}
   * @param seed selects the sequence, which is that of {@link dev.cleat.array.Buffers#uniform}
   * @param shape the size of each axis
   * @return the tensor
   */
  public static Tensor uniform(Context context, Type<?> dtype, long seed, long... shape) {
    return new Tensor(Creation.generateUniform(context, dtype, seed, shape));
  }

  /**
   * Generates standard normal random numbers.
   *
   * @param context the context that holds the tensor
   * @param dtype {@code float} or {@code double}
   * @param seed selects the sequence, which is that of {@link dev.cleat.array.Buffers#normal}
   * @param shape the size of each axis
   * @return the tensor
   */
  public static Tensor normal(Context context, Type<?> dtype, long seed, long... shape) {
    return new Tensor(Creation.generateNormal(context, dtype, seed, shape));
  }

  /**
   * Creates coordinate grids, with matrix indexing: vector {@code i} varies along axis {@code i}.
   *
   * @param vectors the coordinates on each axis
   * @return one tensor for each vector, whose shape is the lengths of all vectors
   */
  public static List<Tensor> meshgrid(Tensor... vectors) {
    return Creation.createMeshGrid(unwrapAll(List.of(vectors))).stream().map(Tensor::new).toList();
  }

  /**
   * Broadcasts tensors against each other.
   *
   * @param tensors tensors whose shapes broadcast
   * @return each of them with the common shape
   */
  public static List<Tensor> broadcastArrays(Tensor... tensors) {
    long[] shape = Stream.of(tensors).map(Tensor::shape).reduce(new long[0], Shapes::broadcast);
    return Stream.of(tensors).map(tensor -> tensor.broadcastTo(shape)).toList();
  }

  /**
   * Joins tensors along an existing axis.
   *
   * @param tensors at least one tensor. Their shapes can differ only in {@code axis}.
   * @param axis the axis that grows
   * @return the concatenation, in the common type
   */
  public static Tensor concat(List<Tensor> tensors, int axis) {
    return new Tensor(Joining.concatenate(unwrapAll(tensors), axis));
  }

  /**
   * Joins tensors along a new axis.
   *
   * @param tensors at least one tensor, all of one shape
   * @param axis the position of the new axis in the result
   * @return the stack, in the common type
   */
  public static Tensor stack(List<Tensor> tensors, int axis) {
    return new Tensor(Joining.stack(unwrapAll(tensors), axis));
  }

  /**
   * Selects each element from one of two operands. All three broadcast.
   *
   * @param condition selects {@code ifTrue} where it is true or nonzero
   * @param ifTrue a tensor, a number or a Boolean
   * @param ifFalse a tensor, a number or a Boolean
   * @return the selected elements, in the common type of the two operands
   */
  public static Tensor where(Tensor condition, Object ifTrue, Object ifFalse) {
    return new Tensor(
        Elementwise.selectWhere(condition.node, toOperand(ifTrue), toOperand(ifFalse)));
  }

  /** {@return the context that holds this tensor} */
  public Context context() {
    return node.getContext();
  }

  /** {@return the type of the elements} */
  public Type<?> dtype() {
    return node.getType();
  }

  /** {@return a new array with the size of each axis} */
  public long[] shape() {
    return node.getShape();
  }

  /**
   * Returns the size of one axis.
   *
   * @param axis the axis, where -1 is the last
   * @return the number of indices on it
   */
  public long shape(int axis) {
    return node.getAxisSize(AxisIndices.normalizeAxis(node, axis));
  }

  /** {@return the rank, which is the number of axes} */
  public int ndim() {
    return node.getRank();
  }

  /** {@return the number of elements} */
  public long size() {
    return node.getSize();
  }

  /**
   * Converts the elements. An integer wraps around to a narrower one. A floating-point number is
   * truncated and clamped to an integer type, and NaN gives 0. Any nonzero number converts to true.
   *
   * @param dtype a scalar type
   * @return a tensor of that type
   */
  public Tensor astype(Type<?> dtype) {
    ElementTypes.checkScalar(dtype, "A tensor");
    return new Tensor(Nodes.convert(node, dtype));
  }

  /** {@return a tensor of zeros with this tensor's shape and type} */
  public Tensor zerosLike() {
    return fullLike(0);
  }

  /** {@return a tensor of ones with this tensor's shape and type} */
  public Tensor onesLike() {
    return fullLike(1);
  }

  /**
   * Creates a constant tensor with this tensor's shape and type.
   *
   * @param value a number or a Boolean that fits the type
   * @return the tensor
   */
  public Tensor fullLike(Object value) {
    return full(context(), dtype(), value, shape());
  }

  /**
   * Applies a function to each element, as a step that fuses like any other.
   *
   * @param function takes an element of this tensor and one of each of {@code others}, and returns
   *     a scalar
   * @param others further arguments, which broadcast with this tensor
   * @return the results
   */
  public Tensor map(Fn function, Tensor... others) {
    List<Object> operands =
        Stream.concat(Stream.of(this), Stream.of(others)).map(Tensor::toOperand).toList();
    return new Tensor(Elementwise.applyUserFunction(context(), function, operands));
  }

  /**
   * Enqueues the computation of this tensor, and stores the result. No program needs this call for
   * its results. It serves to time a step, or to keep it out of later fused kernels.
   *
   * @return this tensor
   */
  public Tensor evaluate() {
    Evaluator.evaluate(node);
    return this;
  }

  /** {@return the steps that evaluating this tensor would run, one on each line} */
  public String explain() {
    return Evaluator.explain(node);
  }

  /**
   * Evaluates this tensor, and returns its elements as kernels get them. The tensor itself can be
   * passed to a kernel, for a {@code const} pointer.
   *
   * @return a read-only buffer in row-major order, which needs no closing
   */
  @Override
  public Buffer<?> buffer() {
    Buffer<?> buffer = readOnlyBuffer;
    if (buffer == null || buffer.isClosed()) {
      buffer = context().unscoped(Evaluator.evaluate(node)::snapshot);
      readOnlyBuffer = buffer;
    }
    return buffer;
  }

  /**
   * Evaluates this tensor to a writable buffer, which the caller or the current scope closes. It
   * can share the tensor's memory until it is first written.
   *
   * @param <A> the Java array type of the elements
   * @param type the type of the buffer, to which the elements are converted as by {@link #astype}
   * @return the elements in row-major order
   */
  @SuppressWarnings("unchecked") // The converted node has that type.
  public <A> Buffer<A> toBuffer(Type<A> type) {
    return (Buffer<A>) Evaluator.evaluateToNewBuffer(astype(type).node);
  }

  /** {@return false, since no scope closes a tensor} */
  @Override
  public boolean isScoped() {
    return false;
  }

  /** {@return the elements as NumPy prints them} Only the elements that it shows are downloaded. */
  @Override
  public String toString() {
    return Downloads.formatNode(node);
  }

  /** Returns the node of {@code tensor}, which the sealed interfaces know by their own type. */
  static Node unwrap(Object tensor) {
    return ((Tensor) tensor).node;
  }

  static Tensor apply(Operator operator, Object tensor) {
    Node input = unwrap(tensor);
    return new Tensor(Elementwise.applyOperator(input.getContext(), operator, input));
  }

  static Tensor apply(Operator operator, Object tensor, Object other) {
    return new Tensor(
        Elementwise.applyOperator(
            unwrap(tensor).getContext(), operator, toOperand(tensor), toOperand(other)));
  }

  private static Object toOperand(Object value) {
    return value instanceof Tensor tensor ? tensor.operand : value;
  }

  private static List<Node> unwrapAll(List<Tensor> tensors) {
    return tensors.stream().map(Tensor::unwrap).toList();
  }
}
