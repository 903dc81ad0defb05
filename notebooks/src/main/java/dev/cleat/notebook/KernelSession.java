package dev.cleat.notebook;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.dflib.jjava.jupyter.channels.JupyterConnection;
import org.dflib.jjava.jupyter.channels.ShellChannel;
import org.dflib.jjava.jupyter.channels.ShellReplyEnvironment;
import org.dflib.jjava.jupyter.kernel.BaseKernel;
import org.dflib.jjava.jupyter.kernel.JupyterIO;
import org.dflib.jjava.jupyter.kernel.KernelConnectionProperties;
import org.dflib.jjava.jupyter.kernel.ReplacementOptions;
import org.dflib.jjava.jupyter.kernel.comm.CommManager;
import org.dflib.jjava.jupyter.kernel.display.DisplayData;
import org.dflib.jjava.jupyter.kernel.display.Renderer;
import org.dflib.jjava.jupyter.kernel.util.StringStyler;
import org.dflib.jjava.jupyter.messages.ContentType;
import org.dflib.jjava.jupyter.messages.Message;
import org.dflib.jjava.jupyter.messages.MessageType;
import org.dflib.jjava.jupyter.messages.publish.PublishError;
import org.dflib.jjava.jupyter.messages.publish.PublishExecuteInput;
import org.dflib.jjava.jupyter.messages.publish.PublishExecuteResult;
import org.dflib.jjava.jupyter.messages.reply.ErrorReply;
import org.dflib.jjava.jupyter.messages.reply.ExecuteReply;
import org.dflib.jjava.jupyter.messages.reply.HistoryReply;
import org.dflib.jjava.jupyter.messages.request.ExecuteRequest;
import org.dflib.jjava.jupyter.messages.request.HistoryRequest;
import org.dflib.jjava.jupyter.messages.request.ShutdownRequest;
import org.jspecify.annotations.Nullable;

/**
 * Internal: implements the Jupyter messaging protocol for a {@link LanguageBackend}. It redirects
 * the JVM's standard streams, and exits the JVM on shutdown.
 */
public final class KernelSession extends BaseKernel {
  /** The time that the shutdown reply has to reach Jupyter before the JVM exits. */
  private static final long SHUTDOWN_DELAY_MILLIS = 500;

  private final JupyterConnection connection;
  private final LanguageBackend language;
  private final CellExecutor executor;
  private final Map<Integer, String> cellSources = new HashMap<>();
  private int lastCellNumber;

  private KernelSession(
      JupyterConnection connection, LanguageBackend language, CellExecutor executor) {
    super(
        "Cleat",
        "0.1.0",
        language.getLanguageInfo(),
        List.of(),
        null,
        new JupyterIO(UTF_8),
        new CommManager(),
        new Renderer(),
        null,
        null,
        false,
        new StringStyler.Builder().build());
    this.connection = connection;
    this.language = language;
    this.executor = executor;
  }

