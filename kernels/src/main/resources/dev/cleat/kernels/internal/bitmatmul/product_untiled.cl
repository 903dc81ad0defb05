// Product kernels without tiling or packing: they read the large operand in place.
#include "product.h"

// add_rows computes each row of c as the sum of the rows of b that the set bits in a's row select.
// It suits an `a` that is small, is sparse, or has few rows.
#if CPU_VARIANT
// A task is STRIP_WORDS words of a row of c, over one of `split_count` ranges of k (split-K). Its
// work is proportional to the number of set bits in a.
kernel void add_rows(INPUT_WINDOW(a), INPUT_WINDOW(b), OUTPUT_WINDOW(c), ulong m, ulong k, ulong n,
                     ulong width, int store_mode, ulong split_count) {
  ulong strip_count = ceil_div(width, STRIP_WORDS);
  ulong words_per_split = ceil_div(bits_words(k), split_count);
  FOR_EACH_TASK_2D(split, task, split_count, m * strip_count) {
    // Consecutive tasks use the same strip of b, which therefore stays in the core's cache.
    ulong x = task / m * STRIP_WORDS, row = task % m;
    uint word_count = min(sub_sat(bits_words(n), x), (ulong)STRIP_WORDS);
    ulong sums[STRIP_WORDS];
    for (uint i = 0; i < min(width - x, (ulong)STRIP_WORDS); i++) {
      sums[i] = 0;
    }
    for (ulong w = split * words_per_split; w < min((split + 1) * words_per_split, bits_words(k));
         w++) {
      ulong a_bits = a[a_offset + row * a_stride + w] & bits_mask(k, w);
      for (; a_bits != 0; a_bits &= a_bits - 1) {
        global const ulong* b_row = b + b_offset + (64 * w + trailing_zeros(a_bits)) * b_stride + x;
        for (uint i = 0; i < word_count; i++) {
          sums[i] = ADD(sums[i], b_row[i]);
        }
      }
    }
    for (uint i = 0; i < min(width - x, (ulong)STRIP_WORDS); i++) {
      store_sum(c + c_offset + row * c_stride + x + i, sums[i] & bits_mask(n, x + i), store_mode);
    }
  }
}
#else
// Two-level split-K: each word of c has `split_count` work-items, which interleave over k. A
// work-item takes BATCH_BITS bits of a at a time, so their loads of b are in flight together.
//
// Up to MAX_LOCAL_SPLITS work-items of a word are in one work-group and combine their sums in local
// memory, so that a small product is a single launch. Any further splits are in other work-groups,
// which combine with global atomics. See SplitKConfig.java.
kernel void add_rows(INPUT_WINDOW(a), INPUT_WINDOW(b), OUTPUT_WINDOW(c), ulong m, ulong k, ulong n,
                     ulong width, int store_mode, ulong split_count) {
  local ulong sums[GROUP_SIZE];
  uint local_id = get_local_id(0);
  uint local_split_count = min(split_count, (ulong)MAX_LOCAL_SPLITS);
  uint words_per_group = GROUP_SIZE / local_split_count;
  ulong groups_per_split = ceil_div(m * width, words_per_group);
  ulong global_split = get_group_id(0) / groups_per_split;
  ulong word = (get_group_id(0) - global_split * groups_per_split) * words_per_group +
               local_id % words_per_group;
  ulong row = word / width, x = word - row * width, mask = row < m ? bits_mask(n, x) : 0, sum = 0;
  FOR_EACH_IN_PART(batch, mask != 0 ? ceil_div(k, BATCH_BITS) : 0,
                   global_split * local_split_count + local_id / words_per_group, split_count) {
    ulong first_bit = batch * BATCH_BITS, b_words[BATCH_BITS];
    uint a_bits = (a[a_offset + row * a_stride + first_bit / 64] & bits_mask(k, first_bit / 64)) >>
                  first_bit % 64;
    global const ulong* column = b + b_offset + first_bit * b_stride + x;
    UNROLL for (int i = 0; i < BATCH_BITS; i++) {
      b_words[i] = a_bits >> i & 1 ? column[i * b_stride] : 0;
    }
    UNROLL for (int i = 0; i < BATCH_BITS; i++) sum = ADD(sum, b_words[i]);
  }
  sums[local_id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (local_id < words_per_group && row < m) {
    for (uint other_item = local_id + words_per_group; other_item < GROUP_SIZE;
         other_item += words_per_group) {
      sum = ADD(sum, sums[other_item]);
    }
    store_sum(c + c_offset + row * c_stride + x, sum & mask, store_mode);
  }
}
#endif

// For n <= 64: adds to c the dot products of the rows of a with the rows of `b_transposed`. A task
// is one row of a over one of `split_count` parts of k.
kernel void add_dot_products(INPUT_WINDOW(a), global const ulong* b_transposed, OUTPUT_WINDOW(c),
                             ulong m, ulong k, uint n, ulong split_count) {
  ulong word_count = bits_words(k), stride = bits_stride(k);
  FOR_EACH_TASK_2D(row, split, m, split_count) {
    global const ulong* a_row = a + a_offset + row * a_stride;
    ulong bits = 0;
    for (uint column = 0; column < n; column++) {
      ulong sum = 0;
      FOR_EACH_IN_PART(w, word_count, split, split_count) {
        sum = ADD(sum, a_row[w] & b_transposed[column * stride + w]);
      }
      bits |= (ulong)(IS_GF2 ? popcount(sum) % 2 : sum != 0) << column;
    }
    store_sum(c + c_offset + row * c_stride, bits,
              split_count > 1 ? ATOMIC_ACCUMULATE : ACCUMULATE);
  }
}

#if CPU_VARIANT
// Accumulates one word of LANE_COUNT rows of c at once, one row to a SIMD lane, without branching
// on the bits of a. It suits a CPU when a row of b is too narrow to fill a vector. A task is that
// word of those rows, over one of `split_count` ranges of k.
kernel void add_rows_in_lanes(INPUT_WINDOW(a), INPUT_WINDOW(b), OUTPUT_WINDOW(c), ulong m, ulong k,
                              ulong n, ulong width, int store_mode, ulong split_count) {
  ulong words_per_split = ceil_div(bits_words(k), split_count);
  FOR_EACH_TASK_2D(split, task, split_count, ceil_div(m, LANE_COUNT) * width) {
    ulong first_row = task / width * LANE_COUNT;
    ulong x = task % width;
    ulong mask = bits_mask(n, x);
    ulong words[LANE_COUNT];
    ulong16 sums = 0;
    for (ulong w = split * words_per_split;
         w < min((split + 1) * words_per_split, bits_words(k)) && mask != 0; w++) {
      UNROLL for (int i = 0; i < LANE_COUNT; i++) {
        words[i] = a[a_offset + min(first_row + i, m - 1) * a_stride + w];
      }
      ulong16 a_bits = vload16(0, words), bit = 1;
      for (ulong row = 64 * w; row < min(64 * w + 64, k); row++, bit += bit) {
        sums = (a_bits & bit) != 0 ? ADD(sums, b[b_offset + row * b_stride + x]) : sums;
      }
    }
    vstore16(sums & mask, 0, words);
    for (uint i = 0; i < min(m - first_row, (ulong)LANE_COUNT); i++) {
      store_sum(c + c_offset + (first_row + i) * c_stride + x, words[i], store_mode);
    }
  }
}
#endif
