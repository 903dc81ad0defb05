package dev.cleat;

import dev.cleat.internal.types.ApiAccess;
import dev.cleat.internal.types.ArrayFields;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.NumericCodec;
import dev.cleat.internal.types.RecordStructs;
import dev.cleat.internal.types.ScalarKind;
import dev.cleat.internal.types.StructCodec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An OpenCL element type: a scalar, a vector or a struct. Instances are immutable.
 *
 * <p>Elements are transferred in bulk as a Java array, the <em>host array</em>. An unsigned type
 * uses the array of the signed type, with the same bits. {@code half} uses {@code float[]}, and
 * values are rounded when they are written. A vector uses the array of its scalar with no padding,
 * so two {@code float3} are six floats.
 *
 * <p>A single element is a {@code Number} of a class that is wide enough for its value, a {@code
 * Boolean}, a {@code List} of a vector's lanes, or an instance of a struct's element class.
 *
 * @param <A> the class of the host array
 */
public final class Type<A> {
  static {
    ApiAccess.install(new Access());
  }

  /** The only instance of each scalar and vector type, by name. */
  private static final Map<String, Type<?>> NUMERIC_TYPES = createNumericTypes();

  /** A signed 8-bit integer. */
  public static final Type<byte[]> CHAR = getScalar(ScalarKind.CHAR);

  /** An unsigned 8-bit integer. */
  public static final Type<byte[]> UCHAR = getScalar(ScalarKind.UCHAR);

  /** A signed 16-bit integer. */
  public static final Type<short[]> SHORT = getScalar(ScalarKind.SHORT);

  /** An unsigned 16-bit integer. */
  public static final Type<short[]> USHORT = getScalar(ScalarKind.USHORT);

  /** A signed 32-bit integer. */
  public static final Type<int[]> INT = getScalar(ScalarKind.INT);

  /** An unsigned 32-bit integer. */
  public static final Type<int[]> UINT = getScalar(ScalarKind.UINT);

  /** A signed 64-bit integer. */
  public static final Type<long[]> LONG = getScalar(ScalarKind.LONG);

  /** An unsigned 64-bit integer. */
  public static final Type<long[]> ULONG = getScalar(ScalarKind.ULONG);

  /** A 16-bit floating-point number, which the host reads and writes as a {@code float}. */
  public static final Type<float[]> HALF = getScalar(ScalarKind.HALF);

  /** A 32-bit floating-point number. */
  public static final Type<float[]> FLOAT = getScalar(ScalarKind.FLOAT);

  /** A 64-bit floating-point number. */
  public static final Type<double[]> DOUBLE = getScalar(ScalarKind.DOUBLE);

  /**
   * A boolean, stored in one byte. The host writes 0 or 1, and reads any non-zero byte as true. A
   * buffer binds to {@code bool*}, {@code uchar*} and {@code char*}. There are no bool vectors.
   */
  public static final Type<boolean[]> BOOL = getScalar(ScalarKind.BOOL);

  /**
   * The attributes that change the layout of a struct or of a field.
   *
   * @param packed whether it has {@code __attribute__((packed))}
   * @param alignment the {@code n} of {@code __attribute__((aligned(n)))}, or 0 if it has none
   */
  public record Attributes(boolean packed, int alignment) {
    /** The natural layout. */
    public static final Attributes NONE = new Attributes(false, 0);

    /** Only {@code __attribute__((packed))}. */
    public static final Attributes PACKED = new Attributes(true, 0);

    /**
     * Creates attributes.
     *
     * @throws IllegalArgumentException if {@code alignment} is neither 0 nor a power of two
     */
    public Attributes {
      if (alignment < 0 || Integer.bitCount(alignment) > 1) {
        throw new IllegalArgumentException(
            "alignment must be a power of two, but was " + alignment + ".");
      }
    }

    /**
     * Returns only {@code __attribute__((aligned(n)))}.
     *
     * @param alignment the minimum alignment in bytes
     * @return the attributes
     * @throws IllegalArgumentException if {@code alignment} is neither 0 nor a power of two
     */
    public static Attributes aligned(int alignment) {
      return new Attributes(false, alignment);
    }
  }

