package dev.cleat.internal.copy;

import dev.cleat.Range;
import dev.cleat.Rect;
import dev.cleat.Type;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.build.CompiledProgram;
import dev.cleat.internal.build.ProgramBuilder;
import dev.cleat.internal.build.SourceSpec;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.launch.CompiledKernel;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.util.Sizes;
import java.util.List;

/**
 * Transfers a rectangle of a row-major matrix through a packed temporary buffer. The kernel in
 * {@code copy_rows.cl} does the strided copy, because NVIDIA's rectangle commands use wrong
 * addresses beyond 2 GiB and PoCL's have crashed.
 */
public final class RectCopier {
  private static final long MAX_LOCAL_SIZE = 128;

  /** Indexed by the base-2 logarithm of the size in bytes. */
  private static final List<Type<?>> WORD_TYPES =
      List.of(Type.UCHAR, Type.USHORT, Type.UINT, Type.ULONG);

  private enum Direction {
    PACK,
    UNPACK
  }

  private RectCopier() {}

  /** Downloads the elements of {@code rect} in row-major order. */
  public static <A> A read(BufferStorage<A> matrix, Rect rect) {
    checkBounds(matrix, rect);
    try (BufferStorage<A> packed =
        BufferStorage.allocateUninitialized(
            matrix.getContext(), matrix.getType(), rect.width() * rect.height())) {
      copyRows(matrix, rect, packed, Direction.PACK);
      long rowBytes = rect.rowLength() * matrix.getType().bytes();
      Span rows = matrix.getSpan().slice(rect.y() * rowBytes, rect.height() * rowBytes);
      matrix
          .getContext()
          .getEngine()
          .faults
          .recordCopy(rows.toRegion(), packed.getSpan().toRegion());
      return packed.read();
    }
  }

  /** Overwrites the elements of {@code rect} with {@code values} in row-major order. */
  public static <A> void write(BufferStorage<A> matrix, Rect rect, A values) {
    int count = matrix.getCodec().countElements(values);
    checkBounds(matrix, rect);
    long area = rect.width() * rect.height();
    if (count != area) {
      throw new IndexOutOfBoundsException(
          "values must have %s elements for a rectangle of %s x %s, but has %s."
              .formatted(area, rect.width(), rect.height(), count));
    }
    try (BufferStorage<A> packed =
        BufferStorage.allocateFrom(matrix.getContext(), matrix.getType(), values)) {
      copyRows(matrix, rect, packed, Direction.UNPACK);
    }
  }

  private static void checkBounds(BufferStorage<?> matrix, Rect rect) {
    long rowCount = matrix.getLength() / rect.rowLength();
    if (rect.height() > rowCount - rect.y()) {
      throw new IndexOutOfBoundsException(
          ("A rectangle with y = %s and height = %s is out of bounds for %s, which has %s rows of"
                  + " %s elements.")
              .formatted(rect.y(), rect.height(), matrix.getLabel(), rowCount, rect.rowLength()));
    }
  }

  private static void copyRows(
      BufferStorage<?> matrix, Rect rect, BufferStorage<?> packed, Direction direction) {
    int elementBytes = matrix.getType().bytes();
    long byteOffset = matrix.getSpan().offset();
    // The widest word that divides every offset and size.
    int wordBytes =
        (int)
            Long.lowestOneBit(
                elementBytes | byteOffset | matrix.getRoot().getByteSize() | Long.BYTES);
    Type<?> wordType = WORD_TYPES.get(Integer.numberOfTrailingZeros(wordBytes));
    CompiledKernel kernel = getKernel(matrix.getContext(), wordType);

    // These three count words.
    long width = rect.width() * elementBytes / wordBytes;
    long pitch = rect.rowLength() * elementBytes / wordBytes;
    long start = byteOffset / wordBytes + rect.y() * pitch + rect.x() * elementBytes / wordBytes;

    long localSize = Math.min(MAX_LOCAL_SIZE, kernel.getHandle().maxWorkGroupSize);
    Range range = Range.of(Sizes.roundUp(width, localSize), rect.height()).local(localSize, 1);
    BufferStorage<?> matrixWords = matrix.getRoot().reinterpret(wordType);
    BufferStorage<?> packedWords = packed.reinterpret(wordType);
    if (direction == Direction.UNPACK) {
      kernel.run(range, packedWords, 0, width, matrixWords, start, pitch, width);
    } else {
      kernel.run(range, matrixWords, start, pitch, packedWords, 0, width, width);
    }
  }

  private static CompiledKernel getKernel(DeviceContext context, Type<?> wordType) {
    return context.getCached(
        List.of(RectCopier.class, wordType),
        () -> {
          SourceSpec source =
              SourceSpec.ofResource(RectCopier.class, "copy_rows.cl")
                  .withBoundsChecks(false)
                  .withDefine("WORD", wordType.name());
          try (CompiledProgram program = ProgramBuilder.build(context, source)) {
            return new CompiledKernel(program, "copy_rows");
          }
        });
  }
}
