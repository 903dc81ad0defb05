package dev.cleat;

/** Runs {@link LifetimeTest} on the code path for GPUs, so that a machine without one covers it. */
class StagedLifetimeTest extends LifetimeTest {
  @Override
  protected Context openContext() {
    return openStagedContext();
  }
}
