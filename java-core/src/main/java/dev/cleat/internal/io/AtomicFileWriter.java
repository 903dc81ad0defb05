package dev.cleat.internal.io;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Replaces a file atomically, so that a failure or a crash leaves its previous content intact. */
public final class AtomicFileWriter {
  /** Writes a file's new content. */
  public interface Content {
    void writeTo(FileChannel channel) throws IOException;
  }

  /** The limit that Linux sets on a chain of symbolic links. */
  private static final int MAX_LINK_COUNT = 40;

  /** Temporary names are reused, because deleteOnExit retains each path until the JVM exits. */
  private static final Queue<String> FREE_TEMPORARY_NAMES = new ConcurrentLinkedQueue<>();

  private AtomicFileWriter() {}

  /**
   * Writes a temporary file in the target's directory, and renames it to the target. A symbolic
   * link is followed. An existing file keeps its permissions, and its owner and group if the
   * operating system allows that.
   *
   * @throws UncheckedIOException if {@code file} cannot be written
   */
  public static void write(Path file, Content content) {
    try {
      boolean exists = Files.exists(file);
      Path target = exists ? file.toRealPath() : resolveDanglingLinks(file.toAbsolutePath());
      if (exists && !(Files.isRegularFile(target) && Files.isWritable(target))) {
        throw new IOException("it is not a writable regular file");
      }
      if (!Files.isDirectory(target.resolveSibling(""))) {
        throw new IOException("there is no directory " + target.getParent());
      }
      String temporaryName =
          Objects.requireNonNullElseGet(
              FREE_TEMPORARY_NAMES.poll(), () -> "." + UUID.randomUUID() + ".partial");
      Path temporary = target.resolveSibling(temporaryName);
      try {
        if (temporary.getFileSystem().equals(FileSystems.getDefault())) {
          // This runs after all shutdown hooks, so a save that one of them awaits still completes.
          temporary.toFile().deleteOnExit();
        }
        try (FileChannel channel =
            FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
          PosixFileAttributeView targetView =
              Files.getFileAttributeView(target, PosixFileAttributeView.class);
          if (exists && targetView != null) {
            copyAttributes(targetView.readAttributes(), temporary);
          }
          content.writeTo(channel);
          channel.force(false);
        }
        Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(temporary);
        FREE_TEMPORARY_NAMES.add(temporaryName);
      }
    } catch (IOException e) {
      throw FileErrors.toUnchecked("write", file, e);
    }
  }

  /** Follows a chain of symbolic links to a path that does not exist yet. */
  private static Path resolveDanglingLinks(Path file) throws IOException {
    Path target = file;
    for (int linkCount = 0; Files.isSymbolicLink(target); linkCount++) {
      if (linkCount == MAX_LINK_COUNT) {
        throw new IOException("too many levels of symbolic links");
      }
      target = target.resolveSibling(Files.readSymbolicLink(target));
    }
    return target;
  }

  private static void copyAttributes(PosixFileAttributes source, Path target) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(target, PosixFileAttributeView.class);
    view.setPermissions(source.permissions());
    try {
      view.setGroup(source.group());
      view.setOwner(source.owner());
    } catch (FileSystemException notPermitted) {
      // Only root can change a file's owner.
    }
  }
}
