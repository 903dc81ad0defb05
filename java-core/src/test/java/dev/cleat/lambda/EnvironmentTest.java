package dev.cleat.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.ChildJvm;
import dev.cleat.Context;
import dev.cleat.DeviceTestBase;
import java.io.File;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import jdk.jshell.JShell;
import jdk.jshell.Snippet;
import jdk.jshell.SnippetEvent;
import jdk.jshell.execution.DirectExecutionControl;
import jdk.jshell.execution.LocalExecutionControlProvider;
import jdk.jshell.spi.ExecutionControl;
import jdk.jshell.spi.ExecutionEnv;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs lambdas from jars, modules, source files and JShell. All of them share one kernel. */
@Tag("driver-independent")
class EnvironmentTest extends DeviceTestBase {
  private static final String CLASS_PATH = String.join(File.pathSeparator, ChildJvm.getClassPath());

  private static final String APPLICATION =
      """
      package app;
      import dev.cleat.*;
      public class Main {
        public record Step(int size) {}
        static class Failure extends RuntimeException {}
        static int hidden = 5;
        public static int run(Context cl) {
          int[] x = {1};
          Step step = new Step(10);
          cl.parallelFor(Range.of(1), i -> x[i] += step.size());
          return x[0];
        }
        public static int readField(Context cl) {
          int[] x = {1};
          try {
            cl.parallelFor(Range.of(1), i -> {
              x[i] += hidden;
              if (x[i] < 0) throw new Failure();
            });
          } catch (IllegalArgumentException e) {
            System.setProperty("app.error", e.getMessage());
          }
          return x[0];
        }
      }
      """;

  @TempDir Path directory;

  @Test
  void runsFromAJarWhoseLoaderIsThenCollected() throws Exception {
    Path jar = directory.resolve("app.jar");
    runTool(
        "jar", "cf", jar.toString(), "-C", compile(Map.of("Main", APPLICATION)).toString(), ".");
    WeakReference<ClassLoader> loader = runAndCloseLoader(jar);
    for (int attempt = 0; attempt < 50 && !loader.refersTo(null); attempt++) {
      System.gc();
    }
    assertThat(loader.get()).isNull();
  }

  @Test
  void runsInAModuleThatIsNotOpenUnlessAFieldIsRead() throws Exception {
    Path classes =
        compile(
            Map.of("Main", APPLICATION, "module-info", "module app { exports app; }"),
            "--add-reads",
            "app=ALL-UNNAMED");
    Configuration configuration =
        ModuleLayer.boot()
            .configuration()
            .resolve(ModuleFinder.of(classes), ModuleFinder.of(), Set.of("app"));
    ModuleLayer.Controller controller =
        ModuleLayer.defineModulesWithOneLoader(
            configuration, List.of(ModuleLayer.boot()), getClass().getClassLoader());
    Module module = controller.layer().findModule("app").orElseThrow();
    controller.addReads(module, Context.class.getModule());
    assertThat(callMain(module.getClassLoader(), "run")).isEqualTo(11);
    assertThat(callMain(module.getClassLoader(), "readField")).isEqualTo(1);
    assertThat(System.clearProperty("app.error"))
        .contains(
            "reads the field app.Main.hidden", "Add \"opens app;\" to the module-info.java of app");
    controller.addOpens(module, "app", Context.class.getModule());
    assertThat(callMain(module.getClassLoader(), "readField")).isEqualTo(6);
  }

