// Checked integer arithmetic for pipeline functions. On an error, a function stores a code in
// *fault and returns an unspecified value. The host throws once the kernel has finished.
#ifndef CLEAT_EXACT_H
#define CLEAT_EXACT_H

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifndef INLINE
#define INLINE static inline __attribute__((always_inline))
#endif

// Fault codes. Faults.java maps each to an exception.
#define FAULT_DIVISION 1
#define FAULT_OVERFLOW 2
#define FAULT_RANGE 3
#define FAULT_INDEX 4

// Stores `code` if `condition` holds. An element keeps its first fault, which causes any later one.
INLINE void fault_if(bool condition, uint code, uint* fault) {
  *fault = condition && *fault == 0 ? code : *fault;
}

INLINE long add_exact(long a, long b, uint* fault) {
  long sum = (ulong)a + (ulong)b;
  fault_if(((a ^ sum) & (b ^ sum)) < 0, FAULT_OVERFLOW, fault);
  return sum;
}

INLINE long subtract_exact(long a, long b, uint* fault) {
  long difference = (ulong)a - (ulong)b;
  fault_if(((a ^ b) & (a ^ difference)) < 0, FAULT_OVERFLOW, fault);
  return difference;
}

INLINE long multiply_exact(long a, long b, uint* fault) {
  long product = (ulong)a * (ulong)b;
  fault_if(mul_hi(a, b) != product >> 63, FAULT_OVERFLOW, fault);
  return product;
}

#endif
