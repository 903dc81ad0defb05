package dev.cleat.hash;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.kernels.internal.sha256.MessageSource;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.RandomAccess;
import java.util.function.Function;

/**
 * Describes where the messages for {@link Sha256} are stored. It neither copies nor owns them, and
 * their bytes are read each time that they are hashed.
 *
 * <p>A buffer may have any element type and may be any slice. It is hashed as the bytes that the
 * device stores, and lengths and offsets count bytes. Messages on the host pass through the device
 * in batches, so they may be larger than its memory.
 */
public final class Messages {
  final MessageSource source;

  private Messages(MessageSource source) {
    this.source = source;
  }

  /**
   * Takes each array as a message.
   *
   * @param context the context that hashes them
   * @param messages the messages, none of which may be null
   * @return the messages
   */
  public static Messages of(Context context, byte[]... messages) {
    return of(context, Arrays.asList(messages));
  }

  /**
   * Takes each array as a message. An iterator may return the same array each time, with new
   * content. A {@link RandomAccess} list is instead read from several threads, so its arrays must
   * not change while they are hashed.
   *
   * @param context the context that hashes them
   * @param messages the messages, none of which may be null. A collection must keep its size.
   * @return the messages
   */
  public static Messages of(Context context, Iterable<byte[]> messages) {
    return messages instanceof List<byte[]> list && list instanceof RandomAccess
        ? new Messages(MessageSource.ofList(context, list))
        : of(context, messages, message -> message);
  }

  /**
   * Takes the encoding of each item as a message.
   *
   * @param context the context that hashes them
   * @param items the items, none of which may be null. A collection must keep its size.
   * @param encode returns the bytes of an item. It runs on the thread that asks for the digests.
   * @param <T> the type of the items
   * @return the messages
   */
  public static <T> Messages of(
      Context context, Iterable<? extends T> items, Function<? super T, byte[]> encode) {
    return new Messages(MessageSource.ofItems(context, items, encode));
  }

  /**
   * Takes a whole buffer as one message.
   *
   * @param data the message
   * @return one message
   */
  public static Messages whole(Buffer<?> data) {
    return new Messages(MessageSource.ofWholeBuffer(data));
  }

  /**
   * Takes a whole file as one message. It is read to its end at the time that it is hashed.
   *
   * @param context the context that holds the digest
   * @param file the message
   * @return one message
   * @throws IllegalArgumentException if {@code file} is not a regular file
   * @throws UncheckedIOException if its size cannot be read
   */
  public static Messages whole(Context context, Path file) {
    return new Messages(MessageSource.ofWholeFile(context, file));
  }

  /**
   * Divides a buffer into messages of equal length.
   *
   * @param data the consecutive records
   * @param recordBytes the length of each
   * @return one message for each record
   * @throws IllegalArgumentException unless {@code recordBytes} is positive, and divides the byte
   *     count of {@code data}
   */
  public static Messages records(Buffer<?> data, long recordBytes) {
    return new Messages(MessageSource.ofBufferRecords(data, recordBytes));
  }

  /**
   * Divides an array into messages of equal length.
   *
   * @param context the context that hashes them
   * @param data the consecutive records
   * @param recordBytes the length of each
   * @return one message for each record
   * @throws IllegalArgumentException unless {@code recordBytes} is positive, and divides the length
   *     of {@code data}
   */
  public static Messages records(Context context, byte[] data, long recordBytes) {
    return new Messages(MessageSource.ofArrayRecords(context, data, recordBytes));
  }

  /**
   * Divides a file into messages of equal length. Its current size fixes their number.
   *
   * @param context the context that hashes them
   * @param file the consecutive records
   * @param recordBytes the length of each
   * @return one message for each record
   * @throws IllegalArgumentException unless {@code file} is a regular file, and {@code recordBytes}
   *     is positive and divides its size
   * @throws UncheckedIOException if its size cannot be read
   */
  public static Messages records(Context context, Path file, long recordBytes) {
    return new Messages(MessageSource.ofFileRecords(context, file, recordBytes));
  }

  /**
   * Divides a buffer into messages of any length: message {@code i} has the bytes from {@code
   * offsets[i]}, inclusive, to {@code offsets[i + 1]}, exclusive.
   *
   * <p>Hashing them first waits for a check of the offsets. That throws {@link
   * IndexOutOfBoundsException} for an offset outside the data, and {@link IllegalArgumentException}
   * for one that is less than the previous one.
   *
   * @param data the consecutive messages
   * @param offsets one more than there are messages, of type {@code int}, {@code uint}, {@code
   *     long} or {@code ulong}
   * @return the messages
   * @throws IllegalArgumentException if {@code offsets} is empty, has another type, or belongs to
   *     another context than {@code data}
   */
  public static Messages between(Buffer<?> data, Buffer<?> offsets) {
    return new Messages(MessageSource.ofOffsets(data, offsets));
  }

  /** {@return the number of messages, if it is known, and their context} */
  @Override
  public String toString() {
    OptionalLong count = source.getCount();
    String countText = count.isPresent() ? count.getAsLong() + " " : "";
    return countText + "messages for the " + source.getContext();
  }
}
