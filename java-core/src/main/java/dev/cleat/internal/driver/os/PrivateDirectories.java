package dev.cleat.internal.driver.os;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;

/** Checks the ownership of directories from which executable code is loaded. */
public final class PrivateDirectories {
  private PrivateDirectories() {}

  /** The effective user ID of this process. POSIX only. */
  public static int getUserId() {
    return Libc.call("geteuid");
  }

  /**
   * Whether the current user owns {@code directory}, and no other user has any permission on it.
   * This is always true on a file system without POSIX permissions.
   */
  public static boolean isPrivate(Path directory) throws IOException {
    PosixFileAttributeView view =
        Files.getFileAttributeView(
            directory, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
    return view == null
        || (PosixFilePermissions.toString(view.readAttributes().permissions()).endsWith("------")
            && Files.getAttribute(directory, "unix:uid").equals(getUserId()));
  }
}
