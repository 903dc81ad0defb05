package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.pass.PrintfFormatter.Value;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Converts the records that printf.h describes to text. */
final class PrintfRecordReader {
  /** Text is passed on at the first line end after this many characters. */
  private static final int CHUNK_LENGTH = 1 << 20;

  private static final int MAX_CHUNK_LENGTH = 16 * CHUNK_LENGTH;

  // Byte offsets in a record.
  private static final int PREVIOUS_RECORD_OFFSET = Integer.BYTES;
  private static final int VALUE_OFFSET = 2 * Integer.BYTES;

  private static final int END_OF_CALL_CODE = 0;

  private final ByteBuffer records;
  private final List<String> literalFormats;
  private final Map<String, PrintfFormat> parsedFormats = new HashMap<>();

  PrintfRecordReader(ByteBuffer records, List<String> literalFormats) {
    this.records = records;
    this.literalFormats = literalFormats;
  }

  void print(Consumer<String> sink) {
    StringBuilder text = new StringBuilder();
    try {
      for (int offset = Integer.BYTES * PrintfCalls.HEADER_WORDS;
          offset < records.limit() && getRecordBytes(offset) > 0;
          offset += getRecordBytes(offset)) {
        if (getTypeCode(offset) == END_OF_CALL_CODE) {
          appendCall(text, offset);
        }
        if (text.length() >= CHUNK_LENGTH
            && (text.charAt(text.length() - 1) == '\n' || text.length() >= MAX_CHUNK_LENGTH)) {
          sink.accept(StringLiterals.decode(text));
          text.setLength(0);
        }
      }
    } finally {
      if (!text.isEmpty()) {
        sink.accept(StringLiterals.decode(text));
      }
    }
  }

  private void appendCall(StringBuilder text, int endOffset) {
    List<Value> values = readValues(endOffset);
    int formatIndex = records.getInt(endOffset + VALUE_OFFSET);
    String format =
        formatIndex == PrintfCalls.STORED_FORMAT_INDEX
            ? values.remove(0).string()
            : literalFormats.get(formatIndex);
    PrintfFormatter.append(
        text, parsedFormats.computeIfAbsent(format, PrintfFormat::parse), values);
  }

  private List<Value> readValues(int endOffset) {
    List<Value> values = new ArrayList<>();
    for (int offset = endOffset; records.getInt(offset + PREVIOUS_RECORD_OFFSET) != 0; ) {
      int previousWord = records.getInt(offset + PREVIOUS_RECORD_OFFSET);
      offset = Integer.BYTES * Objects.checkIndex(previousWord, offset / Integer.BYTES);
      ByteBuffer bytes =
          records.slice(offset + VALUE_OFFSET, getRecordBytes(offset) - VALUE_OFFSET);
      values.add(
          new Value(PrintfType.ALL.get(getTypeCode(offset) - 1), bytes.order(records.order())));
    }
    return values.reversed();
  }

  private int getRecordBytes(int offset) {
    return Integer.BYTES * (records.getInt(offset) >>> Byte.SIZE);
  }

  private int getTypeCode(int offset) {
    return records.getInt(offset) & 0xff;
  }
}
