// Writes the record through which a launch reports its faults, and reads its interrupt flag.
// FaultRecord defines the CLEAT_ constants that this file uses.

#if __OPENCL_C_VERSION__ >= 120
#define CLEAT_CHECK_FUNCTION static __attribute__((always_inline))
#else
#define CLEAT_CHECK_FUNCTION __attribute__((always_inline))
#endif

// FaultRecord decodes these two structs.
typedef struct {
  uint code;
  uint dimension_count;
  ulong index;
  ulong size;
  ulong work_item[3];
} cleat_fault_entry;

typedef struct {
  uint fault_count;
  uint is_interrupted;
  uint best_priority;
  uint padding;
  cleat_fault_entry entries[CLEAT_MAX_FAULT_COUNT];
} cleat_fault_record;

CLEAT_CHECK_FUNCTION volatile __global cleat_fault_record* cleat_get_fault_record(
    __global uint* records, ulong byte_offset) {
  return (__global cleat_fault_record*)(records + byte_offset / sizeof(uint));
}

// Returns whether a loop may continue. After it has returned false once, it always does.
// `iterations_until_poll` starts at CLEAT_POLL_INTERVAL, and `fault_code` is 0 unless the work-item
// has a fault.
CLEAT_CHECK_FUNCTION bool cleat_poll_record(volatile __global cleat_fault_record* record,
                                            __private uint* iterations_until_poll,
                                            uint fault_code) {
  if (__builtin_expect(--*iterations_until_poll != 0, 1)) return true;
  bool may_continue = fault_code == 0 && record->is_interrupted == 0;
  *iterations_until_poll = may_continue ? CLEAT_POLL_INTERVAL : 1;
  return may_continue;
}

// Code that reports a fault where a check fails defines CLEAT_REPORTS_AT_CHECK as 1.
#if CLEAT_REPORTS_AT_CHECK
#define CLEAT_REPORT_FUNCTION __attribute__((noinline, cold))
#else
#define CLEAT_REPORT_FUNCTION CLEAT_CHECK_FUNCTION
#endif

// Adds an entry to the record, unless that has one of the same or a lower work-item. It calls no
// work-item function, since PoCL would then inline it.
CLEAT_REPORT_FUNCTION void cleat_add_fault_entry(volatile __global cleat_fault_record* record,
                                                 uint code, ulong index, ulong size, ulong x,
                                                 ulong y, ulong z, ulong linear_id,
                                                 uint dimension_count) {
  uint priority = linear_id < UINT_MAX ? UINT_MAX - (uint)linear_id : 1;
  if (priority <= record->best_priority) return;
  if (priority <= atomic_max(&record->best_priority, priority)) return;
  uint entry_index = atomic_inc(&record->fault_count);
  if (entry_index >= CLEAT_MAX_FAULT_COUNT) return;
  volatile __global cleat_fault_entry* entry = &record->entries[entry_index];
  entry->code = code;
  entry->dimension_count = dimension_count;
  entry->index = index;
  entry->size = size;
  entry->work_item[0] = x;
  entry->work_item[1] = y;
  entry->work_item[2] = z;
}

// Adds the calling work-item's fault to the record.
CLEAT_CHECK_FUNCTION void cleat_write_fault(volatile __global cleat_fault_record* record, uint code,
                                            ulong index, ulong size) {
  ulong x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  ulong row = (z - get_global_offset(2)) * get_global_size(1) + (y - get_global_offset(1));
  ulong linear_id = row * get_global_size(0) + (x - get_global_offset(0));
  cleat_add_fault_entry(record, code, index, size, x, y, z, linear_id, get_work_dim());
}
