package dev.cleat.internal.replay;

import dev.cleat.Diagnostic;
import dev.cleat.Range;
import dev.cleat.Resource;
import dev.cleat.Sampler;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.clc.BuildLogParser;
import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.SourceFile;
import dev.cleat.internal.copy.ImageCopier;
import dev.cleat.internal.driver.NativeKernel.ParameterInfo;
import dev.cleat.internal.launch.ApiUnwrapper;
import dev.cleat.internal.launch.CompiledKernel;
import dev.cleat.internal.launch.KernelArgument;
import dev.cleat.internal.launch.KernelArgument.BytesArgument;
import dev.cleat.internal.launch.KernelArgument.LocalMemoryArgument;
import dev.cleat.internal.launch.KernelArgument.MemoryArgument;
import dev.cleat.internal.launch.KernelArgument.SamplerArgument;
import dev.cleat.internal.launch.KernelArgument.ScalarArgument;
import dev.cleat.internal.launch.NdRange;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.memory.Span.HandleExtent;
import dev.cleat.internal.transfer.TransferExecutor;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.NumericCodec;
import dev.cleat.internal.util.Sizes;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parent's side of a launch that a child process runs again under Oclgrind. It writes the
 * launch with copies of its arguments, and maps Oclgrind's addresses and line numbers back to them.
 */
public final class LaunchReplay {
  /** The child's main class. Its working directory is the one passed to {@link #writeTo}. */
  public static final String MAIN_CLASS = ReplayMain.class.getName();

  /** The child's exit code after it has written to standard error why the launch cannot run. */
  public static final int EXIT_LAUNCH_REJECTED = SerializedLaunch.EXIT_LAUNCH_REJECTED;

  /** Oclgrind keeps some tens of bytes of shadow state for each byte of device memory. */
  private static final long MAX_TOTAL_BYTES = 64 << 20;

  /** Matches the options that Oclgrind rejects, even for a source that does not need them. */
  private static final String UNSUPPORTED_OPTIONS = "(?<!\\S)-cl-(std=CL3|nv-|intel-)\\S*";

  /**
   * An Oclgrind address has the offset in these low bits. Above them is the buffer number, which
   * counts from 1 in the order of allocation.
   */
  private static final int OFFSET_BITS = 48;

  /** An unused buffer number, to which the image checks redirect an out-of-bounds access. */
  private static final long INVALID_PIXEL_BUFFER = 0x7ffe;

  /** The bytes to which Oclgrind aligns a sub-buffer. */
  private static final int SUB_BUFFER_ALIGNMENT = 128;

  private static final String IMAGE_CHECKS_RESOURCE = "dev/cleat/internal/replay/image_bounds.h";

  private final ApiUnwrapper api = ApiUnwrapper.get();
  private final CompiledKernel kernel;
  private final Range range;
  private final @Nullable Object[] values;
  private final KernelArgument[] arguments;

  /** The memory that the child copies into buffers, in the order in which it allocates them. */
  private final List<Span> buffers = new ArrayList<>();

  /**
   * Checks a launch as a real one is checked, and selects its local size. Arguments that overlap
   * share one buffer in the child, so they still overlap there.
   *
   * @param kernel a {@code dev.cleat.Kernel}
   */
  public LaunchReplay(Resource kernel, Range range, @Nullable Object @Nullable ... values) {
    this.kernel = api.unwrapKernel(kernel);
    this.arguments = this.kernel.convertArguments(values);
    this.values = values == null ? new Object[1] : values.clone();
    this.range =
        range.count() == 0 ? range : range.local(this.kernel.computeUnpaddedLocalSize(range));
    listArgumentSpans().forEach(this::mergeIntoBuffers);
    checkTotalSize();
  }

  /** Copies {@code original}, but with one buffer for each distinct argument span. */
  private LaunchReplay(LaunchReplay original) {
    this.kernel = original.kernel;
    this.arguments = original.arguments;
    this.values = original.values;
    this.range = original.range;
    buffers.addAll(listArgumentSpans());
    checkTotalSize();
  }

  /**
   * Returns the launch with a separate buffer for each argument, if some overlap in part. Oclgrind
   * checks only the bounds of a buffer, so a shared one hides the bounds of its arguments.
   */
  public Optional<LaunchReplay> withSeparateBuffers() {
    return buffers.containsAll(listArgumentSpans())
        ? Optional.empty()
        : Optional.of(new LaunchReplay(this));
  }

