package dev.cleat.bench.peer;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The times of another library's array primitives, measured in a separate process. */
public final class ArrayLibrary {
  private record Key(int length, String workloadName) {}

  private final String name;
  private final Map<Key, Double> secondsByKey = new HashMap<>();

  /** Runs {@code program}, whose output lines hold a length, a workload name and a time. */
  private ArrayLibrary(String name, Optional<List<String>> program, List<Integer> lengths) {
    this.name = name;
    for (List<String> fields :
        program.flatMap(command -> PeerPrograms.run(command, lengths)).orElse(List.of())) {
      secondsByKey.put(
          new Key(Integer.parseInt(fields.get(0)), fields.get(1)), Double.valueOf(fields.get(2)));
    }
  }

  /** Compiles and times NVIDIA's CUB. It is absent without {@code nvcc} or an NVIDIA GPU. */
  public static ArrayLibrary measureCub(boolean isNvidiaGpu, List<Integer> lengths) {
    Optional<List<String>> program =
        isNvidiaGpu
            ? PeerPrograms.findOrCompile("cub_peer.cu", "nvcc", "-O3", "-std=c++17", "-arch=native")
            : Optional.empty();
    return new ArrayLibrary("CUB", program, lengths);
  }

  /** Times PyOpenCL on the first CPU device. */
  public static ArrayLibrary measurePyOpenCl(List<Integer> lengths) {
    return new ArrayLibrary(
        "PyOpenCL", Optional.of(PeerPrograms.getPythonCommand("pyopencl_peer.py")), lengths);
  }

  public String getName() {
    return name;
  }

  /** Returns the median time, or NaN if the library is absent or lacks the workload. */
  public double getSeconds(int length, String workloadName) {
    return secondsByKey.getOrDefault(new Key(length, workloadName), Double.NaN);
  }
}
