package dev.cleat.spark;

import dev.cleat.spark.demo.LocalCluster;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function0;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests on executor processes, which have no Clojure. A JVM can drive one cluster at a time. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
abstract class ClusterTestBase {
  /** The tasks that the shared cluster runs at once, two in each of its two executors. */
  static final int TASK_SLOT_COUNT = 4;

  private static LocalCluster sharedCluster;

  @TempDir Path tempDirectory;

  static JavaSparkContext getSpark() {
    if (sharedCluster == null) {
      sharedCluster = createCluster(new SparkConf().set("spark.task.maxFailures", "1"));
      sharedCluster.startExecutors(2, 2, Map.of());
    }
    return sharedCluster.getSparkContext();
  }

  /** Closes the shared cluster, and creates one with no executors. */
  static LocalCluster createCluster(SparkConf settings) {
    if (sharedCluster != null) {
      sharedCluster.close();
      sharedCluster = null;
    }
    return new LocalCluster(
        settings.set("spark.locality.wait", "0"),
        listClassPath()
            .filter(entry -> !entry.matches(".*(org/clojure|clj-wrapper|cleat-clj).*"))
            .collect(Collectors.joining(File.pathSeparator)));
  }

  static Stream<String> listClassPath() {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator));
  }

  /** Runs {@code work} in {@code taskCount} tasks, which wait until all of them are running. */
  <T> List<T> runConcurrentTasks(JavaSparkContext spark, int taskCount, Function0<T> work)
      throws IOException {
    String barrierDirectory = Files.createTempDirectory(tempDirectory, "meeting").toString();
    return spark
        .parallelize(Collections.nCopies(taskCount, 0), taskCount)
        .map(ignored -> {
          Files.createTempFile(Path.of(barrierDirectory), "task", "");
          waitUntil(() -> new File(barrierDirectory).list().length >= taskCount);
          return work.call();
        })
        .collect();
  }

  static void waitUntil(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(10);
    }
  }

  static long getPid() {
    return ProcessHandle.current().pid();
  }

  /** Writes a GPU discovery script that reports {@code addresses}, and returns its path. */
  String writeDiscoveryScript(String addresses) throws IOException {
    Path script =
        Files.writeString(
            tempDirectory.resolve("gpus.sh"),
            "#!/bin/sh\necho '{\"name\": \"gpu\", \"addresses\": [" + addresses + "]}'\n");
    script.toFile().setExecutable(true);
    return script.toString();
  }
}
