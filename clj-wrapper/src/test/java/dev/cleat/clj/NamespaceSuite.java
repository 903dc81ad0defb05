package dev.cleat.clj;

import static org.assertj.core.api.Assertions.assertThat;

import clojure.java.api.Clojure;
import clojure.lang.IFn;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs the clojure.test vars of {@code cleat/*_test.clj} as JUnit tests. The subclasses divide the
 * files among them, so that several JVMs can share the work.
 */
abstract class NamespaceSuite {
  static final String ARRAY_PREFIX = "array";
  static final String FN_PREFIX = "fn";

  abstract boolean includesFile(String fileName);

  @TestFactory
  List<DynamicNode> createTests() throws IOException, URISyntaxException {
    Clojure.var("clojure.core", "require").invoke(Clojure.read("cleat.test-bridge"));
    Path directory = Path.of(getClass().getResource("/cleat/test_bridge.clj").toURI()).getParent();
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.endsWith("_test.clj") && includesFile(name))
          .sorted()
          .map(name -> createContainer("cleat." + name.replace(".clj", "").replace('_', '-')))
          .toList();
    }
  }

  private static DynamicNode createContainer(String name) {
    IFn runTestVar = Clojure.var("cleat.test-bridge", "run-test-var");
    List<?> vars =
        (List<?>) Clojure.var("cleat.test-bridge", "test-vars").invoke(Clojure.read(name));
    return DynamicContainer.dynamicContainer(
        name,
        vars.stream()
            .map(testVar ->
                DynamicTest.dynamicTest(
                    testVar.toString(),
                    () ->
                        assertThat((String) runTestVar.invoke(testVar))
                            .as(testVar.toString())
                            .isEmpty())));
  }
}
