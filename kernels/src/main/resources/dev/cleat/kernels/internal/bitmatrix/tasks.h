// Loop macros that distribute tasks over the work-items of a launch by BitKernels.run. A task is
// one iteration of such a loop, and each kernel states what its task covers.
//
// With CPU_VARIANT, a few work-items each process one long contiguous range of tasks, which a CPU
// prefetches and vectorizes. Otherwise each work-item processes one task.
//
// In all bit matrix kernels, a word is a ulong, strides and offsets are in words, and `x` is the
// index of a word within a row unless a comment says otherwise.
#ifndef CLEAT_TASKS_H
#define CLEAT_TASKS_H

#include "dev/cleat/kernels/internal/device/tiling.h"
#include "dev/cleat/kernels/internal/device/trailing_zeros.h"
#include "dev/cleat/bits/bits.h"

// FOR_EACH_TASK loops over this work-item's share of `count` tasks.
//
// FOR_EACH_TASK_2D does the same for a `height` x `width` grid of tasks, in row-major order.
//
// FOR_EACH_IN_PART loops over part number `part` of `count` indices that are divided into
// `part_count` parts. A part is a contiguous range with CPU_VARIANT, and otherwise has the stride
// `part_count`.
#if CPU_VARIANT

INLINE ulong get_range_start(ulong count, ulong part, ulong part_count) {
  return min(count, part * ceil_div(count, part_count));
}

#define ITEM_RANGE_START(count) get_range_start(count, get_global_id(0), get_global_size(0))
#define ITEM_RANGE_END(count) get_range_start(count, get_global_id(0) + 1, get_global_size(0))

#define FOR_EACH_IN_PART(i, count, part, part_count)                 \
  for (ulong i = get_range_start(count, part, part_count),           \
             stop_ = get_range_start(count, (part) + 1, part_count); \
       i < stop_; i++)

#define FOR_EACH_TASK(i, count) FOR_EACH_IN_PART(i, count, get_global_id(0), get_global_size(0))

#define FOR_EACH_TASK_2D(y, x, height, width)                                                    \
  for (ulong width_ = (width), first_ = ITEM_RANGE_START((height) * width_),                     \
             last_ = ITEM_RANGE_END((height) * width_), y = first_ / width_;                     \
       y * width_ < last_; y++)                                                                  \
    for (ulong x = max(first_, y * width_) - y * width_, end_ = min(width_, last_ - y * width_); \
         x < end_; x++)

#else

#define FOR_EACH_IN_PART(i, count, part, part_count) \
  for (ulong i = (part); i < (count); i += (part_count))

#define FOR_EACH_TASK(i, count) \
  for (ulong i = get_global_id(0), once_ = i < (count); once_; once_ = 0)

#define FOR_EACH_TASK_2D(y, x, height, width)                                    \
  for (ulong y = get_global_id(0) / (width), x = get_global_id(0) - y * (width), \
             once_ = y < (height);                                               \
       once_; once_ = 0)

#endif
#endif
