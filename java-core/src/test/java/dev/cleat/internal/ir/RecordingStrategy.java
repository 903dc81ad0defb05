package dev.cleat.internal.ir;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.internal.ir.codegen.FaultStrategy;
import dev.cleat.internal.ir.codegen.GeneratedKernel;
import dev.cleat.internal.ir.codegen.KernelArgument;
import dev.cleat.internal.ir.codegen.KernelGenerator;
import dev.cleat.internal.ir.codegen.KernelOptions;
import dev.cleat.internal.ir.pass.Passes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores the site index plus one and the two values of a fault in three longs at {@code fault}. */
final class RecordingStrategy implements FaultStrategy {
  /** Builds and runs {@code function}, given a scalar or a buffer for each of its parameters. */
  static long[] runKernel(Context cl, IrFunction function, Range range, Object... values) {
    GeneratedKernel generated = generateKernel(function);
    Source source = Source.of(generated.source()).withBoundsChecks(false);
    if (generated.needsCorrectRounding() && cl.device().roundsDivision()) {
      source = source.options("-cl-fp32-correctly-rounded-divide-sqrt");
    }
    List<Object> arguments = new ArrayList<>();
    for (KernelArgument argument : generated.arguments()) {
      Object value = values[argument.index()];
      arguments.add(
          argument.role() == KernelArgument.Role.LENGTH ? ((Buffer<?>) value).length() : value);
    }
    Buffer<long[]> fault = cl.buffer(new long[3]);
    if (generated.usesFaultStrategy()) {
      arguments.add(fault);
    }
    cl.kernel(source).run(range, arguments.toArray());
    return fault.read();
  }

  static GeneratedKernel generateKernel(IrFunction function) {
    return KernelGenerator.generate(
        Passes.optimize(function), new KernelOptions("test"), new RecordingStrategy());
  }

  @Override
  public String getPrelude() {
    return "";
  }

  @Override
  public List<String> getParameters() {
    return List.of("global long* fault");
  }

  @Override
  public String getDeclarations() {
    return "";
  }

  @Override
  public String formatReport(int site, String first, String second) {
    return "fault[0] = %s; fault[1] = %s; fault[2] = %s;".formatted(site + 1, first, second);
  }

  @Override
  public @Nullable String getInterruptTest() {
    return null;
  }
}