  /**
   * A field of a struct. The value of a multi-dimensional array is read as nested lists, and may be
   * written either nested or flat, in row-major order.
   *
   * @param name the field's name
   * @param type the field's type, or its element type if it is an array
   * @param dimensions the length of each array dimension, outermost first; empty if it is no array
   * @param attributes the field's own attributes
   */
  public record Field(String name, Type<?> type, List<Integer> dimensions, Attributes attributes) {
    /**
     * Creates a field.
     *
     * @throws IllegalArgumentException if {@code name} is not a C identifier, a dimension is not
     *     positive, or the number of elements exceeds an {@code int}
     */
    public Field {
      StructCodec.checkIdentifier(name);
      dimensions = List.copyOf(dimensions);
      ArrayFields.checkDimensions(name, dimensions);
    }

    /**
     * Creates a field without attributes.
     *
     * @param name the field's name
     * @param type the field's type, or its element type if it is an array
     * @param dimensions the length of each array dimension, outermost first
     * @throws IllegalArgumentException if {@code name} is not a C identifier, or a dimension is not
     *     positive
     */
    public Field(String name, Type<?> type, List<Integer> dimensions) {
      this(name, type, dimensions, Attributes.NONE);
    }

    /**
     * Creates a field without attributes, and with at most one dimension.
     *
     * @param name the field's name
     * @param type the field's type, or its element type if it is an array
     * @param length the number of elements if the field is an array, else 0
     * @throws IllegalArgumentException if {@code name} is not a C identifier, or {@code length} is
     *     negative
     */
    public Field(String name, Type<?> type, int length) {
      if (length < 0) {
        throw new IllegalArgumentException(
            "The length of the field " + name + " must be non-negative, but was " + length + ".");
      }
      this(name, type, length == 0 ? List.of() : List.of(length));
    }

    /** {@return the number of elements in all dimensions if the field is an array, else 0} */
    public int length() {
      return dimensions.isEmpty() ? 0 : ArrayFields.countElements(dimensions);
    }
  }

  /**
   * A kernel argument with an explicit type, for a struct whose element is not a record.
   *
   * @param type the argument's type
   * @param element the argument's value
   */
  public record Value(Type<?> type, Object element) {}

  final Codec<A> codec;

  private Type(Codec<A> codec) {
    this.codec = codec;
  }

  /**
   * Looks up a scalar or vector type.
   *
   * @param name its name in OpenCL C, such as {@code uint} or {@code float4}
   * @return the type, which is the same instance for each call
   * @throws IllegalArgumentException if no scalar or vector type has that name
   */
  public static Type<?> named(String name) {
    Type<?> type = NUMERIC_TYPES.get(name);
    if (type == null) {
      throw new IllegalArgumentException(
          "There is no type "
              + name
              + ". The scalars are char, uchar, short, ushort, int, uint, long, ulong, half, float,"
              + " double and bool. For a vector, append 2, 3, 4, 8 or 16 to a numeric scalar.");
    }
    return type;
  }

  /**
   * Derives a struct type from a record class, with one field for each component. A primitive maps
   * to the signed, floating-point or bool type of its size, and a record to a nested struct. Any
   * other type needs {@link As}. {@link Packed} and {@link Aligned} change the layout.
   *
   * @param <R> the record class
   * @param record the record class, whose simple name becomes the struct's name
   * @return the struct type
   * @throws IllegalArgumentException if a component has no OpenCL type, or the struct contains
   *     itself or exceeds 256 KiB
   */
  public static <R extends Record> Type<R[]> struct(Class<R> record) {
    return RecordStructs.getType(record);
  }

  /**
   * Defines a struct type whose elements are objects of any class.
   *
   * @param name the struct's name in OpenCL C
   * @param fields the fields, in order
   * @param join creates an element from the values of its fields, in order
   * @param split returns the values of an element's fields, in order
   * @return the struct type
   * @throws IllegalArgumentException if {@code name} is not a C identifier, {@code fields} is empty
   *     or repeats a name, or the struct exceeds 256 KiB
   */
  public static Type<Object[]> struct(
      String name,
      List<Field> fields,
      Function<Object[], Object> join,
      Function<Object, Object[]> split) {
    return struct(name, fields, Attributes.NONE, join, split);
  }

