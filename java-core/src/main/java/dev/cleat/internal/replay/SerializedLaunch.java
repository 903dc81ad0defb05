package dev.cleat.internal.replay;

import dev.cleat.Sampler;
import dev.cleat.internal.driver.ImageShape;
import dev.cleat.internal.driver.NativeMemory.ChannelType;
import java.io.Serializable;

/**
 * Everything that the child process needs to run a launch. It is passed in a file.
 *
 * @param buffers the initial content of each buffer, in the order of allocation
 */
@SuppressWarnings("ArrayRecordComponent") // These records are never compared.
record SerializedLaunch(
    String source,
    String options,
    String kernelName,
    long[] offset,
    long[] globalSize,
    long[] localSize,
    byte[][] buffers,
    Argument[] arguments)
    implements Serializable {

  sealed interface Argument extends Serializable {}

  /** A scalar, a vector or a struct, in the device's layout. */
  record ByValue(byte[] bytes) implements Argument {}

  record NullPointer() implements Argument {}

  record LocalMemory(long byteCount) implements Argument {}

  record SamplerSettings(Sampler.Filter filter, Sampler.Edge edge, boolean normalized)
      implements Argument {}

  record BufferSlice(int bufferIndex, long byteOffset, long byteCount) implements Argument {}

  /** An image whose pixels are in the buffer {@code bufferIndex}. */
  record Image(int bufferIndex, ImageShape shape, int channelCount, ChannelType channelType)
      implements Argument {}

  static final String FILE_NAME = "launch";

  /** The child's exit code after it has written to standard error why the launch cannot run. */
  static final int EXIT_LAUNCH_REJECTED = 3;
}
