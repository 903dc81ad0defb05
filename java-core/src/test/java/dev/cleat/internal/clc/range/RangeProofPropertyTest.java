package dev.cleat.internal.clc.range;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.parse.Parser;
import dev.cleat.internal.range.launch.LaunchProof;
import dev.cleat.internal.range.launch.LaunchValues;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Compares the proofs for generated kernels with a run of all their work-items on the host. */
class RangeProofPropertyTest {
  private static final int KERNEL_COUNT = 300;
  private static final int LAUNCH_COUNT = 6;
  private static final List<Integer> EXTREME_ARGUMENTS =
      List.of(Integer.MAX_VALUE, Integer.MAX_VALUE - 2, Integer.MIN_VALUE, 1 << 30, 255, 256, -1);

  private int safeAccessCount;
  private int provenAccessCount;

  @Test
  void neverProvesSiteThatFailsInSomeWorkItem() {
    for (int seed = 0; seed < KERNEL_COUNT; seed++) {
      checkKernel(seed);
    }
    assertTrue(
        2 * provenAccessCount > safeAccessCount,
        "Expected most of "
            + safeAccessCount
            + " safe accesses to be proven: "
            + provenAccessCount);
  }

  void checkKernel(int seed) {
    var random = new Random(new SplittableRandom(seed).nextLong());
    int addressBits = seed % 4 == 0 ? 32 : 64;
    var generator = new KernelGenerator(random, addressBits);
    CheckSites sites = CheckSites.find(Parser.parse(generator.getSource(), addressBits), "run");
    LaunchProof proof = RangeProof.analyze(sites);
    for (int i = 0; i < LAUNCH_COUNT; i++) {
      checkLaunch(random, generator, sites, proof, "seed " + seed);
    }
  }

  private void checkLaunch(
      Random random, KernelGenerator generator, CheckSites sites, LaunchProof proof, String name) {
    int localSize = random.nextInt(1, 4);
    int globalSize = localSize * random.nextInt(1, 4);
    long offset = random.nextInt(4) > 0 ? 0 : random.nextBoolean() ? 3 : Integer.MAX_VALUE - 2;
    int[] scalars = {createArgument(random), createArgument(random), createArgument(random)};
    var model = new WorkItemModel(random);
    for (long item = 0; item < globalSize; item++) {
      model.variables = new HashMap<>();
      long[] ids = {offset + item, item % localSize, item / localSize, globalSize, localSize};
      for (int i = 0; i < ids.length; i++) {
        model.variables.put(KernelGenerator.ID_FUNCTIONS.get(i), ids[i]);
      }
      for (int i = 0; i < scalars.length; i++) {
        KernelGenerator.Variable scalar = KernelGenerator.SCALARS.get(i);
        model.variables.put(scalar.name(), scalar.type().wrap(scalars[i]));
      }
      generator.run(model);
    }

    TestLaunch launch =
        TestLaunch.of(globalSize)
            .withOffset(offset)
            .withLocalSize(random.nextInt(8) > 0 ? localSize : LaunchValues.UNKNOWN_LOCAL_SIZE);
    boolean hasUnprovenDivision = false;
    for (CheckSite site : sites.getSites()) {
      int line = site.location().line();
      boolean proven = isProven(proof, site, launch, WorkItemModel.MAX_BUFFER_LENGTH, scalars);
      boolean unsound =
          site instanceof CheckSite.Loop && proven && model.endlessLoopLines.contains(line);
      hasUnprovenDivision |= site instanceof CheckSite.Division && !proven;
      if (site instanceof CheckSite.PointerAccess access && access.mode() == CheckSite.Mode.WRITE) {
        Long maxIndex = model.maxIndicesByLine.get(line);
        if (model.invalidIndexLines.contains(line)) {
          unsound = proven;
        } else if (maxIndex != null) {
          safeAccessCount++;
          provenAccessCount += proven ? 1 : 0;
          unsound = isProven(proof, site, launch, maxIndex, scalars);
        }
      }
      if (unsound) {
        fail(name + ": line " + line + " fails for " + launch + "\n" + generator.getSource());
      }
    }
    if (model.hasBadDivision && !hasUnprovenDivision) {
      fail(name + ": a division fails for " + launch + "\n" + generator.getSource());
    }
  }

  private static boolean isProven(
      LaunchProof proof, CheckSite site, TestLaunch launch, long length, int[] scalars) {
    launch.withArguments(Integer.BYTES, Integer.BYTES * length, scalars[0], scalars[1], scalars[2]);
    return !proof.evaluate(launch).unprovenSites().get(site.index());
  }

  private static int createArgument(Random random) {
    return random.nextInt(8) > 0
        ? random.nextInt(-2, 12)
        : EXTREME_ARGUMENTS.get(random.nextInt(EXTREME_ARGUMENTS.size()));
  }
}
