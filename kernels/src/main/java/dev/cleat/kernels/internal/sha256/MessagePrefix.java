package dev.cleat.kernels.internal.sha256;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The byte that is hashed before each message. RFC 6962 separates leaves from nodes by it. */
enum MessagePrefix {
  NONE(-1),
  LEAF(0),
  NODE(1);

  /** The byte, or {@code SHA256_NO_PREFIX}. */
  final int kernelArgument;

  MessagePrefix(int kernelArgument) {
    this.kernelArgument = kernelArgument;
  }

  /** Returns a JDK digest that has been updated with this prefix. */
  MessageDigest createDigest() {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      if (this != NONE) {
        digest.update((byte) kernelArgument);
      }
      return digest;
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("This JVM's security providers lack SHA-256.", e);
    }
  }
}
