package dev.cleat.internal.build;

import dev.cleat.internal.driver.NativeKernel.ParameterInfo;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A built program in the disk cache. Drivers need not report the log or the signatures of a program
 * that was loaded from a binary, so the entry stores them.
 *
 * @param signatures the parameters of each kernel, by the kernel's name in the driver
 * @param binary the driver's binary, which is empty for PoCL
 */
@SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
record ProgramCacheEntry(String log, Map<String, List<ParameterInfo>> signatures, byte[] binary) {
  /** Part of the key. Change it with the encoding, and with what {@link SourceWorkarounds} adds. */
  static final String FORMAT = "program 6";

  static ProgramCacheEntry decode(byte[] bytes) {
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      String log = readString(in);
      Map<String, List<ParameterInfo>> signatures = new LinkedHashMap<>();
      int kernelCount = in.readInt();
      for (int i = 0; i < kernelCount; i++) {
        signatures.put(readString(in), readParameters(in));
      }
      return new ProgramCacheEntry(log, signatures, in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      writeString(out, log);
      out.writeInt(signatures.size());
      for (Map.Entry<String, List<ParameterInfo>> kernel : signatures.entrySet()) {
        writeString(out, kernel.getKey());
        writeParameters(out, kernel.getValue());
      }
      out.write(binary);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void writeParameters(DataOutputStream out, List<ParameterInfo> parameters)
      throws IOException {
    out.writeInt(parameters.size());
    for (ParameterInfo parameter : parameters) {
      writeString(out, parameter.addressSpace());
      writeString(out, parameter.typeName());
      writeString(out, parameter.name());
      out.writeBoolean(parameter.isReadOnly());
    }
  }

  private static List<ParameterInfo> readParameters(DataInputStream in) throws IOException {
    List<ParameterInfo> parameters = new ArrayList<>();
    int count = in.readInt();
    for (int i = 0; i < count; i++) {
      parameters.add(
          new ParameterInfo(readString(in), readString(in), readString(in), in.readBoolean()));
    }
    return parameters;
  }

  private static void writeString(DataOutputStream out, String text) throws IOException {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static String readString(DataInputStream in) throws IOException {
    return new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
  }
}
