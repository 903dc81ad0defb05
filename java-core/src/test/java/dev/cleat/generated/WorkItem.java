package dev.cleat.generated;

import dev.cleat.generated.Pointer.Address;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The state of one work-item in the host model. A faulting read gives 0, and a write is dropped.
 */
final class WorkItem {
  /** An access whose first element outside {@code array} is at {@code index}. */
  record Fault(int statementNumber, int line, KernelArray array, long index) {}

  private static final int MAX_ITERATION_COUNT = 100;

  /** The values of variables, scalar parameters and calls such as get_global_id(0), by text. */
  final Map<String, BigInteger> integers = new HashMap<>();

  final Map<String, Address> pointers = new HashMap<>();
  final List<Fault> faults = new ArrayList<>();

  /** For each array, the least length for which no access has passed its end. */
  final Map<KernelArray, Long> requiredLengths = new EnumMap<>(KernelArray.class);

  private final Map<KernelArray, Integer> lengths;
  private final Map<Address, Integer> sharedValues;
  private final Map<Address, Integer> privateValues = new HashMap<>();
  private int line;
  private int statementCount;
  private int iterationCount;

  /** {@code sharedValues} holds the elements that any work-item of the launch has written. */
  WorkItem(Map<KernelArray, Integer> lengths, Map<Address, Integer> sharedValues) {
    this.lengths = lengths;
    this.sharedValues = sharedValues;
  }

  /** Returns the sum of the ints in the accessed bytes, or else a part of one int. */
  long load(Address address, AccessForm form) {
    if (!checkAccess(address, form)) {
      return 0;
    }
    long firstIndex = address.byteOffset() / Integer.BYTES;
    long sum = 0;
    for (int i = 0; i < Math.ceilDiv(form.byteCount(), Integer.BYTES); i++) {
      Address element = new Address(address.array(), (firstIndex + i) * Integer.BYTES);
      sum +=
          getValues(element).getOrDefault(element, address.array().getInitialValue(firstIndex + i));
    }
    return sum >> (address.byteOffset() % Integer.BYTES * Byte.SIZE);
  }

  /** Sets all ints in the accessed bytes to 1. */
  void store(Address address, AccessForm form) {
    if (checkAccess(address, form)) {
      for (int offset = 0; offset < form.byteCount(); offset += Integer.BYTES) {
        getValues(address).put(new Address(address.array(), address.byteOffset() + offset), 1);
      }
    }
  }

  /** Adds 1 to an int that was initially 0. */
  void increment(Address address, AccessForm form) {
    if (checkAccess(address, form)) {
      getValues(address).merge(address, 1, Integer::sum);
    }
  }

  /** Returns the faults of the first statement that had any. */
  List<Fault> listFirstFaults() {
    return faults.stream()
        .takeWhile(fault -> fault.statementNumber == faults.getFirst().statementNumber)
        .toList();
  }

  void startStatement(int sourceLine) {
    line = sourceLine;
    statementCount++;
  }

  void countIteration() {
    if (++iterationCount > MAX_ITERATION_COUNT) {
      throw new UnmodeledLaunchException("the loops exceed " + MAX_ITERATION_COUNT + " iterations");
    }
  }

  private Map<Address, Integer> getValues(Address address) {
    return address.array() == KernelArray.STACK ? privateValues : sharedValues;
  }

  private boolean checkAccess(Address address, AccessForm form) {
    long index = Math.floorDiv(address.byteOffset(), Integer.BYTES);
    long endIndex = Math.ceilDiv(address.byteOffset() + form.byteCount(), Integer.BYTES);
    int length = lengths.get(address.array());
    requiredLengths.merge(address.array(), endIndex, Math::max);
    if (index >= 0 && endIndex <= length) {
      return true;
    }
    int faultLine = form.helperLine() == 0 ? line : form.helperLine();
    faults.add(
        new Fault(
            statementCount,
            faultLine,
            address.array(),
            index < 0 ? index : Math.max(index, length)));
    return false;
  }
}
