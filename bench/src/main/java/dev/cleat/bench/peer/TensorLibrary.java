package dev.cleat.bench.peer;

import java.util.List;
import java.util.stream.Stream;

/** The Python array libraries that {@code tensor_peer.py} times in a separate process. */
public enum TensorLibrary {
  NUMPY("numpy", "NumPy"),
  PYTORCH("torch", "PyTorch"),
  TORCH_COMPILE("torch.compile", "torch.compile");

  /** The median time of a call and the time of the first one, which are NaN without the library. */
  public record Timing(double seconds, double firstCallSeconds) {}

  private final String argument;
  private final String displayName;

  TensorLibrary(String argument, String displayName) {
    this.argument = argument;
    this.displayName = displayName;
  }

  /** Returns one timing for each case, such as {@code softmax:1000x64}. */
  public List<Timing> measureCases(List<String> cases) {
    List<String> arguments = Stream.concat(Stream.of(argument), cases.stream()).toList();
    return PeerPrograms.run(PeerPrograms.getPythonCommand("tensor_peer.py"), arguments)
        .map(lines -> lines.stream().map(TensorLibrary::parseTiming).toList())
        .orElseGet(() -> cases.stream().map(_ -> new Timing(Double.NaN, Double.NaN)).toList());
  }

  @Override
  public String toString() {
    return displayName;
  }

  private static Timing parseTiming(List<String> fields) {
    return new Timing(Double.parseDouble(fields.get(0)), Double.parseDouble(fields.get(1)));
  }
}