  /**
   * Starts serving requests on background threads, until Jupyter exits or requests a shutdown.
   *
   * @param connectionFile Jupyter's connection file
   * @param backendFactory creates the backend, given the executor on which it must run user code
   * @throws IOException if {@code connectionFile} cannot be read
   * @throws GeneralSecurityException if its signature scheme or key is invalid
   */
  public static void serve(
      Path connectionFile, Function<CellExecutor, LanguageBackend> backendFactory)
      throws IOException, GeneralSecurityException {
    JupyterConnection connection =
        new JupyterConnection(KernelConnectionProperties.parse(Files.readString(connectionFile)));
    Optional.ofNullable(System.getenv("JPY_PARENT_PID"))
        .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)))
        .ifPresent(jupyter -> exitAfter(jupyter.onExit()));
    System.setProperty("java.util.logging.SimpleFormatter.format", "%5$s%6$s%n");
    System.setIn(InputStream.nullInputStream());
    CellExecutor executor = new CellExecutor();
    new KernelSession(connection, backendFactory.apply(executor), executor)
        .becomeHandlerForConnection(connection);
    OutputPublisher.INSTANCE.install();
    // The default high-water mark drops messages beyond 1,000. OutputPublisher has its own limits.
    connection.getIOPub().setSndHWM(0);
    connection.connect();
  }

  /**
   * {@return a writer that does not buffer, so its text stays in order with other output}
   *
   * @param stream supplies the target stream for each write
   */
  public static PrintWriter createUnbufferedWriter(Supplier<PrintStream> stream) {
    return new PrintWriter(
        new Writer() {
          @Override
          public void write(char[] text, int offset, int length) {
            stream.get().print(new String(text, offset, length));
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        }) {
      @Override
      public void close() {} // Later cells write to it too.
    };
  }

  @Override
  protected synchronized void handleExecuteRequest(
      ShellReplyEnvironment env, Message<ExecuteRequest> message) {
    PendingRequests pendingRequests =
        new PendingRequests(connection, (ShellChannel) env.getShell());
    env.defer(pendingRequests::replyWithoutExecuting); // Deferred actions run in reverse order.
    env.setBusyDeferIdle();
    ExecuteRequest request = message.getContent();
    OutputPublisher.INSTANCE.startCell(content -> publish(env, content));
    executor.startCell();
    if (!request.isSilent()) {
      cellSources.put(++lastCellNumber, request.getCode());
      env.publish(new PublishExecuteInput(request.getCode(), lastCellNumber));
    }
    try {
      Map<String, String> value = evaluate(request);
      if (!value.isEmpty() && !request.isSilent()) {
        env.publish(new PublishExecuteResult(lastCellNumber, OutputPublisher.toDisplayData(value)));
      }
      env.reply(new ExecuteReply(lastCellNumber, Map.of()));
    } catch (CellException e) {
      List<String> traceback = e.formatTraceback(cellSources);
      env.publish(new PublishError(e.getErrorName(), e.getMessage(), traceback));
      ErrorReply reply = new ErrorReply(e.getErrorName(), e.getMessage(), traceback);
      reply.setExecutionCount(lastCellNumber);
      if (request.shouldStopOnError()) {
        pendingRequests.drain();
      }
      env.replyError(MessageType.EXECUTE_REPLY.error(), reply);
    }
  }

  private Map<String, String> evaluate(ExecuteRequest request) throws CellException {
    try {
      return language.evaluate(request.getCode(), request.isSilent() ? 0 : lastCellNumber);
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
      throw new CellException(
          e.getClass().getSimpleName(), String.valueOf(e.getMessage()), List.of());
    } finally {
      OutputPublisher.INSTANCE.flush();
    }
  }

  @Override
  protected Object doEval(String source) {
    throw new UnsupportedOperationException("Cells are evaluated by handleExecuteRequest.");
  }

  // Jupyter measures cursor positions in code points, and the backend in chars.
  @Override
  public ReplacementOptions complete(String code, int cursor) {
    LanguageBackend.Completions completions =
        language.complete(code, code.offsetByCodePoints(0, cursor));
    return new ReplacementOptions(
        completions.candidates(), code.codePointCount(0, completions.start()), cursor);
  }

  @Override
  public @Nullable DisplayData inspect(String code, int cursor, boolean extraDetail) {
    String text = language.getDocumentation(code, code.offsetByCodePoints(0, cursor));
    return text == null ? null : new DisplayData(text);
  }

  @Override
  public String isComplete(String code) {
    return language.isIncomplete(code) ? "  " : IS_COMPLETE_YES;
  }

  @Override
  public void interrupt() {
    executor.interrupt();
  }

  @Override
  protected void handleHistoryRequest(ShellReplyEnvironment env, Message<HistoryRequest> message) {
    env.setBusyDeferIdle();
    env.reply(new HistoryReply(List.of()));
  }

  @Override
  protected void handleShutdownRequest(
      ShellReplyEnvironment env, Message<ShutdownRequest> message) {
    super.handleShutdownRequest(env, message);
    exitAfter(
        new CompletableFuture<>()
            .completeOnTimeout(0, SHUTDOWN_DELAY_MILLIS, TimeUnit.MILLISECONDS));
  }

  @SuppressWarnings({"FutureReturnValueIgnored", "SystemExitOutsideMain"})
  private static void exitAfter(CompletableFuture<?> event) {
    event.thenRun(() -> System.exit(0));
  }

  @SuppressWarnings("unchecked") // A ContentType<T> is itself the T.
  private static <T> void publish(ShellReplyEnvironment env, ContentType<T> content) {
    env.getIopub().sendMessage(new Message<>(env.getContext(), content.getType(), (T) content));
  }
}
