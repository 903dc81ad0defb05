package dev.cleat.internal.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.cleat.ChildJvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("driver-independent")
class AtomicFileWriterTest {
  /** Exits during two saves, of which a shutdown hook awaits one. */
  static final class ExitDuringSaves {
    public static void main(String[] args) throws InterruptedException {
      CountDownLatch started = new CountDownLatch(2);
      CompletableFuture<Boolean> exiting = new CompletableFuture<>();
      var _ = startSave(Path.of(args[0], "abandoned"), started, new CompletableFuture<>());
      CompletableFuture<Void> awaited = startSave(Path.of(args[0], "awaited"), started, exiting);
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(() -> {
                exiting.complete(true);
                awaited.join();
              }));
      started.await();
      System.exit(0);
    }

    private static CompletableFuture<Void> startSave(
        Path file, CountDownLatch started, CompletableFuture<Boolean> resumed) {
      AtomicFileWriter.Content content =
          channel -> {
            started.countDown();
            resumed.join();
            channel.write(ByteBuffer.wrap(new byte[] {7}));
          };
      return CompletableFuture.runAsync(
          () -> AtomicFileWriter.write(file, content), task -> new Thread(task).start());
    }
  }

  @Test
  void exitDeletesTemporaryFilesAndLetsAShutdownHookFinishItsSave(@TempDir Path root)
      throws Exception {
    assertThat(new ChildJvm(ExitDuringSaves.class, root.toString()).awaitOutput()).isEmpty();
    assertThat(root.toFile().list()).containsExactly("awaited");
    assertThat(root.resolve("awaited")).hasBinaryContent(new byte[] {7});
  }

  @Test
  void errorNamesAMissingDirectory(@TempDir Path root) {
    Path directory = root.resolve("missing");
    assertThatThrownBy(() -> AtomicFileWriter.write(directory.resolve("file"), channel -> {}))
        .hasMessageEndingWith("there is no directory " + directory);
  }

  @Test
  void danglingSymbolicLinkIsFollowed(@TempDir Path root) throws IOException {
    Path link = Files.createSymbolicLink(root.resolve("link"), Path.of("file"));
    AtomicFileWriter.write(link, channel -> channel.write(ByteBuffer.wrap(new byte[] {7})));
    assertThat(link).isSymbolicLink();
    assertThat(root.resolve("file")).hasBinaryContent(new byte[] {7});
  }

  @Test
  void replacedFileKeepsItsOwnerAndPermissions(@TempDir Path root) throws IOException {
    Path file = Files.createFile(root.resolve("file"));
    try {
      Files.setAttribute(file, "unix:uid", 1234);
    } catch (FileSystemException _) {
      abort("this process cannot change a file's owner");
    }
    Files.setAttribute(file, "unix:gid", 1235);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    Map<String, Object> expectedAttributes = Files.readAttributes(file, "unix:uid,gid,mode");
    AtomicFileWriter.write(file, channel -> {});
    assertThat(Files.readAttributes(file, "unix:uid,gid,mode")).isEqualTo(expectedAttributes);
  }
}
