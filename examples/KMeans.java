// Clusters points with k-means, written with tensors and no kernel of its own.
//
//   ./cleat run examples/KMeans.java [POINTS.csv CLUSTER_COUNT]
//
// Each row of the file is a point. Without arguments, it generates three clusters.

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.tensor.Axes;
import dev.cleat.tensor.Tensor;

static final int MAX_STEP_COUNT = 300;

void main(String[] args) {
  int clusterCount = args.length == 2 ? Integer.parseInt(args[1]) : 3;
  if (args.length == 1 || args.length > 2 || clusterCount < 1) {
    System.err.println("Usage: KMeans.java [POINTS.csv CLUSTER_COUNT]");
    System.exit(2);
  }
  try (Context cl = Context.open()) {
    Tensor points =
        args.length > 0 ? Tensor.readCsv(cl, Path.of(args[0])).data() : generatePoints(cl);
    if (!points.isFinite().all().toBoolean()) {
      throw new IllegalArgumentException("Each cell of " + args[0] + " must be a finite number.");
    }
    Tensor centers = selectDistantPoints(points, clusterCount);
    Tensor clusters = Tensor.arange(cl, clusterCount).expandDims(1);
    Tensor labels = computeSquaredDistances(points, centers).argmin(1);
    for (int step = 1; step <= MAX_STEP_COUNT; step++) {
      Tensor sums = centers.zerosLike().scatterAdd(labels, points);
      Tensor sizes = labels.equal(clusters).sum(Axes.keep(1));
      centers = Tensor.where(sizes.greater(0), sums.divide(sizes), centers);
      Tensor previousLabels = labels;
      labels = computeSquaredDistances(points, centers).argmin(1);
      if (labels.equal(previousLabels).all().toBoolean()) {
        IO.println("Converged at step " + step + ".");
        break;
      }
    }
    IO.println("Centers:\n" + centers);
    IO.println("Sizes: " + labels.equal(clusters).sum(1).toList());
  }
}

/** Returns a matrix of points by centers. It fuses into a reduction, and is then never stored. */
Tensor computeSquaredDistances(Tensor points, Tensor centers) {
  return points.expandDims(1).subtract(centers).square().sum(2);
}

/** Starts from the first point, and repeatedly adds the one that is farthest from the selection. */
Tensor selectDistantPoints(Tensor points, int count) {
  Tensor selection = points.slice(0, 0, 1);
  while (selection.shape(0) < count) {
    long index = computeSquaredDistances(points, selection).min(1).argmax().toLong();
    selection = Tensor.concat(List.of(selection, points.slice(0, index, index + 1)), 0);
  }
  return selection;
}

/** Returns 10,000 normally distributed points around each of three centers. */
Tensor generatePoints(Context cl) {
  Tensor centers = Tensor.of(cl, new float[][] {{0, 0}, {20, 0}, {0, 30}});
  return Tensor.normal(cl, Type.FLOAT, 1, 10_000, 3, 2).add(centers).reshape(-1, 2);
}
