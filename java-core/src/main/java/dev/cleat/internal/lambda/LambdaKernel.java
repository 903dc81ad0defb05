package dev.cleat.internal.lambda;

import dev.cleat.Range;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.bytecode.CompiledLambda;
import dev.cleat.internal.ir.bytecode.LambdaCache;
import dev.cleat.internal.ir.bytecode.LambdaSignature;
import dev.cleat.internal.ir.bytecode.capture.NestedArray;
import dev.cleat.internal.parallel.ParallelKernel;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The kernel of one compilation of a lambda, which is attached to that compilation. */
public final class LambdaKernel {
  private final ParallelKernel kernel;
  private final List<Boolean> isWrittenByParameter;

  private LambdaKernel(CompiledLambda code) {
    IrFunction function = code.getUnit().function();
    List<ScalarType> indexTypes = code.getIndexTypes();
    this.kernel = ParallelKernel.compile(code.getUnit(), indexTypes.size(), indexTypes.getFirst());
    Set<Array> written = Trees.findWrittenArrays(function.body());
    this.isWrittenByParameter =
        function.parameters().stream()
            .map(parameter -> parameter instanceof Array array && written.contains(array))
            .toList();
  }

  /** Launches a lambda whose operands are one to three ints or longs. */
  public static void run(DeviceContext context, Range range, Serializable body) {
    LambdaCache.Binding binding = bind(body);
    LambdaKernel compiled = getKernel(binding.code());
    Object[] arguments = binding.captures();
    for (Object argument : arguments) {
      if (argument instanceof NestedArray) {
        var arrays = new FlattenedArrays(arguments, compiled.isWrittenByParameter);
        compiled.kernel.run(context, range, arrays.getArguments());
        arrays.updateRows();
        return;
      }
    }
    compiled.kernel.run(context, range, arguments);
  }

  /** Returns the OpenCL C text of a lambda. */
  public static String generateSource(Serializable body) {
    return getKernel(bind(body).code()).kernel.getSource();
  }

  private static LambdaCache.Binding bind(Serializable body) {
    return LambdaCache.bind(Objects.requireNonNull(body, "body"), LambdaSignature.Kernel.INSTANCE);
  }

  private static LambdaKernel getKernel(CompiledLambda code) {
    if (code.getAttachment() instanceof LambdaKernel known) {
      return known;
    }
    LambdaKernel created = new LambdaKernel(code);
    code.setAttachment(created);
    return created;
  }
}
