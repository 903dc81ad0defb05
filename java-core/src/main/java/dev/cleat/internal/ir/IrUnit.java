package dev.cleat.internal.ir;

/**
 * The result of a front end.
 *
 * @param function the structure, which alone determines the generated code
 * @param debugInfo the names and the check sites
 * @param statementCount the number of statements that were built, including those of each callee
 */
public record IrUnit(IrFunction function, DebugInfo debugInfo, int statementCount) {}
