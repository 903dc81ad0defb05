package dev.cleat.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import org.apache.spark.launcher.JavaModuleOptions;
import org.junit.jupiter.api.Test;

/**
 * Sends the Java examples of the docs to a standalone cluster with the docs' own command. Only that
 * command tells Spark of Cleat's jars, and Spark's driver has no OpenCL device.
 */
class SubmitTest extends ClusterTestBase {
  private static final String JOCL_PATH_SEGMENT = "/org/jocl/";

  @Test
  void theJavaExamplesRunThroughTheDocumentedCommand() throws Exception {
    String examples = DocExamples.readCodeBlocks("java spark");
    buildJobJar(examples);
    buildModuleJar("spark", "spark");
    buildModuleJar("kernels", "kernels");
    buildModuleJar("java-core", "core");
    String jocl =
        listClassPath()
            .filter(entry -> entry.contains(JOCL_PATH_SEGMENT))
            .findFirst()
            .orElseThrow();
    ProcessBuilder submit =
        new ProcessBuilder(
                "bash",
                "-c",
                """
                spark-submit() {
                  exec "$JAVA_HOME/bin/java" $OPTIONS -cp "$SPARK_HOME/jars/*" org.apache.spark.deploy.SparkSubmit "$@"
                }
                """
                    + DocExamples.readCodeBlocks("sh submit").replaceFirst("M2=.*", ""))
            .directory(tempDirectory.toFile())
            .redirectOutput(tempDirectory.resolve("out").toFile())
            .redirectError(tempDirectory.resolve("log").toFile());
    submit
        .environment()
        .putAll(
            Map.of(
                "JAVA_HOME", System.getProperty("java.home"),
                "OPTIONS", JavaModuleOptions.defaultModuleOptions(),
                "SPARK_HOME", installSpark().toString(),
                "SPARK_SCALA_VERSION", "2.13",
                "MASTER", "local-cluster[1,4,1024]",
                "M2", jocl.substring(0, jocl.indexOf(JOCL_PATH_SEGMENT)),
                "OCL_ICD_VENDORS",
                    Files.createDirectory(tempDirectory.resolve("none")).toString()));
    Process process = submit.start();
    try {
      assertThat(process.waitFor()).as(Files.readString(tempDirectory.resolve("log"))).isZero();
    } finally {
      process.destroy();
    }
    assertThat(Files.readAllLines(tempDirectory.resolve("out")))
        .isNotEmpty()
        .isEqualTo(
            Pattern.compile("// => (.*)")
                .matcher(examples)
                .results()
                .map(m -> m.group(1))
                .toList());
  }

  private Path installSpark() throws IOException {
    Path home = tempDirectory.resolve("home");
    Path jars = Files.createDirectories(home.resolve("jars"));
    String excludedJars = ".*(cleat-|/org/(jocl|clojure|jspecify)/).*";
    for (Path jar :
        listClassPath()
            .filter(e -> e.endsWith(".jar") && !e.matches(excludedJars))
            .map(Path::of)
            .toList()) {
      Files.createSymbolicLink(jars.resolve(jar.getFileName()), jar);
    }
    Files.writeString(
        Files.createDirectory(home.resolve("conf")).resolve("spark-defaults.conf"),
        """
        spark.ui.enabled false
        spark.worker.resource.gpu.amount 1
        spark.worker.resource.gpu.discoveryScript %s
        spark.executorEnv.OCL_ICD_VENDORS %s
        spark.executorEnv.CLEAT_DEVICE %s
        spark.executorEnv.CUDA_VISIBLE_DEVICES 0
        """
            .formatted(
                writeDiscoveryScript("\"0\""),
                System.getenv().getOrDefault("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"),
                Device.preferred().kind()));
    return home;
  }

  private void buildJobJar(String examples) throws IOException {
    Map<Boolean, String> imports =
        examples
            .lines()
            .collect(
                Collectors.partitioningBy(
                    line -> line.startsWith("import "), Collectors.joining("\n")));
    Path classes = Files.createDirectory(tempDirectory.resolve("job"));
    Path source =
        Files.writeString(
            classes.resolve("Job.java"),
            """
            import java.util.*;
            import org.apache.spark.api.java.*;
            import org.apache.spark.sql.*;
            %s
            public class Job {
              public static void main(String[] args) {
                try (JavaSparkContext spark = new JavaSparkContext()) {
                  %s
                }
              }
            }\
            """
                .formatted(imports.get(true), imports.get(false)));
    runJdkTool(
        "javac", "-proc:none", "-cp", System.getProperty("java.class.path"), source.toString());
    runJdkTool(
        "jar", "cf", tempDirectory.resolve("job.jar").toString(), "-C", classes.toString(), ".");
  }

  /** Maven makes its jars only after the tests. */
  private void buildModuleJar(String module, String name) throws IOException {
    Path target = Files.createDirectories(tempDirectory.resolve(module).resolve("target"));
    String classes = DocExamples.ROOT.resolve(module).resolve("target/classes").toString();
    runJdkTool(
        "jar", "cf", target.resolve("cleat-" + name + ".jar").toString(), "-C", classes, "dev");
  }

  private static void runJdkTool(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .as(tool + " " + List.of(arguments))
        .isZero();
  }
}
