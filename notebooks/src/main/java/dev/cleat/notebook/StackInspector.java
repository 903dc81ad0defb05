package dev.cleat.notebook;

import java.lang.StackWalker.StackFrame;
import java.lang.constant.ConstantDescs;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Determines from a thread's stack whether it is executing Cleat's code or the user's. */
final class StackInspector {
  /**
   * Classes whose frames are attributed to their caller: the JDK, Clojure and the checkpoint code.
   */
  private static final Pattern SKIPPED_CLASSES =
      Pattern.compile(
          "(java|jdk|sun|clojure)\\..*|dev\\.cleat\\.notebook\\.(StackInspector|StopRequest)");

  /**
   * Cleat's classes. The Clojure notebook kernel is excluded, because it runs user code when it
   * evaluates a def or prints a lazy sequence.
   */
  private static final Pattern CLEAT_CLASSES =
      Pattern.compile("(dev\\.cleat|cleat(?!\\.notebook\\.)|org\\.jocl)\\..*");

  private static final StackWalker WALKER =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private StackInspector() {}

  static boolean isInCleat(Thread thread) {
    return isInCleat(Arrays.stream(thread.getStackTrace()).map(StackTraceElement::getClassName));
  }

  private static boolean isInCleat(Stream<String> classNames) {
    return classNames
        .dropWhile(SKIPPED_CLASSES.asMatchPredicate())
        .limit(1)
        .anyMatch(CLEAT_CLASSES.asMatchPredicate());
  }

  /**
   * Returns whether a checkpoint may throw on the current thread. Throwing inside Cleat could leave
   * a context inconsistent, and throwing in the static initializer of a library class would make
   * that class permanently unusable.
   */
  static boolean isSafeToStop() {
    return WALKER.walk(frames -> !isInCleat(frames.map(StackFrame::getClassName)))
        && WALKER.walk(frames -> frames.noneMatch(StackInspector::isLibraryClassInitializer));
  }

  private static boolean isLibraryClassInitializer(StackFrame frame) {
    return ClassLoader.getSystemClassLoader().equals(frame.getDeclaringClass().getClassLoader())
        && frame.getMethodName().equals(ConstantDescs.CLASS_INIT_NAME);
  }
}
