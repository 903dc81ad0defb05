package dev.cleat.kernels.internal.outofcore;

import dev.cleat.Buffer;
import dev.cleat.CommandQueue;
import dev.cleat.Context;
import dev.cleat.Event;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.bitmatmul.Product;
import dev.cleat.kernels.internal.bitmatmul.ProductExecutor;
import dev.cleat.kernels.internal.bitmatrix.MatrixSize;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import dev.cleat.kernels.internal.outofcore.StripMatrix.Tile;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Runs one out-of-core product of host matrices, in the order of its {@link BlockingPlan}.
 *
 * <p>Uploads, products and downloads each have a command queue, and the context orders the commands
 * that share a buffer. The calling thread does the host's side of all transfers, and runs ahead of
 * the device by as many tiles as there are spare slots. A completed result tile is downloaded only
 * when its buffer is needed again, by when the device has other tiles' products to overlap with it.
 */
public final class StreamedProduct {
  private record ResultTile(Tile tile, Buffer<long[]> buffer) {}

  private record PendingProduct(Event completion, double multiplyAdds) {}

  /** Bounds the wait for the device after an interrupt. */
  private static final int MAX_PENDING_PRODUCTS = 128;

  private final Context context;
  private final Semiring semiring;
  private final StripMatrix left;
  private final StripMatrix right;
  private final StripMatrix target;
  private final BlockingPlan plan;
  private final ProgressTracker progress;
  private final CommandQueue uploadQueue;
  private final CommandQueue productQueue;
  private final CommandQueue downloadQueue;

  /** The operand tiles on the device, from the least to the most recently used. */
  private final Map<Tile, Buffer<long[]>> operandCache = new LinkedHashMap<>();

  /** The result tiles that still have products to be enqueued. */
  private final Map<Tile, Buffer<long[]>> accumulatingTiles = new HashMap<>();

  /** The result tiles that only await their download, oldest first. */
  private final ArrayDeque<ResultTile> completedTiles = new ArrayDeque<>();

  private final ArrayDeque<PendingProduct> pendingProducts = new ArrayDeque<>();

  private StreamedProduct(
      Context context,
      Semiring semiring,
      StripMatrix left,
      StripMatrix right,
      StripMatrix target,
      ProgressTracker progress) {
    this.context = context;
    this.semiring = semiring;
    this.left = left;
    this.right = right;
    this.target = target;
    this.progress = progress;
    int stripColumns =
        Math.min(
            target.getStripColumns(), Math.min(left.getStripColumns(), right.getStripColumns()));
    long availableWords = BlockingPlan.countAvailableWords(context);
    plan = BlockingPlan.of(left.getSize(), right.getSize(), availableWords, stripColumns);
    uploadQueue = context.newQueue();
    productQueue = context.newQueue();
    downloadQueue = context.newQueue();
  }

  /** Overwrites {@code target}, which must have the product's size and must not be an operand. */
  @SuppressWarnings("try") // The scope is not referenced; it closes the queues and the buffers.
  public static void multiplyInto(
      Context context, Semiring semiring, StripMatrix left, StripMatrix right, StripMatrix target) {
    MatrixSize size = target.getSize();
    long depth = right.getSize().rows();
    if (size.countWords() == 0) {
      return;
    }
    if (depth == 0) {
      target.clear();
      return;
    }
    double multiplyAdds = (double) size.rows() * (double) depth * (double) size.columns();
    try (Scope _ = context.scope();
        ProgressTracker progress = ProgressTracker.start("streamed product", multiplyAdds)) {
      new StreamedProduct(context, semiring, left, right, target, progress).computeAllBlocks();
    }
  }

  /** Traverses the blocks in serpentine order, so that consecutive blocks share operand tiles. */
  private void computeAllBlocks() {
    long rowsPerBlock = plan.blockHeight() * plan.tileRows();
    long columnsPerBlock = (long) plan.blockWidth() * plan.tileSize();
    long blockRowCount = Math.ceilDiv(target.getSize().rows(), rowsPerBlock);
    long blockColumnCount = Math.ceilDiv(target.getSize().columns(), columnsPerBlock);
    long innerCount = plan.rowMajor() ? blockColumnCount : blockRowCount;
    for (long block = 0; block < blockRowCount * blockColumnCount; block++) {
      long outer = block / innerCount;
      long inner = outer % 2 == 0 ? block % innerCount : innerCount - 1 - block % innerCount;
      long row = (plan.rowMajor() ? outer : inner) * rowsPerBlock;
      long column = (plan.rowMajor() ? inner : outer) * columnsPerBlock;
      computeBlock(target.getTile(row, column, rowsPerBlock, columnsPerBlock), block % 2 == 1);
    }
    while (!completedTiles.isEmpty()) {
      downloadOldestTile();
      retireProducts();
    }
  }

