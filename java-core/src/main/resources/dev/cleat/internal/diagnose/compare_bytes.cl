// Sets *mismatch_flag to 1 if two byte ranges differ. Each work-item compares 16 bytes with one
// vector load from each range, and the work-item after the last full vector compares the remainder.
kernel void compare_bytes(global const uchar* a, ulong a_offset, global const uchar* b,
                          ulong b_offset, ulong byte_count, global int* mismatch_flag) {
  a += a_offset;
  b += b_offset;
  ulong i = get_global_id(0);
  int differs = 0;
  if (i < byte_count / 16) {
    differs = any(vload16(i, a) != vload16(i, b));
  } else if (i == byte_count / 16) {
    for (ulong index = 16 * i; index < byte_count; index++) {
      differs |= a[index] != b[index];
    }
  }
  if (differs) {
    *mismatch_flag = 1;
  }
}
