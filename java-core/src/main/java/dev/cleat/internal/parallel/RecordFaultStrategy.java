package dev.cleat.internal.parallel;

import dev.cleat.internal.fault.layout.FaultRecord;
import dev.cleat.internal.ir.codegen.FaultStrategy;
import java.util.List;

/**
 * Makes a generated kernel report to the launch's {@link FaultRecord}. An entry has the check's
 * site plus one as its code, and the check's two values as its index and size.
 *
 * @param targetsCpu whether the device is a CPU, on which a fault is best reported out of line
 */
record RecordFaultStrategy(boolean targetsCpu) implements FaultStrategy {
  private static final String RECORD = "cleat_get_fault_record(cleat_records, cleat_record_offset)";

  /** Returns the index of the check site that has written {@code entry}. */
  static int getSiteIndex(FaultRecord.Entry entry) {
    return entry.code() - 1;
  }

  @Override
  public String getPrelude() {
    return ("#define CLEAT_REPORTS_AT_CHECK " + (targetsCpu ? 1 : 0) + "\n")
        + FaultRecord.createHeader(
            targetsCpu ? FaultRecord.CPU_POLL_INTERVAL : FaultRecord.GPU_POLL_INTERVAL);
  }

  @Override
  public List<String> getParameters() {
    return List.of("global uint* cleat_records", "ulong cleat_record_offset");
  }

  @Override
  public String getDeclarations() {
    return "uint cleat_iterations_until_poll = CLEAT_POLL_INTERVAL;";
  }

  @Override
  public String formatReport(int site, String first, String second) {
    return "cleat_write_fault(" + RECORD + ", " + (site + 1) + ", " + first + ", " + second + ");";
  }

  @Override
  public String getInterruptTest() {
    return "!cleat_poll_record(" + RECORD + ", &cleat_iterations_until_poll, 0)";
  }

  @Override
  public String getImmediateInterruptTest() {
    return "(cleat_iterations_until_poll = 1, " + getInterruptTest() + ")";
  }
}
