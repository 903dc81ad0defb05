package dev.cleat.clj;

import org.junit.jupiter.api.Tag;

/** The tests of {@code cleat.array}, over kernels that the Java tests run on each driver. */
@Tag("driver-independent")
class ClojureArrayTest extends NamespaceSuite {
  @Override
  boolean includesFile(String fileName) {
    return fileName.startsWith(ARRAY_PREFIX);
  }
}
