// Checks offsets before any kernel follows them, and lists the messages that are longer than
// max_length. A work-item checks many messages on a CPU, and a single one on a GPU.
#include "offsets.h"

// report[0] starts as zero. Its low half counts the long messages, and its high half flags an
// invalid offset. The index, start and end of up to `capacity` long messages follow.
kernel void check_offsets(global const void* offsets, int offset_type, ulong count,
                          ulong messages_per_work_item, ulong data_length, ulong max_length,
                          global ulong* report, uint capacity) {
  global uint* header = (global uint*)report;
  ulong first = get_global_id(0) * messages_per_work_item,
        end = min(first + messages_per_work_item, count);
  for (ulong i = first; i < end; i++) {
    ulong from = load_offset(offsets, offset_type, i),
          to = load_offset(offsets, offset_type, i + 1);
    if (from > to || to > data_length) {
      atomic_or(header + 1, 1u);
      return;
    }
    if (to - from > max_length) {
      uint entry = atomic_inc(header);
      if (entry < capacity) vstore3((ulong3)(i, from, to), entry, report + 1);
    }
  }
}
