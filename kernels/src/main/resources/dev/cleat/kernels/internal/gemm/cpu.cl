// The product kernels for CPUs. Each work-group is one work-item, which uses explicit vectors.
#include "product.h"

// Without the hint, Intel's compiler vectorizes across work-items.
#define CPU_KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(uint16))) void

typedef JOIN(SUM, 8) Sum8;

#if IS_HALF
#define LOAD_8(pointer, index) vload_half8(0, (pointer) + (index))
#define STORE_8(pointer, index, sums) vstore_half8_rte(sums, 0, (pointer) + (index))
#else
#define LOAD_8(pointer, index) JOIN(JOIN(convert_, SUM), 8)(vload8(0, (pointer) + (index)))
#define STORE_8(pointer, index, sums) \
  vstore8(JOIN(JOIN(convert_, ELEMENT), 8)(sums), 0, (pointer) + (index))
#endif

// Stores `count` elements of c that are `stride` apart.
INLINE void store_sums(global void* c, long index, long stride, const Sum* sums, int count,
                       bool is_split) {
  int i = 0;
  NO_UNROLL for (; stride == 1 && i + 8 <= count; i += 8) {
    if (is_split) {
      vstore8(vload8(0, sums + i), 0, (global Sum*)c + index + i);
    } else {
      STORE_8((global ELEMENT*)c, index + i, vload8(0, sums + i));
    }
  }
  NO_UNROLL for (; i < count; i++) store_sum(c, index + i * stride, sums[i], is_split);
}

// Loops over this work-item's contiguous share of `count` indices.
#define FOR_EACH_IN_SHARE(i, count)                                                     \
  for (ulong share_ = ceil_div(count, get_num_groups(0)), i = get_group_id(0) * share_, \
             end_ = min(i + share_, (ulong)(count));                                    \
       i < end_; i++)

#include "direct_cpu.h"
#include "packed_cpu.h"

// Adds `split_count` consecutive arrays of `length` partial sums.
CPU_KERNEL add_partial_sums(global const Sum* restrict partial_sums,
                            global ELEMENT* restrict result, ulong length, ulong split_count) {
  FOR_EACH_IN_SHARE(index, length) {
    Sum sum = 0;
    for (ulong split = 0; split < split_count; split++) {
      sum += partial_sums[split * length + index];
    }
    STORE(result, index, sum);
  }
}
