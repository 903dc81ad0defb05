package dev.cleat.kernels.internal.sha256;

import dev.cleat.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Packs a long list of short messages on all cores. In each round, every core fills a {@link
 * MessagePacker} from its own range of the list, and the calling thread then sends them in order.
 */
final class ParallelListPacker {
  /** On sixteen cores, a shorter list can take several times as long as on one. */
  private static final int MIN_PARALLEL_LIST_SIZE = 1 << 19;

  /** Fewer messages are not worth waking a core, or a launch of their own. */
  private static final int MIN_MESSAGES_PER_TASK = 2048;

  private static final int TARGET_BYTES_PER_TASK = 1 << 20;

  private final Context context;
  private final List<byte[]> messages;
  private final MessagePrefix prefix;
  private final DigestWindow window;
  private final List<MessagePacker> packers = new ArrayList<>();

  ParallelListPacker(
      Context context, List<byte[]> messages, MessagePrefix prefix, DigestWindow window) {
    this.context = context;
    this.messages = messages;
    this.prefix = prefix;
    this.window = window;
  }

  /** Hashes the list into the window, and returns the number of messages. */
  long hashAll() {
    int coreCount = Runtime.getRuntime().availableProcessors();
    int size = messages.size();
    int next = 0;
    while (size >= MIN_PARALLEL_LIST_SIZE && size - next >= 2 * MIN_MESSAGES_PER_TASK) {
      byte[] sample = messages.get(next);
      long packedSampleBytes = Integer.BYTES + (sample == null ? 0L : sample.length);
      long maxMessagesPerTask =
          Math.min(TARGET_BYTES_PER_TASK / packedSampleBytes, MessagePacker.MAX_BATCH_SIZE - 1);
      long availableCount = Math.min(size - next, window.getAvailableCount());
      int roundSize = (int) Math.min(availableCount, coreCount * maxMessagesPerTask);
      int taskCount = Math.min(coreCount, roundSize / MIN_MESSAGES_PER_TASK);
      if (taskCount < 2) {
        break;
      }
      hashRound(next, roundSize, taskCount);
      next += roundSize;
    }
    return hashRemainder(0, next, size);
  }

  private void hashRound(int first, int roundSize, int taskCount) {
    long messagesPerTask = Math.ceilDiv(roundSize, taskCount);
    int[] taskStarts =
        IntStream.rangeClosed(0, taskCount)
            .map(task -> first + (int) Math.min(roundSize, task * messagesPerTask))
            .toArray();
    List<MessagePacker> taskPackers =
        IntStream.range(0, taskCount).mapToObj(this::getPacker).toList();
    int[] packedEnds =
        IntStream.range(0, taskCount)
            .parallel()
            .map(task ->
                taskPackers.get(task).packRange(messages, taskStarts[task], taskStarts[task + 1]))
            .toArray();
    for (int task = 0; task < taskCount; task++) {
      hashRemainder(task, packedEnds[task], taskStarts[task + 1]);
    }
  }

  /** Hashes what a task's packer holds, followed by a range of the list. Returns {@code to}. */
  private long hashRemainder(int task, int from, int to) {
    return getPacker(task).hashItems(messages.subList(from, to), message -> message, from);
  }

  private MessagePacker getPacker(int task) {
    if (task == packers.size()) {
      packers.add(new MessagePacker(context, prefix, window));
    }
    return packers.get(task);
  }
}
