package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.bits.EdgeList.Layout;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The option values of a public {@code EdgeList}, which assigns them in its constructor. They are
 * never modified afterwards. Null means that the value is inferred from the file.
 */
public final class EdgeListOptions {
  public @Nullable Boolean hasHeader;
  public @Nullable Character separator;

  /** Whether nodes are identified by names, as opposed to numbers. */
  public @Nullable Boolean hasNames;

  public @Nullable Endpoints columns;
  public @Nullable Boolean isDirected;
  public @Nullable Boolean isBipartite;

  /** The node number that becomes row and column 0. */
  public long firstNodeNumber;

  public long skippedLineCount;
  public Layout layout = Layout.EDGES;
  public Charset charset = StandardCharsets.UTF_8;
}
