package dev.cleat;

/** Runs {@link QueueTest} on the code path for GPUs, so that a machine without one covers it. */
class StagedQueueTest extends QueueTest {
  @Override
  protected Context openContext() {
    return openStagedContext();
  }
}
