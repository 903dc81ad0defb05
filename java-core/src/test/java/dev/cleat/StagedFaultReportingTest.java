package dev.cleat;

/** Runs {@link FaultReportingTest} on the code path for GPUs, also on a machine without one. */
class StagedFaultReportingTest extends FaultReportingTest {
  @Override
  protected Context openContext() {
    return openStagedContext();
  }
}
