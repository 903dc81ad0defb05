package dev.cleat;

/** Runs {@link BufferTest} on the code path for GPUs, so that a machine without one covers it. */
class StagedBufferTest extends BufferTest {
  @Override
  protected Context openContext() {
    return openStagedContext();
  }
}
