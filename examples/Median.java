// Removes impulse noise from an image with a median filter. The kernel is in median.cl.
//
//   ./cleat run examples/Median.java [IN OUT.png [RADIUS]]
//
// Without arguments, it generates a noisy image in a temporary directory.

import dev.cleat.Context;
import dev.cleat.Image2D;
import dev.cleat.Kernel;
import dev.cleat.Pictures;
import dev.cleat.Range;
import dev.cleat.Source;

static final int TILE = 16;

void main(String[] args) throws IOException {
  int radius = args.length > 2 ? Integer.parseInt(args[2]) : 2;
  if (args.length == 1 || args.length > 3 || radius < 0) {
    System.err.println("Usage: Median.java [IN OUT.png [RADIUS]]");
    System.exit(2);
  }
  Path sourceFile = Path.of(System.getProperty("jdk.launcher.sourcefile"));
  Source source = Source.file(sourceFile.resolveSibling("median.cl"));

  try (Context cl = Context.open()) {
    Path inputFile = args.length > 0 ? Path.of(args[0]) : createNoisyImage(cl);
    Path outputFile = args.length > 0 ? Path.of(args[1]) : inputFile.resolveSibling("clean.png");

    Kernel median = cl.kernel(source.define("TILE", TILE).define("RADIUS", radius));
    Image2D<byte[]> in = Pictures.load(cl, inputFile);
    Image2D<byte[]> out = Image2D.create(cl, Image2D.Format.RGBA8, in.width(), in.height());
    median.run(Range.of(in.width(), in.height()).tiled(TILE, TILE), in, out);
    Pictures.save(out, outputFile);
    System.out.printf(
        "Filtered %s (%d x %d) to %s.%n", inputFile, in.width(), in.height(), outputFile);

    byte[] expected = filterOnHost(in.read(), (int) in.width(), (int) in.height(), radius);
    int mismatchIndex = Arrays.mismatch(out.read(), expected);
    if (mismatchIndex >= 0) {
      throw new AssertionError("Pixel " + mismatchIndex / 4 + " differs from the host reference.");
    }
    IO.println("The host reference filter agrees.");
  }
}

/** The reference filter: sorts the window of each channel of each pixel, clamping at the edges. */
byte[] filterOnHost(byte[] rgba, int width, int height, int radius) {
  byte[] result = new byte[rgba.length];
  int windowSize = 2 * radius + 1;
  int[] window = new int[windowSize * windowSize];
  for (int i = 0; i < rgba.length; i++) {
    for (int j = 0; j < window.length; j++) {
      int x = Math.clamp(i / 4 % width + j % windowSize - radius, 0, width - 1);
      int y = Math.clamp(i / 4 / width + j / windowSize - radius, 0, height - 1);
      window[j] = Byte.toUnsignedInt(rgba[(y * width + x) * 4 + i % 4]);
    }
    Arrays.sort(window);
    result[i] = (byte) window[window.length / 2];
  }
  return result;
}

/**
 * Saves a checkered gradient in which a tenth of the color values are noise, and returns its path.
 */
Path createNoisyImage(Context cl) throws IOException {
  int width = 301;
  int height = 203;
  Random random = new Random(1);
  byte[] rgba = new byte[width * height * 4];
  for (int i = 0; i < rgba.length; i++) {
    int x = i / 4 % width;
    int y = i / 4 / width;
    int[] color = {255 * x / width, 255 * y / height, (x / 40 + y / 40) % 2 * 255, 255};
    rgba[i] = (byte) (i % 4 < 3 && random.nextInt(10) == 0 ? random.nextInt() : color[i % 4]);
  }
  Path file = Files.createTempDirectory("median").resolve("noisy.png");
  Pictures.save(Image2D.create(cl, Image2D.Format.RGBA8, width, height).write(rgba), file);
  return file;
}
