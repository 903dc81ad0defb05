package dev.cleat.notebook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.zeromq.SocketType;
import org.zeromq.ZContext;
import org.zeromq.ZMQ;
import org.zeromq.ZMsg;

/** Starts a notebook kernel in a child JVM, and talks to it through the Jupyter protocol. */
final class JupyterClient {
  private static final int TIMEOUT_MILLIS = 180_000;

  /** Speeds up tests that do not depend on how the C2 compiler optimizes loops. */
  static final String C1_COMPILER_ONLY = "-XX:TieredStopAtLevel=1";

  private static final Gson GSON = new Gson();

  record ReceivedMessage(String type, String parentId, JsonObject content) {}

  /** The reply to a request, and the messages that the request published on the IOPub channel. */
  record Response(JsonObject reply, List<ReceivedMessage> published) {
    String getStatus() {
      return reply.get("status").getAsString();
    }

    List<JsonObject> getContents(String type) {
      return published.stream()
          .filter(m -> m.type.equals(type))
          .map(ReceivedMessage::content)
          .toList();
    }

    /** Asserts success, and returns the result in {@code mimeType}, or null if there is none. */
    String getResult(String mimeType) {
      assertThat(getStatus()).as(getTraceback()).isEqualTo("ok");
      return getContents("execute_result").stream()
          .map(result -> result.getAsJsonObject("data").get(mimeType).getAsString())
          .findFirst()
          .orElse(null);
    }

    String getResultText() {
      return getResult("text/plain");
    }

    String getStreamText(String name) {
      return getContents("stream").stream()
          .filter(stream -> stream.get("name").getAsString().equals(name))
          .map(stream -> stream.get("text").getAsString())
          .collect(Collectors.joining());
    }

    /** Returns the traceback without ANSI colors, and with N for this cell's number. */
    String getTraceback() {
      return getContents("error").stream()
          .flatMap(error -> error.getAsJsonArray("traceback").asList().stream())
          .map(line -> line.getAsString().replaceAll("\033\\[[0-9;]*m", ""))
          .collect(Collectors.joining("\n"))
          .replace("cell " + reply.get("execution_count") + ",", "cell N,");
    }
  }

  private final ZContext zmq = new ZContext();
  private final Mac mac = Mac.getInstance("HmacSHA256");
  private final Process process;
  private final ZMQ.Socket shell;
  private final ZMQ.Socket control;
  private final ZMQ.Socket iopub;

  private JupyterClient(Path directory, String[] jvmOptions, String... mainArguments)
      throws IOException, GeneralSecurityException {
    String key = UUID.randomUUID().toString();
    mac.init(new SecretKeySpec(key.getBytes(UTF_8), "HmacSHA256"));
    Map<String, Object> connection = findFreePorts();
    connection.putAll(
        Map.of(
            "ip", "127.0.0.1", "transport", "tcp", "signature_scheme", "hmac-sha256", "key", key));
    Path file = Files.writeString(directory.resolve("connection.json"), GSON.toJson(connection));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(List.of(jvmOptions));
    command.addAll(List.of(mainArguments));
    command.add(file.toString());
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().put("JPY_PARENT_PID", String.valueOf(ProcessHandle.current().pid()));
    process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    iopub = connect(SocketType.SUB, connection.get("iopub_port"));
    iopub.subscribe("");
    shell = connect(SocketType.DEALER, connection.get("shell_port"));
    control = connect(SocketType.DEALER, connection.get("control_port"));
    // Messages that are published before the subscription is established are lost.
    do {
      send(shell, "kernel_info_request", Map.of());
      receive(shell);
    } while ((iopub.getEvents() & ZMQ.Poller.POLLIN) == 0);
  }

  static JupyterClient startJavaKernel(Path directory, String... jvmOptions)
      throws IOException, GeneralSecurityException {
    return new JupyterClient(directory, jvmOptions, JavaKernel.class.getName());
  }

