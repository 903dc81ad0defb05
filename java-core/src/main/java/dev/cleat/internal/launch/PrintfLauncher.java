package dev.cleat.internal.launch;

import dev.cleat.Diagnostic;
import dev.cleat.Type;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.clc.pass.PrintfCalls;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.launch.KernelArgument.MemoryArgument;
import dev.cleat.internal.memory.DeviceAllocator;
import dev.cleat.internal.memory.DeviceAllocator.InitialContent;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.util.Sizes;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs a kernel variant that captures printf: allocates its output buffer, waits for the launch,
 * and passes the formatted output to the context's sink.
 */
final class PrintfLauncher {
  /** Holds over a million calls with two numbers each. */
  private static final long MAX_BUFFER_BYTES = 64 << 20;

  /** The output buffer takes at most 1/n of the free memory. */
  private static final int FREE_MEMORY_DIVISOR = 8;

  // Byte offsets in the buffer's header, which printf.h describes.
  private static final int USED_WORD_COUNT_OFFSET = 0;
  private static final int DROPPED_CALL_COUNT_OFFSET = 2 * Integer.BYTES;

  private final DeviceContext context;
  private final String kernelName;
  private final PrintfCalls printf;

  PrintfLauncher(DeviceContext context, String kernelName, PrintfCalls printf) {
    this.context = context;
    this.kernelName = kernelName;
    this.printf = printf;
  }

  /**
   * Runs one launch and waits for it.
   *
   * @param launch enqueues the kernel with the output buffer
   * @return a task that formats the output and delivers it, with any warnings
   */
  Runnable launchAndCapture(Consumer<KernelArgument> launch) {
    DeviceAllocator allocator = context.getEngine().allocator;
    long maxBytes = Math.min(MAX_BUFFER_BYTES, context.getDevice().maxAllocationBytes);
    long capacityBytes = Math.min(maxBytes, allocator.getFreeBytes() / FREE_MEMORY_DIVISOR);
    int capacityWords = (int) Math.max(capacityBytes / Integer.BYTES, PrintfCalls.HEADER_WORDS);
    try (BufferStorage<int[]> output =
        BufferStorage.allocate(
            context,
            Type.UINT,
            capacityWords,
            (bytes, _) ->
                allocator.allocateBuffer(bytes, "printf", InitialContent.UNINITIALIZED))) {
      int[] initialHeader = {PrintfCalls.HEADER_WORDS, capacityWords, 0};
      output.slice(0, PrintfCalls.HEADER_WORDS).upload(initialHeader);
      launch.accept(new MemoryArgument(output.getSpan().toAccess(AccessMode.READ_WRITE), null));

      ByteBuffer header = readWords(output, PrintfCalls.HEADER_WORDS);
      long usedWords =
          Math.min(capacityWords, Integer.toUnsignedLong(header.getInt(USED_WORD_COUNT_OFFSET)));
      long droppedCallCount = Integer.toUnsignedLong(header.getInt(DROPPED_CALL_COUNT_OFFSET));
      ByteBuffer records =
          usedWords > PrintfCalls.HEADER_WORDS ? readWords(output, usedWords) : header;
      return () -> deliverOutput(records, droppedCallCount, capacityBytes);
    }
  }

  /**
   * Leaves a buffer overrun to the user's next wait, so that the output arrives before the error.
   */
  private ByteBuffer readWords(BufferStorage<int[]> output, long wordCount) {
    return context.getEngine().transfers.readBytes(output.slice(0, wordCount).getSpan());
  }

  private void deliverOutput(ByteBuffer records, long droppedCallCount, long capacityBytes) {
    try {
      printf.print(records, context.getSinks().getOutputSink());
    } catch (IndexOutOfBoundsException e) {
      reportWarning(kernelName + " wrote outside its buffers, and corrupted its own output.");
    }
    if (droppedCallCount > 0) {
      reportWarning(
          ("%s calls in %s printed nothing, since a launch has %s for its values. Print from fewer"
                  + " work-items.")
              .formatted(droppedCallCount, kernelName, Sizes.formatBytes(capacityBytes)));
    }
  }

  private void reportWarning(String message) {
    context.getSinks().reportWarnings(List.of(printf.createWarning(Diagnostic::new, message)));
  }
}