  /** Tiles are visited along the block's shorter side first, whose operand tiles stay cached. */
  private void computeBlock(Tile block, boolean reverseDepth) {
    int tileSize = plan.tileSize();
    long height = Math.ceilDiv(block.rows(), plan.tileRows());
    long width = Math.ceilDiv(block.columns(), tileSize);
    long stepCount = Math.ceilDiv(right.getSize().rows(), tileSize);
    for (long step = 0; step < stepCount; step++) {
      long depthOffset = (reverseDepth ? stepCount - 1 - step : step) * tileSize;
      for (long i = 0; i < height * width; i++) {
        long row = block.row() + (height < width ? i % height : i / width) * plan.tileRows();
        long column = block.column() + (height < width ? i / height : i % width) * tileSize;
        Tile resultTile = target.getTile(row, column, plan.tileRows(), tileSize);
        Buffer<long[]> buffer =
            accumulatingTiles.computeIfAbsent(resultTile, _ -> acquireResultBuffer());
        enqueueProduct(
            left.getTile(row, depthOffset, plan.tileRows(), tileSize),
            right.getTile(depthOffset, column, tileSize, tileSize),
            resultTile.createWindow(buffer),
            step > 0);
        if (step == stepCount - 1) {
          accumulatingTiles.remove(resultTile);
          completedTiles.addLast(new ResultTile(resultTile, buffer));
        }
      }
    }
  }

  private void enqueueProduct(
      Tile leftTile, Tile rightTile, MatrixWindow result, boolean accumulate) {
    Product product =
        Product.of(semiring, loadOperand(leftTile), loadOperand(rightTile), result, accumulate);
    Event completion = productQueue.submit(() -> ProductExecutor.execute(product));
    pendingProducts.addLast(new PendingProduct(completion, product.countMultiplyAdds()));
    retireProducts();
  }

  /** Returns a tile's copy on the device, and uploads it on a cache miss. */
  private MatrixWindow loadOperand(Tile tile) {
    Buffer<long[]> buffer = operandCache.remove(tile);
    if (buffer == null) {
      Buffer<long[]> slot = acquireOperandBuffer();
      uploadQueue.submit(() -> tile.uploadTo(slot));
      buffer = slot;
    }
    operandCache.put(tile, buffer);
    return tile.createWindow(buffer);
  }

  /** Allocates a slot or, if all exist, evicts the least recently used tile. */
  private Buffer<long[]> acquireOperandBuffer() {
    if (operandCache.size() < plan.slotCount()) {
      return context.uninitialized(Type.ULONG, plan.countSlotWords(right.getSize()));
    }
    Iterator<Buffer<long[]>> buffers = operandCache.values().iterator();
    Buffer<long[]> leastRecentlyUsed = buffers.next();
    buffers.remove();
    return leastRecentlyUsed;
  }

  private Buffer<long[]> acquireResultBuffer() {
    return accumulatingTiles.size() + completedTiles.size() < plan.blockHeight() * plan.blockWidth()
        ? context.uninitialized(Type.ULONG, plan.countResultTileWords(right.getSize()))
        : downloadOldestTile();
  }

  /** Downloads the oldest completed tile, and returns its buffer for reuse. */
  private Buffer<long[]> downloadOldestTile() {
    ResultTile oldest = completedTiles.removeFirst();
    downloadQueue.submit(() -> oldest.tile.downloadFrom(oldest.buffer));
    return oldest.buffer;
  }

  /**
   * Waits until few enough products are pending, reports the finished ones, and checks interrupts.
   */
  private void retireProducts() {
    double multiplyAdds = 0;
    while (!pendingProducts.isEmpty()
        && (pendingProducts.size() > MAX_PENDING_PRODUCTS
            || pendingProducts.getFirst().completion.isDone())) {
      pendingProducts.getFirst().completion.await();
      multiplyAdds += pendingProducts.removeFirst().multiplyAdds;
    }
    progress.advance(multiplyAdds);
  }
}