  /** Tests run before the module is packaged, so the agent jar contains only a manifest. */
  static JupyterClient startClojureKernel(Path directory, String... jvmOptions)
      throws IOException, GeneralSecurityException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", ClojureAgent.class.getName());
    new JarOutputStream(Files.newOutputStream(directory.resolve("agent.jar")), manifest).close();
    return new JupyterClient(
        directory,
        jvmOptions,
        "-javaagent:agent.jar",
        "clojure.main",
        "-m",
        "cleat.notebook.kernel");
  }

  Response execute(String code) {
    return awaitResponse(submit(code));
  }

  String submit(String code) {
    return send(shell, "execute_request", Map.of("code", code, "stop_on_error", true));
  }

  /** Executes a cell, and interrupts it after its first output. */
  Response executeAndInterrupt(String code) {
    String requestId = submit(code);
    awaitOutput(requestId);
    interrupt();
    return awaitResponse(requestId);
  }

  /** Asserts that an interrupt after its first output stops a cell, and abandons no thread. */
  void assertStops(String code) {
    assertThat(executeAndInterrupt(code).getTraceback())
        .startsWith("InterruptedException\n  cell ");
  }

  void interrupt() {
    send(control, "interrupt_request", Map.of());
    assertThat(receive(control).type).isEqualTo("interrupt_reply");
  }

  void awaitOutput(String requestId) {
    ReceivedMessage message;
    do {
      message = receive(iopub);
      assertThat(message.type).as("%s", message).isNotEqualTo("error");
    } while (!message.parentId.equals(requestId) || !message.type.equals("stream"));
  }

  /** Returns the code after each possible completion. A "|" in {@code code} marks the cursor. */
  List<String> complete(String code) {
    JsonObject reply = requestAtCursor("complete_request", code);
    String text = code.replace("|", "");
    int start = text.offsetByCodePoints(0, reply.get("cursor_start").getAsInt());
    int end = text.offsetByCodePoints(0, reply.get("cursor_end").getAsInt());
    return reply.getAsJsonArray("matches").asList().stream()
        .map(match -> text.substring(0, start) + match.getAsString() + text.substring(end))
        .toList();
  }

  /** Returns the documentation at the cursor, which a "|" marks, or null if there is none. */
  String inspect(String code) {
    JsonObject reply = requestAtCursor("inspect_request", code);
    return reply.get("found").getAsBoolean()
        ? reply.getAsJsonObject("data").get("text/plain").getAsString()
        : null;
  }

  Response request(String type, Map<String, ?> content) {
    return awaitResponse(send(shell, type, content));
  }

  Response awaitResponse(String requestId) {
    List<ReceivedMessage> published = new ArrayList<>();
    while (published.isEmpty() || !isIdle(published.getLast())) {
      ReceivedMessage message = receive(iopub);
      if (message.parentId.equals(requestId)) {
        published.add(message);
      }
    }
    ReceivedMessage reply = receive(shell);
    assertThat(reply.parentId).isEqualTo(requestId);
    return new Response(reply.content, published);
  }

  /**
   * Requests a shutdown, and asserts that the JVM exits normally even if user threads are running.
   */
  void shutDown() throws InterruptedException {
    try (zmq) {
      send(control, "shutdown_request", Map.of("restart", false));
      assertThat(receive(control).type).isEqualTo("shutdown_reply");
      assertThat(process.waitFor(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)).isTrue();
      assertThat(process.exitValue()).isZero();
    } finally {
      process.destroyForcibly();
    }
  }

  private JsonObject requestAtCursor(String type, String code) {
    int cursor = code.codePointCount(0, code.indexOf('|'));
    Response response = request(type, Map.of("code", code.replace("|", ""), "cursor_pos", cursor));
    assertThat(response.getStatus()).as("%s", response.reply).isEqualTo("ok");
    return response.reply;
  }

  private static boolean isIdle(ReceivedMessage message) {
    return message.type.equals("status")
        && message.content.get("execution_state").getAsString().equals("idle");
  }

  /** Picks ports below the ephemeral range, so that no outgoing connection takes one first. */
  private static Map<String, Object> findFreePorts() {
    PrimitiveIterator.OfInt free =
        new Random().ints(20_000, 32_000).distinct().filter(JupyterClient::isPortFree).iterator();
    Map<String, Object> ports = new HashMap<>();
    for (String channel : List.of("shell", "control", "iopub", "stdin", "hb")) {
      ports.put(channel + "_port", free.nextInt());
    }
    return ports;
  }

  private static boolean isPortFree(int port) {
    try {
      new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  private ZMQ.Socket connect(SocketType type, Object port) {
    ZMQ.Socket socket = zmq.createSocket(type);
    socket.setReceiveTimeOut(TIMEOUT_MILLIS);
    socket.connect("tcp://127.0.0.1:" + port);
    return socket;
  }

  private String send(ZMQ.Socket socket, String type, Map<String, ?> content) {
    String id = UUID.randomUUID().toString();
    Map<String, String> header =
        Map.of(
            "msg_id", id,
            "msg_type", type,
            "username", "test",
            "session", "test",
            "date", "2020-01-01T00:00:00Z",
            "version", "5.3");
    List<String> parts = List.of(GSON.toJson(header), "{}", "{}", GSON.toJson(content));
    parts.forEach(part -> mac.update(part.getBytes(UTF_8)));
    ZMsg message = ZMsg.newStringMsg("<IDS|MSG>", HexFormat.of().formatHex(mac.doFinal()));
    parts.forEach(message::add);
    message.send(socket);
    return id;
  }

  private ReceivedMessage receive(ZMQ.Socket socket) {
    ZMsg message = ZMsg.recvMsg(socket);
    assertThat(message).as("a message from %s", process).isNotNull();
    JsonObject content = removeLastJsonFrame(message);
    removeLastJsonFrame(message); // The metadata
    JsonElement parent = removeLastJsonFrame(message).get("msg_id");
    String type = removeLastJsonFrame(message).get("msg_type").getAsString();
    return new ReceivedMessage(type, parent == null ? "" : parent.getAsString(), content);
  }

  private static JsonObject removeLastJsonFrame(ZMsg message) {
    return JsonParser.parseString(message.removeLast().getString(UTF_8)).getAsJsonObject();
  }
}
