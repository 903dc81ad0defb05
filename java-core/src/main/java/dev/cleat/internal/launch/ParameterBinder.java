package dev.cleat.internal.launch;

import dev.cleat.Local;
import dev.cleat.Sampler;
import dev.cleat.Type;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.build.CompiledProgram;
import dev.cleat.internal.build.ParameterTypes;
import dev.cleat.internal.build.TypeProbe;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.driver.ImageShape;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeKernel.ParameterInfo;
import dev.cleat.internal.launch.KernelArgument.BytesArgument;
import dev.cleat.internal.launch.KernelArgument.LocalMemoryArgument;
import dev.cleat.internal.launch.KernelArgument.MemoryArgument;
import dev.cleat.internal.launch.KernelArgument.NullArgument;
import dev.cleat.internal.launch.KernelArgument.SamplerArgument;
import dev.cleat.internal.launch.KernelArgument.ScalarArgument;
import dev.cleat.internal.memory.DeviceAllocator.InitialContent;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.memory.Span.Access;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.memory.Span.HandleExtent;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.NumericCodec;
import dev.cleat.internal.types.StructCodec;
import dev.cleat.internal.types.Values;
import dev.cleat.internal.util.Sizes;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks and converts the arguments for one kernel parameter.
 *
 * <p>The private methods throw {@link IllegalArgumentException} with a message that has no subject,
 * such as "needs a sampler, but got 3". {@link #convert} prepends the kernel and the parameter.
 */
public final class ParameterBinder {
  private enum Kind {
    VALUE,
    BUFFER,
    LOCAL_MEMORY,
    IMAGE,
    SAMPLER
  }

  private static final KernelArgument NULL_POINTER = new NullArgument();

  private final ApiUnwrapper api = ApiUnwrapper.get();
  private final DeviceContext context;
  private final TypeProbe typeProbe;
  private final ParameterInfo parameter;
  private final Kind kind;

  /** The type of the value, or the type that a pointer points to, with typedefs resolved. */
  private final String elementTypeName;

  /** Null if the element type is not a scalar or a vector. */
  private final @Nullable NumericCodec<?> numericCodec;

  private final String errorSubject;

  /** Names this parameter in the report of a buffer overrun. */
  private final String accessLabel;

  /** Whether the kernel may write through the parameter, even if that is declared const. */
  private final boolean mayBeWritten;

  ParameterBinder(
      CompiledProgram program,
      String kernelName,
      int index,
      ParameterInfo parameter,
      boolean losesConst) {
    this.mayBeWritten =
        !parameter.isReadOnly() || (losesConst && parameter.addressSpace().equals("global"));
    this.context = program.getContext();
    this.typeProbe = program.getTypeProbe();
    this.parameter = parameter;
    this.kind = classifyParameter(parameter);
    this.elementTypeName = typeProbe.resolveTypedef(ParameterTypes.getElementTypeName(parameter));
    this.numericCodec = NumericCodec.find(elementTypeName).orElse(null);
    this.errorSubject = kernelName + ": argument " + (index + 1) + " (" + this + ")";
    this.accessLabel = kernelName + " (as " + parameter.name() + ")";
  }

  public ParameterInfo getParameter() {
    return parameter;
  }

  /** Whether the parameter is a buffer or an image that the kernel may write. */
  public boolean isWritable() {
    return takesMemory() && !parameter.isReadOnly();
  }

  /** Returns the declaration, such as {@code global const float* x}. */
  @Override
  public String toString() {
    String declaration = parameter.typeName() + " " + parameter.name();
    if (kind != Kind.BUFFER && kind != Kind.LOCAL_MEMORY) {
      return declaration;
    }
    boolean showsConst = parameter.isReadOnly() && !isInAddressSpace("constant");
    return parameter.addressSpace() + (showsConst ? " const " : " ") + declaration;
  }

  boolean takesMemory() {
    return kind == Kind.BUFFER || kind == Kind.IMAGE;
  }

  /**
   * Checks and converts {@code value}.
   *
   * @throws IllegalArgumentException if it does not match the parameter
   * @throws IllegalStateException if it is closed
   */
  KernelArgument convert(@Nullable Object value) {
    try {
      return switch (kind) {
        case VALUE -> convertValue(value);
        case BUFFER -> convertPointer(value);
        case LOCAL_MEMORY -> convertLocalMemory(value);
        case IMAGE -> convertImage(value);
        case SAMPLER -> convertSampler(value);
      };
    } catch (IllegalArgumentException e) {
      throw Values.prependSubject(errorSubject, e);
    }
  }

  /**
   * Returns the error for a slice {@code value} that must start on a multiple of {@code alignment}.
   */
  IllegalArgumentException createAlignmentError(
      @Nullable Object value, long alignment, String reason) {
    BufferStorage<?> slice = Objects.requireNonNull(unwrapBuffer(value));
    return Values.prependSubject(errorSubject, slice.createAlignmentError(alignment, reason));
  }

  private @Nullable BufferStorage<?> unwrapBuffer(@Nullable Object value) {
    return value instanceof BufferStorage<?> internal ? internal : api.unwrapBuffer(value);
  }

  private static Kind classifyParameter(ParameterInfo parameter) {
    boolean isPrivate = parameter.addressSpace().equals("private");
    if (ParameterTypes.isOpaque(parameter)) {
      return isPrivate && !ParameterTypes.isImage(parameter.typeName()) ? Kind.SAMPLER : Kind.IMAGE;
    }
    if (isPrivate) {
      return Kind.VALUE;
    }
    return parameter.addressSpace().equals("local") ? Kind.LOCAL_MEMORY : Kind.BUFFER;
  }

  private KernelArgument convertValue(@Nullable Object value) {
    if (numericCodec != null) {
      return numericCodec.getLaneCount() == 1
          ? new ScalarArgument(numericCodec.getByteSize(), numericCodec.toScalarBits(value))
          : new BytesArgument(numericCodec.toBytes(value));
    }
    if (value instanceof Type.Value typed) {
      checkElementType(typed.type(), value);
      checkPassableByValue(typed.type());
      return new BytesArgument(Codec.of(typed.type()).toBytes(typed.element()));
    }
    if (value instanceof Record record && !(value instanceof Local || value instanceof Sampler)) {
      return convertValue(new Type.Value(Type.struct(record.getClass()), record));
    }
    throw createMismatchError("a record, or in Clojure (cl/value type map)", value, "");
  }

  private void checkPassableByValue(Type<?> type) {
    NativeDevice device = context.getDevice();
    if (device.quirks.misreadsMisalignedArgumentFields()
        && Codec.of(type) instanceof StructCodec<?> struct
        && struct.hasMisalignedField()) {
      throw new IllegalArgumentException(
          "cannot take the packed struct %s by value: %s misreads its misaligned fields.\nPass it in a buffer"
              .formatted(type, device.name));
    }
  }

  private KernelArgument convertPointer(@Nullable Object value) {
    if (value == null) {
      NativeDevice device = context.getDevice();
      if (device.quirks.crashesOnNullArguments()) {
        throw new IllegalArgumentException(
            "cannot be null: %s crashes on NULL, even if the kernel tests for it.\nPass a buffer"
                .formatted(device.name));
      }
      return NULL_POINTER;
    }
    BufferStorage<?> buffer = unwrapBuffer(value);
    if (buffer != null) {
      // Of the properties that were checked last time, only the closed state can have changed.
      return buffer.getCachedArgument() instanceof MemoryArgument cached
              && cached.checkedBy() == this
              && !buffer.isClosed()
          ? cached
          : convertBuffer(buffer);
    }
    BufferStorage<?> placedSlice = api.unwrapPlacement(value);
    if (placedSlice != null && isInAddressSpace("global")) {
      checkBuffer(placedSlice);
      Access access = createAccess(placedSlice.getSpan(), HandleExtent.WHOLE_ALLOCATION);
      return new MemoryArgument(access, this, 0, placedSlice.getRoot().getByteSize());
    }
    boolean isHostData = value instanceof Iterable<?> || value.getClass().isArray();
    throw createMismatchError(
        describeExpectedBuffer(), value, isHostData ? ".\nCopy it to a buffer first" : "");
  }

  private MemoryArgument convertBuffer(BufferStorage<?> buffer) {
    checkBuffer(buffer);
    NativeDevice device = context.getDevice();
    boolean isConstant = isInAddressSpace("constant");
    if (isConstant && buffer.getByteSize() > device.constantMemoryBytes) {
      throw new IllegalArgumentException(
          "can take at most %s of constant memory, but %s has %s.\nDeclare it global const"
              .formatted(
                  Sizes.formatBytes(device.constantMemoryBytes),
                  buffer.getLabel(),
                  Sizes.formatBytes(buffer.getByteSize())));
    }
    // A sub-buffer cannot be empty, and the root's handle would expose the root's elements.
    boolean isEmptySlice = buffer.getLength() == 0 && buffer.getRoot().getLength() > 0;
    Span span = (isEmptySlice ? getEmptyBuffer() : buffer).getSpan();
    long byteSize = span.bytes();
    long pointerOffset = byteSize == 0 ? 0 : span.offset() % device.alignmentBytes;
    HandleExtent extent;
    if (isConstant) {
      // The whole allocation may exceed the constant memory, so the sub-buffer starts just before.
      span = span.slice(-pointerOffset, pointerOffset + byteSize);
      extent = HandleExtent.EXACT_SPAN;
    } else if (pointerOffset != 0) {
      pointerOffset = span.offset();
      extent = HandleExtent.WHOLE_ALLOCATION;
    } else if (device.quirks.requiresDisjointSubBuffers() && span.offset() == 0) {
      // NVIDIA's kernels get only an address, and its sub-buffers must not overlap.
      extent = HandleExtent.WHOLE_ALLOCATION;
    } else {
      extent = HandleExtent.FROM_SPAN_START;
    }
    MemoryArgument argument =
        new MemoryArgument(createAccess(span, extent), this, pointerOffset, byteSize);
    buffer.setCachedArgument(argument);
    return argument;
  }

  private KernelArgument convertLocalMemory(@Nullable Object value) {
    if (!(value instanceof Local local)) {
      throw createMismatchError(
          "local memory, such as Local.of(type, length) or (cl/local type length)", value, "");
    }
    checkElementType(local.type(), local);
    return new LocalMemoryArgument(local.bytes());
  }

  private KernelArgument convertImage(@Nullable Object value) {
    ImageShape.Kind expectedKind = getImageKind();
    ImageStorage<?> image = api.unwrapImage(value);
    if (image == null || image.getShape().kind() != expectedKind) {
      String expected =
          switch (expectedKind) {
            case IMAGE_2D -> image == null ? "an image" : "a 2D image";
            case IMAGE_3D -> "a 3D image";
            case IMAGE_2D_ARRAY -> "an image array";
          };
      throw createMismatchError(expected, value, "");
    }
    checkUsable(image.getContext(), image.isClosed(), value);
    return new MemoryArgument(createAccess(image.getSpan(), HandleExtent.WHOLE_ALLOCATION), this);
  }

  private ImageShape.Kind getImageKind() {
    for (ImageShape.Kind imageKind : ImageShape.Kind.values()) {
      if (parameter.typeName().endsWith(imageKind.typeName)) {
        return imageKind;
      }
    }
    throw new IllegalArgumentException(
        "has an unsupported type. Images must be image2d_t, image3d_t or image2d_array_t");
  }

  private KernelArgument convertSampler(@Nullable Object value) {
    if (!(value instanceof Sampler sampler)) {
      throw createMismatchError("a sampler", value, "");
    }
    return new SamplerArgument(sampler, context.getSampler(sampler));
  }

  private BufferStorage<?> getEmptyBuffer() {
    return context.getCached(
        ParameterBinder.class,
        () -> BufferStorage.allocate(context, Type.CHAR, 0, InitialContent.ZEROS));
  }

  private Access createAccess(Span span, HandleExtent extent) {
    AccessMode mode = mayBeWritten ? AccessMode.READ_WRITE : AccessMode.READ;
    return new Access(span, mode, extent, accessLabel);
  }

  private boolean isInAddressSpace(String addressSpace) {
    return parameter.addressSpace().equals(addressSpace);
  }

  private void checkBuffer(BufferStorage<?> buffer) {
    checkUsable(buffer.getContext(), buffer.isClosed(), buffer);
    checkElementType(buffer.getType(), buffer);
    if (buffer.isReadOnly() && mayBeWritten) {
      throw new IllegalArgumentException(
          "may be written, but got the read-only %s.\nDeclare the parameter const and do not cast that away, or pass a writable buffer"
              .formatted(buffer.getLabel()));
    }
  }

  private void checkUsable(DeviceContext valueContext, boolean isClosed, @Nullable Object value) {
    if (isClosed) {
      throw new IllegalStateException(errorSubject + " is closed: " + describeValue(value) + ".");
    }
    if (valueContext != context) {
      throw new IllegalArgumentException("belongs to another context: " + describeValue(value));
    }
  }

  private void checkElementType(Type<?> actualType, Object value) {
    Codec<?> actual = Codec.of(actualType);
    if (numericCodec != null) {
      if (actual instanceof NumericCodec<?> numeric && numericCodec.isCompatibleWith(numeric)) {
        return;
      }
    } else if (elementTypeName.equals("void")) {
      return;
    } else if (actual instanceof StructCodec<?> struct) {
      Optional<String> mismatch = typeProbe.findLayoutMismatch(elementTypeName, struct);
      if (mismatch.isEmpty()) {
        return;
      }
      throw new IllegalArgumentException(
          "does not match %s: %s. On the host it is\n%s\nDeclare the same fields on both sides"
              .formatted(actualType, mismatch.get(), actualType.declaration().strip()));
    }
    if (kind != Kind.BUFFER) {
      throw createMismatchError("the type " + elementTypeName, value, "");
    }
    String advice =
        numericCodec != null && numericCodec.getLaneCount() == 3
            ? ".\nA three-lane vector is padded to four lanes, so allocate "
                + describeExpectedBuffer()
            : ".\nConvert it, or reinterpret its bits explicitly";
    throw createMismatchError(describeExpectedBuffer(), value, advice);
  }

  private String describeExpectedBuffer() {
    return elementTypeName.equals("void")
        ? "a buffer"
        : (elementTypeName.startsWith("i") ? "an " : "a ") + elementTypeName + " buffer";
  }

  private static IllegalArgumentException createMismatchError(
      String expected, @Nullable Object value, String advice) {
    return new IllegalArgumentException(
        "needs " + expected + ", but got " + describeValue(value) + advice);
  }

  private static String describeValue(@Nullable Object value) {
    return value instanceof BufferStorage<?> buffer ? buffer.getLabel() : Values.describe(value);
  }
}
