package dev.cleat.hash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.sha256.Sha256TestBase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sources of messages, streaming under a memory limit, and invalid arguments. */
class MessagesTest extends Sha256TestBase {
  private static final int MEMORY_LIMIT = 1 << 18;

  @TempDir Path directory;

  @BeforeEach
  void openDefaultContext() {
    openContext();
  }

  @Test
  void buffersOfAnyTypeAreHashedAsBytes() {
    assertDigests(
        Messages.records(cl.buffer(new short[] {9, 0x0201, 0x0403}).slice(1, 3), 2),
        List.of(new byte[] {1, 2}, new byte[] {3, 4}));
  }

  @Test
  void offsetsMayHaveFourTypesAndBeASlice() {
    Buffer<byte[]> data = cl.buffer(new byte[] {1, 2, 3, 4, 5});
    Buffer<int[]> ints = cl.buffer(new int[] {99, 1, 3, 4}).slice(1, 4);
    Buffer<long[]> longs = cl.buffer(new long[] {1, 3, 4});
    for (Buffer<?> offsets :
        List.of(ints, ints.reinterpret(Type.UINT), longs, longs.reinterpret(Type.ULONG))) {
      assertDigests(Messages.between(data, offsets), List.of(new byte[] {2, 3}, new byte[] {4}));
    }
  }

