// Support code for the checks that BoundsPass adds to a kernel.
//
// A check is one unsigned comparison. On a GPU, a work-item keeps its first fault in private
// variables, and writes it to the launch's record when it exits, so that no loop contains an atomic
// operation. On a CPU, that exit would be in the driver's loop over work-items. So a failed check
// calls an out-of-line function there (CLEAT_REPORTS_AT_CHECK), and a passed one costs one branch.
// SupportCode defines the CLEAT_ constants that this file uses, and prepends fault_record.h.

// The object into which a pointer points, with its size and the pointer's offset in bytes.
// rusticl leaves a copied struct in memory, which makes its builds several times slower. PoCL
// leaves a vector in a SIMD register, which slows each loop that advances a pointer.
#if defined(__SPIR__) || defined(__SPIRV__)
typedef ulong4 cleat_bounds;
#define CLEAT_OFFSET(bounds) ((bounds).s0)
#define CLEAT_SIZE(bounds) ((bounds).s1)
#define CLEAT_OBJECT(bounds) ((uint)(bounds).s2)
#else
typedef struct {
  ulong offset;
  ulong size;
  uint object;
  uint padding;
} cleat_bounds;
#define CLEAT_OFFSET(bounds) ((bounds).offset)
#define CLEAT_SIZE(bounds) ((bounds).size)
#define CLEAT_OBJECT(bounds) ((bounds).object)
#endif

// The location of an object, for pointers that have no bounds.
typedef struct {
  ulong address;
  ulong generic_address;
  ulong size;
  uint space;
} cleat_object;

// The state of one work-item.
typedef struct {
  uint fault_code;
  uint iterations_until_poll;
  ulong fault_index;
  ulong fault_size;
  volatile __global cleat_fault_record* record;
  cleat_bounds returned_bounds;
#if CLEAT_OBJECT_COUNT > 0
  cleat_object objects[CLEAT_OBJECT_COUNT];
#endif
} cleat_check_state;

CLEAT_CHECK_FUNCTION void cleat_start_checks(__private cleat_check_state* state,
                                             __global uint* records, ulong record_offset) {
  state->record = cleat_get_fault_record(records, record_offset);
  state->iterations_until_poll = CLEAT_POLL_INTERVAL;
  state->fault_code = 0;
  state->fault_index = 0;
  state->fault_size = 0;
#if CLEAT_OBJECT_COUNT > 0
#pragma unroll
  for (uint i = 0; i < CLEAT_OBJECT_COUNT; i++) {
    state->objects[i].address = state->objects[i].generic_address = state->objects[i].size = 0;
    state->objects[i].space = 0;
  }
#endif
}

CLEAT_CHECK_FUNCTION cleat_bounds cleat_make_bounds(ulong size, uint object) {
  cleat_bounds bounds = {0, size, object, 0};
  return bounds;
}

CLEAT_CHECK_FUNCTION cleat_bounds cleat_advance_bounds(cleat_bounds bounds, ulong byte_count) {
  CLEAT_OFFSET(bounds) += byte_count;
  return bounds;
}

// Notes a fault. Returns whether it is the work-item's first, and remains to be reported.
CLEAT_CHECK_FUNCTION bool cleat_note_fault(__private cleat_check_state* state, uint code,
                                           ulong index, ulong size) {
#if CLEAT_REPORTS_AT_CHECK
  state->fault_code = code;
  cleat_write_fault(state->record, code, index, size);
  return false;
#else
  if (state->fault_code != 0) return false;
  state->fault_code = code;
  state->fault_index = index;
  return true;
#endif
}

// Checks an index into a kernel argument. Its size is not kept for the exit, which saves registers.
CLEAT_CHECK_FUNCTION bool cleat_check_argument(__private cleat_check_state* state, uint code,
                                               ulong index, ulong length, ulong size) {
  if (__builtin_expect(index < length, 1)) return true;
  cleat_note_fault(state, code, index, size);
  return false;
}

// Checks that `index` is less than `limit`, and otherwise notes a fault in an object of `size`.
CLEAT_CHECK_FUNCTION bool cleat_check_limit(__private cleat_check_state* state, uint code,
                                            ulong index, ulong limit, ulong size) {
  if (__builtin_expect(index < limit, 1)) return true;
  if (cleat_note_fault(state, code, index, size)) state->fault_size = size;
  return false;
}

CLEAT_CHECK_FUNCTION bool cleat_check_index(__private cleat_check_state* state, uint code,
                                            ulong index, ulong length) {
  return cleat_check_limit(state, code, index, length, length);
}

