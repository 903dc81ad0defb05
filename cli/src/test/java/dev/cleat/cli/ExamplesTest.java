package dev.cleat.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the programs in examples/, from another directory, without arguments and on files. */
class ExamplesTest {
  private static final Path EXAMPLES = Path.of(System.getProperty("cleat.root"), "examples");
  private static final String MEDIAN = EXAMPLES.resolve("Median.java").toString();
  private static final String K_MEANS = EXAMPLES.resolve("KMeans.java").toString();
  private static final String HEAT = EXAMPLES.resolve("Heat.java").toString();

  @TempDir Path directory;

  @Test
  void theJavaExamplesCompileWithoutWarnings() {
    ByteArrayOutputStream messages = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                messages,
                messages,
                "-Xlint:all,-path",
                "-proc:none",
                "-Werror",
                "-d",
                directory.toString(),
                MEDIAN,
                K_MEANS,
                HEAT);
    assertThat(status).as("%s", messages).isZero();
  }

  @Test
  void theMedianFilterMatchesTheHostReference() throws Exception {
    assertThat(Processes.runJava(directory, "", "-Djava.io.tmpdir=" + directory, MEDIAN))
        .contains("301 x 203", "The host reference filter agrees.");
  }

  @Test
  void theMedianFilterRemovesASpeckAndKeepsAnEdge() throws Exception {
    int[] clean = new int[17 * 3];
    for (int i = 0; i < clean.length; i++) {
      clean[i] = i % 17 < 15 ? 0xFF102030 : 0x80F0E0D0;
    }
    BufferedImage image = new BufferedImage(17, 3, BufferedImage.TYPE_INT_ARGB);
    image.setRGB(0, 0, 17, 3, clean, 0, 17);
    image.setRGB(5, 1, 0xFFFFFFFF);
    ImageIO.write(image, "png", directory.resolve("in.png").toFile());
    Processes.runJava(directory, "", MEDIAN, "in.png", "out.png", "1");
    assertThat(readPixels("out.png")).isEqualTo(clean);
  }

  @Test
  void aClusterConservesItsEnergy() throws Exception {
    assertThat(runClojureExample("nbody.clj"))
        .contains("The host reference step agrees.", "The energy is conserved.");
  }

  @Test
  void twoBodiesInACircularOrbitHaveTheAnalyticEnergy() throws Exception {
    // Two masses m at a distance d have the energy -m² / 2d.
    Files.writeString(
        directory.resolve("pair.txt"), "1 1 0 0 0 0.5 0\n\n1, -1, 0, 0, 0, -0.5, 0\n");
    assertThat(runClojureExample("nbody.clj", "pair.txt", "300", "0.01", "0"))
        .containsPattern("from -0.250000 to -0.2(500|499)");
  }

  @Test
  void oneLargeBoardIsSolvedAndAnotherIsShownToHaveNoSolution() throws Exception {
    assertThat(runClojureExample("lights_out.clj"))
        .containsPattern("Scrambled, 99 x 99.*Playing them agrees")
        .containsPattern("Random, 99 x 99.*no solution");
  }

  @Test
  void aLitCrossTakesOnePress() throws Exception {
    // A board of 3 x 4 has one solution for any lights.
    Files.writeString(
        directory.resolve("cross.mtx"),
        "%%MatrixMarket matrix coordinate pattern general\n3 4 5\n1 3\n2 2\n2 3\n2 4\n3 3\n");
    runClojureExample("lights_out.clj", "cross.mtx", "presses.png");
    assertThat(readPixels("presses.png"))
        .containsExactly(-1, -1, -1, -1, -1, -1, 0xFF000000, -1, -1, -1, -1, -1);
  }

  @Test
  @Tag("driver-independent")
  void kMeansFindsTheClustersOfGeneratedPointsAndOfAFile() throws Exception {
    assertThat(Processes.runJava(directory, "", K_MEANS))
        .contains("Converged", "Sizes: [10000, 10000, 10000]");
    Files.writeString(directory.resolve("points.csv"), "x,y\n0,0\n9,9\n0,2\n9,7\n3,1\n");
    assertThat(Processes.runJava(directory, "", K_MEANS, "points.csv", "2"))
        .contains("[1., 1.]", "[9., 8.]", "Sizes: [3, 2]");
  }

  @Test
  @Tag("driver-independent")
  void pcaFindsTheComponentsOfGeneratedSamplesAndOfAFile() throws Exception {
    assertThat(runClojureExample("pca.clj"))
        .containsPattern("8[34]% of the variance is along \\[0.6 0.8 0.0]")
        .contains("along [0.0 0.0 1.0]", "along [0.8 -0.6 0.0]");
    Files.writeString(directory.resolve("line.csv"), "x,y\n0,0\n3,4\n6,8\n");
    assertThat(runClojureExample("pca.clj", "line.csv"))
        .containsOnlyOnce("of the variance")
        .contains("100% of the variance is along [0.6 0.8]");
  }

  @Test
  @Tag("driver-independent")
  void bothHeatSolversMatchTheAnalyticSolution() throws Exception {
    assertThat(Processes.runJava(directory, "", HEAT))
        .contains("The lambda result peaks at 0.618", "The tensor result peaks at 0.618");
  }

  private int[] readPixels(String file) throws Exception {
    BufferedImage image = ImageIO.read(directory.resolve(file).toFile());
    int width = image.getWidth();
    return image.getRGB(0, 0, width, image.getHeight(), null, 0, width);
  }

  private String runClojureExample(String script, String... arguments) throws Exception {
    Stream<String> launcherArguments =
        Stream.of(
            clojure.main.class.getName(),
            "-e",
            "(set! *warn-on-reflection* true)",
            EXAMPLES.resolve(script).toString());
    String output =
        Processes.runJava(
            directory,
            "",
            Stream.concat(launcherArguments, Stream.of(arguments)).toArray(String[]::new));
    assertThat(output).doesNotContain("Reflection warning");
    return output;
  }
}
