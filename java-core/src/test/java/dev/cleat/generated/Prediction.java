package dev.cleat.generated;

import dev.cleat.generated.Pointer.Address;
import dev.cleat.generated.WorkItem.Fault;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The outcome of a launch in the host model.
 *
 * @param workItems the final states by global ID, in ascending order
 * @param sharedValues the elements of global memory that were written
 */
record Prediction(Map<Long, WorkItem> workItems, Map<Address, Integer> sharedValues) {
  List<Fault> listFaults() {
    return workItems.values().stream().flatMap(workItem -> workItem.faults.stream()).toList();
  }

  /** Returns the least positive length of {@code array} for which no access passes its end. */
  long getRequiredLength(KernelArray array) {
    return workItems.values().stream()
        .mapToLong(workItem -> workItem.requiredLengths.getOrDefault(array, 1L))
        .reduce(1, Math::max);
  }

  int[] getValues(KernelArray array, int length) {
    return IntStream.range(0, length)
        .map(i ->
            sharedValues.getOrDefault(
                new Address(array, (long) i * Integer.BYTES), array.getInitialValue(i)))
        .toArray();
  }

  int[] getHashes() {
    return workItems.values().stream()
        .mapToInt(workItem -> StatementGenerator.HASH.evaluate(workItem).intValue())
        .toArray();
  }

  /**
   * Returns the messages that may report the launch: those for the first faults of any work-item.
   * The accesses of one statement have no defined order, so each of them may be the first.
   */
  List<String> listValidMessages(Map<KernelArray, Integer> lengths) {
    return workItems.entrySet().stream()
        .flatMap(entry ->
            entry.getValue().listFirstFaults().stream()
                .map(fault ->
                    "generated (%s:%d): work-item %d accesses %s[%d], but %4$s has length %6$d."
                        .formatted(
                            GeneratedKernel.FILE_NAME,
                            fault.line(),
                            entry.getKey(),
                            fault.array(),
                            fault.index(),
                            lengths.get(fault.array()))))
        .toList();
  }
}
