package dev.cleat.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.IntStream;

/** A directed graph of the dependencies between classes, parsed from the output of jdeps. */
final class ClassGraph {
  /** The name of each node, by index. */
  final List<String> names = new ArrayList<>();

  private final Map<String, Integer> indexByName = new HashMap<>();
  private final List<List<Integer>> successors = new ArrayList<>();

  /** Parses the indented "source -> target module" lines of {@code jdeps -verbose:class}. */
  ClassGraph(String jdepsOutput) {
    jdepsOutput
        .lines()
        .filter(line -> line.startsWith(" "))
        .map(line -> line.strip().split(" +", -1))
        .filter(fields -> fields.length > 2 && fields[1].equals("->"))
        .forEach(fields -> successors.get(getOrAddNode(fields[0])).add(getOrAddNode(fields[2])));
  }

  /** Runs jdeps on a module of the running JDK. */
  static ClassGraph ofModule(String module) {
    ToolProvider jdeps =
        ToolProvider.findFirst("jdeps")
            .orElseThrow(() ->
                new IllegalStateException("jdeps was not found. The demo requires a full JDK."));
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    if (jdeps.run(out, out, "-verbose:class", "-filter:none", "--module", module) != 0) {
      throw new IllegalStateException("jdeps failed: " + text);
    }
    return new ClassGraph(text.toString());
  }

  /** Returns the edges as node indices: source, target, source, target and so on. */
  long[] toEdgePositions() {
    return IntStream.range(0, names.size())
        .flatMap(from -> successors.get(from).stream().flatMapToInt(to -> IntStream.of(from, to)))
        .asLongStream()
        .toArray();
  }

  /** Returns the nodes that lie on a cycle, by a breadth-first search from each node. */
  BitSet findNodesOnCycles() {
    BitSet onCycles = new BitSet();
    for (int start = 0; start < names.size(); start++) {
      BitSet visited = new BitSet();
      Deque<Integer> pending = new ArrayDeque<>(List.of(start));
      while (!pending.isEmpty() && !visited.get(start)) {
        for (int next : successors.get(pending.removeFirst())) {
          if (!visited.get(next)) {
            visited.set(next);
            pending.addLast(next);
          }
        }
      }
      onCycles.set(start, visited.get(start));
    }
    return onCycles;
  }

  private int getOrAddNode(String name) {
    return indexByName.computeIfAbsent(
        name,
        _ -> {
          names.add(name);
          successors.add(new ArrayList<>());
          return names.size() - 1;
        });
  }
}
