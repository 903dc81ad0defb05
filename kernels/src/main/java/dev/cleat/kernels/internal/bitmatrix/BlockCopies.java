package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.device.KernelLaunches;

/** Copies rectangular blocks between matrices at any bit offset, with blocks.cl. */
public final class BlockCopies {
  /** The rows, and the words of each row, that one task of copy_block writes. */
  private record TaskSize(int rows, int words) {
    static TaskSize of(Context context) {
      return BitKernels.usesCpuVariants(context)
          ? new TaskSize(1, BitLayout.LINE_WORDS)
          : new TaskSize(2, 1);
    }
  }

  private BlockCopies() {}

  /** Overwrites the block of {@code target} that starts at (row, column) with {@code source}. */
  public static void copyInto(DeviceMatrix source, DeviceMatrix target, long row, long column) {
    source.checkCompatible(target);
    target.getSize().checkBlock(row, column, source.rows(), source.columns());
    // A matrix fits into itself only at (0, 0), where the copy would change nothing.
    if (!source.isAliasOf(target)) {
      copyBlock(MatrixWindow.of(source), 0, MatrixWindow.of(target), row, column, false);
    }
  }

  /** Returns a copy of the {@code rows} x {@code columns} block that starts at (row, column). */
  public static DeviceMatrix extractBlock(
      DeviceMatrix source, long row, long column, long rows, long columns) {
    source.checkOpen();
    source.getSize().checkBlock(row, column, rows, columns);
    long bitOffset = column % Long.SIZE;
    MatrixWindow aligned =
        MatrixWindow.of(source).getBlock(row, column - bitOffset, rows, bitOffset + columns);
    return DeviceMatrix.create(
        source.getContext(),
        rows,
        columns,
        result -> copyBlock(aligned, bitOffset, MatrixWindow.of(result), 0, 0, true));
  }

  /** Returns the columns of {@code left}, followed by those of {@code right}. */
  public static DeviceMatrix concatenateColumns(DeviceMatrix left, DeviceMatrix right) {
    left.checkCompatible(right);
    if (left.rows() != right.rows()) {
      throw createMismatchError("concat", "rows", left, right);
    }
    return DeviceMatrix.create(
        left.getContext(),
        left.rows(),
        left.columns() + right.columns(),
        result -> {
          copyBlock(MatrixWindow.of(left), 0, MatrixWindow.of(result), 0, 0, false);
          copyBlock(MatrixWindow.of(right), 0, MatrixWindow.of(result), 0, left.columns(), true);
        });
  }

  /** Returns the rows of {@code top}, followed by those of {@code bottom}. */
  public static DeviceMatrix concatenateRows(DeviceMatrix top, DeviceMatrix bottom) {
    top.checkCompatible(bottom);
    if (top.columns() != bottom.columns()) {
      throw createMismatchError("stack", "columns", top, bottom);
    }
    long topWordCount = top.buffer().length();
    return DeviceMatrix.create(
        top.getContext(),
        top.rows() + bottom.rows(),
        top.columns(),
        result -> {
          top.buffer().copyTo(result.buffer().slice(0, topWordCount));
          bottom.buffer().copyTo(result.buffer().slice(topWordCount, result.buffer().length()));
        });
  }

  /**
   * Copies {@code source}, from its column {@code sourceBit} on, to (row, column) of {@code
   * target}.
   *
   * @param sourceBit less than 64
   * @param clearTail whether to zero the target's rows after the block, instead of preserving them
   */
  static void copyBlock(
      MatrixWindow source,
      long sourceBit,
      MatrixWindow target,
      long row,
      long column,
      boolean clearTail) {
    long columns = source.columns() - sourceBit;
    long endWord = clearTail ? target.stride() : BitLayout.countWords(column + columns);
    // Long rows are aligned to the target's cache lines, so that whole lines are written together.
    long alignment =
        BitLayout.countWords(columns) > BitLayout.MAX_SHORT_ROW_WORDS ? BitLayout.LINE_WORDS : 1;
    long firstWord = column / Long.SIZE / alignment * alignment;
    long wordCount = Math.min(Sizes.roundUp(endWord, alignment), target.stride()) - firstWord;
    Context context = target.getContext();
    TaskSize taskSize = TaskSize.of(context);
    BitKernels.run(
        getKernel(context, "copy_block"),
        Math.ceilDiv(source.rows(), taskSize.rows) * Math.ceilDiv(wordCount, taskSize.words),
        source.buffer(),
        source.offset(),
        source.stride(),
        sourceBit,
        target.buffer(),
        target.offset() + row * target.stride() + firstWord,
        target.stride(),
        column - firstWord * Long.SIZE,
        source.rows(),
        columns,
        wordCount,
        clearTail ? 1 : 0);
  }

  /** Returns a kernel of blocks.cl. */
  static Kernel getKernel(Context context, String kernelName) {
    return KernelLaunches.getKernel(
        context,
        BlockCopies.class,
        () ->
            BitKernels.loadSource(context, BlockCopies.class, "blocks.cl")
                .define("TASK_ROWS", TaskSize.of(context).rows)
                .define("TASK_WORDS", TaskSize.of(context).words),
        kernelName);
  }

  private static IllegalArgumentException createMismatchError(
      String operation, String dimension, DeviceMatrix first, DeviceMatrix second) {
    return new IllegalArgumentException(
        "The operands of %s must have the same number of %s, but are a %s and a %s."
            .formatted(operation, dimension, first, second));
  }
}
