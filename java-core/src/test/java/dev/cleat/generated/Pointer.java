package dev.cleat.generated;

import java.math.BigInteger;
import java.util.function.Function;

/** A pointer expression: its OpenCL C text, and its address in the host model. */
record Pointer(String text, String qualifiers, Function<WorkItem, Address> evaluator) {
  /** A byte offset from the start of an array, which may be outside of it. */
  record Address(KernelArray array, long byteOffset) {}

  /** Larger offsets could overflow 64-bit address arithmetic. */
  private static final int MAX_OFFSET_BIT_COUNT = 40;

  static Pointer ofArray(KernelArray array) {
    return new Pointer(array.toString(), array.qualifiers, _ -> new Address(array, 0));
  }

  Address evaluate(WorkItem workItem) {
    return evaluator.apply(workItem);
  }

  /**
   * Returns a pointer that is {@code index * byteStride} bytes after this one.
   *
   * @param pattern formats the texts of this pointer and of the index, and the qualifiers
   */
  Pointer addOffset(String pattern, Expression index, int byteStride) {
    return new Pointer(
        pattern.formatted(text, index.text(), qualifiers),
        qualifiers,
        workItem -> {
          Address base = evaluate(workItem);
          BigInteger offset = IntegerType.LONG.convert(index.evaluate(workItem));
          if (offset.bitLength() > MAX_OFFSET_BIT_COUNT) {
            throw new UnmodeledLaunchException("the pointer offset is " + offset);
          }
          return new Address(base.array, base.byteOffset + offset.longValue() * byteStride);
        });
  }
}
