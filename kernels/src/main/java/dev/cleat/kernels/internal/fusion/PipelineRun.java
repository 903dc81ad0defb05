package dev.cleat.kernels.internal.fusion;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Code;
import dev.cleat.array.Fn;
import dev.cleat.internal.fault.layout.FaultRecord;
import dev.cleat.internal.util.Throwables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One terminal operation on users' functions. It owns the buffers of their {@link DeferredBuffer}s,
 * and turns a fault into the exception of the check that failed.
 *
 * <p>Code that writes a fault record keeps a CPU from vectorizing the checks, which halves their
 * speed. So the first attempt only detects a fault. The operation is then repeated with kernels
 * that record it, which is safe because a faulting operation changes no buffer of the user.
 */
public final class PipelineRun {
  private final Context context;
  private final Map<DeferredBuffer, Buffer<?>> buffers = new LinkedHashMap<>();
  private boolean hasChecks;
  private boolean recordsFaults;

  private PipelineRun(Context context) {
    this.context = context;
  }

  /** Calls {@code operation} with a pipeline whose operands are ready to be kernel arguments. */
  public static <T> T execute(
      BoundPipeline pipeline, BiFunction<BoundPipeline, PipelineRun, T> operation) {
    return execute(pipeline.context(), run -> operation.apply(run.bindPipeline(pipeline), run));
  }

  /** Calls {@code operation}, which passes each user's function through {@link #bindFunction}. */
  public static <T> T execute(Context context, Function<PipelineRun, T> operation) {
    PipelineRun run = new PipelineRun(context);
    try {
      return operation.apply(run);
    } catch (ArithmeticException fault) {
      if (!run.hasChecks) {
        throw fault;
      }
      return run.repeatWithRecords(operation);
    } finally {
      run.buffers.values().forEach(Buffer::close);
    }
  }

  /** Returns the same function, with buffers of this run for its deferred constants. */
  public Fn bindFunction(Fn function) {
    return argumentTypes -> {
      Code code = function.compile(argumentTypes);
      List<Type.Value> constants =
          code.constants().stream()
              .map(constant -> new Type.Value(constant.type(), bindOperand(constant.element())))
              .toList();
      return new Code(code.parameters(), code.body(), code.result(), constants, code.preludes());
    };
  }

  private <T> T repeatWithRecords(Function<PipelineRun, T> operation) {
    recordsFaults = true;
    try {
      return operation.apply(this);
    } catch (ArithmeticException fault) {
      throw Throwables.rethrow(translateFault(fault));
    }
  }

  private BoundPipeline bindPipeline(BoundPipeline pipeline) {
    for (Object operand : pipeline.operands()) {
      if (operand instanceof DeferredBuffer) {
        return new BoundPipeline(
            context,
            pipeline.length(),
            recordsFaults ? pipeline.signature().withFaultRecords() : pipeline.signature(),
            pipeline.operands().stream().map(this::bindOperand).toList());
      }
    }
    return pipeline;
  }

  private Object bindOperand(Object operand) {
    if (operand instanceof StepFaultRecord && !recordsFaults) {
      hasChecks = true;
      return operand;
    }
    return operand instanceof DeferredBuffer deferred
        ? buffers.computeIfAbsent(
            deferred, _ -> context.unscoped(() -> deferred.createBuffer(context)))
        : operand;
  }

  /** Returns the exception of the lowest element in any record, or else {@code fault}. */
  private Throwable translateFault(ArithmeticException fault) {
    StepFaultRecord firstRecord = null;
    FaultRecord.Entry first = null;
    for (Map.Entry<DeferredBuffer, Buffer<?>> binding : buffers.entrySet()) {
      if (binding.getKey() instanceof StepFaultRecord record) {
        FaultRecord.Entry entry = StepFaultRecord.readFirstEntry(binding.getValue()).orElse(null);
        // A reducer's index is -1, so it comes last. Its fault may follow from that of a map.
        if (entry != null && (first == null || Long.compareUnsigned(entry.x(), first.x()) < 0)) {
          firstRecord = record;
          first = entry;
        }
      }
    }
    return firstRecord == null || first == null
        ? fault
        : firstRecord.createException(first.code(), first.x(), first.index(), first.size());
  }
}
