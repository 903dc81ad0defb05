package dev.cleat.bench.peer;

import static org.jocl.blast.CLBlastLayout.CLBlastLayoutRowMajor;
import static org.jocl.blast.CLBlastTranspose.CLBlastTransposeNo;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Interop;
import dev.cleat.Type;
import dev.cleat.bench.harness.Timer;
import dev.cleat.tensor.Tensor;
import org.jocl.CL;
import org.jocl.blast.CLBlast;
import org.jocl.cl_command_queue;
import org.jocl.cl_mem;

/** CLBlast's SGEMM, on Cleat's own queue and with a preallocated result. */
public final class Clblast {
  public static final String NAME = "CLBlast";

  private static final int ROUND_COUNT = 5;

  private Clblast() {}

  /** Returns the seconds for two square float matrices, or NaN if CLBlast does not load. */
  public static double measureProduct(Tensor left, Tensor right, long side) {
    try {
      CLBlast.setExceptionsEnabled(true);
    } catch (LinkageError nativeLibraryMissing) {
      return Double.NaN;
    }
    Context context = left.context();
    try (Buffer<?> leftCopy = left.toBuffer(Type.FLOAT);
        Buffer<?> rightCopy = right.toBuffer(Type.FLOAT);
        Buffer<?> result = context.buffer(Type.FLOAT, side * side)) {
      cl_mem a = Interop.memory(leftCopy);
      cl_mem b = Interop.memory(rightCopy);
      cl_mem c = Interop.memory(result);
      cl_command_queue queue = Interop.queue(context.queue());
      Runnable multiply =
          () -> {
            CLBlast.CLBlastSgemm(
                CLBlastLayoutRowMajor,
                CLBlastTransposeNo,
                CLBlastTransposeNo,
                side,
                side,
                side,
                1,
                a,
                0,
                side,
                b,
                0,
                side,
                0,
                c,
                0,
                side,
                queue,
                null);
            CL.clFinish(queue);
          };
      return Timer.measureMedians(ROUND_COUNT, multiply)[0];
    }
  }
}
