package dev.cleat.clj;

import org.junit.jupiter.api.Tag;

/** The tests of all other namespaces, over Java code that is tested on each driver. */
@Tag("driver-independent")
class ClojureWrapperTest extends NamespaceSuite {
  @Override
  boolean includesFile(String fileName) {
    return !fileName.startsWith(ARRAY_PREFIX) && !fileName.startsWith(FN_PREFIX);
  }
}
