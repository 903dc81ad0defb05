package dev.cleat.clj;

/** The tests of {@code ar/fn}, whose generated code depends on the driver's compiler. */
class ClojureFnTest extends NamespaceSuite {
  @Override
  boolean includesFile(String fileName) {
    return fileName.startsWith(FN_PREFIX);
  }
}
