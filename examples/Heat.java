// Solves the heat equation on a square plate with cold edges, once with a Java lambda and once with
// tensors, and compares both results with the analytic solution.
//
//   ./cleat run examples/Heat.java [SIDE STEP_COUNT]

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.tensor.Slice;
import dev.cleat.tensor.Tensor;

/** The diffusivity times the time step, over the squared cell size. It is stable up to 0.25. */
static final float RATE = 0.2f;

static final double TOLERANCE = 1e-4;

void main(String[] args) {
  int side = args.length == 2 ? Integer.parseInt(args[0]) : 65;
  int stepCount = args.length == 2 ? Integer.parseInt(args[1]) : 500;
  if (args.length == 1 || args.length > 2 || side < 3 || stepCount < 0) {
    System.err.println("Usage: Heat.java [SIDE STEP_COUNT]");
    System.exit(2);
  }
  try (Context cl = Context.open()) {
    // A product of two sine arcs keeps its shape, and each step scales it by the same factor.
    Tensor arc = Tensor.linspace(cl, Type.FLOAT, 0, Math.PI, side).sin();
    Tensor initial = arc.expandDims(1).multiply(arc);
    double factor = 1 - 4 * RATE * (1 - Math.cos(Math.PI / (side - 1)));
    Tensor expected = initial.multiply(Math.pow(factor, stepCount));

    checkResult("lambda", diffuseWithLambda(initial, stepCount), expected);
    checkResult("tensor", diffuseWithTensors(initial, stepCount), expected);
  }
}

Tensor diffuseWithLambda(Tensor initial, int stepCount) {
  int side = (int) initial.shape(0);
  Range interior = Range.of(side - 2, side - 2).offset(1, 1);
  try (Buffer<float[]> even = initial.toBuffer(Type.FLOAT);
      Buffer<float[]> odd = initial.toBuffer(Type.FLOAT)) {
    for (int step = 0; step < stepCount; step++) {
      Buffer<float[]> in = step % 2 == 0 ? even : odd;
      Buffer<float[]> out = step % 2 == 0 ? odd : even;
      initial
          .context()
          .parallelFor(
              interior,
              (column, row) -> {
                int i = row * side + column;
                float neighbors =
                    in.getFloat(i - 1)
                        + in.getFloat(i + 1)
                        + in.getFloat(i - side)
                        + in.getFloat(i + side);
                out.setFloat(i, in.getFloat(i) + RATE * (neighbors - 4 * in.getFloat(i)));
              });
    }
    return Tensor.of(stepCount % 2 == 0 ? even : odd, side, side);
  }
}

Tensor diffuseWithTensors(Tensor initial, int stepCount) {
  Slice inner = Slice.of(1, -1);
  Tensor plate = initial;
  for (int step = 0; step < stepCount; step++) {
    Tensor center = plate.slice(inner, inner);
    Tensor neighbors =
        plate
            .slice(inner, Slice.to(-2))
            .add(plate.slice(inner, Slice.from(2)))
            .add(plate.slice(Slice.to(-2), inner))
            .add(plate.slice(Slice.from(2), inner));
    Tensor interior = center.add(neighbors.subtract(center.multiply(4)).multiply(RATE));
    plate = copyEdges(plate, copyEdges(plate.slice(inner), interior, 1), 0);
  }
  return plate;
}

/** Returns {@code interior} between the first and the last slice of {@code source} on an axis. */
Tensor copyEdges(Tensor source, Tensor interior, int axis) {
  long length = source.shape(axis);
  return Tensor.concat(
      List.of(source.slice(axis, 0, 1), interior, source.slice(axis, length - 1, length)), axis);
}

void checkResult(String method, Tensor actual, Tensor expected) {
  double error = actual.subtract(expected).abs().max().toDouble();
  if (!(error <= TOLERANCE)) {
    throw new AssertionError(
        "The %s result has the error %s, above %s.".formatted(method, error, TOLERANCE));
  }
  System.out.printf(
      Locale.ROOT,
      "The %s result peaks at %.3f. The analytic solution agrees.%n",
      method,
      actual.max().toDouble());
}
