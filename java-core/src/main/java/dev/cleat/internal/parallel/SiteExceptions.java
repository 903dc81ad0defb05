package dev.cleat.internal.parallel;

import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.DebugInfo;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Creates the exceptions of a function's checks, with the user's line as their top stack frame.
 *
 * @param reporter the class at which the host's part of a stack trace begins
 */
public record SiteExceptions(DebugInfo debugInfo, Class<?> reporter) {
  private static final Pattern FILE_AND_LINE = Pattern.compile("(.+?):(\\d{1,9})(:\\d+)?");

  /**
   * Returns the exception of the check at {@code siteIndex}, which failed with two values.
   *
   * @param actor what ran the check, such as {@code work-item 7}
   */
  public Throwable create(int siteIndex, String actor, long firstValue, long secondValue) {
    CheckSite site = debugInfo.sites().get(siteIndex);
    String subject = debugInfo.name() + " (" + site.location() + "): " + actor;
    Throwable exception = site.factory().create(subject, firstValue, secondValue);
    addSourceFrame(exception, site.location());
    return exception;
  }

  /** Replaces the frames that have created {@code exception} by one for the user's line. */
  private void addSourceFrame(Throwable exception, String location) {
    Matcher matcher = FILE_AND_LINE.matcher(location);
    List<StackTraceElement> frames = List.of(exception.getStackTrace());
    if (!matcher.matches() || frames.isEmpty() || isAt(frames.getFirst(), location)) {
      return;
    }
    String name = debugInfo.name();
    int separator = Math.max(name.lastIndexOf('.'), name.lastIndexOf('/'));
    var sourceFrame =
        new StackTraceElement(
            separator < 0 ? "<device>" : name.substring(0, separator),
            name.substring(separator + 1),
            matcher.group(1),
            Integer.parseInt(matcher.group(2)));
    Stream<StackTraceElement> hostFrames =
        frames.stream().dropWhile(frame -> !frame.getClassName().equals(reporter.getName()));
    exception.setStackTrace(
        Stream.concat(Stream.of(sourceFrame), hostFrames).toArray(StackTraceElement[]::new));
  }

  private static boolean isAt(StackTraceElement frame, String location) {
    return location.equals(frame.getFileName() + ":" + frame.getLineNumber());
  }
}
