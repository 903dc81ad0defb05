package dev.cleat.kernels.internal.plot;

import dev.cleat.kernels.internal.downsample.BlockGrid;
import dev.cleat.kernels.internal.render.Svg;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.DoubleToIntFunction;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** An immutable PNG with one pixel per block of a grid. Encoding needs no fonts and no display. */
public final class PngImage {
  /** The colormap's palette size. At 6 bits per pixel, 256 × 256 random pixels stay below 64 KB. */
  private static final int COLOR_COUNT = 64;

  private static final int NAN_COLOR_INDEX = COLOR_COUNT;

  private final byte[] bytes;

  private PngImage(BufferedImage image) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    try (ImageOutputStream imageOutput = new MemoryCacheImageOutputStream(output)) {
      ImageIO.write(image, "png", imageOutput);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    bytes = output.toByteArray();
  }

  /** Encodes one ARGB pixel for each block, in row-major order. */
  static PngImage ofArgb(int[] pixels, BlockGrid grid) {
    int width = grid.getBlockColumnCount();
    int height = grid.getBlockRowCount();
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_ARGB);
    image.getRaster().setDataElements(0, 0, width, height, pixels);
    return new PngImage(image);
  }

  /**
   * Encodes one intensity for each block as an indexed-color image.
   *
   * @param intensities values from 0 to 1, or NaN, in row-major order
   * @param colormap maps an intensity to RGB
   * @param nanRgb the color of NaN
   */
  static PngImage ofIntensities(
      double[] intensities, BlockGrid grid, DoubleToIntFunction colormap, int nanRgb) {
    int[] colors =
        IntStream.rangeClosed(0, NAN_COLOR_INDEX)
            .map(i -> i == NAN_COLOR_INDEX ? nanRgb : colormap.applyAsInt(i / (COLOR_COUNT - 1.0)))
            .toArray();
    IndexColorModel colorModel =
        new IndexColorModel(8, colors.length, colors, 0, false, -1, DataBuffer.TYPE_BYTE);
    byte[] colorIndices = new byte[intensities.length];
    for (int i = 0; i < colorIndices.length; i++) {
      double intensity = intensities[i];
      colorIndices[i] =
          (byte)
              (Double.isNaN(intensity)
                  ? NAN_COLOR_INDEX
                  : Math.round(intensity * (COLOR_COUNT - 1)));
    }
    int width = grid.getBlockColumnCount();
    int height = grid.getBlockRowCount();
    BufferedImage image =
        new BufferedImage(width, height, BufferedImage.TYPE_BYTE_INDEXED, colorModel);
    image.getRaster().setDataElements(0, 0, width, height, colorIndices);
    return new PngImage(image);
  }

  /** Returns a copy of the encoded file. */
  public byte[] toByteArray() {
    return bytes.clone();
  }

  String toDataUri() {
    return Svg.formatDataUri("image/png", bytes);
  }
}
