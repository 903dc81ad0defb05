// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel Random Numbers: As Easy as 1, 2, 3".
// It is a counter-based generator with no state: a counter and a key give four random words.
#ifndef CLEAT_PHILOX_H
#define CLEAT_PHILOX_H

#include "dev/cleat/internal/ir/codegen/philox_rounds.h"

static inline __attribute__((always_inline)) uint4 philox(uint4 counter, uint2 key) {
  uint a = counter.x, b = counter.y, c = counter.z, d = counter.w;
  CLEAT_PHILOX_ROUNDS(ulong, a, b, c, d, key)
  return (uint4)(a, b, c, d);
}

#endif
