package dev.cleat.spark;

import static org.assertj.core.api.Assertions.assertThat;

import clojure.java.api.Clojure;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ClojureTest extends ClusterTestBase {
  @Test
  void executorsHaveNoClojure() throws IOException {
    assertThat(
            runConcurrentTasks(
                getSpark(), 1, () -> ClassLoader.getSystemResource("clojure/core.clj") == null))
        .containsExactly(true);
  }

  @Test
  void clojureTestSuitePasses() throws IOException {
    Clojure.var("clojure.core", "require").invoke(Clojure.read("cleat.spark-test"));
    Object report =
        Clojure.var("cleat.spark-test", "run-suite")
            .invoke(getSpark(), DocExamples.readCodeBlocks("clojure spark"));
    assertThat((String) report).contains("Ran 6 tests", "\n0 failures, 0 errors");
  }
}
