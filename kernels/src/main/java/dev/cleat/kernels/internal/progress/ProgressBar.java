package dev.cleat.kernels.internal.progress;

import dev.cleat.bits.Progress;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A one-line text progress bar that is redrawn in place. It shows one thread's operation at a time,
 * and ignores other threads until that operation ends.
 */
public final class ProgressBar implements Progress {
  /** The bar on standard error, or a silent listener if that is not a terminal. */
  public static final Progress STANDARD_ERROR =
      isStandardErrorTerminal()
          ? new ProgressBar(ProgressBar::printToStandardError)
          : Progress.silent();

  /** The first reports are not drawn, so the bar appears only after half a second. */
  static final int SKIPPED_REPORT_COUNT = 4;

  private static final int BAR_WIDTH = 30;

  private final Consumer<String> output;
  private @Nullable Thread ownerThread;
  private int reportCount;
  private int drawnLineLength;

  ProgressBar(Consumer<String> output) {
    this.output = output;
  }

  @Override
  public synchronized void update(String operation, double fraction) {
    if (ownerThread != null && !ownerThread.equals(Thread.currentThread())) {
      return;
    }
    ownerThread = Thread.currentThread();
    if (fraction >= 1) {
      if (drawnLineLength > 0) {
        output.accept("\r" + " ".repeat(drawnLineLength) + "\r");
      }
      ownerThread = null;
      reportCount = 0;
      drawnLineLength = 0;
    } else if (++reportCount > SKIPPED_REPORT_COUNT) {
      int filledWidth = (int) (fraction * BAR_WIDTH);
      String bar = "#".repeat(filledWidth) + "-".repeat(BAR_WIDTH - filledWidth);
      String line = operation + " [" + bar + "] " + (int) (100 * fraction) + "%";
      drawnLineLength = line.length();
      output.accept("\r" + line);
    }
  }

  private static void printToStandardError(String text) {
    System.err.print(text);
    System.err.flush();
  }

  @SuppressWarnings("SystemConsoleNull") // Java 25 returns null again if there is no terminal.
  private static boolean isStandardErrorTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException | UnsupportedOperationException notLinux) {
      Console console = System.console();
      return console != null && console.isTerminal();
    }
  }
}
