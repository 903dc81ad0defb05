package dev.cleat.kernels.internal.outofcore;

import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An array of 64-bit words with {@code long} indices, on the Java heap or in a mapped file. */
final class PagedWordArray {
  /** A {@code ByteBuffer} must be smaller than 2 GiB. */
  private static final int FILE_PAGE_WORDS = 1 << 27;

  /** The elements are null once the array is closed. */
  private final @Nullable LongBuffer[] pages;

  private final int pageWords;

  /** Null on the heap. The reachability fences keep it mapped during each access. */
  private final @Nullable FileMapping mapping;

  private PagedWordArray(LongBuffer[] pages, int pageWords, @Nullable FileMapping mapping) {
    this.pages = pages;
    this.pageWords = pageWords;
    this.mapping = mapping;
  }

  /** Allocates zeroed pages of {@code pageWords} words, in parallel. */
  static PagedWordArray allocateOnHeap(long wordCount, int pageWords) {
    return new PagedWordArray(
        IntStream.range(0, countPages(wordCount, pageWords))
            .parallel()
            .mapToObj(page -> LongBuffer.allocate(computePageLength(wordCount, pageWords, page)))
            .toArray(LongBuffer[]::new),
        pageWords,
        null);
  }

  /** Maps little-endian words from byte {@code position} on. The mapping outlives the channel. */
  static PagedWordArray mapFile(FileChannel file, long position, long wordCount)
      throws IOException {
    FileMapping mapping = new FileMapping(file, position, wordCount * Long.BYTES);
    LongBuffer[] pages = new LongBuffer[countPages(wordCount, FILE_PAGE_WORDS)];
    for (int page = 0; page < pages.length; page++) {
      pages[page] =
          mapping
              .getMemory()
              .asSlice(
                  (long) page * FILE_PAGE_WORDS * Long.BYTES,
                  (long) computePageLength(wordCount, FILE_PAGE_WORDS, page) * Long.BYTES)
              .asByteBuffer()
              .order(ByteOrder.LITTLE_ENDIAN)
              .asLongBuffer();
    }
    return new PagedWordArray(pages, FILE_PAGE_WORDS, mapping);
  }

  long getWord(long index) {
    try {
      return getPage(index).get((int) (index % pageWords));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  void setWord(long index, long word) {
    try {
      getPage(index).put((int) (index % pageWords), word);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /**
   * Passes a range of words to {@code action} as one view for each page, together with the view's
   * offset within the range. A view is valid only during that call.
   */
  void visitRange(long firstIndex, long wordCount, ObjLongConsumer<LongBuffer> action) {
    try {
      for (long offset = 0; offset < wordCount; ) {
        int indexInPage = (int) ((firstIndex + offset) % pageWords);
        int length = (int) Math.min(wordCount - offset, pageWords - indexInPage);
        action.accept(getPage(firstIndex + offset).slice(indexInPage, length), offset);
        offset += length;
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Releases the heap memory, or unmaps the file. */
  void close() {
    if (mapping != null) {
      mapping.close();
    }
    Arrays.fill(pages, null);
  }

  private LongBuffer getPage(long wordIndex) {
    LongBuffer page = pages[(int) (wordIndex / pageWords)];
    if (page == null) {
      throw new IllegalStateException("The host matrix is closed.");
    }
    return page;
  }

  private static int countPages(long wordCount, int pageWords) {
    return Math.toIntExact(Math.ceilDiv(wordCount, pageWords));
  }

  private static int computePageLength(long wordCount, int pageWords, int page) {
    return (int) Math.min(pageWords, wordCount - (long) page * pageWords);
  }
}
