package dev.cleat.internal.io;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;

/** Creates the exceptions for a user's file that cannot be read or written. */
public final class FileErrors {
  private FileErrors() {}

  /** Throws an {@link IllegalArgumentException} for a missing file, a directory or a pipe. */
  public static void checkRegularFile(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException("There is no regular file " + file.toAbsolutePath() + ".");
    }
  }

  /**
   * Converts {@code failure} to a {@link CancellationException} if an interrupt caused it, and to
   * an {@link UncheckedIOException} otherwise.
   *
   * <p>Only an interrupt closes one of Cleat's channels early, so any {@link
   * ClosedChannelException} in the chain of causes indicates one. The first to report it may be
   * another thread on the channel, a stream that flushes as it closes, or a wrapper of ImageIO's.
   *
   * @param operation the verb for the message, such as "read"
   */
  public static RuntimeException toUnchecked(String operation, Path file, IOException failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ClosedChannelException) {
        return new CancellationException("Interrupted: could not " + operation + " " + file + ".");
      }
    }
    return new UncheckedIOException("Cannot " + operation + " " + file + ": " + failure, failure);
  }
}
