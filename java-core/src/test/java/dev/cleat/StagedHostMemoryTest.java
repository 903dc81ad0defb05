package dev.cleat;

/**
 * Runs {@link HostMemoryTest} on the code path for GPUs, so that a machine without one covers it.
 */
class StagedHostMemoryTest extends HostMemoryTest {
  @Override
  protected Context openContext() {
    return openStagedContext();
  }
}