// Returns the number of byte offsets at which `width` bytes fit into `size` bytes. Compilers turn
// the equivalent conditional expression into an intrinsic that Oclgrind lacks.
CLEAT_CHECK_FUNCTION ulong cleat_count_offsets(ulong size, ulong width) {
  return sub_sat(size + 1, width);
}

// Checks an access of `width` bytes.
CLEAT_CHECK_FUNCTION bool cleat_check_bounds(__private cleat_check_state* state, uint code,
                                             cleat_bounds bounds, ulong width) {
  ulong limit = cleat_count_offsets(CLEAT_SIZE(bounds), width);
  return cleat_check_limit(state, code | CLEAT_OBJECT(bounds) << CLEAT_OBJECT_SHIFT,
                           CLEAT_OFFSET(bounds), limit, CLEAT_SIZE(bounds));
}

// Returns the bytes that `count` > 0 elements span, or ULONG_MAX if that overflows.
CLEAT_CHECK_FUNCTION ulong cleat_compute_span(ulong count, ulong stride, ulong element_size) {
  ulong max_count = LONG_MAX / element_size / (stride == 0 ? 1 : stride);
  return count - 1 > max_count ? ULONG_MAX : ((count - 1) * stride + 1) * element_size;
}

CLEAT_CHECK_FUNCTION bool cleat_poll_interrupt(__private cleat_check_state* state) {
  return cleat_poll_record(state->record, &state->iterations_until_poll, state->fault_code);
}

// As cleat_poll_interrupt, but reads the flag in each call.
CLEAT_CHECK_FUNCTION bool cleat_read_interrupt(__private cleat_check_state* state) {
  state->iterations_until_poll = 1;
  return cleat_poll_interrupt(state);
}

CLEAT_CHECK_FUNCTION void cleat_report_fault(__private cleat_check_state* state) {
  cleat_write_fault(state->record, state->fault_code, state->fault_index, state->fault_size);
}

// A pointer that was loaded from memory or converted from an integer has no bounds. An access
// through it must lie inside one of the objects whose address the work-item has taken.
#if CLEAT_OBJECT_COUNT > 0

enum {
  CLEAT_SPACE_PRIVATE,
  CLEAT_SPACE_GLOBAL,
  CLEAT_SPACE_LOCAL,
  CLEAT_SPACE_CONSTANT,
  CLEAT_SPACE_GENERIC
};

#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)
#define CLEAT_SPACE_DEFAULT CLEAT_SPACE_GENERIC
#define CLEAT_GENERIC_ADDRESS(pointer) ((size_t)(const volatile void*)(pointer))
#else
#define CLEAT_SPACE_DEFAULT CLEAT_SPACE_PRIVATE
#define CLEAT_GENERIC_ADDRESS(pointer) 0
#endif

CLEAT_CHECK_FUNCTION void cleat_register_object(__private cleat_check_state* state, uint index,
                                                uint space, ulong address, ulong generic_address,
                                                ulong size) {
  __private cleat_object* object = &state->objects[index];
  object->address = address;
  object->generic_address = generic_address;
  object->size = size;
  object->space = space;
}

// Returns the bounds of `address` in a registered object.
CLEAT_CHECK_FUNCTION cleat_bounds cleat_get_object_bounds(__private cleat_check_state* state,
                                                          uint index, ulong address) {
  __private cleat_object* object = &state->objects[index];
  return cleat_advance_bounds(cleat_make_bounds(object->size, index), address - object->address);
}

// Returns `bounds` if they are known, and else those of an object that contains the access.
CLEAT_CHECK_FUNCTION cleat_bounds cleat_resolve_bounds(__private cleat_check_state* state,
                                                       cleat_bounds bounds, uint space,
                                                       ulong address, ulong width) {
  if (CLEAT_OBJECT(bounds) != CLEAT_UNKNOWN_OBJECT) return bounds;
  bool is_generic = space == CLEAT_SPACE_GENERIC;
#pragma unroll
  for (uint i = 0; i < CLEAT_OBJECT_COUNT; i++) {
    __private cleat_object* object = &state->objects[i];
    ulong offset = address - (is_generic ? object->generic_address : object->address);
    bool is_in_space = is_generic ? object->space != CLEAT_SPACE_CONSTANT : object->space == space;
    if (is_in_space && offset < cleat_count_offsets(object->size, width)) {
      bounds = cleat_advance_bounds(cleat_make_bounds(object->size, i), offset);
    }
  }
  return bounds;
}

#endif
