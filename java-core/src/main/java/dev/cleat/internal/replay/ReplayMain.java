package dev.cleat.internal.replay;

import dev.cleat.CleatException;
import dev.cleat.Sampler;
import dev.cleat.internal.driver.DeviceSelector;
import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeEvents;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.driver.NativeProgram;
import dev.cleat.internal.driver.NativeQueue;
import dev.cleat.internal.driver.NativeSampler;
import dev.cleat.internal.driver.os.HostMemory;
import dev.cleat.internal.driver.os.SignalHandlerGuard;
import dev.cleat.internal.replay.SerializedLaunch.BufferSlice;
import dev.cleat.internal.replay.SerializedLaunch.ByValue;
import dev.cleat.internal.replay.SerializedLaunch.Image;
import dev.cleat.internal.replay.SerializedLaunch.LocalMemory;
import dev.cleat.internal.replay.SerializedLaunch.SamplerSettings;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The child process that runs a {@link SerializedLaunch}. It calls the driver directly, because
 * pooling and guard zones would enlarge the buffers and hide an overrun from Oclgrind.
 */
final class ReplayMain {
  private final NativeContext context = NativeContext.create(DeviceSelector.selectPreferred());
  private final NativeQueue queue = new NativeQueue(context, false);
  private final List<NativeMemory> buffers = new ArrayList<>();

  private ReplayMain() {}

  /** Exits with 0 once the kernel has finished. A failure is described on standard error. */
  public static void main(String[] args) {
    new Thread(ReplayMain::haltWhenParentExits).start();
    int exitCode = SerializedLaunch.EXIT_LAUNCH_REJECTED;
    try (ObjectInputStream in =
        new ObjectInputStream(Files.newInputStream(Path.of(SerializedLaunch.FILE_NAME)))) {
      SerializedLaunch launch = (SerializedLaunch) in.readObject();
      // Oclgrind's uninitialized-value check works only on the thread that created the context.
      exitCode =
          SignalHandlerGuard.runGuarded(() -> {
            new ReplayMain().runLaunch(launch);
            return 0;
          });
    } catch (Exception | LinkageError e) {
      System.err.println(e instanceof CleatException ? e.getMessage() : e);
    } finally {
      Runtime.getRuntime().halt(exitCode);
    }
  }

  /** Ends a kernel's infinite loop if the parent is killed, which closes standard input. */
  private static void haltWhenParentExits() {
    try {
      System.in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private void runLaunch(SerializedLaunch launch) {
    for (byte[] content : launch.buffers()) {
      buffers.add(createBuffer(content));
    }
    NativeProgram program = NativeProgram.fromSource(context, launch.source());
    if (program.build(launch.options()) != 0) {
      throw new CleatException(program.getBuildLog());
    }
    NativeKernel kernel = new NativeKernel(program, launch.kernelName());
    for (int i = 0; i < launch.arguments().length; i++) {
      bindArgument(kernel, i, launch.arguments()[i]);
    }
    queue.enqueueKernel(kernel, launch.offset(), launch.globalSize(), launch.localSize());
    NativeEvents.await(queue.enqueueMarker());
  }

  private void bindArgument(NativeKernel kernel, int index, SerializedLaunch.Argument argument) {
    switch (argument) {
      case ByValue(byte[] bytes) -> kernel.setBytes(index, bytes);
      case SerializedLaunch.NullPointer _ -> kernel.setNullMemory(index);
      case LocalMemory(long byteCount) -> kernel.setLocalMemory(index, byteCount);
      case SamplerSettings(Sampler.Filter filter, Sampler.Edge edge, boolean normalized) ->
          kernel.setSampler(
              index, new NativeSampler(context, new Sampler(filter, edge, normalized)));
      case BufferSlice(int bufferIndex, long byteOffset, long byteCount) -> {
        NativeMemory buffer = buffers.get(bufferIndex);
        kernel.setMemory(
            index, byteOffset == 0 ? buffer : buffer.createSubBuffer(byteOffset, byteCount));
      }
      case Image image -> kernel.setMemory(index, createImage(image));
    }
  }

  private NativeMemory createImage(Image image) {
    NativeMemory memory =
        NativeMemory.createImage(context, image.shape(), image.channelCount(), image.channelType())
            .orElseThrow();
    queue.enqueueCopyToImage(buffers.get(image.bufferIndex()), memory, image.shape());
    return memory;
  }

  private NativeMemory createBuffer(byte[] content) {
    ByteBuffer bytes = ByteBuffer.allocateDirect(Math.max(1, content.length)).put(0, content);
    NativeMemory memory = NativeMemory.createBuffer(context, bytes.capacity()).orElseThrow();
    try {
      NativeEvents.await(
          queue.enqueueWrite(memory, 0, bytes.capacity(), HostMemory.getAddress(bytes)));
    } finally {
      Reference.reachabilityFence(bytes);
    }
    return memory;
  }
}
