package dev.cleat.notebook;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.dflib.jjava.jupyter.kernel.display.DisplayData;
import org.dflib.jjava.jupyter.messages.ContentType;
import org.dflib.jjava.jupyter.messages.publish.PublishDisplayData;
import org.dflib.jjava.jupyter.messages.publish.PublishStream;
import org.dflib.jjava.jupyter.messages.publish.PublishStream.StreamType;

/**
 * Publishes the text and the values that any thread prints or displays, in order, as output of the
 * most recent cell.
 *
 * <p>Output is sent in batches, because Jupyter drops messages that exceed its rate limit. User
 * threads only append to the batch, because interrupting a thread would close a socket that it is
 * using.
 */
final class OutputPublisher {
  static final OutputPublisher INSTANCE = new OutputPublisher();

  private static final int MAX_CHARACTERS_PER_CELL = 1_000_000;
  private static final int MAX_DISPLAYS_PER_CELL = 1000;
  private static final int MAX_MESSAGES_PER_BATCH = 100;
  private static final long FLUSH_INTERVAL_MILLIS = 100;

  private final List<ContentType<?>> batch = new ArrayList<>();
  private final StringBuilder pendingText = new StringBuilder();
  private StreamType pendingStream = StreamType.OUT;
  private long remainingCharacters = MAX_CHARACTERS_PER_CELL;
  private int displayCount;
  private Consumer<ContentType<?>> publisher = _ -> {};

  private OutputPublisher() {}

  /** Redirects {@code System.out} and {@code System.err}, and starts the periodic flush. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void install() {
    System.setOut(createUncloseableStream(StreamType.OUT));
    System.setErr(createUncloseableStream(StreamType.ERR));
    ThreadFactory threadFactory =
        Thread.ofPlatform().name("cleat-notebook-output").daemon().factory();
    Executors.newSingleThreadScheduledExecutor(threadFactory)
        .scheduleWithFixedDelay(
            this::flush, FLUSH_INTERVAL_MILLIS, FLUSH_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
  }

  /**
   * Flushes the previous cell's output, resets the limits and switches to {@code cellPublisher}.
   */
  synchronized void startCell(Consumer<ContentType<?>> cellPublisher) {
    flush();
    publisher = cellPublisher;
    remainingCharacters = MAX_CHARACTERS_PER_CELL;
    displayCount = 0;
  }

  synchronized void display(Map<String, String> bundle) {
    if (CellExecutor.isCurrentThreadAbandoned() || displayCount > MAX_DISPLAYS_PER_CELL) {
      return;
    }
    movePendingTextToBatch();
    batch.add(
        ++displayCount > MAX_DISPLAYS_PER_CELL
            ? new PublishStream(StreamType.ERR, "… (a cell displays at most 1,000 values)\n")
            : new PublishDisplayData(toDisplayData(bundle)));
  }

  synchronized void flush() {
    movePendingTextToBatch();
    batch.forEach(publisher);
    batch.clear();
  }

  static DisplayData toDisplayData(Map<String, String> bundle) {
    DisplayData data = new DisplayData();
    bundle.forEach(data::putData);
    String svg = bundle.get("image/svg+xml");
    // In an untrusted notebook, JupyterLab renders SVG only as the source of an img element.
    if (svg != null && !bundle.containsKey("text/html")) {
      String encoded = Base64.getEncoder().encodeToString(svg.getBytes(UTF_8));
      data.putHTML("<img alt=\"A plot\" src=\"data:image/svg+xml;base64," + encoded + "\">");
    }
    return data;
  }

  /** Creates a stream that ignores {@code close}, so that one cell cannot disable later output. */
  private PrintStream createUncloseableStream(StreamType stream) {
    return new PrintStream(new Utf8DecodingStream(stream), true, UTF_8) {
      @Override
      public void close() {}
    };
  }

  private synchronized void appendText(StreamType stream, CharSequence text) {
    if (remainingCharacters < 0) {
      return;
    }
    // Once the batch is full, stdout and stderr share one message, so that Jupyter drops neither.
    if (stream != pendingStream
        && (pendingText.isEmpty() || batch.size() < MAX_MESSAGES_PER_BATCH)) {
      movePendingTextToBatch();
      pendingStream = stream;
    }
    pendingText.append(text);
    remainingCharacters -= text.length();
    if (remainingCharacters < 0) {
      pendingText.append("\n… (a cell's output is truncated at a million characters)\n");
    }
  }

  private void movePendingTextToBatch() {
    if (!pendingText.isEmpty()) {
      batch.add(new PublishStream(pendingStream, pendingText.toString()));
      pendingText.setLength(0);
    }
  }

  /** Decodes UTF-8, buffering the bytes of a character that is split between two writes. */
  private final class Utf8DecodingStream extends OutputStream {
    private static final int BUFFER_SIZE = 8192;

    private final StreamType stream;
    private final CharsetDecoder decoder =
        UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);
    private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER_SIZE);
    private final CharBuffer characters = CharBuffer.allocate(BUFFER_SIZE);

    Utf8DecodingStream(StreamType stream) {
      this.stream = stream;
    }

    @Override
    public void write(int b) {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] source, int offset, int length) {
      for (int written = 0; written < length && !CellExecutor.isCurrentThreadAbandoned(); ) {
        int chunkLength = Math.min(length - written, bytes.remaining());
        decoder.decode(
            bytes.put(source, offset + written, chunkLength).flip(), characters.clear(), false);
        bytes.compact();
        appendText(stream, characters.flip());
        written += chunkLength;
      }
    }
  }
}
