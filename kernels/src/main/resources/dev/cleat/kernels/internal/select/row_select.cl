// Kernels that order the elements within each row of a row-major matrix. See RowSelection.java.
//
// An element's rank is its key of total_order.h, inverted for a descending order, so the first
// element of the order always has the lowest rank. Of equal ranks, the lower index comes first.
#include "../fusion/total_order.h"

// `rank_mask` has all bits set for a descending order. A kernel has `count` tasks.
#define ROW_PARAMETERS                                                                   \
  global const void *values_base, ulong values_offset, ulong row_length, long rank_mask, \
      ulong count, ulong span_length
#define VALUES AT_BYTE_OFFSET(const bits_t, values_base, values_offset)
#define GET_RANK(bits) ((bits_t)(bits_to_key(bits) ^ (bits_t)rank_mask))

#define LOADS_IN_FLIGHT 8

KERNEL compute_ranks(ROW_PARAMETERS, global BITS_TYPE* restrict ranks) {
  FOR_EACH_IN_SPAN(i, span_length, count) ranks[i] = GET_RANK(VALUES[i]);
}

// An enumeration sort: each element counts those that precede it, with no data-dependent branch.
// Writes the indices of each row's first `selected_count` elements.
KERNEL select_by_counting(ROW_PARAMETERS, uint selected_count, global long* restrict indices) {
  FOR_EACH_IN_SPAN(i, span_length, count) {
    ulong row = i / row_length;
    global const bits_t* values = VALUES + row * row_length;
    uint column = i - row * row_length, position = 0;
    bits_t rank = GET_RANK(values[column]);
#if !CPU_VARIANT
    _Pragma("unroll 8")
#endif
    for (uint other = 0; other < (uint)row_length; other++) {
      bits_t other_rank = GET_RANK(values[other]);
      position += (other_rank < rank) | ((other_rank == rank) & (other < column));
    }
    if (position < selected_count) {
      indices[row * selected_count + position] = column;
    }
  }
}

// Writes the element with the lowest rank in each block of a row. `lane_count` work-items share a
// block, so that a GPU's loads are coalesced, and `count` is the number of blocks times that.
KERNEL find_block_leaders(ROW_PARAMETERS, uint block_length, uint lane_count,
                          global void* restrict leaders) {
  local bits_t lane_ranks[GROUP_SIZE];
  ulong blocks_per_row = (row_length + block_length - 1) / block_length;
  uint stride = CPU_VARIANT ? 1 : lane_count, lane = LOCAL_ID % stride;
  ulong end = get_span_end(span_length, count);
  for (ulong tile_start = get_span_start(span_length); tile_start < end; tile_start += GROUP_SIZE) {
    ulong block = (tile_start + LOCAL_ID) / stride, row = block / blocks_per_row;
    ulong start = (block - row * blocks_per_row) * block_length;
    uint length = tile_start + LOCAL_ID < end ? min((ulong)block_length, row_length - start) : 0;
    global const bits_t* values = VALUES + row * row_length + start;
    bits_t rank = MAX_KEY;
    uint i = lane;
#if !CPU_VARIANT
    for (; i + (LOADS_IN_FLIGHT - 1) * stride < length; i += LOADS_IN_FLIGHT * stride) {
      bits_t loaded[LOADS_IN_FLIGHT];
      UNROLL for (int k = 0; k < LOADS_IN_FLIGHT; k++) loaded[k] = values[i + k * stride];
      UNROLL for (int k = 0; k < LOADS_IN_FLIGHT; k++) rank = min(rank, GET_RANK(loaded[k]));
    }
#endif
    for (; i < length; i += stride) {
      bits_t next_rank = GET_RANK(values[i]);
      rank = next_rank < rank ? next_rank : rank;
    }
#if !CPU_VARIANT
    lane_ranks[LOCAL_ID] = rank;
    LOCAL_BARRIER();
    for (uint other = 1; lane == 0 && other < stride; other++) {
      rank = min(rank, lane_ranks[LOCAL_ID + other]);
    }
    LOCAL_BARRIER();
#endif
    if (lane == 0 && length > 0) {
      ((global bits_t*)leaders)[block] = key_to_bits(rank ^ (bits_t)rank_mask);
    }
  }
}

// Concatenates `block_count` blocks of each row. The last block of a row is padded with the value
// that comes last in the order.
KERNEL gather_blocks(ROW_PARAMETERS, uint block_length, ulong block_count,
                     global const long* restrict blocks, global void* restrict candidates) {
  bits_t padding =
      (IS_FLOATING & (rank_mask != 0)) ? SIGN_BIT | INFINITY_BITS : key_to_bits(~(bits_t)rank_mask);
  FOR_EACH_IN_SPAN(i, span_length, count) {
    ulong slot = i / block_length, column = blocks[slot] * block_length + (i - slot * block_length);
    ((global bits_t*)candidates)[i] =
        column < row_length ? VALUES[slot / block_count * row_length + column] : padding;
  }
}
