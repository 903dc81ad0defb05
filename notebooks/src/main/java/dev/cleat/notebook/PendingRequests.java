package dev.cleat.notebook;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.dflib.jjava.jupyter.channels.JupyterConnection;
import org.dflib.jjava.jupyter.channels.ShellChannel;
import org.dflib.jjava.jupyter.channels.ShellHandler;
import org.dflib.jjava.jupyter.channels.ShellReplyEnvironment;
import org.dflib.jjava.jupyter.messages.Message;
import org.dflib.jjava.jupyter.messages.MessageType;
import org.dflib.jjava.jupyter.messages.request.ExecuteRequest;
import org.zeromq.ZMQ;

/**
 * The shell requests that are queued behind a failed cell, as after "Run All". The Jupyter protocol
 * requires that their cells be aborted instead of executed.
 */
final class PendingRequests {
  /** How long to wait for requests that the client has sent but that have not arrived yet. */
  private static final long DELIVERY_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private record Aborted(String status) {}

  private final JupyterConnection connection;
  private final ShellChannel shell;
  private final List<Message<?>> requests = new ArrayList<>();

  PendingRequests(JupyterConnection connection, ShellChannel shell) {
    this.connection = connection;
    this.shell = shell;
  }

  /**
   * Removes the queued requests from the shell socket. Call this before replying to the failed
   * cell, so that requests which the user sends after seeing the failure are not aborted.
   */
  void drain() {
    LockSupport.parkNanos(DELIVERY_DELAY_NANOS);
    while ((shell.getEvents() & ZMQ.Poller.POLLIN) != 0) {
      requests.add(shell.readMessage());
    }
  }

  /** Replies to the drained requests: "aborted" to execute requests, and normally to all others. */
  void replyWithoutExecuting() {
    requests.forEach(this::reply);
  }

  @SuppressWarnings("unchecked") // The library has no type for this reply.
  private <T> void reply(Message<T> request) {
    ShellReplyEnvironment env = connection.prepareReplyEnv(shell, request);
    ShellHandler<T> handler = connection.getHandler(request.getHeader().getType());
    if (request.getContent() instanceof ExecuteRequest) {
      env.setBusyDeferIdle();
      MessageType<Object> type = (MessageType<Object>) (MessageType<?>) MessageType.EXECUTE_REPLY;
      env.reply(new Message<>(request, type, new Aborted("aborted")));
    } else if (handler != null) {
      handler.handle(env, request);
    }
    env.resolveDeferrals();
  }
}
