package dev.cleat;

/** Repeats the tests with staged transfers, so that a machine without a GPU covers that path. */
class StagedImageTest extends ImageTest {
  @Override
  protected Context openContext() {
    return openStagedContext();
  }
}