  /**
   * Defines a packed or aligned struct type whose elements are objects of any class.
   *
   * @param name the struct's name in OpenCL C
   * @param fields the fields, in order
   * @param attributes the attributes of the whole struct
   * @param join creates an element from the values of its fields, in order
   * @param split returns the values of an element's fields, in order
   * @return the struct type
   * @throws IllegalArgumentException if {@code name} is not a C identifier, {@code fields} is empty
   *     or repeats a name, or the struct exceeds 256 KiB
   */
  public static Type<Object[]> struct(
      String name,
      List<Field> fields,
      Attributes attributes,
      Function<Object[], Object> join,
      Function<Object, Object[]> split) {
    return new Type<>(new StructCodec<>(name, Object[].class, fields, attributes, join, split));
  }

  /** {@return the name in OpenCL C} */
  public String name() {
    return codec.getName();
  }

  /** {@return the class of the host array} */
  public Class<A> arrayClass() {
    return codec.getArrayClass();
  }

  /** {@return the size of an element on the device in bytes, including its padding} */
  public int bytes() {
    return codec.getByteSize();
  }

  /** {@return the number of host array items per element: a vector's width, else 1} */
  public int lanes() {
    return codec.getLaneCount();
  }

  /**
   * Returns a vector type of this scalar.
   *
   * @param lanes 2, 3, 4, 8 or 16, or 1 for the scalar itself
   * @return the vector type
   * @throws IllegalArgumentException if {@code lanes} is another number, or this type is a vector,
   *     a struct or {@code bool}
   */
  @SuppressWarnings("unchecked") // A vector has the array class of its scalar.
  public Type<A> vector(int lanes) {
    if (!(codec instanceof NumericCodec<A> numeric)) {
      throw new IllegalArgumentException(this + " is a struct, and only scalars form vectors.");
    }
    if (numeric.getLaneCount() > 1) {
      throw new IllegalArgumentException(this + " is a vector already.");
    }
    if (numeric.getKind() == ScalarKind.BOOL && lanes != 1) {
      throw new IllegalArgumentException("OpenCL C has no bool vectors. Use a uchar vector.");
    }
    return lanes == 1 ? this : (Type<A>) named(name() + lanes);
  }

  /**
   * {@return the typedefs that a kernel's source needs for this type; empty for a built-in type}
   */
  public String declaration() {
    return codec instanceof StructCodec<?> struct ? struct.formatDeclaration() : "";
  }

  /** {@return a struct's fields in order, each with its offset in bytes; empty for other types} */
  public Map<Field, Integer> offsets() {
    return codec instanceof StructCodec<?> struct ? struct.getOffsetsByField() : Map.of();
  }

  /**
   * Converts a collection or an array to a host array. Each number must fit this type, by the rules
   * for kernel arguments. Vectors may be collections of lanes, or one flat sequence of numbers.
   *
   * @param values an iterable or an array
   * @return a new host array, or {@code values} itself if it is one already
   * @throws IllegalArgumentException if {@code values} is neither, or an item does not fit
   */
  public A toArray(Object values) {
    return codec.toArray(values);
  }

  /**
   * Structs are equal if their names, fields and attributes are. Any other type equals only itself.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Type<?> that && codec.equals(that.codec);
  }

  @Override
  public int hashCode() {
    return codec.hashCode();
  }

  /** {@return the name in OpenCL C} */
  @Override
  public String toString() {
    return name();
  }

  private static Map<String, Type<?>> createNumericTypes() {
    Map<String, Type<?>> types = new HashMap<>();
    for (NumericCodec<?> codec : NumericCodec.ALL) {
      types.put(codec.getName(), new Type<>(codec));
    }
    return types;
  }

  @SuppressWarnings("unchecked") // Each constant above declares the array class of its kind.
  private static <A> Type<A> getScalar(ScalarKind kind) {
    return (Type<A>) named(kind.getTypeName());
  }

  private static final class Access extends ApiAccess {
    @Override
    protected <A> Codec<A> getCodec(Type<A> type) {
      return type.codec;
    }

    @Override
    protected <A> Type<A> createType(Codec<A> codec) {
      return new Type<>(codec);
    }

    @Override
    protected String getLabel(BufferBacked value) {
      return value.buffer().label();
    }

    @Override
    protected Type<?> getElementType(BufferBacked value) {
      return value.buffer().type();
    }

    @Override
    protected long getLength(BufferBacked value) {
      return value.buffer().length();
    }

    @Override
    protected BufferBacked getBuffer(BufferBacked value) {
      return value.buffer();
    }

    @Override
    protected BufferBacked reinterpret(BufferBacked value, Type<?> type) {
      return value.buffer().reinterpret(type);
    }
  }
}
