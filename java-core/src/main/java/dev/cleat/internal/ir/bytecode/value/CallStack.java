package dev.cleat.internal.ir.bytecode.value;

import dev.cleat.BufferBacked;
import dev.cleat.internal.ir.bytecode.classfile.MethodCode;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Value.Closure;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The methods that are being inlined, each with its current instruction. */
public final class CallStack {
  private static final int MAX_DEPTH = 64;

  private static final class Call {
    final MethodCode method;
    final List<Class<?>> argumentClasses;
    int index;

    Call(MethodCode method, List<Class<?>> argumentClasses) {
      this.method = method;
      this.argumentClasses = argumentClasses;
    }
  }

  private final List<Call> calls = new ArrayList<>();
  private final StackTraceElement origin;

  /** {@code origin} is the location of code that is in no method, such as a method reference. */
  public CallStack(StackTraceElement origin) {
    this.origin = origin;
  }

  public static boolean isJdkClass(Class<?> type) {
    return type.getModule().isNamed()
        && (type.getClassLoader() == null
            || type.getClassLoader().equals(ClassLoader.getPlatformClassLoader()));
  }

  /**
   * Enters a method. It can be entered again with other lambdas or classes of objects, as when two
   * lambdas are each passed to one helper.
   */
  public void push(MethodCode method, List<Value> arguments) {
    List<Class<?>> classes = arguments.stream().<Class<?>>map(Value::getRuntimeClass).toList();
    boolean isRepeated = calls.stream().anyMatch(call -> call.method.equals(method));
    boolean isRecursive =
        arguments.stream().noneMatch(Closure.class::isInstance)
            && calls.stream()
                .anyMatch(
                    call -> call.method.equals(method) && call.argumentClasses.equals(classes));
    if (isRecursive || (isRepeated && calls.size() == MAX_DEPTH)) {
      throw new UnsupportedCodeException(
          "calls %s recursively, and a device has no call stack".formatted(method.getName()));
    }
    if (calls.size() == MAX_DEPTH) {
      throw new UnsupportedCodeException("nests calls more than " + MAX_DEPTH + " deep");
    }
    calls.add(new Call(method, classes));
  }

  public void pop() {
    calls.removeLast();
  }

  public void setInstructionIndex(int index) {
    calls.getLast().index = index;
  }

  /** Returns the locations in the user's code, innermost first. There is at least one. */
  public List<StackTraceElement> getUserLocations() {
    List<StackTraceElement> locations = new ArrayList<>();
    for (Call call : calls.reversed()) {
      if (!isLibraryClass(call.method.getOwner())) {
        locations.add(call.method.getLocation(call.index));
      }
    }
    return locations.isEmpty() ? List.of(origin) : locations;
  }

  /** Returns the innermost location in the user's code, such as {@code Life.java:12}. */
  public String formatLocation() {
    for (Call call : calls.reversed()) {
      if (!isLibraryClass(call.method.getOwner())) {
        return formatLocation(call.method.getLocation(call.index));
      }
    }
    return formatLocation(origin);
  }

  /** Returns whether the current instruction is in the JDK. */
  public boolean isInJdk() {
    return !calls.isEmpty() && isJdkClass(calls.getLast().method.getOwner());
  }

  /** Returns {@code reason}, or a reason that names the library's method if it arose in one. */
  public String hideLibraryDetails(String reason) {
    for (int i = calls.size() - 1; i >= 0 && isLibraryClass(calls.get(i).method.getOwner()); i--) {
      MethodCode method = calls.get(i).method;
      reason =
          "calls %s.%s, which has no device implementation"
              .formatted(method.getOwner().getName(), method.getName());
    }
    return reason;
  }

  /** Returns the error for the current instruction, with the chain of calls that reaches it. */
  public IllegalArgumentException createError(String reason, @Nullable Throwable cause) {
    List<StackTraceElement> locations = getUserLocations();
    StringBuilder message =
        new StringBuilder(formatMethod(locations.getFirst()))
            .append(" cannot run on a device: it ")
            .append(reason)
            .append('.');
    locations.stream()
        .skip(1)
        .forEach(caller -> message.append("\n  called from ").append(formatMethod(caller)));
    return new IllegalArgumentException(message.toString(), cause);
  }

  private static boolean isLibraryClass(Class<?> type) {
    return isJdkClass(type)
        || type.getName().startsWith("dev.cleat.Philox")
        || type.getName().startsWith("dev.cleat.kernels.internal.")
        || (type.getName().startsWith("dev.cleat.") && BufferBacked.class.isAssignableFrom(type));
  }

  private static String formatMethod(StackTraceElement location) {
    return "%s.%s (%s)"
        .formatted(location.getClassName(), location.getMethodName(), formatLocation(location));
  }

  private static String formatLocation(StackTraceElement location) {
    String file = Objects.requireNonNullElse(location.getFileName(), "unknown source");
    return location.getLineNumber() < 0 ? file : file + ":" + location.getLineNumber();
  }
}
