package dev.cleat.kernels.internal.fusion;

import dev.cleat.internal.fault.layout.FaultRecord;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.codegen.FaultStrategy;
import java.util.List;

/**
 * Makes a step store an element's first fault in {@code *fault}, which the pipeline's kernels carry
 * to the host, and its details in a {@link StepFaultRecord}, unless that is null. Loops end after a
 * fault, since their operands are then meaningless.
 */
record StepFaultStrategy(boolean hasChecks, boolean hasUnboundedLoop) implements FaultStrategy {
  /** The bounds checks may add the same header to the program, so this copy has its own names. */
  static final String PRELUDE =
      """
      #ifndef CLEAT_IR_FAULT_RECORD_H
      #define CLEAT_IR_FAULT_RECORD_H
      #define CLEAT_IR_REPORTS_AT_CHECK 0
      %s#endif
      """
          .formatted(
              FaultRecord.createHeader(FaultRecord.CPU_POLL_INTERVAL)
                  .replace("cleat_", "cleat_ir_")
                  .replace("CLEAT_", "CLEAT_IR_"));

  static StepFaultStrategy of(IrFunction function) {
    return new StepFaultStrategy(
        Trees.containsStatement(function.body(), Statement.Check.class::isInstance),
        Trees.containsStatement(
            function.body(), node -> node instanceof Statement.Loop loop && !loop.isBounded()));
  }

  /** Returns the arguments for {@link #getParameters}, in the body of a step. */
  List<String> getArguments() {
    if (hasChecks) {
      return List.of("fault", StepFaultRecord.PARAMETER_NAME, "index");
    }
    return hasUnboundedLoop ? List.of("fault") : List.of();
  }

  @Override
  public List<String> getParameters() {
    return List.of("uint* fault", "global ulong* fault_record", "long fault_index")
        .subList(0, getArguments().size());
  }

  @Override
  public String getPrelude() {
    return hasChecks ? PRELUDE : "";
  }

  @Override
  public String getDeclarations() {
    return "";
  }

  @Override
  public String formatReport(int site, String first, String second) {
    return ("if (*fault == 0) { *fault = %1$s; if (fault_record) cleat_ir_add_fault_entry("
            + "(global cleat_ir_fault_record*)fault_record, %1$s, %2$s, %3$s,"
            + " fault_index, 0, 0, fault_index, 1); }")
        .formatted(StepFaultRecord.getCode(site), first, second);
  }

  @Override
  public String getInterruptTest() {
    return "*fault != 0";
  }
}
