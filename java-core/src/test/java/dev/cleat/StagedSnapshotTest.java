package dev.cleat;

/** Runs {@link SnapshotTest} on the code path for GPUs, so that a machine without one covers it. */
class StagedSnapshotTest extends SnapshotTest {
  @Override
  protected Context openContext() {
    return openStagedContext();
  }
}