  @Test
  void runsInACompactSourceFileWithASecondFile() throws Exception {
    Files.writeString(
        directory.resolve("Helper.java"),
        "class Helper { static int add(int a, int b) { return a + b; } }");
    Path main =
        Files.writeString(
            directory.resolve("Main.java"),
            """
            import dev.cleat.*;
            int step = 10;
            int[] x = {1};
            void main() {
              try (Context cl = Context.open()) {
                for (int round = 0; round < 2; round++, step *= 10) {
                  cl.parallelFor(Range.of(1), i -> x[i] = Helper.add(x[i], step));
                }
              }
              IO.println("result " + x[0]);
            }
            """);
    assertThat(new ChildJvm(main.toString()).awaitOutput()).contains("result 111");
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "direct", "jdi:hostname(127.0.0.1)"})
  void runsInJShellAfterAMethodIsRedefined(String engine) {
    JShell.Builder builder =
        JShell.builder()
            .remoteVMOptions("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1");
    try (JShell shell = selectEngine(builder, engine).build()) {
      shell.addToClasspath(CLASS_PATH);
      evaluate(shell, "import dev.cleat.*;");
      evaluate(shell, "Context cl = Context.open();");
      evaluate(shell, "int[] x = {1};");
      evaluate(shell, "int step = 10;");
      evaluate(shell, "int update(int value) { return value + step; }");
      evaluate(
          shell,
          "int run() { cl.parallelFor(Range.of(1), i -> x[i] = update(x[i])); return x[0]; }");
      assertThat(evaluate(shell, "run()")).isEqualTo("11");
      evaluate(shell, "step = 100;");
      assertThat(evaluate(shell, "run()")).isEqualTo("111");
      evaluate(shell, "int update(int value) { return value * step; }");
      assertThat(evaluate(shell, "run()")).isEqualTo("11100");
      evaluate(shell, "cl.close();");
    }
  }

  @Test
  void compilesLongMethodsAndRejectsDeepNesting() throws Exception {
    String sequence =
        repeat(1000, "if (v == %1$s || v < -%1$s) v += 3; else if (v > 9999) return 0;");
    String cases = "switch (v) {" + repeat(1000, "case %1$s: v *= %1$s; break;") + "}";
    String nest = repeat(300, "for (; v < %s; v++)") + "v ^= 5;";
    String source =
        """
        package app;
        public class Main {
          static int runLong(int v) { %s return select(v); }
          static int select(int v) { %s return v; }
          static int runDeep(int v) { %s return v; }
          public static String run(dev.cleat.Context cl) {
            int[] x = {1};
            String text = cl.generateSource(i -> x[i] = runLong(x[i]));
            try {
              return cl.generateSource(i -> x[i] = runDeep(x[i]));
            } catch (IllegalArgumentException e) {
              return text + e.getMessage();
            }
          }
        }
        """
            .formatted(sequence, cases, nest);
    URL classes = compile(Map.of("Main", source)).toUri().toURL();
    try (var loader = new URLClassLoader(new URL[] {classes}, getClass().getClassLoader())) {
      assertThat((String) callMain(loader, "run"))
          .contains("case 999:", "runDeep (Main.java:5) cannot run on a device: it is too large");
    }
  }

  private static String repeat(int count, String format) {
    return IntStream.range(0, count).mapToObj(format::formatted).collect(Collectors.joining());
  }

  private static JShell.Builder selectEngine(JShell.Builder builder, String engine) {
    if (!engine.equals("direct")) {
      return builder.executionEngine(engine);
    }
    return builder.executionEngine(
        new LocalExecutionControlProvider() {
          @Override
          public ExecutionControl createExecutionControl(
              ExecutionEnv env, Map<String, String> parameters) {
            return new DirectExecutionControl();
          }
        },
        Map.of());
  }

  private static String evaluate(JShell shell, String source) {
    SnippetEvent event = shell.eval(source).getFirst();
    assertThat(event.exception()).as(source).isNull();
    assertThat(event.status()).as(source).isEqualTo(Snippet.Status.VALID);
    return event.value();
  }

  private WeakReference<ClassLoader> runAndCloseLoader(Path jar) throws Exception {
    try (var loader =
        new URLClassLoader(new URL[] {jar.toUri().toURL()}, getClass().getClassLoader())) {
      assertThat(callMain(loader, "run")).isEqualTo(11);
      assertThat(callMain(loader, "readField")).isEqualTo(6);
      return new WeakReference<>(loader);
    }
  }

  private Object callMain(ClassLoader loader, String name) throws Exception {
    return loader.loadClass("app.Main").getMethod(name, Context.class).invoke(null, cl);
  }

  private Path compile(Map<String, String> sources, String... options) throws Exception {
    Path classes = Files.createDirectory(directory.resolve("classes"));
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-cp", CLASS_PATH, "-d", classes.toString()));
    arguments.addAll(List.of(options));
    for (Map.Entry<String, String> source : sources.entrySet()) {
      arguments.add(
          Files.writeString(directory.resolve(source.getKey() + ".java"), source.getValue())
              .toString());
    }
    runTool("javac", arguments.toArray(String[]::new));
    return classes;
  }

  private static void runTool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
