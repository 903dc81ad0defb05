package dev.cleat.notebook;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import jdk.jshell.execution.DirectExecutionControl;
import jdk.jshell.spi.ExecutionControl;
import jdk.jshell.spi.ExecutionControlProvider;
import jdk.jshell.spi.ExecutionEnv;
import org.jspecify.annotations.Nullable;

/**
 * A JShell execution engine that inserts checkpoints into snippets, runs them on the {@link
 * CellExecutor}, and retains each result as an object instead of as a string.
 */
final class JShellExecutionControl extends DirectExecutionControl
    implements ExecutionControlProvider {
  private final CellExecutor executor;
  private @Nullable Object lastValue;

  JShellExecutionControl(CellExecutor executor) {
    this.executor = executor;
  }

  /** Returns and clears the value of the most recent snippet. */
  @Nullable Object takeLastValue() {
    Object value = lastValue;
    lastValue = null;
    return value;
  }

  @Override
  public void load(ClassBytecodes[] classes)
      throws ClassInstallException, NotImplementedException, EngineTerminationException {
    super.load(
        Arrays.stream(classes)
            .map(original ->
                new ClassBytecodes(
                    original.name(), CheckpointInserter.insertCheckpoints(original.bytecodes())))
            .toArray(ClassBytecodes[]::new));
  }

  @Override
  protected String invoke(Method snippet) throws InvocationTargetException {
    snippet.getDeclaringClass().getClassLoader().setDefaultAssertionStatus(true);
    try {
      lastValue = executor.call(() -> snippet.invoke(null));
      return "";
    } catch (ExecutionException e) {
      throw e.getCause() instanceof InvocationTargetException thrown
          ? thrown
          : new InvocationTargetException(e.getCause());
    }
  }

  @Override
  public String name() {
    return "cleat";
  }

  @Override
  public ExecutionControl generate(ExecutionEnv env, Map<String, String> parameters) {
    return this;
  }
}
