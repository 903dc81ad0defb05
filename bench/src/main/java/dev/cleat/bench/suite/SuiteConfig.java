package dev.cleat.bench.suite;

import dev.cleat.Context;
import dev.cleat.Device;

/**
 * What a suite runs on.
 *
 * @param context a new context on the default device, which is also Clojure's current context
 * @param isHeadline whether to run only the cases that the performance pages show
 */
record SuiteConfig(Context context, boolean isHeadline) {
  boolean isGpu() {
    return context.device().kind() == Device.Kind.GPU;
  }

  boolean isNvidiaGpu() {
    return context.device().computeCapability() > 0;
  }
}
