// Partitions a grid into blocks and reduces each block to one accumulator_t. The including file
// defines that type and the functions below. Column ranges [from, to) and row ranges [top, bottom)
// are half-open.
//
//   get_identity()                                the accumulator of no cells
//   merge_accumulators(a, b)                      the accumulator of the cells of both
//   count_loads(from, to)                         the number of loads that cover those columns
//   reduce_load(grid, row, from, to, load_index)  the accumulator of one of those loads
//   reduce_strip(grid, top, bottom, from, to)     the accumulator of several rows; CPU only
//
// GPU: a work-group reduces one block. Adjacent work-items make adjacent loads, which coalesce, and
// then combine their accumulators with a tree reduction in local memory.
//
// CPU: a work-group is one work-item, which reduces blocks_per_group horizontally adjacent blocks
// in strips of STRIP_HEIGHT rows. That is few enough rows for the hardware prefetcher to track, and
// enough to amortize the horizontal reduction of the vector accumulators at the end of a strip.
#define STRIP_HEIGHT 8

kernel __attribute__((reqd_work_group_size(LOCAL_SIZE, 1, 1)))
#if IS_CPU
// Stops Intel's runtime from vectorizing across work-items, since a work-group has only one.
__attribute__((vec_type_hint(uint16)))
#endif
void reduce_blocks(global const uchar* input, ulong byte_offset, ulong row_stride,
                   ulong column_stride, ulong width, ulong height, ulong block_width,
                   ulong block_height, uint blocks_per_row, uint blocks_per_group,
                   global void* output) {
  const grid_t grid = {input + byte_offset, row_stride, column_stride};
  uint groups_per_row = (blocks_per_row + blocks_per_group - 1) / blocks_per_group;
  uint block_row = get_group_id(0) / groups_per_row;
  uint first_block = get_group_id(0) % groups_per_row * blocks_per_group;
  ulong top = block_row * block_height;
  ulong bottom = min(height, top + block_height);
  global accumulator_t* results = (global accumulator_t*)output + block_row * blocks_per_row;
#if IS_CPU
  for (ulong row = top; row < bottom; row += STRIP_HEIGHT) {
    for (uint block = first_block; block < min(blocks_per_row, first_block + blocks_per_group);
         block++) {
      ulong from = block * block_width;
      accumulator_t strip = reduce_strip(grid, row, min(bottom, row + STRIP_HEIGHT), from,
                                         min(width, from + block_width));
      results[block] = row == top ? strip : merge_accumulators(results[block], strip);
    }
  }
#else
  local accumulator_t partials[LOCAL_SIZE];
  uint local_id = get_local_id(0);
  ulong from = first_block * block_width;
  ulong to = min(width, from + block_width);
  // Each iteration advances by LOCAL_SIZE loads in row-major order, without a division.
  ulong loads_per_row = count_loads(from, to);
  ulong row_step = LOCAL_SIZE / loads_per_row;
  ulong load_step = LOCAL_SIZE % loads_per_row;
  accumulator_t accumulator = get_identity();
  for (ulong row = top + local_id / loads_per_row, load_index = local_id % loads_per_row;
       row < bottom;) {
    accumulator = merge_accumulators(accumulator, reduce_load(grid, row, from, to, load_index));
    load_index += load_step;
    row += row_step + (load_index >= loads_per_row);
    load_index -= load_index >= loads_per_row ? loads_per_row : 0;
  }
  partials[local_id] = accumulator;
  for (uint distance = LOCAL_SIZE / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (local_id < distance) {
      partials[local_id] = merge_accumulators(partials[local_id], partials[local_id + distance]);
    }
  }
  if (local_id == 0) {
    results[first_block] = partials[0];
  }
#endif
}
