// The training run for the JVM's AOT cache: it loads the classes that a typical Java program uses.

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.array.Pipeline;

void main() {
  try (Context cl = Context.open()) {
    Buffer<float[]> x = cl.buffer(new float[] {1, 2, 3});
    cl.kernel("kernel void step_up(global float* x, float delta) { x[get_global_id(0)] += delta; }")
        .run(Range.of(3), x, 1);
    IO.println(x + " " + Arrays.toString(x.read()) + " " + Pipeline.of(x).sum());
  }
}
