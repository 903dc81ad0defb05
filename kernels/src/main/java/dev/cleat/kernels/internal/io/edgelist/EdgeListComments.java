package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.kernels.internal.io.text.Blanks;
import dev.cleat.kernels.internal.io.text.LineReader;
import dev.cleat.kernels.internal.io.text.Quoting;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The metadata in the comments above an edge list, in the conventions of KONECT and SNAP. */
public final class EdgeListComments {
  private static final Pattern KONECT_FORMAT = Pattern.compile("%\\s*(sym|asym|bip)(\\s+\\w+)?");
  private static final Pattern KONECT_COUNTS = Pattern.compile("%\\s*(\\d{1,18})(\\s+\\d+){0,2}");
  private static final Pattern SNAP_COUNTS =
      Pattern.compile("(?i)#\\s*Nodes:\\s*\\d+,?\\s+Edges:\\s*(\\d{1,18})");
  private static final Pattern SNAP_UNDIRECTED = Pattern.compile("(?i)#\\s*Undirected graph\\b");

  /** A first field such as {@code #N/A} or {@code #REF!}, which would be skipped as a comment. */
  private static final Pattern SPREADSHEET_ERROR =
      Pattern.compile("#(N/A|[A-Z/0]++[!?])(?=[,;\\t])");

  private String konectFormat = "";
  private long konectLineNumber;
  private boolean isUndirected;
  private long declaredEdgeCount;
  private long edgeCountLineNumber;
  private String lastComment = "";
  private long lastCommentLineNumber;

  /** Records the current line, which is a comment. */
  public void recordComment(LineReader lines) {
    if (SPREADSHEET_ERROR.matcher(lines.getLine()).lookingAt()) {
      throw lines.createError(
          Quoting.quoteText(lines.getLine())
              + " starts with a spreadsheet error value, not with a node.");
    }
    recordGraphType(lines);
    boolean followsKonectFormat = KONECT_FORMAT.matcher(lastComment).matches();
    lastComment = lines.getLine();
    lastCommentLineNumber = lines.getLineNumber();
    Matcher counts = (followsKonectFormat ? KONECT_COUNTS : SNAP_COUNTS).matcher(lastComment);
    if (counts.matches()) {
      declaredEdgeCount = Long.parseLong(counts.group(1));
      edgeCountLineNumber = lines.getLineNumber();
    }
  }

  /**
   * Records the graph type if the current line declares one. This applies to skipped lines too, so
   * that the option skipLines does not change the meaning of the remaining rows.
   */
  public void recordGraphType(LineReader lines) {
    String line = lines.getLine();
    Matcher format = KONECT_FORMAT.matcher(line);
    if (format.matches()) {
      konectFormat = format.group(1);
      konectLineNumber = lines.getLineNumber();
    }
    isUndirected |= konectFormat.equals("sym") || SNAP_UNDIRECTED.matcher(line).lookingAt();
  }

  boolean isUndirected() {
    return isUndirected;
  }

  /** Whether the file is in KONECT's format, where the nodes are the first two columns. */
  boolean isKonect() {
    return !konectFormat.isEmpty();
  }

  /** Splits the last comment into fields, since it may hold the column titles. */
  List<String> splitLastComment(char separator) {
    String text = lastComment.replaceFirst("^[\\s#%/]+", "");
    boolean splitsAtBlanks =
        separator == Blanks.SEPARATOR || (separator == '\t' && !text.contains("\t"));
    return List.of(
        text.split(splitsAtBlanks ? "\\s+" : Pattern.quote(String.valueOf(separator)), -1));
  }

  void checkNotBipartite(LineReader lines) {
    if (konectFormat.equals("bip")) {
      throw lines.createError(
          konectLineNumber,
          "The graph is bipartite, so equal numbers in its two columns are different nodes. Set"
              + " the option bipartite.");
    }
  }

  /** Rejects a last comment such as {@code #java,python} whose second field is a node. */
  void checkLastCommentIsNotEdge(EdgeListRows rows, List<String> names) {
    List<String> fields = splitLastComment(rows.getSeparator());
    if (EdgeListRows.HASHTAG.matcher(lastComment).matches()
        && fields.size() > 1
        && names.contains(fields.get(1).strip())) {
      throw rows.createHashtagError(lastCommentLineNumber, "#" + fields.getFirst());
    }
  }

  /** Allows more rows than declared, since some files list an undirected edge twice. */
  void checkEdgeCount(LineReader lines, long rowCount) {
    if (rowCount < declaredEdgeCount) {
      throw lines.createError(
          edgeCountLineNumber,
          ("The file has %s of its %s declared edges, and may be truncated. To read it as it is,"
                  + " set the option skipLines to %s.")
              .formatted(rowCount, declaredEdgeCount, edgeCountLineNumber));
    }
  }
}
