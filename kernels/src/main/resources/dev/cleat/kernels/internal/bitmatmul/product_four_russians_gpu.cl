// The product for any GPU, by the Method of Four Russians. tiled.h describes the two kernels.
//
// A work-group accumulates a tile of 1536 x 256 bits of c in registers. For each 32 rows of b it
// builds four lookup tables in local memory, each with the sums of all 256 subsets of eight rows. A
// byte of a then indexes the sum to add, so one 16-byte read performs 1,024 multiply-adds.
//
// Local memory bandwidth is the bottleneck. The tile has the greatest height at which two
// work-groups fit on a compute unit, so building the tables takes only a sixth of the bandwidth of
// the lookups. Each table occupies its own quarter of the banks, and adjacent work-items visit the
// tables in different orders, so the lookups have no bank conflicts.
#include "tiled.h"

#define TABLE_COUNT 4
#define ENTRY_COUNT 256
// The tables are interleaved: the entries of all four for one index are this many adjacent uint4.
#define VECTORS_PER_ENTRY (2 * TABLE_COUNT)
#define LOG2_ENTRY_BYTES 7
// One uint4 load of packed a holds one step of four rows.
#define ROWS_PER_LOAD 4
#define MAX_LOAD_COUNT (TILE_ROWS / ROW_ALIGNMENT)
// The band height for swizzle_tile, in tiles.
#define SWIZZLE_HEIGHT 4

// Packs each step of b as [row within the table][table][word], and a as uints in column-major
// order. A task is one word.
kernel void pack(PACK_PARAMETERS) {
  FOR_EACH_TASK(task, PACKED_B_WORDS + PACKED_A_WORDS) {
    uint i = task;
    if (i < PACKED_B_WORDS) {
      uint block = i / (STEP_BITS * TILE_WORDS), line = i / TILE_WORDS % STEP_BITS;
      uint step = block / PANEL_COUNT, panel = block % PANEL_COUNT;
      uint row = step * STEP_BITS + line % TABLE_COUNT * 8 + line / TABLE_COUNT;
      uint x = panel * TILE_WORDS + i % TILE_WORDS;
      packed[(panel * STEP_COUNT + step) * STEP_BITS * TILE_WORDS + i % (STEP_BITS * TILE_WORDS)] =
          row < k && x < bits_words(n) ? b[b_offset + row * b_stride + x] & bits_mask(n, x) : 0;
    } else {
      i -= PACKED_B_WORDS;
      uint step = i / 4 % STEP_COUNT, row = (i / 4 / STEP_COUNT * 4 + i % 4) * 2;
      global const uint* source = (global const uint*)(a + a_offset + row * a_stride) + step;
      packed[PACKED_B_WORDS + (step * (ulong)PACKED_ROWS + row) / 2] =
          upsample(row + 1 < m ? source[2 * a_stride] : 0, row < m ? source[0] : 0);
    }
  }
}

// Builds the four tables for one step. A work-item writes one uint4 of each of eight entries, whose
// indices differ in their lowest three bits.
INLINE void build_tables(local uint4* tables, global const uint4* rows, uint local_id) {
  uint high = local_id / VECTORS_PER_ENTRY;
  uint4 sums[8];
  sums[0] = 0;
  UNROLL for (int bit = 0; bit < 5; bit++) {
    sums[0] = ADD(sums[0], rows[(3 + bit) * VECTORS_PER_ENTRY] & (uint4)(0 - (high >> bit & 1)));
  }
  uint4 low[3] = {rows[0], rows[VECTORS_PER_ENTRY], rows[2 * VECTORS_PER_ENTRY]};
  UNROLL for (int i = 1; i < 8; i++) {
    sums[i] = ADD(sums[i & (i - 1)], low[i & 1 ? 0 : i & 2 ? 1 : 2]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < 8; i++) {
    tables[(8 * high + i) * VECTORS_PER_ENTRY + local_id % VECTORS_PER_ENTRY] = sums[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

kernel __attribute__((reqd_work_group_size(TILE_GROUP_SIZE, 1, 1))) void multiply(
    MULTIPLY_PARAMETERS) {
  local uint4 tables[ENTRY_COUNT * VECTORS_PER_ENTRY];
  uint local_id = get_local_id(0), row_half = local_id % 2, row_group = local_id / 2;
  TileTask task = get_tile_task(get_group_id(0), m, k, n, split_count, SWIZZLE_HEIGHT);
  uint load_count = min((PACKED_ROWS - task.first_row) / ROW_ALIGNMENT, (uint)MAX_LOAD_COUNT);
  global const uint4* b = (global const uint4*)packed + local_id % VECTORS_PER_ENTRY +
                          (task.panel * STEP_COUNT + task.first_step) * 8 * VECTORS_PER_ENTRY;
  global const uint4* a = (global const uint4*)(packed + PACKED_B_WORDS) + row_group +
                          (task.first_step * PACKED_ROWS + task.first_row) / ROWS_PER_LOAD;
  uint4 sums[MAX_LOAD_COUNT * ROWS_PER_LOAD];
  UNROLL for (int i = 0; i < MAX_LOAD_COUNT * ROWS_PER_LOAD; i++) sums[i] = 0;

  for (uint step = task.first_step; step < task.end_step; step++) {
    uint4 prefetched = *a;
    build_tables(tables, b, local_id);
    UNROLL for (uint load = 0; load < MAX_LOAD_COUNT; load++) {
      if (load < load_count) {
        uint words[ROWS_PER_LOAD] = {prefetched.x, prefetched.y, prefetched.z, prefetched.w};
        if (load + 1 < load_count) {
          prefetched = a[(load + 1) * (ROW_ALIGNMENT / ROWS_PER_LOAD)];
        }
        UNROLL for (int i = 0; i < ROWS_PER_LOAD; i++) {
          uint4* sum = &sums[load * ROWS_PER_LOAD + i];
          UNROLL for (uint lookup = 0; lookup < TABLE_COUNT; lookup++) {
            // The rotation and mask turn the table's byte of a into the byte offset of its entry.
            uint vector = (local_id + 2 * lookup) % VECTORS_PER_ENTRY;
            uint entry =
                rotate(words[i], 32 + LOG2_ENTRY_BYTES - vector / 2 * 8) & 0xFF << LOG2_ENTRY_BYTES;
            *sum = ADD(*sum, *(local uint4*)((local uchar*)tables + (entry | vector * 16)));
          }
        }
      }
    }
    a += PACKED_ROWS / ROWS_PER_LOAD;
    b += 8 * VECTORS_PER_ENTRY;
  }

  // The sums are staged in local memory, so that one short loop can store whole rows.
  UNROLL for (uint load = 0; load < MAX_LOAD_COUNT; load++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < ROWS_PER_LOAD; i++) {
      tables[(row_group * ROWS_PER_LOAD + i) * 2 + row_half] = sums[load * ROWS_PER_LOAD + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint first_row = task.first_row + load * ROW_ALIGNMENT;
    uint rows = min(sub_sat(m, first_row), (uint)ROW_ALIGNMENT);
    for (uint word = local_id; word < rows * TILE_WORDS; word += TILE_GROUP_SIZE) {
      store_in_row(c + c_offset + (first_row + word / TILE_WORDS) * c_stride,
                   task.panel * TILE_WORDS + word % TILE_WORDS, ((local ulong*)tables)[word], n,
                   width, store_mode);
    }
  }
}
