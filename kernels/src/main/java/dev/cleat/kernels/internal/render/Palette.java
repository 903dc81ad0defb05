package dev.cleat.kernels.internal.render;

import java.util.List;

/**
 * The colors of figures. An SVG image cannot detect the notebook's theme, so its background is
 * transparent, and text and lines have a medium lightness that contrasts with both white and black.
 */
public final class Palette {
  /** The CSS color of text and axes. */
  public static final String FOREGROUND_COLOR = "#7b8088";

  /** Marks NaN, infinities and the findings of a check. */
  public static final int ALERT_RGB = 0xf0314b;

  private static final List<Integer> SERIES_RGB =
      List.of(
          0x3584e4, 0xe07b10, 0x26a269, 0xb565d9, 0x17a5b8, 0xa89500, 0xa5714e, 0xdb6ba6, 0x7f6df2,
          0xc4503a, 0x6fae1f, 0x6f8fa8, 0xc93fb0, 0x1d7f86, 0xd99a6c, 0x77803a);

  /** Evenly spaced samples of viridis, by Stéfan van der Walt and Nathaniel Smith (CC0). */
  private static final List<Integer> VIRIDIS_RGB =
      List.of(
          0x440154, 0x482878, 0x3e4989, 0x31688e, 0x26828e, 0x1f9e89, 0x35b779, 0x6ece58, 0xb5de2b,
          0xfde725);

  private Palette() {}

  /** Returns the CSS color of a data series. The colors repeat after 16 series. */
  public static String getSeriesColor(int seriesIndex) {
    return toCssColor(SERIES_RGB.get(seriesIndex % SERIES_RGB.size()));
  }

  /** Returns the RGB value of the viridis colormap at {@code fraction}, from 0 (dark) to 1. */
  public static int interpolateViridis(double fraction) {
    double position = fraction * (VIRIDIS_RGB.size() - 1);
    int lowerIndex = Math.min((int) position, VIRIDIS_RGB.size() - 2);
    int rgb = 0;
    for (int shift = 0; shift < 24; shift += 8) {
      int lower = (VIRIDIS_RGB.get(lowerIndex) >> shift) & 0xFF;
      int upper = (VIRIDIS_RGB.get(lowerIndex + 1) >> shift) & 0xFF;
      rgb |= (int) Math.round(lower + (upper - lower) * (position - lowerIndex)) << shift;
    }
    return rgb;
  }

  public static String toCssColor(int rgb) {
    return "#%06x".formatted(rgb);
  }
}
