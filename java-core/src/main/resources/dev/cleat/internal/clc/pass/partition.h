// Support code for a kernel that runs one partition of a range. PartitionPass emits the calls.
//
// `offset` and `size` describe the whole range. A work-item's linear ID counts from global ID 0,
// with dimension 0 varying fastest.

ulong cleat_linearize(ulong4 offset, ulong4 size, ulong x, ulong y, ulong z) {
  return (z * (offset.y + size.y) + y) * (offset.x + size.x) + x;
}

ulong cleat_get_linear_id(ulong4 offset, ulong4 size) {
  return cleat_linearize(offset, size, get_global_id(0), get_global_id(1), get_global_id(2));
}

// Returns the linear ID of the partition's first work-item.
ulong cleat_get_first_linear_id(ulong4 offset, ulong4 size) {
  return cleat_linearize(offset, size, get_global_offset(0), get_global_offset(1), get_global_offset(2));
}

size_t cleat_get_lane(ulong4 lanes, uint d) {
  return d == 0 ? lanes.x : d == 1 ? lanes.y : d == 2 ? lanes.z : lanes.w;
}

// Replacements for the work-item functions, which return the values of the whole range.

size_t cleat_whole_get_global_size(ulong4 offset, ulong4 size, uint d) {
  return cleat_get_lane(size, d);
}

size_t cleat_whole_get_global_offset(ulong4 offset, ulong4 size, uint d) {
  return cleat_get_lane(offset, d);
}

size_t cleat_whole_get_global_linear_id(ulong4 offset, ulong4 size) {
  return ((get_global_id(2) - offset.z) * size.y + get_global_id(1) - offset.y) * size.x +
         get_global_id(0) - offset.x;
}

size_t cleat_whole_get_num_groups(ulong4 offset, ulong4 size, uint d) {
  return cleat_get_lane(size, d) / get_local_size(d);
}

size_t cleat_whole_get_group_id(ulong4 offset, ulong4 size, uint d) {
  return get_group_id(d) + (get_global_offset(d) - cleat_get_lane(offset, d)) / get_local_size(d);
}
