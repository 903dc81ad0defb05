package dev.cleat.internal.ir.codegen;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.DebugInfo;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.codegen.KernelArgument.Role;
import dev.cleat.internal.range.launch.RangeGuard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Generates the OpenCL C source of a kernel from an optimized function with no results. */
public final class KernelGenerator {
  private final IrFunction function;
  private final KernelOptions options;
  private final SymbolTable symbols;
  private final List<KernelArgument> arguments = new ArrayList<>();
  private final List<String> declarations = new ArrayList<>();
  private final CodeBuffer prologue = new CodeBuffer();

  private KernelGenerator(IrFunction function, KernelOptions options, Map<Integer, String> names) {
    this.function = function;
    this.options = options;
    symbols = new SymbolTable(options.name(), names);
  }

  /**
   * Returns the kernel. Its text depends only on the arguments, and has none of the user's names.
   */
  public static GeneratedKernel generate(
      IrFunction function, KernelOptions options, FaultStrategy strategy) {
    return new KernelGenerator(function, options, Map.of()).generateKernel(strategy);
  }

  /** Returns the source for display, with the user's names and the location of each check. */
  public static String formatReadable(IrFunction function, DebugInfo debugInfo) {
    KernelOptions options = new KernelOptions(SymbolTable.toIdentifier(debugInfo.name()));
    return new KernelGenerator(function, options, debugInfo.namesById())
        .generateKernel(new CommentingStrategy(debugInfo))
        .source();
  }

  private GeneratedKernel generateKernel(FaultStrategy strategy) {
    int paddedCount = options.paddedDimensionCount();
    BodyWriter body =
        new BodyWriter(
            function,
            strategy,
            symbols,
            new HelperLibrary(),
            paddedCount,
            new BodyWriter.Exit(_ -> "", "return;"));
    Set<Array> writtenArrays = Trees.findWrittenArrays(function.body());
    for (int index = 0; index < function.parameters().size(); index++) {
      switch (function.parameters().get(index)) {
        case ScalarParameter scalar -> declareScalar(scalar, index);
        case Array array -> declareArray(array, index, writtenArrays.contains(array));
      }
    }
    List<String> ends = new ArrayList<>();
    for (int dimension = 0; dimension < paddedCount; dimension++) {
      String end = ExpressionWriter.formatRangeEnd(dimension);
      declare("long " + end, Role.RANGE_END, dimension);
      ends.add("(ulong)" + end);
    }
    if (paddedCount > 0) {
      prologue.addLine(RangeGuard.format(ends, options.testsGroupFirst()));
    }
    if (body.usesStrategy()) {
      declarations.addAll(strategy.getParameters());
    }
    String statements = body.formatBody();
    String source =
        body.formatPrelude()
            + symbols.formatTypedefs(!options.hasOffsets())
            + ("kernel void " + options.name() + "(" + String.join(", ", declarations) + ") {\n")
            + prologue
            + statements;
    return new GeneratedKernel(
        source, arguments, body.usesStrategy(), body.needsCorrectRounding(), body.usesDouble());
  }

  private void declareScalar(ScalarParameter parameter, int index) {
    if (symbols.isUsed(parameter)) {
      ScalarType type = parameter.type() == ScalarType.BOOL ? ScalarType.UBYTE : parameter.type();
      declare(type.getTypeName() + " " + symbols.useParameter(parameter), Role.VALUE, index);
    }
  }

  private void declareArray(Array array, int index, boolean isWritten) {
    if (symbols.isUsed(array)) {
      String name = symbols.useArray(array);
      String qualifier = isWritten ? "" : "const ";
      String type = qualifier + symbols.formatElementType(array) + "*";
      declare(type + " " + name, Role.POINTER, index);
      if (options.hasOffsets() && array.space() == Array.Space.GLOBAL) {
        declare("long " + name + "_offset", Role.BYTE_OFFSET, index);
        prologue.addLine(
            "%s = (%s)((%sglobal char*)%s + %s_offset);"
                .formatted(name, type, qualifier, name, name));
      }
    }
    if (symbols.isLengthUsed(array)) {
      declare("long " + symbols.useLength(array), Role.LENGTH, index);
    }
  }

  private void declare(String declaration, Role role, int index) {
    declarations.add(declaration);
    arguments.add(new KernelArgument(role, index));
  }

  /** Shows each fault as a comment that names its source location. */
  private record CommentingStrategy(DebugInfo debugInfo) implements FaultStrategy {

    @Override
    public String formatReport(int site, String first, String second) {
      String location = debugInfo.sites().get(site).location();
      return "// Throws at " + location.replaceAll("\\p{Cntrl}", " ") + ".";
    }
  }
}
