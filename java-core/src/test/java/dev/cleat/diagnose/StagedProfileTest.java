package dev.cleat.diagnose;

import dev.cleat.Context;

/** Repeats the tests with staged transfers, so that a machine without a GPU covers that path. */
class StagedProfileTest extends ProfileTest {
  @Override
  protected Context openContext() {
    return openStagedContext();
  }
}
