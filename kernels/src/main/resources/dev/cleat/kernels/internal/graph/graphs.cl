// Graph kernels over a square adjacency matrix, whose work is proportional to the edges present.
#include "../bitmatrix/cache_lines.h"

// A row is divided into at most 32 segments, so that one uint can flag those with nonzero words.
#define MAX_SEGMENT_COUNT 32

INLINE ulong get_segment_words(ulong stride) {
  return LINE_WORDS * max(4UL, ceil_div(stride, MAX_SEGMENT_COUNT * LINE_WORDS));
}

// Writes, for each row, the number of nonzero words (x) and the mask of the segments that contain
// them (y). A task is one row.
kernel void count_nonzero_words(global const ulong* matrix, ulong stride, int node_count,
                                global uint2* counts) {
  ulong segment_words = get_segment_words(stride);
  FOR_EACH_TASK(row, node_count) {
    uint count = 0, segment_mask = 0;
    for (uint segment = 0; segment * segment_words < stride; segment++) {
      long8 lane_counts = 0;
      for (ulong x = segment * segment_words; x < min(stride, (segment + 1) * segment_words);
           x += LINE_WORDS) {
        lane_counts -= load_line(matrix + row * stride + x, stride - x) != 0;
      }
      long2 pair_counts =
          (lane_counts.lo + lane_counts.hi).lo + (lane_counts.lo + lane_counts.hi).hi;
      count += pair_counts.x + pair_counts.y;
      segment_mask |= (uint)(pair_counts.x + pair_counts.y != 0) << segment;
    }
    counts[row] = (uint2)(count, segment_mask);
  }
}

// Writes the nonzero words of each row and their indices within the row, from entry
// row_offsets[row] on. `counts` is the output of count_nonzero_words. A task is one row.
kernel void list_nonzero_words(global const ulong* matrix, ulong stride, int node_count,
                               global const uint2* counts, global const int* row_offsets,
                               global int* word_indices, global ulong* words) {
  ulong segment_words = get_segment_words(stride);
  FOR_EACH_TASK(row, node_count) {
    int entry = row_offsets[row], end_entry = row_offsets[row + 1];
    for (uint segment_mask = counts[row].y; segment_mask != 0; segment_mask &= segment_mask - 1) {
      ulong first_word = trailing_zeros(segment_mask) * segment_words;
      for (ulong x = first_word; x < min(stride, first_word + segment_words) && entry < end_entry;
           x++) {
        if (matrix[row * stride + x] != 0) {
          word_indices[entry] = x;
          words[entry++] = matrix[row * stride + x];
        }
      }
    }
  }
}

// Writes the closure row of the root of each strongly connected component, for the stages
// [first_stage, end_stage) of ClosureSchedule.java. The row is the union over the component's
// links: a link v >= 0 adds node v and its completed closure row, and a link ~v adds only node v.
//
// Columns are independent, so each work-group takes one strip of columns through all stages. A deep
// graph therefore needs no more launches than a shallow one.
kernel void compute_root_rows(global ulong* closure, ulong stride, global const int* stage_offsets,
                              int first_stage, int end_stage, global const int* component_order,
                              global const int* roots, global const int* link_offsets,
                              global const int* links) {
#if CPU_VARIANT
  ulong line_count = ceil_div(stride, LINE_WORDS);
  ulong first_word = LINE_WORDS * ITEM_RANGE_START(line_count);
  ulong end_word = min(stride, LINE_WORDS * ITEM_RANGE_END(line_count));
  for (int i = stage_offsets[first_stage]; i < stage_offsets[end_stage]; i++) {
    int component = component_order[i];
    global ulong* row = closure + roots[component] * stride;
    for (ulong x = first_word; x < end_word; x += LINE_WORDS) {
      store_line(0, row + x, end_word - x);
    }
    for (int link_index = link_offsets[component]; link_index < link_offsets[component + 1];
         link_index++) {
      int link = links[link_index], node = max(link, ~link);
      for (ulong x = first_word; x < end_word && link >= 0; x += LINE_WORDS) {
        ulong8 successor_line = load_line(closure + node * stride + x, end_word - x);
        store_line(load_line(row + x, end_word - x) | successor_line, row + x, end_word - x);
      }
      if (node / 64 >= first_word && node / 64 < end_word) {
        row[node / 64] |= 1UL << node % 64;
      }
    }
  }
#else
  ulong x = get_group_id(0) * STRIP_WORDS + get_local_id(0) % STRIP_WORDS;
  for (int stage = first_stage; stage < end_stage; stage++) {
    for (int i = stage_offsets[stage] + get_local_id(0) / STRIP_WORDS;
         i < stage_offsets[stage + 1] && x < stride; i += GROUP_SIZE / STRIP_WORDS) {
      int component = component_order[i], end_link = link_offsets[component + 1];
      ulong sum = 0;
      for (int link_index = link_offsets[component]; link_index < end_link; link_index++) {
        int link = links[link_index], node = max(link, ~link);
        sum |= (link >= 0 ? closure[node * stride + x] : 0) | (ulong)(node / 64 == x) << node % 64;
      }
      closure[roots[component] * stride + x] = sum;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
#endif
}

// Copies the row of each component's root to its other members. A task is COPY_WORDS words of a
// row.
kernel void copy_root_rows(global ulong* closure, ulong stride, int node_count,
                           global const int* root_of_node) {
  FOR_EACH_TASK_2D(row, task, node_count, ceil_div(stride, COPY_WORDS)) {
    ulong x = task * COPY_WORDS;
    ulong word_count = min((ulong)COPY_WORDS, stride - x);
    ulong root = root_of_node[row];
    if (root != row) {
      ulong8 root_line = load_line(closure + root * stride + x, word_count);
      store_line(root_line, closure + row * stride + x, word_count);
    }
  }
}

// Breadth-first search in a single work-group, which reads only the rows that it reaches. `queue`
// starts with `source_count` sources, and has capacity for `node_count` more entries. Each
// work-item owns a disjoint set of lines of `visited`, which must be zero on entry.
kernel void search_breadth_first(global const ulong* matrix, ulong stride, int node_count,
                                 global int* queue, int source_count, global ulong* visited) {
  local int queue_size;
  int head = 0, tail = source_count;
  if (get_local_id(0) == 0) {
    queue_size = source_count;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  while (head < tail && tail - source_count < node_count) {
    int round_end = min(tail, head + ROWS_PER_ROUND);
    for (ulong x = LINE_WORDS * get_local_id(0); x < stride; x += LINE_WORDS * get_local_size(0)) {
      ulong8 before = load_line(visited + x, stride - x), after = before;
      for (int i = head; i < round_end; i++) {
        after |= load_line(matrix + queue[i] * stride + x, stride - x);
      }
      if (any(after != before)) {
        ulong discovered[LINE_WORDS];
        vstore8(after ^ before, 0, discovered);
        store_line(after, visited + x, stride - x);
        for (int i = 0; i < LINE_WORDS; i++) {
          for (ulong remaining_bits = discovered[i]; remaining_bits != 0;
               remaining_bits &= remaining_bits - 1) {
            queue[atomic_inc(&queue_size)] = 64 * (x + i) + trailing_zeros(remaining_bits);
          }
        }
      }
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    head = round_end;
    tail = queue_size;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
