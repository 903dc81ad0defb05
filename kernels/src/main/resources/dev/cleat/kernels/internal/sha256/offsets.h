// Loads offsets[i]. offset_type is 8 for long and ulong, 4 for uint, and -4 for int.
static inline ulong load_offset(global const void* offsets, int offset_type, ulong i) {
  if (offset_type == 8) return ((global const ulong*)offsets)[i];
  uint offset = ((global const uint*)offsets)[i];
  return offset_type < 0 ? (ulong)(long)(int)offset : (ulong)offset;
}

// Returns the length of a message, or 0 if it exceeds max_length and so is left to the host.
static inline ulong get_device_length(ulong max_length, ulong from, ulong to) {
  return to - from <= max_length ? to - from : 0;
}
