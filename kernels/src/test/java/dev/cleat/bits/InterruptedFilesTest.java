package dev.cleat.bits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Image2D;
import dev.cleat.Pictures;
import dev.cleat.Type;
import dev.cleat.hash.Messages;
import dev.cleat.hash.Sha256;
import dev.cleat.view.View;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * An interrupt closes a file's channel, so any thread or stream that uses it may fail first. Each
 * such failure must become a CancellationException and leave files and device memory unchanged.
 */
class InterruptedFilesTest {
  private static final int DELAY_COUNT = 8;

  @AutoClose private final Context cl = Context.open();

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"m.png", "m.mtx", "m.mtx.gz"})
  void matrixReadsAndWritesAreCancelled(String name) throws IOException {
    Path file = directory.resolve(name);
    BitMatrix matrix = BitMatrix.random(cl, 1000, 1000, 0.1, 1);
    assertCancelled(file, () -> BitFiles.write(matrix, file));
    assertCancelled(file, () -> BitFiles.read(cl, file).close());
  }

  @Test
  void bufferFilesAndFileDigestsAreCancelled() throws IOException {
    Path file = directory.resolve("raw");
    Buffer<int[]> buffer = cl.buffer(Type.INT, 1 << 20).fill(7);
    assertCancelled(file, () -> buffer.save(file));
    assertCancelled(file, () -> cl.load(Type.INT, file).close());
    assertCancelled(file, () -> Sha256.digests(Messages.whole(cl, file)).close());
    assertCancelled(file, () -> Sha256.digests(Messages.records(cl, file, 1 << 20)).close());
  }

  @Test
  void imageSavesAreCancelled() throws IOException {
    Path file = directory.resolve("p.png");
    BitFiles.write(BitMatrix.random(cl, 300, 300, 0.5, 1), file);
    Image2D<byte[]> image = Pictures.load(cl, file);
    assertCancelled(file, () -> Pictures.save(image, file));
  }

  @Test
  void viewSavesAreCancelled() throws IOException {
    Path file = directory.resolve("v.html");
    View view = View.of(cl.buffer(Type.INT, 10));
    assertCancelled(file, () -> view.save(file));
  }

  @Test
  void anInterruptedHostMatrixCreationLeavesNoFileThatBlocksARetry() throws IOException {
    Path file = directory.resolve("m.bits");
    Thread.currentThread().interrupt();
    try {
      assertThatThrownBy(() -> HostBitMatrix.create(file, 100, 100))
          .isInstanceOf(CancellationException.class);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    HostBitMatrix.create(file, 100, 100);
    assertCancelled(file, () -> HostBitMatrix.open(file));
  }

  private void assertCancelled(Path file, Runnable operation) throws IOException {
    operation.run();
    byte[] before = Files.readAllBytes(file);
    long liveBytes = cl.memory().liveBytes();
    for (int i = 0; i < DELAY_COUNT; i++) {
      int delayMillis = i;
      assertThatThrownBy(() -> Interrupts.interruptAfter(delayMillis, operation))
          .isInstanceOf(CancellationException.class);
      assertThat(Files.readAllBytes(file)).isEqualTo(before);
      assertThat(directory.toFile().list()).containsExactly(file.getFileName().toString());
      assertThat(cl.memory().liveBytes()).isLessThanOrEqualTo(liveBytes);
    }
  }
}