  /** Returns the range, with the local size that the child uses. */
  public Range getRange() {
    return range;
  }

  /** Whether any argument is an image. */
  public boolean hasImages() {
    return Stream.of(values).anyMatch(value -> api.unwrapImage(value) != null);
  }

  /** Waits for the commands that write the arguments, and writes the launch to a directory. */
  public void writeTo(Path directory) throws IOException {
    SerializedLaunch.Argument[] serialized = new SerializedLaunch.Argument[arguments.length];
    Arrays.setAll(serialized, this::serializeArgument);
    NdRange ndRange = api.unwrapRange(range);
    SerializedLaunch launch =
        new SerializedLaunch(
            (hasImages() ? loadImageChecks() : "") + getSource().text(),
            kernel.getRequest().options().replaceAll(UNSUPPORTED_OPTIONS, ""),
            kernel.getName(),
            ndRange.offset(),
            ndRange.globalSize(),
            Objects.requireNonNullElse(ndRange.localSize(), new long[0]),
            buffers.stream().map(this::readContent).toArray(byte[][]::new),
            serialized);
    Path file = directory.resolve(SerializedLaunch.FILE_NAME);
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
      out.writeObject(launch);
    }
  }

  /** Creates a diagnostic for a location whose {@code fileIndex} is from a line directive. */
  public Diagnostic createDiagnostic(
      String severity, int fileIndex, int line, int column, String message) {
    return getSource()
        .createDiagnostic(Diagnostic::new, severity, fileIndex, line, column, message);
  }

  /** Returns the compiler's messages in the child's build log. */
  public List<Diagnostic> parseBuildLog(String log) {
    return BuildLogParser.parse(log, getSource(), Diagnostic::new);
  }

  /**
   * Describes the element at a global address of Oclgrind, such as {@code x[8]}.
   *
   * @param outOfBoundsBytes the size of the access if it is out of bounds, and else 0
   */
  public Optional<String> describeAddress(long address, long outOfBoundsBytes) {
    // Rounding to the nearest buffer number decodes negative offsets too.
    long bufferNumber = (address + (1L << (OFFSET_BITS - 1))) >>> OFFSET_BITS;
    if (bufferNumber == INVALID_PIXEL_BUFFER) {
      return Optional.of("a pixel outside its image");
    }
    int bufferIndex = (int) bufferNumber - 1;
    long offsetInBuffer = address - (bufferNumber << OFFSET_BITS);
    for (int i = 0; i < arguments.length; i++) {
      BufferStorage<?> storage = api.unwrapBuffer(values[i]);
      if (storage != null && arguments[i] instanceof MemoryArgument memory) {
        Span span = getAccessibleSpan(memory);
        if (buffers.indexOf(findBuffer(span)) == bufferIndex) {
          long pointerOffset = span.offset() - buffers.get(bufferIndex).offset();
          ParameterInfo parameter = kernel.getBinders().get(i).getParameter();
          return Optional.of(
              describeElement(
                  parameter, storage, offsetInBuffer - pointerOffset, outOfBoundsBytes));
        }
      }
    }
    return Optional.empty();
  }

  private static String describeElement(
      ParameterInfo parameter, BufferStorage<?> storage, long byteOffset, long outOfBoundsBytes) {
    // The parameter's type comes first, since a float buffer may be passed for a float4 pointer.
    int elementBytes =
        NumericCodec.find(parameter.typeName().replace("*", ""))
            .map(Codec::getByteSize)
            .orElse(storage.getType().bytes());
    String element = parameter.name() + "[" + Math.floorDiv(byteOffset, elementBytes) + "]";
    if (outOfBoundsBytes <= 0) {
      return element;
    }
    return (outOfBoundsBytes > elementBytes
            ? outOfBoundsBytes / elementBytes + " elements from "
            : "")
        + element
        + ", but its length is "
        + storage.getByteSize() / elementBytes;
  }

  private FlattenedSource getSource() {
    return kernel.getRequest().source();
  }

  private static String loadImageChecks() {
    SourceFile header =
        SourceFile.resource(LaunchReplay.class.getClassLoader(), IMAGE_CHECKS_RESOURCE)
            .orElseThrow();
    return "#define CLEAT_NO_PIXEL %sUL\n%s\n"
        .formatted(INVALID_PIXEL_BUFFER << OFFSET_BITS, header.text());
  }

  private SerializedLaunch.Argument serializeArgument(int index) {
    return switch (arguments[index]) {
      case ScalarArgument(int byteCount, long bits) -> {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder());
        yield new SerializedLaunch.ByValue(Arrays.copyOf(bytes.putLong(bits).array(), byteCount));
      }
      case BytesArgument(byte[] bytes) -> new SerializedLaunch.ByValue(bytes);
      case KernelArgument.NullArgument _ -> new SerializedLaunch.NullPointer();
      case LocalMemoryArgument(long byteCount) -> new SerializedLaunch.LocalMemory(byteCount);
      case SamplerArgument(Sampler sampler, _) ->
          new SerializedLaunch.SamplerSettings(
              sampler.filter(), sampler.edge(), sampler.normalized());
      case MemoryArgument memory -> serializeMemory(memory, api.unwrapImage(values[index]));
    };
  }

  private SerializedLaunch.Argument serializeMemory(
      MemoryArgument memory, @Nullable ImageStorage<?> image) {
    Span span = getAccessibleSpan(memory);
    Span buffer = findBuffer(span);
    int bufferIndex = buffers.indexOf(buffer);
    return image == null
        ? new SerializedLaunch.BufferSlice(
            bufferIndex, span.offset() - buffer.offset(), span.bytes())
        : new SerializedLaunch.Image(
            bufferIndex,
            image.getShape(),
            image.getFormat().pixelType().lanes(),
            image.getFormat().channelType());
  }

  private byte[] readContent(Span buffer) {
    TransferExecutor transfers = kernel.getContext().getEngine().transfers;
    for (Object value : values) {
      ImageStorage<?> image = api.unwrapImage(value);
      if (image != null && image.getSpan().overlaps(buffer)) {
        try (BufferStorage<?> pixels = ImageCopier.copyToNewBuffer(image)) {
          return transfers.readBytes(pixels.getSpan()).array();
        }
      }
    }
    return transfers.readBytes(buffer).array();
  }

  /** Returns the distinct accessible spans of the arguments, sorted by offset. */
  private List<Span> listArgumentSpans() {
    return Stream.of(arguments)
        .filter(MemoryArgument.class::isInstance)
        .map(argument -> getAccessibleSpan((MemoryArgument) argument))
        .distinct()
        .sorted(Comparator.comparingLong(Span::offset))
        .toList();
  }

  /** Returns the span from the pointer that the kernel receives to the end of the argument. */
  private static Span getAccessibleSpan(MemoryArgument memory) {
    Span span = memory.access().span();
    long handleStart =
        memory.access().handleExtent() == HandleExtent.WHOLE_ALLOCATION ? -span.offset() : 0;
    long start = handleStart + memory.pointerOffset();
    return span.slice(start, span.bytes() - start);
  }

  /**
   * Extends the buffer that {@code span} overlaps, or adds one. Call it in the order of offsets.
   */
  private void mergeIntoBuffers(Span span) {
    Span buffer = findBuffer(span);
    if ((span.offset() - buffer.offset()) % SUB_BUFFER_ALIGNMENT != 0) {
      buffers.add(span); // No sub-buffer can start there, so the child gets a separate copy.
      return;
    }
    long mergedBytes = Math.max(buffer.bytes(), span.offset() + span.bytes() - buffer.offset());
    buffers.remove(buffer);
    buffers.add(buffer.slice(0, mergedBytes));
  }

  /** Returns the buffer that equals or else overlaps {@code span}, or else {@code span} itself. */
  private Span findBuffer(Span span) {
    return buffers.contains(span)
        ? span
        : buffers.stream().filter(span::overlaps).findFirst().orElse(span);
  }

  private void checkTotalSize() {
    long totalBytes = buffers.stream().mapToLong(Span::bytes).sum();
    if (totalBytes > MAX_TOTAL_BYTES) {
      throw new IllegalArgumentException(
          "A check can take %s of buffers, but this launch of %s has %s. Check it on less data."
              .formatted(
                  Sizes.formatBytes(MAX_TOTAL_BYTES),
                  kernel.getName(),
                  Sizes.formatBytes(totalBytes)));
    }
  }
}
