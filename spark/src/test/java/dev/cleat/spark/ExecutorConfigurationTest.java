package dev.cleat.spark;

import static dev.cleat.spark.SparkKernel.Argument.INPUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Type;
import dev.cleat.bits.BitMatrix;
import dev.cleat.diagnose.Doctor;
import dev.cleat.spark.demo.LocalCluster;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.junit.jupiter.api.Test;

/** Each test has a cluster of its own. */
class ExecutorConfigurationTest extends ClusterTestBase {
  private static final SparkKernel TWICE =
      SparkKernel.of("kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }");

  @Test
  void resultSurvivesExecutorKilledDuringJob() throws Exception {
    try (Context cl = Context.open();
        LocalCluster cluster = createCluster(new SparkConf())) {
      Process killedExecutor = cluster.startExecutors(2, 1, Map.of()).get(0);
      long killedPid = killedExecutor.pid();
      String blockedMarker = tempDirectory.resolve("busy").toString();
      BitMatrix local = BitMatrix.random(cl, 700, 700, 0.5, 1);
      BlockBitMatrix distributed = BlockBitMatrix.of(cluster.getSparkContext(), local, 200);
      // One executor blocks in the second product, when it has shuffle files and device memory.
      JavaRDD<long[]> cube =
          distributed
              .gf2Product(distributed)
              .gf2Product(distributed, 4)
              .positions()
              .map(pairs -> {
                if (getPid() == killedPid) {
                  Files.createFile(Path.of(blockedMarker));
                }
                waitUntil(() -> getPid() != killedPid && new File(blockedMarker).exists());
                return pairs;
              });
      CompletableFuture<List<long[]>> job = CompletableFuture.supplyAsync(cube::collect);
      waitUntil(() -> new File(blockedMarker).exists() || job.isDone());
      assertThat(job).isNotDone();
      killedExecutor.destroyForcibly().waitFor();

      BitMatrix result = BitMatrix.zeros(cl, 700, 700);
      job.get().forEach(result::setPositions);
      assertThat(result.toBitSets()).isEqualTo(local.gf2Power(3).toBitSets());
    }
  }

  @Test
  void executorWithoutDriverReportsDoctorDiagnosis() throws IOException {
    String empty = Files.createDirectory(tempDirectory.resolve("vendors")).toString();
    try (LocalCluster cluster = createCluster(new SparkConf())) {
      cluster.startExecutors(1, 1, Map.of("OCL_ICD_VENDORS", empty));
      String doctor =
          runConcurrentTasks(cluster.getSparkContext(), 1, () -> Doctor.examine().text()).get(0);
      JavaRDD<int[]> arrays = cluster.getSparkContext().parallelize(List.of(new int[1]), 1);
      assertThatThrownBy(() -> arrays.mapPartitions(TWICE.inPlace(Type.INT, INPUT)).count())
          .hasMessageContaining(doctor.substring(doctor.indexOf('\n') + 1))
          .hasMessageContainingAll("no driver is registered in " + empty, "pocl-opencl-icd");
    }
  }

  @Test
  void tasksRunOnTheDevicesThatSparkAssigned() throws IOException {
    Optional<Device> pocl =
        Device.all().stream().filter(d -> d.platform().name().contains("Portable")).findFirst();
    assumeTrue(pocl.isPresent(), "Only PoCL can show two devices.");
    String driver = pocl.get().name().startsWith("pthread") ? "pthread" : "cpu";
    try (LocalCluster cluster = createCluster(createGpuConfiguration("\"0\", \"1\"", 2))) {
      cluster.startExecutors(
          1, 2, Map.of("POCL_DEVICES", driver + " " + driver, "CLEAT_DEVICE", "portable"));
      assertThat(
              runConcurrentTasks(
                  cluster.getSparkContext(),
                  2,
                  ExecutorConfigurationTest::describeAddressAndDevice))
          .containsExactlyInAnyOrder("0 on 0", "1 on 1");
    }
  }

  @Test
  void assignedGpuDoesNotFallBackToCpu() throws IOException {
    try (LocalCluster cluster = createCluster(createGpuConfiguration("\"0\"", 1))) {
      cluster.startExecutors(1, 1, Map.of("CLEAT_DEVICE", "", "CUDA_VISIBLE_DEVICES", "0"));
      if (Device.all().stream().anyMatch(device -> device.kind() == Device.Kind.GPU)) {
        assertThat(
                runConcurrentTasks(
                    cluster.getSparkContext(), 1, () -> TaskDevice.context().device().kind()))
            .containsExactly(Device.Kind.GPU);
      } else {
        assertThatThrownBy(() ->
                runConcurrentTasks(
                    cluster.getSparkContext(),
                    1,
                    ExecutorConfigurationTest::describeAddressAndDevice))
            .hasMessageContaining("No device matches \"gpu\"");
      }
    }
  }

  private SparkConf createGpuConfiguration(String addresses, int count) throws IOException {
    return new SparkConf()
        .set("spark.executor.cores", Integer.toString(count))
        .set("spark.executor.resource.gpu.amount", Integer.toString(count))
        .set("spark.executor.resource.gpu.discoveryScript", writeDiscoveryScript(addresses))
        .set("spark.task.resource.gpu.amount", "1");
  }

  private static String describeAddressAndDevice() {
    var doubled = TWICE.inPlace(Type.INT, INPUT).call(List.of(new int[] {21}).iterator());
    assertThat(doubled.next()).containsExactly(42);
    Device device = TWICE.get().context().device();
    return TaskContext.get().resourcesJMap().get("gpu").addresses()[0]
        + " on "
        + device.platform().devices().indexOf(device);
  }
}
