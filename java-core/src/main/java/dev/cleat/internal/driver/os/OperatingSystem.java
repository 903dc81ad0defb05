package dev.cleat.internal.driver.os;

/** Identifies the operating system and the processor architecture of this process. */
public final class OperatingSystem {
  private static final String NAME = System.getProperty("os.name");
  private static final String ARCH = System.getProperty("os.arch");

  public static final boolean IS_LINUX = NAME.equals("Linux");
  public static final boolean IS_MAC = NAME.startsWith("Mac");
  public static final boolean IS_WINDOWS = NAME.startsWith("Windows");
  static final boolean IS_LINUX_X86_64 = IS_LINUX && ARCH.equals("amd64");
  static final boolean IS_LINUX_AARCH64 = IS_LINUX && ARCH.equals("aarch64");

  private OperatingSystem() {}
}
