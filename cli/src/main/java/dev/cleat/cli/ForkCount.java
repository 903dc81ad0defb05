package dev.cleat.cli;

import dev.cleat.Device;

/** Prints the number of JVMs in which the launcher should run the tests. */
public final class ForkCount {
  private ForkCount() {}

  /**
   * Prints 2 for a CPU device, where most tests wait for a single-threaded compiler. Prints 1 for
   * any other device, since some tests fill its memory.
   *
   * @param args ignored
   */
  public static void main(String[] args) {
    System.out.println(Device.preferred().kind() == Device.Kind.CPU ? 2 : 1);
  }
}
