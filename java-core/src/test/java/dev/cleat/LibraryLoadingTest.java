package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starting Cleat in unusual JVMs, and unloading it. */
@Tag("driver-independent")
class LibraryLoadingTest {
  /** Launches a kernel. It is public so that another class loader can run it. */
  public static final class LaunchTask implements Runnable {
    @Override
    public void run() {
      try (Context cl = Context.open();
          Arena arena = Arena.ofShared()) {
        Buffer<int[]> x = cl.shared(Type.INT, arena.allocate(4, 4096));
        cl.kernel(DeviceTestBase.ADD_SOURCE).run(Range.of(1), x, 42);
        System.out.println("result " + x.get(0));
      } catch (CleatException e) {
        System.out.println(e.getMessage());
      }
    }

    public static void main(String[] args) {
      if (args[0].equals("hook")) {
        Runtime.getRuntime().addShutdownHook(new Thread(new LaunchTask()));
      } else {
        new LaunchTask().run();
        new LaunchTask().run();
        Runtime.getRuntime().halt(0);
      }
    }
  }

  /** Runs the task in separate class loaders, as a server that redeploys an application does. */
  static final class RedeployLoop {
    public static void main(String[] args) throws Exception {
      int initialThreadCount = Thread.getAllStackTraces().size();
      List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        loaders.add(runInNewLoader());
        System.gc();
      }
      for (int attempt = 0; attempt < 300; attempt++) {
        System.gc();
        if (loaders.stream().allMatch(loader -> loader.refersTo(null))
            && Thread.getAllStackTraces().size() <= initialThreadCount) {
          System.out.println("unloaded");
          break;
        }
        Thread.sleep(100);
      }
    }

    private static WeakReference<ClassLoader> runInNewLoader() throws Exception {
      List<URL> urls = new ArrayList<>();
      for (String entry : ChildJvm.getClassPath()) {
        urls.add(new File(entry).toURI().toURL());
      }
      try (var loader =
          new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
        Class<?> taskClass = loader.loadClass(LaunchTask.class.getName());
        Thread thread = new Thread((Runnable) taskClass.getConstructor().newInstance());
        thread.setContextClassLoader(loader);
        thread.start();
        thread.join();
        return new WeakReference<>(loader);
      }
    }
  }

  @TempDir Path directory;

  @Test
  void aClosedClassLoaderIsCollectedWithItsThreads() throws Exception {
    // The JDK's caches refer softly to Cleat's classes, so each collection must clear such
    // references.
    ChildJvm jvm = new ChildJvm(RedeployLoop.class, "-Xcheck:jni", "-XX:SoftRefLRUPolicyMSPerMB=0");
    assertThat(jvm.awaitOutput().lines())
        .containsSubsequence("result 42", "result 42", "result 42", "unloaded");
  }

  @Test
  void aRelativeTempDirectoryWorksAndAKilledJvmLeavesNothingInIt() throws Exception {
    Path tempDirectory = Files.createDirectory(directory.resolve("relative"));
    assertThat(
            new ChildJvm(LaunchTask.class, "-Djava.io.tmpdir=relative", "halt")
                .withWorkingDirectory(directory)
                .awaitOutput())
        .contains("result 42");
    assertThat(tempDirectory).isEmptyDirectory();
  }

  @Test
  void theFirstContextCanBeOpenedInAShutdownHook() throws Exception {
    assertThat(new ChildJvm(LaunchTask.class, "hook").awaitOutput()).contains("result 42");
  }

  @Test
  void aFullTempDirectoryIsReportedAsTheCauseOnEachAttempt() throws Exception {
    assertThat(runWithTmpfsAsTempDirectory("size=4k").lines())
        .hasSize(2)
        .allSatisfy(line -> assertThat(line).contains("java.io.tmpdir", "No space left"));
  }

  @Test
  void aNoexecTempDirectoryIsReportedAsTheCause() throws Exception {
    assumeTrue(System.getenv("QEMU_CPU") == null, "qemu-user ignores noexec");
    assertThat(runWithTmpfsAsTempDirectory("noexec")).contains(directory.toString(), "noexec");
  }

  private String runWithTmpfsAsTempDirectory(String mountOptions) throws Exception {
    return new ChildJvm(LaunchTask.class, "-Djava.io.tmpdir=" + directory, "halt")
        .withTmpfs(directory, mountOptions)
        .awaitOutput();
  }
}
