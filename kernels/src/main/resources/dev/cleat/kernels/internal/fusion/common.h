// Definitions that all array kernels share. Each work-group processes one span, a contiguous range
// of the elements, in tiles. See SpanLayout.java. KernelSpec.java defines:
//   GROUP_SIZE        the work-items in a group
//   ITEMS_PER_THREAD  the elements of a tile that each work-item holds
//   CPU_VARIANT       a group is one work-item with a long span, which a CPU streams and vectorizes
#ifndef CLEAT_ARRAY_COMMON_H
#define CLEAT_ARRAY_COMMON_H

#include "dev/cleat/array/exact.h"

#define UNROLL _Pragma("unroll")
#define TILE_SIZE (GROUP_SIZE * ITEMS_PER_THREAD)

// Pastes two tokens after expanding them.
#define CONCAT_UNEXPANDED(a, b) a##b
#define CONCAT(a, b) CONCAT_UNEXPANDED(a, b)

#if CPU_VARIANT
#define LOCAL_ID 0u
#define LOCAL_BARRIER()
// Intel's runtime would otherwise give one work-item the private memory of a whole vector of them.
#define KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(uint16))) void
#else
#define LOCAL_ID ((uint)get_local_id(0))
#define LOCAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#endif

// Defaults for the options of span_loop.h.
#ifndef LOAD_WIDTH
#define LOAD_WIDTH 1
#endif
#ifndef GRID_STRIDE
#define GRID_STRIDE 0
#endif

// A pointer to the first element of a Buffer.Placement. For vector loads the address is a multiple
// of 16 already, and the mask only proves that to the compiler.
#if LOAD_WIDTH > 1
#define AT_BYTE_OFFSET(type, base, offset) \
  ((global type*)(((size_t)(base) + (offset)) & -(size_t)16))
#else
#define AT_BYTE_OFFSET(type, base, offset) ((global type*)((global const char*)(base) + (offset)))
#endif

INLINE ulong get_span_start(ulong span_length) { return get_group_id(0) * span_length; }

INLINE ulong get_span_end(ulong span_length, ulong length) {
  return min(length, get_span_start(span_length) + span_length);
}

// A loop in which a group's work-items share the indices of its span.
#define FOR_EACH_IN_SPAN(i, span_length, length)                   \
  for (ulong i = get_span_start(span_length) + LOCAL_ID,           \
             span_end_ = get_span_end(span_length, length);        \
       i < span_end_; i += GROUP_SIZE)

// One flag for each fault code, and the value that sets a flag. See Faults.launchAndGetFault.
#define FAULT_PARAMETERS global long *fault_flags, long nonce

// An unknown code, which a user's function may set, is reported as FAULT_RANGE.
INLINE void report_fault(FAULT_PARAMETERS, uint fault) {
  if (fault != 0) {
    fault_flags[(fault > FAULT_INDEX ? FAULT_RANGE : fault) - 1] = nonce;
  }
}

#endif
