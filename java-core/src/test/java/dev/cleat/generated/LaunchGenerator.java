package dev.cleat.generated;

import dev.cleat.generated.GeneratedKernel.Launch;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Generates launches whose arrays are exactly long enough, or one element too short. */
final class LaunchGenerator {
  static final int MAX_LENGTH = 1024;

  private final GeneratedKernel kernel;
  private final SplittableRandom random;

  LaunchGenerator(GeneratedKernel kernel, long seed) {
    this.kernel = kernel;
    this.random = new SplittableRandom(seed);
  }

  /** Returns launches of a case for one random choice of scalars. The model covers them all. */
  List<Launch> generateLaunches(int caseIndex) {
    Map<KernelArray, Integer> lengths = new EnumMap<>(KernelArray.class);
    for (KernelArray array : KernelArray.values()) {
      lengths.put(array, array.isVariable() ? KernelArray.VARIABLE_LENGTH : MAX_LENGTH);
    }
    Launch longest =
        new Launch(caseIndex, generateScalar(), generateScalar(), generateScalar(), lengths);
    if (!isModeled(longest)) {
      return List.of();
    }
    Prediction prediction = kernel.simulate(longest);
    Launch exact = longest;
    for (KernelArray array : KernelArray.values()) {
      if (!array.isVariable()) {
        exact =
            exact.withLength(array, Math.clamp(prediction.getRequiredLength(array), 1, MAX_LENGTH));
      }
    }
    List<Launch> launches = new ArrayList<>(List.of(longest, exact));
    for (KernelArray array : KernelArray.values()) {
      int length = exact.lengths().get(array);
      if (!array.isVariable() && length > 1) {
        launches.add(longest.withLength(array, length - 1));
      }
    }
    return launches.stream().filter(this::isModeled).toList();
  }

  private int generateScalar() {
    return random.nextInt(12) == 0 ? random.nextInt(-3, 0) : random.nextInt(10);
  }

  private boolean isModeled(Launch launch) {
    try {
      kernel.simulate(launch);
      return true;
    } catch (UnmodeledLaunchException _) {
      return false;
    }
  }
}
