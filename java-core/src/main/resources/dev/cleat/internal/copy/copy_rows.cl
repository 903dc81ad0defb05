// Copies a rectangle between two row-major matrices with different row pitches.
//
// WORD is the unsigned integer type that one work-item copies. Offsets, pitches and the width count
// WORDs. Dimension 0 of the range is the width, rounded up to whole work-groups, and dimension 1 is
// the height.
kernel void copy_rows(global const WORD* source, ulong source_offset, ulong source_pitch,
                      global WORD* target, ulong target_offset, ulong target_pitch, ulong width) {
  ulong column = get_global_id(0), row = get_global_id(1);
  if (column < width)
    target[target_offset + row * target_pitch + column] =
        source[source_offset + row * source_pitch + column];
}
