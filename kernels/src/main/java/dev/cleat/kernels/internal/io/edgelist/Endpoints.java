package dev.cleat.kernels.internal.io.edgelist;

/** The 0-based indices of an edge list's source column and target column. */
public record Endpoints(int source, int target) {}
