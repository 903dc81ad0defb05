package dev.cleat.generated;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Device;
import dev.cleat.DeviceTestBase;
import dev.cleat.Kernel;
import dev.cleat.Local;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.diagnose.Check;
import dev.cleat.diagnose.Finding;
import dev.cleat.generated.GeneratedKernel.Launch;
import dev.cleat.internal.launch.ApiUnwrapper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares checked launches of random kernels with a host model, with the unchecked kernel and with
 * Oclgrind. {@code -Dcleat.test.firstSeed} and {@code -Dcleat.test.seedCount} select other kernels.
 */
class GeneratedKernelTest extends DeviceTestBase {
  private static final int CASE_COUNT = 16;
  private static final int SCALAR_CHOICE_COUNT = 4;

  /** The elements on either side of each buffer argument, in its parent buffer. */
  private static final int MARGIN = 2 * LaunchGenerator.MAX_LENGTH;

  /** It is no valid result, and small, in case a missed check makes it an index. */
  private static final int MARGIN_VALUE = -1;

  private static LongStream listSeeds() {
    long firstSeed = Long.getLong("cleat.test.firstSeed", 0);
    return LongStream.range(firstSeed, firstSeed + Long.getLong("cleat.test.seedCount", 2));
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void launchesFaultAsTheModelPredictsAndOtherwiseMatchTheUncheckedKernel(long seed) {
    GeneratedKernel generated = new GeneratedKernel(seed, CASE_COUNT);
    Kernel checked = cl.kernel(generated.getSource());
    Kernel unchecked = cl.kernel(generated.getSource().withBoundsChecks(false));
    List<Launch> launches = listSafeLaunches(generated, seed);
    boolean isOriginalReliable =
        !(generated.usesLocalMemory()
            && ApiUnwrapper.get()
                .unwrapContext(cl)
                .getDevice()
                .quirks
                .miscompilesReturnsBeforeBarriers());
    int faultCount = 0;
    for (Launch launch : launches) {
      Prediction prediction = generated.simulate(launch);
      try (Scope _ = cl.scope()) {
        Arguments arguments = new Arguments(generated, launch, seed);
        IndexOutOfBoundsException fault = arguments.runKernel(checked);
        arguments.assertMarginsAreUnchanged();
        if (prediction.listFaults().isEmpty()) {
          assertThat(fault).as("%s", arguments).isNull();
          arguments.assertResultsMatch(prediction);
          if (isOriginalReliable) {
            Arguments uncheckedArguments = new Arguments(generated, launch, seed);
            uncheckedArguments.runKernel(unchecked);
            uncheckedArguments.assertResultsMatch(prediction);
          }
        } else {
          faultCount++;
          assertThat(fault).as("%s", arguments).isNotNull();
          assertThat(fault.getMessage())
              .as("%s", arguments)
              .isIn(prediction.listValidMessages(launch.lengths()));
        }
      }
    }
    assertThat(checked.isBoundsChecked()).as("%s", checked.warnings()).isTrue();
    assertThat(faultCount).isStrictlyBetween(0, launches.size());
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void oclgrindFindsAFaultOnTheReportedLineAndNoneInAValidLaunch(long seed) {
    assumeTrue(Check.isAvailable(), "no Oclgrind");
    GeneratedKernel generated = new GeneratedKernel(seed, CASE_COUNT);
    Kernel kernel = cl.kernel(generated.getSource());
    for (boolean isValid : new boolean[] {true, false}) {
      Launch launch =
          listSafeLaunches(generated, seed).stream()
              .filter(candidate -> generated.simulate(candidate).listFaults().isEmpty() == isValid)
              .findFirst()
              .orElseThrow();
      Arguments arguments = new Arguments(generated, launch, seed);
      Check check = Check.of(kernel, generated.getRange(), arguments.values.toArray());
      List<String> locations =
          check.findings().stream()
              .filter(finding -> finding.kind() == Finding.Kind.OUT_OF_BOUNDS)
              .map(finding -> "(" + GeneratedKernel.FILE_NAME + ":" + finding.place().line() + ")")
              .toList();
      IndexOutOfBoundsException fault = arguments.runKernel(kernel);
      if (isValid) {
        assertThat(check.isComplete()).as("%s", check).isTrue();
        assertThat(locations).as("%s%n%s", arguments, check).isEmpty();
        assertThat(fault).isNull();
      } else {
        assertThat(locations)
            .as("%s%n%s%n%s", arguments, fault, check)
            .anyMatch(fault.getMessage()::contains);
      }
    }
  }

  /** Except on a CPU, only faults that would land in a margin without their check are launched. */
  private List<Launch> listSafeLaunches(GeneratedKernel generated, long seed) {
    LaunchGenerator generator = new LaunchGenerator(generated, seed);
    boolean isCpu = cl.device().kind() == Device.Kind.CPU;
    return IntStream.range(0, SCALAR_CHOICE_COUNT * CASE_COUNT)
        .mapToObj(i -> generator.generateLaunches(i % CASE_COUNT))
        .flatMap(List::stream)
        .filter(launch ->
            isCpu
                || generated.simulate(launch).listFaults().stream()
                    .allMatch(GeneratedKernelTest::isInMargin))
        .toList();
  }

  private static boolean isInMargin(WorkItem.Fault fault) {
    return KernelArray.BUFFERS.contains(fault.array())
        && Math.abs(fault.index()) < LaunchGenerator.MAX_LENGTH;
  }

  /** The device arguments of one launch. For every third seed, the slices are unaligned. */
  private final class Arguments {
    private final GeneratedKernel generated;
    private final Launch launch;
    private final int start;
    private final Map<KernelArray, Buffer<int[]>> parents = new EnumMap<>(KernelArray.class);
    private final Buffer<int[]> hashes;
    private final List<Object> values = new ArrayList<>();

    Arguments(GeneratedKernel generated, Launch launch, long seed) {
      this.generated = generated;
      this.launch = launch;
      start = seed % 3 == 1 ? MARGIN + 1 : MARGIN;
      for (KernelArray array : KernelArray.BUFFERS) {
        int[] contents = new int[start + getLength(array) + MARGIN];
        Arrays.setAll(
            contents, i -> isInSlice(array, i) ? array.getInitialValue(i - start) : MARGIN_VALUE);
        parents.put(array, cl.buffer(contents));
        values.add(parents.get(array).slice(start, start + getLength(array)));
      }
      hashes = cl.buffer(Type.UINT, generated.getRange().count());
      int scratchLength = getLength(KernelArray.SCRATCH);
      values.addAll(List.of(hashes, Local.of(Type.INT, scratchLength), scratchLength));
      values.addAll(
          List.of(launch.caseIndex(), launch.n(), Integer.toUnsignedLong(launch.m()), launch.k()));
    }

    /** Returns the fault that the launch or the wait for it throws, or null. */
    IndexOutOfBoundsException runKernel(Kernel kernel) {
      try {
        kernel.run(generated.getRange(), values.toArray());
        cl.finish();
        return null;
      } catch (IndexOutOfBoundsException fault) {
        return fault;
      }
    }

    void assertMarginsAreUnchanged() {
      parents.forEach((array, parent) -> {
        int[] contents = parent.read();
        assertThat(
                IntStream.range(0, contents.length)
                    .filter(i -> !isInSlice(array, i) && contents[i] != MARGIN_VALUE))
            .as("modified indices in the parent of %s for %s", array, this)
            .isEmpty();
      });
    }

    void assertResultsMatch(Prediction prediction) {
      assertThat(hashes.read()).as("hashes for %s", this).isEqualTo(prediction.getHashes());
      parents.forEach((array, parent) ->
          assertThat(Arrays.copyOfRange(parent.read(), start, start + getLength(array)))
              .as("%s for %s", array, this)
              .isEqualTo(prediction.getValues(array, getLength(array))));
    }

    private int getLength(KernelArray array) {
      return launch.lengths().get(array);
    }

    private boolean isInSlice(KernelArray array, int parentIndex) {
      return parentIndex >= start && parentIndex < start + getLength(array);
    }

    @Override
    public String toString() {
      return launch + "\n" + generated.formatCase(launch.caseIndex());
    }
  }
}
