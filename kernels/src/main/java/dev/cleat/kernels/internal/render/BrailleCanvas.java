package dev.cleat.kernels.internal.render;

import java.util.Arrays;
import java.util.List;

/** A monochrome canvas for terminals, drawn with braille characters. The origin is the top left. */
public final class BrailleCanvas {
  /** The dots per character, horizontally. */
  public static final int CELL_WIDTH = 2;

  /** The dots per character, vertically. */
  public static final int CELL_HEIGHT = 4;

  private static final char EMPTY_PATTERN = '\u2800';

  /** The bit of each dot in a Unicode braille pattern, indexed by x and then y. */
  private static final int[][] DOT_MASKS = {{1, 2, 4, 0x40}, {8, 0x10, 0x20, 0x80}};

  private final char[][] rows;

  /** Creates an empty canvas of {@code width} × {@code height} dots. */
  public BrailleCanvas(int width, int height) {
    rows = new char[Math.ceilDiv(height, CELL_HEIGHT)][Math.ceilDiv(width, CELL_WIDTH)];
    Arrays.stream(rows).forEach(row -> Arrays.fill(row, EMPTY_PATTERN));
  }

  public void setDot(int x, int y) {
    rows[y / CELL_HEIGHT][x / CELL_WIDTH] |= (char) DOT_MASKS[x % CELL_WIDTH][y % CELL_HEIGHT];
  }

  public List<String> renderRows() {
    return Arrays.stream(rows).map(row -> new String(row).replace(EMPTY_PATTERN, ' ')).toList();
  }
}
