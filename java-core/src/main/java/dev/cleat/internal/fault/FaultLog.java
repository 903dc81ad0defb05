package dev.cleat.internal.fault;

import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.fault.layout.FaultRecord;
import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The checked launches of one queue whose fault records have not been inspected. A record is
 * written only by a fault, so most are reused as they are. Guarded by the {@link ContextLock}.
 */
final class FaultLog {
  /** A thread that has this many launches pending waits for a batch before the next. */
  static final int RECORD_COUNT = 256;

  /** The records of this many launches are read at once, while the device runs the next ones. */
  private static final int BATCH_SIZE = RECORD_COUNT / 2;

  static final int BUFFER_BYTES = RECORD_COUNT * FaultRecord.SIZE;

  final TrackedQueue queue;
  private final QueueManager queues;
  private final RecordMemory memory;
  private final BitSet usedRecords = new BitSet(RECORD_COUNT);

  /** In the order of the queue. */
  private final ArrayDeque<CheckedLaunch> pendingLaunches = new ArrayDeque<>();

  /** The pending launches that have no {@link CheckedLaunch#recordPoint}. */
  private final ArrayDeque<CheckedLaunch> unreadLaunches = new ArrayDeque<>();

  private int interruptibleCount;

  FaultLog(QueueManager queues, TrackedQueue queue, RecordMemory memory) {
    this.queues = queues;
    this.queue = queue;
    this.memory = memory;
    // The read precedes the point that the host waits for, so it adds no round trip.
    queue.setEndPointListener(() -> scheduleRead(queue.getLastSequenceNumber(), queue));
  }

  NativeMemory getRecordBuffer() {
    return memory.getDeviceBuffer();
  }

  boolean isEmpty() {
    return usedRecords.isEmpty();
  }

  boolean hasInterruptibleLaunch() {
    return interruptibleCount > 0;
  }

  /** Reserves a record for a launch of the current thread, or returns null if all are in use. */
  @Nullable CheckedLaunch reserveRecord(FaultSource source, List<MemoryRegion> outputs) {
    if (unreadLaunches.size() >= BATCH_SIZE) {
      queue.flushThrough(queue.getEndPoint().sequenceNumber());
    }
    int recordIndex = usedRecords.nextClearBit(0);
    if (recordIndex == RECORD_COUNT) {
      return null;
    }
    usedRecords.set(recordIndex);
    return new CheckedLaunch(this, recordIndex, source, outputs);
  }

  /** Returns the point after which the record of the oldest pending launch can be freed. */
  SyncPoint getOldestRecordPoint() {
    CheckedLaunch oldest = pendingLaunches.peekFirst();
    SyncPoint point = oldest == null ? null : oldest.recordPoint;
    return point == null ? queue.getEndPoint() : point;
  }

  void recordCopy(MemoryRegion source, MemoryRegion target) {
    pendingLaunches.forEach(launch -> launch.recordCopy(source, target));
  }

  void cancelReservation(CheckedLaunch launch) {
    synchronized (queues.lock) {
      usedRecords.clear(launch.recordIndex);
    }
  }

  /** Adds a launch whose command the queue is about to record. */
  void addLaunch(CheckedLaunch launch) {
    launch.sequenceNumber = queue.getLastSequenceNumber() + 1;
    pendingLaunches.addLast(launch);
    unreadLaunches.addLast(launch);
    interruptibleCount += launch.source.isInterruptible() ? 1 : 0;
  }

  /** Returns the points to wait for until the records of all ended launches are readable. */
  List<SyncPoint> findRecordPoints() {
    long lastCompleted = queue.getLastCompletedSequenceNumber();
    // A read on the launches' own queue would also wait for the later commands there.
    scheduleRead(lastCompleted, queues.backgroundQueue);
    List<SyncPoint> points = new ArrayList<>(0);
    for (CheckedLaunch launch : pendingLaunches) {
      SyncPoint point = launch.recordPoint;
      if (point == null || launch.sequenceNumber > lastCompleted) {
        break;
      }
      if (!point.isKnownComplete()) {
        points.add(point);
      }
    }
    return points;
  }

  /** Frees the records that are readable, and passes each launch that has failed to the sink. */
  void collectFailures(Consumer<CheckedLaunch> failureSink) {
    while (!pendingLaunches.isEmpty() && isReadable(pendingLaunches.getFirst())) {
      CheckedLaunch launch = pendingLaunches.removeFirst();
      interruptibleCount -= launch.source.isInterruptible() ? 1 : 0;
      int offset = launch.getRecordOffset();
      if (memory.getHostView().getInt(offset + FaultRecord.FAULT_COUNT_OFFSET) != 0) {
        byte[] record = new byte[FaultRecord.SIZE];
        memory.getHostView().get(offset, record);
        launch.faultRecord = ByteBuffer.wrap(record).order(ByteOrder.nativeOrder());
      }
      if (launch.hasFailed()) {
        failureSink.accept(launch);
        if (!queues.lock.isClosed()) {
          memory.clearHeader(offset);
        }
      }
      usedRecords.clear(launch.recordIndex);
    }
  }

  /**
   * Stops the interruptible launches of {@code thread}. That includes those of threads that have
   * ended, since a REPL may evaluate the launch and the wait on different threads.
   */
  void interruptLaunches(Thread thread) {
    for (CheckedLaunch launch : pendingLaunches) {
      if (launch.source.isInterruptible()
          && (launch.isOwnedBy(thread) || !launch.hasLiveOwner())
          && !queue.pollCompletion(launch.sequenceNumber)) {
        launch.markInterrupted(thread);
        memory.setFlag(launch.getRecordOffset() + FaultRecord.INTERRUPT_OFFSET);
      }
    }
  }

  void release() {
    pendingLaunches.clear();
    unreadLaunches.clear();
    memory.release();
  }

  private boolean isReadable(CheckedLaunch launch) {
    return launch.recordPoint != null
        && launch.recordPoint.isKnownComplete()
        && launch.sequenceNumber <= queue.getLastCompletedSequenceNumber();
  }

  /** Schedules one read for the records of the unread launches up to {@code lastSequenceNumber}. */
  private void scheduleRead(long lastSequenceNumber, TrackedQueue readQueue) {
    int start = BUFFER_BYTES;
    int end = 0;
    long lastWriter = 0;
    for (CheckedLaunch launch : unreadLaunches) {
      if (launch.sequenceNumber > lastSequenceNumber) {
        break;
      }
      start = Math.min(start, launch.getRecordOffset());
      end = Math.max(end, launch.getRecordOffset() + FaultRecord.SIZE);
      lastWriter = launch.sequenceNumber;
    }
    if (lastWriter != 0) {
      SyncPoint point =
          memory.scheduleRead(start, end, new SyncPoint(queue, lastWriter), readQueue);
      while (!unreadLaunches.isEmpty() && unreadLaunches.getFirst().sequenceNumber <= lastWriter) {
        unreadLaunches.removeFirst().recordPoint = point;
      }
    }
  }
}
