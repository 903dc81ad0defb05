package dev.cleat.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The examples of docs/spark.md. */
final class DocExamples {
  static final Path ROOT = Path.of(System.getProperty("cleat.root"));

  private DocExamples() {}

  /**
   * Concatenates the code blocks whose info string is {@code fence}, such as {@code java spark}.
   */
  static String readCodeBlocks(String fence) throws IOException {
    return Pattern.compile("(?ms)^```" + fence + "\n(.*?)^```")
        .matcher(Files.readString(ROOT.resolve("docs/spark.md")))
        .results()
        .map(block -> block.group(1))
        .collect(Collectors.joining());
  }
}
