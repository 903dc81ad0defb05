package dev.cleat.kernels.internal.io;

import dev.cleat.Context;
import dev.cleat.kernels.internal.io.edgelist.EdgeListComments;
import dev.cleat.kernels.internal.io.edgelist.EdgeListOptions;
import dev.cleat.kernels.internal.io.edgelist.EdgeListReader;
import dev.cleat.kernels.internal.io.edgelist.EdgeListRows;
import dev.cleat.kernels.internal.io.edgelist.LoadedGraph;
import dev.cleat.kernels.internal.io.input.InputFiles;
import dev.cleat.kernels.internal.io.input.UnsupportedFormats;
import dev.cleat.kernels.internal.io.matrix.MatrixMarketReader;
import dev.cleat.kernels.internal.io.matrix.PngReader;
import dev.cleat.kernels.internal.io.text.LineReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/** Reads a PNG, Matrix Market or edge list file, which it identifies and gunzips by its content. */
public final class MatrixFileReader {
  private MatrixFileReader() {}

  /**
   * Reads {@code file} into a new matrix, which belongs to the enclosing scope. The caller must
   * open that scope, so that a failure frees the partly filled matrix.
   *
   * @throws IllegalArgumentException if the file is malformed, ambiguous or too large
   */
  public static LoadedGraph readGraph(Context context, Path file, EdgeListOptions options) {
    return InputFiles.read(
        file,
        (input, prefix) -> {
          UnsupportedFormats.checkSignature(file, prefix, "Export the edges as CSV.");
          return PngReader.hasSignature(prefix) || FileExtensions.hasFormatExtension(file, ".png")
              ? new LoadedGraph(new PngReader(file, input).readMatrix(context), List.of())
              : readText(context, file, input, options);
        });
  }

  /** Reads Matrix Market if a banner is among the leading comments, and else an edge list. */
  private static LoadedGraph readText(
      Context context, Path file, InputStream input, EdgeListOptions options) throws IOException {
    LineReader lines = new LineReader(file, options.charset, input);
    EdgeListComments comments = new EdgeListComments();
    while (lines.getLineNumber() < options.skippedLineCount && lines.nextLine()) {
      comments.recordGraphType(lines);
    }
    boolean hasLine;
    while ((hasLine = lines.nextNonBlankLine()) && EdgeListRows.isComment(lines)) {
      if (MatrixMarketReader.isBanner(lines)) {
        return new LoadedGraph(new MatrixMarketReader(lines).readMatrix(context), List.of());
      }
      comments.recordComment(lines);
    }
    if (hasLine) {
      lines.checkEncoding();
    }
    if (FileExtensions.hasFormatExtension(file, ".mtx")) {
      throw MatrixMarketReader.createMissingBannerError(lines);
    }
    if (hasLine) {
      lines.unreadLine();
    }
    return EdgeListReader.readGraph(context, lines, options, comments);
  }
}