  @Tag("small")
  @Test
  void reportsFirstInvalidOffsetBeforeHashing() {
    Buffer<byte[]> data = cl.buffer(Type.UCHAR, 10);
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> hashBetween(data, cl.buffer(new int[] {0, 4, 11, 3})))
        .withMessage("Offset 2 is 11, but must be from 0 to 10, the byte count of uchar[10].");
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> hashBetween(data, cl.buffer(new int[] {-1, 4})))
        .withMessageContaining("Offset 0 is -1");
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> hashBetween(data, cl.buffer(Type.ULONG, new long[] {0, -1})))
        .withMessageContaining("18446744073709551615");
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> hashBetween(data, cl.buffer(new int[] {11})));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> hashBetween(data, cl.buffer(new long[] {0, 7, 6, 10})))
        .withMessage("Offset 2 is 6, but must not be less than the previous offset, 7.");
  }

  @Test
  void errorsNameTheInvalidValue() throws IOException {
    Buffer<byte[]> data = cl.buffer(Type.UCHAR, 10);
    assertRejected(() -> Messages.records(data, 4), "uchar[10] has 10 bytes", "2 are left over");
    assertRejected(
        () -> Messages.records(cl, new byte[4], 0), "recordBytes must be positive, but was 0");
    assertRejected(() -> Messages.between(data, cl.buffer(new float[2])), "float[2]");
    assertRejected(() -> Messages.between(data, cl.buffer(new int[0])), "int[0]");
    assertRejected(() -> Messages.whole(cl, directory), "no regular file " + directory);
    assertRejected(() -> Sha256.digests(Messages.of(cl, new byte[1], null)), "Message 1 is null");
    assertRejected(() -> Sha256.hex(new byte[33]), "33 bytes");
    try (Context other = Context.open()) {
      assertRejected(() -> Messages.between(data, other.buffer(new int[1])), "another context");
    }
    List<byte[]> growing = new ArrayList<>(List.of(new byte[1]));
    Messages stale = Messages.of(cl, growing);
    growing.add(new byte[2]);
    assertThatIllegalStateException()
        .isThrownBy(() -> Sha256.merkleRoot(stale))
        .withMessage("The collection of messages was modified: expected size 1, but was 2.");
    Messages shrunk = Messages.records(cl, writeFile(new byte[8]), 4);
    writeFile(new byte[4]);
    assertThatExceptionOfType(UncheckedIOException.class)
        .isThrownBy(() -> Sha256.digests(shrunk))
        .withMessageContaining("truncated while being read: expected at least 8 bytes, got 4");
  }

  @Test
  void longListIsPackedInParallelAndKeepsItsOrder() {
    List<byte[]> messages =
        new ArrayList<>(
            generateMessages(
                IntStream.range(0, 530_011).map(i -> i % 170_000 == 99 ? 70_000 : i % 50)));
    assertDigests(Messages.of(cl, messages), messages);
    cl.memory().limit(4 * MEMORY_LIMIT);
    assertRoot(Messages.of(cl, messages), messages);
    messages.set(15_000, null);
    assertRejected(() -> Sha256.merkleRoot(Messages.of(cl, messages)), "Message 15000 is null");
  }

  @Test
  void arraysLargerThanTheLimitStreamThrough() {
    List<byte[]> messages =
        generateMessages(
            IntStream.range(0, 1500).map(i -> i == 700 ? 3 * MEMORY_LIMIT : random.nextInt(2000)));
    cl.memory().limit(MEMORY_LIMIT);
    assertDigests(Messages.of(cl, messages), messages);
    assertDigests(Messages.of(cl, toUnsizedIterable(messages)), messages);
    assertRoot(Messages.of(cl, messages), messages);
    assertThat(cl.memory().live()).isEmpty();
  }

  @Test
  void recordsOnTheHostStreamThroughEvenIfTheirDigestsDoNotFit() throws IOException {
    cl.memory().limit(MEMORY_LIMIT);
    for (int[] countAndLength : new int[][] {{30_011, 37}, {3, 2 * MEMORY_LIMIT + 1}, {0, 5}}) {
      List<byte[]> records =
          generateMessages(IntStream.range(0, countAndLength[0]).map(i -> countAndLength[1]));
      byte[] all = concatenate(records);
      for (Messages messages :
          List.of(
              Messages.records(cl, all, countAndLength[1]),
              Messages.records(cl, writeFile(all), countAndLength[1]),
              Messages.of(cl, toUnsizedIterable(records)))) {
        assertDigests(hashInBatches(messages), records);
        assertRoot(messages, records);
      }
      assertDigests(Messages.whole(cl, writeFile(all)), List.of(all));
    }
    assertThat(cl.memory().live()).isEmpty();
  }

  @Test
  void digestsOfMessagesOnTheDeviceStreamOut() {
    List<byte[]> mixedLengths =
        generateMessages(IntStream.range(0, 30_011).map(i -> i % 9000 == 8999 ? 300_000 : i % 7));
    List<byte[]> records = generateMessages(IntStream.range(0, 30_011).map(i -> 3));
    Messages between = uploadRagged(mixedLengths, 1);
    Messages equalLengths = Messages.records(uploadPacked(records, 1), 3);
    cl.memory().limit(cl.memory().liveBytes() + MEMORY_LIMIT);
    assertDigests(hashInBatches(between), mixedLengths);
    assertRoot(between, mixedLengths);
    assertDigests(hashInBatches(equalLengths), records);
  }

  @Test
  void wholeFileIsReadToItsEndWhenHashed() throws IOException {
    Messages whole = Messages.whole(cl, writeFile(new byte[3]));
    byte[] longer = generateBytes(300_000);
    writeFile(longer);
    assertDigests(whole, List.of(longer));
  }

  @Test
  void iteratorMayReuseOneArray() {
    for (int length : new int[] {10, 100_000}) {
      List<byte[]> messages = generateMessages(IntStream.of(length, length, length));
      byte[] reused = new byte[length];
      assertDigests(
          Messages.of(
              cl,
              messages,
              message -> {
                System.arraycopy(message, 0, reused, 0, length);
                return reused;
              }),
          messages);
      assertDigests(
          Messages.of(
              cl,
              new AbstractCollection<byte[]>() {
                @Override
                public Iterator<byte[]> iterator() {
                  return messages.stream()
                      .map(message -> ByteBuffer.wrap(reused).put(message).array())
                      .iterator();
                }

                @Override
                public int size() {
                  return messages.size();
                }
              }),
          messages);
    }
  }

  @Test
  void failuresAndInterruptsLeakNoBuffers() {
    Messages messages = Messages.records(cl, generateBytes(4096), 8);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() ->
            Sha256.forEachBatch(
                messages,
                batch -> {
                  throw new ArithmeticException();
                }));
    Thread.currentThread().interrupt();
    try {
      assertThatExceptionOfType(CancellationException.class)
          .isThrownBy(() -> Sha256.digests(messages));
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(cl.memory().live()).isEmpty();
  }

  @Test
  @Tag("huge")
  void recordsMayFillMoreThanTwoGibibytes() {
    int length = 1001;
    long count = (1L << 31) / length + 50;
    assumeTrue(
        cl.device().maxAllocation() > count * length, "The device has no buffer that large.");
    List<byte[]> last = generateMessages(IntStream.range(0, 100).map(i -> length));
    Buffer<byte[]> data =
        cl.uninitialized(Type.UCHAR, count * length)
            .write((count - 100) * length, concatenate(last));
    Buffer<byte[]> digests = Sha256.digests(Messages.records(data, length));
    assertDigests(digests.slice((count - 100) * Sha256.BYTES, count * Sha256.BYTES).read(), last);
  }

  private static Iterable<byte[]> toUnsizedIterable(List<byte[]> messages) {
    return () -> messages.stream().iterator();
  }

  private static byte[] hashInBatches(Messages messages) {
    List<byte[]> batches = new ArrayList<>();
    Sha256.forEachBatch(messages, batches::add);
    return concatenate(batches);
  }

  private static void hashBetween(Buffer<?> data, Buffer<?> offsets) {
    Sha256.digests(Messages.between(data, offsets)).close();
  }

  private static void assertRejected(Runnable call, String... parts) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContainingAll(parts);
  }

  private Path writeFile(byte[] content) throws IOException {
    return Files.write(directory.resolve("records"), content);
  }
}
