package dev.cleat.spark.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.ExternalClusterManager;
import org.apache.spark.scheduler.SchedulerBackend;
import org.apache.spark.scheduler.TaskScheduler;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;
import org.apache.spark.util.Utils;

/**
 * A Spark driver in this JVM, with executors in processes of their own. They listen on the loopback
 * interface only, and authenticate with a random secret.
 *
 * <p>Spark's own {@code local-cluster} has a master and workers, whose web pages cannot be turned
 * off. So this class starts the executors itself, as YARN and Kubernetes do.
 */
public final class LocalCluster implements AutoCloseable {
  private static final String MASTER = "cleat-local";
  private static final String LOOPBACK = "127.0.0.1";
  private static final long START_TIMEOUT_MINUTES = 3;

  /** The cluster manager that Spark loads as a service. It accepts the executors that register. */
  public static final class Manager implements ExternalClusterManager {
    /** For the service loader. */
    public Manager() {}

    @Override
    public boolean canCreate(String master) {
      return master.equals(MASTER);
    }

    @Override
    public TaskScheduler createTaskScheduler(SparkContext spark, String master) {
      return new TaskSchedulerImpl(spark);
    }

    @Override
    public SchedulerBackend createSchedulerBackend(
        SparkContext spark, String master, TaskScheduler scheduler) {
      return new CoarseGrainedSchedulerBackend((TaskSchedulerImpl) scheduler, spark.env().rpcEnv());
    }

    @Override
    public void initialize(TaskScheduler scheduler, SchedulerBackend backend) {
      ((TaskSchedulerImpl) scheduler).initialize(backend);
    }
  }

  private final String secret = UUID.randomUUID().toString();
  private final Path tempDirectory = Utils.createTempDir().toPath();
  private final List<Process> executors = new ArrayList<>();
  private final String classPath;
  private final JavaSparkContext spark;

  /** Starts a driver with no executors. Later executors use {@code classPath}. */
  public LocalCluster(SparkConf settings, String classPath) {
    this.classPath = classPath;
    spark =
        new JavaSparkContext(
            settings
                .clone()
                .setMaster(MASTER)
                .setAppName("Cleat")
                .set("spark.ui.enabled", "false")
                .set("spark.driver.host", LOOPBACK)
                .set("spark.driver.bindAddress", LOOPBACK)
                .set("spark.authenticate", "true")
                .set("spark.authenticate.secret", secret));
  }

  /** Starts two single-core executors with the class path and environment of this JVM. */
  static LocalCluster startWithTwoExecutors(SparkConf settings) {
    LocalCluster cluster = new LocalCluster(settings, System.getProperty("java.class.path"));
    try {
      cluster.startExecutors(2, 1, Map.of());
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  public JavaSparkContext getSparkContext() {
    return spark;
  }

  /** Starts executors with additional environment variables, and waits until they register. */
  public List<Process> startExecutors(int count, int coreCount, Map<String, String> environment) {
    int firstId = executors.size();
    try {
      for (int id = firstId; id < firstId + count; id++) {
        executors.add(launchExecutor(id, coreCount, environment));
      }
      for (int id = firstId; id < firstId + count; id++) {
        awaitRegistration(id);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return List.copyOf(executors.subList(firstId, firstId + count));
  }

  /** Stops the driver, which tells the executors to end, and kills those that do not. */
  @Override
  public void close() {
    spark.close();
    for (Process executor : executors) {
      executor.onExit().completeOnTimeout(executor, 10, TimeUnit.SECONDS).join().destroyForcibly();
    }
  }

  private Process launchExecutor(int id, int coreCount, Map<String, String> environment)
      throws IOException {
    String port = spark.getConf().get("spark.driver.port");
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "@" + Path.of(System.getProperty("cleat.root"), "spark", "jvm.options"),
            "-Xmx" + spark.getConf().get("spark.executor.memory", "1g"),
            "-Djava.io.tmpdir=" + tempDirectory,
            "-Dspark.authenticate=true",
            "org.apache.spark.executor.CoarseGrainedExecutorBackend",
            "--driver-url",
            "spark://CoarseGrainedScheduler@" + LOOPBACK + ":" + port,
            "--executor-id",
            Integer.toString(id),
            "--hostname",
            LOOPBACK,
            "--bind-address",
            LOOPBACK,
            "--cores",
            Integer.toString(coreCount),
            "--app-id",
            spark.sc().applicationId());
    builder.environment().putAll(environment);
    builder.environment().putAll(Map.of("CLASSPATH", classPath, "_SPARK_AUTH_SECRET", secret));
    return builder.redirectErrorStream(true).redirectOutput(getLogFile(id).toFile()).start();
  }

  private void awaitRegistration(int id) throws IOException {
    var backend = (CoarseGrainedSchedulerBackend) spark.sc().schedulerBackend();
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(START_TIMEOUT_MINUTES);
    while (!backend.getExecutorIds().contains(Integer.toString(id))) {
      if (!executors.get(id).isAlive() || System.nanoTime() > deadline) {
        throw new IllegalStateException(
            "Executor " + id + " did not join the cluster.\n" + Files.readString(getLogFile(id)));
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
    }
  }

  private Path getLogFile(int id) {
    return tempDirectory.resolve("executor-" + id + ".log");
  }
}
