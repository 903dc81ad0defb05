package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import java.util.List;

/**
 * The adjacency matrix that a file contains.
 *
 * @param nodeNames the name of each node, or an empty list if the file has no names
 */
public record LoadedGraph(DeviceMatrix matrix, List<String> nodeNames) {}
