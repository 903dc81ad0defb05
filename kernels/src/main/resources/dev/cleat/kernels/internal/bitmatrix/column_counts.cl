// Counts the set bits in each column, with SWAR counters: one 32-bit addition advances eight 4-bit
// counters, which are added to 8-bit counters before they can overflow.
//
// A task is a block of `band_rows` rows by `strip_words` words. The output is a sequence of slices,
// each with one partial count for every column, which the host sums.
#include "cache_lines.h"

// The largest values of a 4-bit and an 8-bit counter, and so the most rows that each can count.
#define MAX_NIBBLE_COUNT 15
#define MAX_BYTE_COUNT 255

#if CPU_VARIANT
typedef uint16 Counters;
#define LOAD(address, remaining_words) as_uint16(load_line(address, remaining_words))
#else
typedef uint Counters;
#define LOAD(address, remaining_words) ((global const uint*)(address))[get_local_id(0) % 2]
#endif

// Adds `row_count` rows (at most MAX_NIBBLE_COUNT), which are `word_step` words apart, to 8-bit
// counters. Byte j of bytes[i] counts bit 8j + i of a uint. The matrix has `remaining_words` words
// from `address` on.
INLINE void count_bits(Counters bytes[8], global const ulong* address, ulong word_step,
                       uint row_count, ulong remaining_words) {
  Counters nibbles[4] = {0};
  UNROLL for (uint y = 0; y < MAX_NIBBLE_COUNT; y++) {
    Counters words =
        y < row_count ? LOAD(address + y * word_step, remaining_words - y * word_step) : 0;
    UNROLL for (int i = 0; i < 4; i++) nibbles[i] += words >> i & 0x11111111u;
  }
  UNROLL for (int i = 0; i < 8; i++) bytes[i] += nibbles[i % 4] >> i / 4 * 4 & 0x0F0F0F0Fu;
}

#if CPU_VARIANT

// Each band of rows writes its own output slice. The rows that one count_bits call reads are far
// apart, so that each continues as one long sequential stream.
kernel SINGLE_ITEM_GROUP void count_columns(global const ulong* matrix, ulong rows, ulong columns,
                                            ulong band_rows, uint strip_words,
                                            global uint* counts) {
  ulong stride = bits_stride(columns);
  FOR_EACH_TASK_2D(slice, task, ceil_div(rows, band_rows),
                   ceil_div(bits_words(columns), strip_words)) {
    ulong x = task * strip_words, first_row = slice * band_rows;
    // An odd row_step maps the streams to different cache sets.
    uint height = min(rows - first_row, band_rows);
    uint row_step = ceil_div(height, MAX_NIBBLE_COUNT) | 1;
    uint width = min(columns - 64 * x, 64UL * strip_words), line_count = ceil_div(width, LINE_BITS);
    Counters bytes[MAX_STRIP_WORDS / LINE_WORDS][8];
    union {
      Counters all;
      uint lanes[16];
    } totals[MAX_STRIP_WORDS / LINE_WORDS][32];
    for (uint line = 0; line < line_count; line++) {
      UNROLL for (int i = 0; i < 32; i++) totals[line][i].all = bytes[line][i % 8] = 0;
    }
    for (uint first_step = 0; first_step < row_step;
         first_step += MAX_BYTE_COUNT / MAX_NIBBLE_COUNT) {
      for (uint row = first_step;
           row < min(row_step, first_step + MAX_BYTE_COUNT / MAX_NIBBLE_COUNT); row++) {
        uint row_count = (height - row + row_step - 1) / row_step;
        for (uint line = 0; line < line_count; line++) {
          // A line may extend into the next row, because counts beyond the last column are
          // discarded.
          ulong word_index = (first_row + row) * stride + x + line * LINE_WORDS;
          count_bits(bytes[line], matrix + word_index, row_step * stride, row_count,
                     rows * stride - word_index);
        }
      }
      for (uint line = 0; line < line_count; line++) {
        UNROLL for (int i = 0; i < 32; i++) {
          totals[line][i].all += bytes[line][i % 8] >> i / 8 * 8 & 0xFFu;
        }
        UNROLL for (int i = 0; i < 8; i++) bytes[line][i] = 0;
      }
    }
    for (uint i = 0; i < width; i++) {
      counts[slice * columns + 64 * x + i] = totals[i / LINE_BITS][i % 32].lanes[i / 32 % 16];
    }
  }
}

#else

// A work-item counts one uint of up to MAX_BYTE_COUNT rows. Its work-group then sums the 8-bit
// counters in local memory, which leaves one atomic addition for each column. Every SLICE_ROWS rows
// share one output slice, which must be zero on entry.
kernel void count_columns(global const ulong* matrix, ulong rows, ulong columns, ulong band_rows,
                          uint strip_words, global uint* counts) {
  local uint item_counts[GROUP_SIZE][8];
  uint local_id = get_local_id(0);
  uint items_per_row = 2 * strip_words;
  uint rows_per_pass = GROUP_SIZE / items_per_row;
  ulong stride = bits_stride(columns), strip_count = ceil_div(bits_words(columns), strip_words);
  ulong y = get_group_id(0) / strip_count, x = (get_group_id(0) - y * strip_count) * strip_words;
  ulong first_row = y * band_rows, word = x + local_id % items_per_row / 2;
  uint height = word < stride ? min(rows - first_row, band_rows) : 0, bytes[8] = {0};
  for (uint row = local_id / items_per_row; row < height; row += MAX_NIBBLE_COUNT * rows_per_pass) {
    ulong word_index = (first_row + row) * stride + word;
    count_bits(bytes, matrix + word_index, rows_per_pass * stride,
               (height - row + rows_per_pass - 1) / rows_per_pass, rows * stride - word_index);
  }
  UNROLL for (int i = 0; i < 8; i++) item_counts[local_id][i] = bytes[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = local_id; i < min(columns - 64 * x, 64UL * strip_words); i += GROUP_SIZE) {
    uint bit_count = 0;
    for (uint other_item = i / 32; other_item < GROUP_SIZE; other_item += items_per_row) {
      bit_count += item_counts[other_item][i % 8] >> (i & 24) & 0xFF;
    }
    atomic_add(counts + first_row / SLICE_ROWS * columns + 64 * x + i, bit_count);
  }
}

#endif
