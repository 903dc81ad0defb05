package dev.cleat.internal.diagnose;

import dev.cleat.Buffer;
import dev.cleat.BufferBacked;
import dev.cleat.DeviceImage;
import dev.cleat.Kernel;
import dev.cleat.Type;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Copies of the memory arguments of a launch, so that it can be repeated from the same state
 * without changing the originals, and its results can be compared with the expected ones.
 */
final class ArgumentSnapshot {
  /** A buffer or an image that the kernel writes. */
  private static final class Output<A> {
    private final String name;
    private final Buffer<A> initial;
    private final Buffer<A> expected;

    /** The kernel's argument, or for an image the buffer that its pixels are compared in. */
    private final Buffer<A> workingBuffer;

    private final @Nullable DeviceImage<A> workingImage;

    Output(String name, Buffer<A> initial, @Nullable DeviceImage<A> workingImage) {
      this.name = name;
      this.initial = initial;
      this.workingBuffer = initial.copy();
      this.expected = initial.copy();
      this.workingImage = workingImage;
    }

    static <A> Output<A> ofImage(String name, DeviceImage<A> image) {
      return new Output<>(name, image.toBuffer(), image.copy());
    }

    Object getArgument() {
      return workingImage == null ? workingBuffer : workingImage;
    }

    void restoreInitial() {
      if (workingImage == null) {
        initial.copyTo(workingBuffer);
      } else {
        workingImage.copyFrom(initial);
      }
    }

    Buffer<A> fetchActual() {
      if (workingImage != null) {
        try (Buffer<A> pixels = workingImage.toBuffer()) {
          pixels.copyTo(workingBuffer);
        }
      }
      return workingBuffer;
    }

    void saveExpected() {
      fetchActual().copyTo(expected);
    }
  }

  /**
   * A buffer that the kernel declares const. It is verified too, since a cast can remove the const.
   *
   * @param initial holds the original content
   * @param argument is passed to the kernel
   */
  private record Input(String name, Buffer<?> initial, Buffer<?> argument) {}

  private static final BufferComparator EXACT_COMPARATOR = new BufferComparator(0);

  private final String kernelName;
  private final List<Kernel.Parameter> parameters;
  private final List<@Nullable Object> originalArguments;
  private final BufferComparator comparator;
  private final List<Input> inputs = new ArrayList<>();
  private final List<Output<?>> outputs = new ArrayList<>();
  private final IdentityHashMap<Object, Object> copiesByOriginal = new IdentityHashMap<>();

  /** The copies belong to the caller's scope. */
  ArgumentSnapshot(Kernel kernel, List<@Nullable Object> arguments, double tolerance) {
    this.kernelName = kernel.name();
    this.parameters = kernel.parameters();
    this.originalArguments = arguments;
    this.comparator = new BufferComparator(tolerance);
    int argumentCount = Math.min(parameters.size(), arguments.size());
    // Outputs come first, so that a buffer that is passed as both is treated as an output.
    for (int i = 0; i < argumentCount; i++) {
      if (parameters.get(i).written() && !copiesByOriginal.containsKey(arguments.get(i))) {
        addOutput(parameters.get(i).name(), arguments.get(i));
      }
    }
    for (int i = 0; i < argumentCount; i++) {
      addInput(parameters.get(i).name(), arguments.get(i));
    }
  }

  /** Returns a variant's arguments, with each original buffer or image replaced by its copy. */
  @SuppressWarnings("ReferenceEquality") // Memory is the same only if it is the same object.
  @Nullable Object[] substituteCopies(List<@Nullable Object> arguments) {
    for (int i = 0; i < Math.min(parameters.size(), arguments.size()); i++) {
      if (parameters.get(i).written() && arguments.get(i) != originalArguments.get(i)) {
        throw new IllegalArgumentException(
            parameters.get(i).name()
                + " is an output, so it cannot depend on the variant. Pass one buffer that is"
                + " large enough for all variants.");
      }
    }
    return arguments.stream()
        .map(argument -> copiesByOriginal.getOrDefault(argument, argument))
        .toArray();
  }

  void resetOutputs() {
    outputs.forEach(Output::restoreInitial);
  }

  /** If a launch has modified an input, restores its content and throws. */
  void checkInputsUnchanged() {
    List<Input> modified =
        inputs.stream()
            .filter(input ->
                EXACT_COMPARATOR
                    .findMismatch(input.name, input.initial, input.argument)
                    .isPresent())
            .toList();
    for (Input input : modified) {
      input.initial.reinterpret(Type.UCHAR).copyTo(input.argument.reinterpret(Type.UCHAR));
    }
    if (!modified.isEmpty()) {
      throw new IllegalArgumentException(
          "%s writes %s, which it declares const. Remove the const qualifier."
              .formatted(kernelName, modified.getFirst().name));
    }
  }

  /** Makes the current content of the outputs the reference for later comparisons. */
  void saveExpectedOutputs() {
    outputs.forEach(Output::saveExpected);
  }

  /** Returns whether there are outputs, and a launch that does nothing would match on them all. */
  boolean expectsUnchangedOutputs() {
    return !outputs.isEmpty()
        && outputs.stream()
            .allMatch(output ->
                comparator.findMismatch(output.name, output.expected, output.initial).isEmpty());
  }

  /** Describes the first output element that differs from its expected value. */
  Optional<String> findOutputMismatch() {
    for (Output<?> output : outputs) {
      Optional<String> mismatch =
          comparator.findMismatch(output.name, output.expected, output.fetchActual());
      if (mismatch.isPresent()) {
        return mismatch;
      }
    }
    return Optional.empty();
  }

  private void addOutput(String name, @Nullable Object argument) {
    Buffer<?> buffer = findBuffer(argument);
    Output<?> output;
    if (buffer != null) {
      checkCopyable(name, argument, buffer);
      output = new Output<>(name, buffer, null);
    } else if (argument instanceof DeviceImage<?> image) {
      output = Output.ofImage(name, image);
    } else {
      return;
    }
    outputs.add(output);
    copiesByOriginal.put(argument, output.getArgument());
  }

  private void addInput(String name, @Nullable Object argument) {
    if (argument instanceof Buffer.Placement placement) {
      // The kernel addresses it by an offset in another argument, so it must get the original.
      inputs.add(new Input(name, placement.slice().copy(), placement.slice()));
    } else if (argument instanceof BufferBacked backed && !copiesByOriginal.containsKey(backed)) {
      Buffer<?> copy = backed.buffer().copy();
      inputs.add(new Input(name, backed.buffer(), copy));
      copiesByOriginal.put(backed, copy);
    }
  }

  /** A copy would lose a placement's offset, and any aliasing with another argument. */
  @SuppressWarnings("ReferenceEquality") // Memory is the same only if it is the same object.
  private void checkCopyable(String name, @Nullable Object argument, Buffer<?> buffer) {
    for (Object other : originalArguments) {
      Buffer<?> otherBuffer = findBuffer(other);
      if (argument instanceof Buffer.Placement
          || (other != argument && otherBuffer != null && otherBuffer.overlaps(buffer))) {
        throw new IllegalArgumentException(
            ("%s is tuned on a copy of %s, which therefore cannot be a placement or overlap"
                    + " another argument. Pass a separate buffer.")
                .formatted(kernelName, name));
      }
    }
  }

  private static @Nullable Buffer<?> findBuffer(@Nullable Object argument) {
    return switch (argument) {
      case Buffer.Placement placement -> placement.slice();
      case BufferBacked backed -> backed.buffer();
      case null, default -> null;
    };
  }
}
