// The pipeline that the tensor core kernels share. HopperMultiplier.java launches them.
//
// A vector is a row of a or a column of b, a panel is PANEL_VECTORS of them, and a step is
// STEP_DEPTH of k. `pack` copies each step of each panel into one block of PANEL_BYTES, in the
// layout that the tensor cores read, and pads it with zeros. Each task has the panels of a followed
// by those of b. So `multiply` needs neither strides nor bounds checks until it stores.
//
// `multiply` is persistent: one work-group stays on each multiprocessor, and computes a sequence of
// tiles, each from one panel of a and B_PANELS_PER_TILE panels of b. One work-item of the last warp
// fills a ring buffer with bulk copies, also across tiles, and eight warps consume it.
#include "product.h"

#define CONSUMER_WARP_COUNT 8
#define STAGE_BYTES ((1 + B_PANELS_PER_TILE) * PANEL_BYTES)
#define STAGE_COUNT (224 * 1024 / STAGE_BYTES)
#include "dev/cleat/kernels/internal/device/hopper.h"

#define PRODUCER_ID (CONSUMER_WARP_COUNT * WARP_SIZE)
// The band height for swizzle_tile, in tiles.
#define SWIZZLE_HEIGHT 16
#define COLUMNS_PER_TILE (B_PANELS_PER_TILE * PANEL_VECTORS)

#define A_PANEL_COUNT ((uint)ceil_div(ROW_COUNT, PANEL_VECTORS))
#define COLUMN_TILE_COUNT ((uint)ceil_div(COLUMN_COUNT, COLUMNS_PER_TILE))
#define PANELS_PER_TASK (A_PANEL_COUNT + COLUMN_TILE_COUNT * B_PANELS_PER_TILE)
#define TILES_PER_TASK (A_PANEL_COUNT * COLUMN_TILE_COUNT)
#define STEPS_PER_PANEL ((uint)ceil_div(split_depth, STEP_DEPTH))
#define BLOCK_OFFSET(panel, step) (((ulong)(panel) * STEPS_PER_PANEL + (step)) * PANEL_BYTES)

#define PANEL_PARAMETERS PRODUCT_PARAMETERS, ulong first_task, uint task_count
#define PANEL_ARGUMENTS PRODUCT_ARGUMENTS, first_task, task_count

// The source of the block that one work-group of `pack` writes. The counts are what remains of the
// matrix from the block's start, and may be negative.
typedef struct {
  global const ELEMENT* start;
  long vector_stride, depth_stride;
  int vector_count, depth;
  uint panel, step;
  bool is_b, is_depth_major;
} Block;

// Consecutive work-groups follow the operand's smaller stride.
INLINE Block get_block(PANEL_PARAMETERS) {
  uint task_index = (uint)get_group_id(0) / (PANELS_PER_TASK * STEPS_PER_PANEL);
  uint index = (uint)get_group_id(0) % (PANELS_PER_TASK * STEPS_PER_PANEL);
  Task task = GET_TASK(first_task + task_index);
  Block block;
  block.is_b = index >= A_PANEL_COUNT * STEPS_PER_PANEL;
  block.vector_stride = block.is_b ? COLUMN_STRIDE(b) : ROW_STRIDE(a);
  block.depth_stride = block.is_b ? ROW_STRIDE(b) : COLUMN_STRIDE(a);
  block.is_depth_major = abs(block.depth_stride) < abs(block.vector_stride);
  uint first_panel = block.is_b ? A_PANEL_COUNT : 0;
  uint panel_count = block.is_b ? PANELS_PER_TASK - A_PANEL_COUNT : A_PANEL_COUNT;
  index -= first_panel * STEPS_PER_PANEL;
  uint panel = block.is_depth_major ? index / STEPS_PER_PANEL : index % panel_count;
  block.step = block.is_depth_major ? index % STEPS_PER_PANEL : index / panel_count;
  block.panel = task_index * PANELS_PER_TASK + first_panel + panel;
  block.start = (block.is_b ? b + task.b_offset : a + task.a_offset) +
                panel * PANEL_VECTORS * block.vector_stride +
                block.step * STEP_DEPTH * block.depth_stride;
  block.vector_count = (int)(block.is_b ? COLUMN_COUNT : ROW_COUNT) - panel * PANEL_VECTORS;
  block.depth = task.depth - block.step * STEP_DEPTH;
  return block;
}

// A tile of c, with its first panels. `row_major_index` numbers it as tiled_gpu.h does.
typedef struct {
  long a_offset, b_offset, c_offset;
  int row_count, column_count, depth;
  uint a_panel, b_panel, step_count, row_major_index;
} Tile;

INLINE Tile get_tile(PANEL_PARAMETERS, uint index) {
  uint task_index = index / TILES_PER_TASK;
  uint2 position =
      swizzle_tile(index % TILES_PER_TASK, A_PANEL_COUNT, COLUMN_TILE_COUNT, SWIZZLE_HEIGHT);
  Task task = GET_TASK(first_task + task_index);
  uint first_row = position.y * PANEL_VECTORS, first_column = position.x * COLUMNS_PER_TILE;
  Tile tile = {task.a_offset + first_row * ROW_STRIDE(a),
               task.b_offset + first_column * COLUMN_STRIDE(b),
               task.c_offset + first_row * ROW_STRIDE(c) + first_column,
               (int)(ROW_COUNT - first_row),
               (int)(COLUMN_COUNT - first_column),
               task.depth,
               task_index * PANELS_PER_TASK + position.y,
               task_index * PANELS_PER_TASK + A_PANEL_COUNT + position.x * B_PANELS_PER_TILE,
               (task.depth + STEP_DEPTH - 1u) / STEP_DEPTH,
               task_index * TILES_PER_TASK + position.y * COLUMN_TILE_COUNT + position.x};
  return tile;
}

#define FOR_EACH_TILE(index)                                              \
  for (uint index = get_group_id(0); index < task_count * TILES_PER_TASK; \
       index += get_num_groups(0))

// Returns the two halves nearest to `low` and `high`, with the first in the low bits.
INLINE uint convert_to_half_pair(float low, float high) {
  uint pair;
  __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
  return pair;
}

// Copies every step of the work-group's tiles into the ring. A stage holds a's block and then b's.
INLINE void produce_stages(PANEL_PARAMETERS, global const uchar* packed, RingCursor ring) {
  FOR_EACH_TILE(index) {
    Tile tile = get_tile(PANEL_ARGUMENTS, index);
    NO_UNROLL for (uint step = 0; step < tile.step_count; step++, ring = advance_stage(ring)) {
      await_barrier(get_empty_barrier(ring), ring.phase ^ 1);
      PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(get_full_barrier(ring)),
          "n"(STAGE_BYTES)
          : "memory");
      UNROLL for (uint i = 0; i <= B_PANELS_PER_TILE; i++) {
        uint panel = i == 0 ? tile.a_panel : tile.b_panel + i - 1;
        PTX(BULK_COPY " [%0], [%1], %2, [%3];" ::"r"(get_stage_address(ring) + i * PANEL_BYTES),
            "l"(packed + BLOCK_OFFSET(panel, step)), "n"(PANEL_BYTES), "r"(get_full_barrier(ring))
            : "memory");
      }
    }
  }
}
