// A scan and a reduction across a work-group, for any associative operator OP. Both keep the order
// of the operands. `scratch` is a local array of GROUP_SCRATCH_LENGTH elements, whose halves are
// double buffers, so that each step needs one barrier. A barrier must precede its next use.
#ifndef CLEAT_GROUP_SCAN_H
#define CLEAT_GROUP_SCAN_H

#include "common.h"

#define GROUP_SCRATCH_LENGTH (2 * GROUP_SIZE)

// A Hillis-Steele scan. Replaces each work-item's `value` by its exclusive prefix, and sets
// `aggregate` to the reduction of the whole group in every work-item.
#define GROUP_EXCLUSIVE_SCAN(type, scratch, value, aggregate, identity, OP)   \
  {                                                                           \
    uint base_ = 0;                                                           \
    scratch[LOCAL_ID] = value;                                                \
    LOCAL_BARRIER();                                                          \
    UNROLL for (uint distance_ = 1; distance_ < GROUP_SIZE; distance_ *= 2) { \
      if (LOCAL_ID >= distance_) {                                            \
        type preceding_ = scratch[base_ + LOCAL_ID - distance_];              \
        value = OP(preceding_, value);                                        \
      }                                                                       \
      base_ ^= GROUP_SIZE;                                                    \
      scratch[base_ + LOCAL_ID] = value;                                      \
      LOCAL_BARRIER();                                                        \
    }                                                                         \
    aggregate = scratch[base_ + GROUP_SIZE - 1];                              \
    value = identity;                                                         \
    if (LOCAL_ID > 0) {                                                       \
      value = scratch[base_ + LOCAL_ID - 1];                                  \
    }                                                                         \
  }

// A tree reduction of every work-item's `value`. `aggregate` is valid in work-item 0 only. Each
// step halves the active work-items, so it moves far less through local memory than a scan.
#define GROUP_REDUCE(type, scratch, value, aggregate, OP)                                \
  {                                                                                      \
    uint base_ = 0;                                                                      \
    scratch[LOCAL_ID] = value;                                                           \
    aggregate = value;                                                                   \
    _Pragma("unroll 1") for (uint active_ = GROUP_SIZE / 2; active_ > 0; active_ /= 2) { \
      LOCAL_BARRIER();                                                                   \
      if (LOCAL_ID < active_) {                                                          \
        type even_ = scratch[base_ + 2 * LOCAL_ID];                                      \
        type odd_ = scratch[base_ + 2 * LOCAL_ID + 1];                                   \
        aggregate = OP(even_, odd_);                                                     \
        scratch[(base_ ^ GROUP_SIZE) + LOCAL_ID] = aggregate;                            \
      }                                                                                  \
      base_ ^= GROUP_SIZE;                                                               \
    }                                                                                    \
  }

#define PLUS(a, b) ((a) + (b))

#endif
