// Inclusive scans along the middle axis of a row-major [outer_size, axis_length, inner_size]
// tensor. A line is the elements of one scan. Long lines are split into chunks: a first launch
// stores the chunks' totals, and the second starts each chunk from the sum of those before it, so
// the order of the additions is fixed. See AxisScan.java.
#include "../../reduce/reducers.h"

#define SCAN_PARAMETERS                                                                       \
  PIPELINE_PARAMETERS, global OUTPUT_TYPE *result, global ulong *total_words, int stores_totals, \
      long outer_size, long axis_length, long inner_size, long block_count, long chunk_length,   \
      long outer_per_group, int line_step, int team_size

INLINE acc_t load_element(const operands_t* operands, long index) {
  return acc_from_value(apply_maps(operands, load_inputs(operands, index)), 0);
}

// These accumulators use no operands, and never fault.
INLINE acc_t combine(const operands_t* operands, acc_t a, acc_t b) {
  uint fault = 0;
  return acc_combine(operands, a, b, &fault);
}

INLINE RESULT_TYPE to_result(acc_t total) {
  uint fault = 0;
  return (RESULT_TYPE)acc_to_total(total, &fault);
}

#if CPU_VARIANT

// A work-item scans up to CPU_LINE_COUNT adjacent lines at once, which vectorizes across them.
KERNEL scan_axis(SCAN_PARAMETERS) {
  const operands_t operands = OPERANDS_INITIALIZER;
  global acc_t* totals = (global acc_t*)total_words;
  long chunk = get_group_id(0) / block_count, block = get_group_id(0) % block_count;
  long inner_block_count = (inner_size + CPU_LINE_COUNT - 1) / CPU_LINE_COUNT;
  long first_inner = block % inner_block_count * CPU_LINE_COUNT;
  long first_outer = block / inner_block_count * outer_per_group;
  int line_count = min(inner_size - first_inner, (long)CPU_LINE_COUNT);
  long start = chunk * chunk_length, end = min(start + chunk_length, axis_length);
  for (long outer = first_outer; outer < min(first_outer + outer_per_group, outer_size); outer++) {
    long first_line = outer * inner_size + first_inner;
    long base = outer * axis_length * inner_size + first_inner;
    acc_t sums[CPU_LINE_COUNT];
    for (int line = 0; line < line_count; line++) {
      sums[line] = acc_identity();
      for (long previous = 0; previous < chunk && !stores_totals; previous++) {
        acc_t total = totals[previous * outer_size * inner_size + first_line + line];
        sums[line] = combine(&operands, sums[line], total);
      }
    }
    if (inner_size == 1) {
      acc_t sum = sums[0];
      for (long index = base + start; index < base + end; index++) {
        sum = combine(&operands, sum, load_element(&operands, index));
        if (!stores_totals) {
          STORE_RESULT(to_result(sum), index, result);
        }
      }
      sums[0] = sum;
    } else {
      for (long step = start; step < end; step++) {
        for (int line = 0; line < line_count; line++) {
          long index = base + step * inner_size + line;
          sums[line] = combine(&operands, sums[line], load_element(&operands, index));
          if (!stores_totals) {
            STORE_RESULT(to_result(sums[line]), index, result);
          }
        }
      }
    }
    for (int line = 0; line < line_count && stores_totals; line++) {
      totals[chunk * outer_size * inner_size + first_line + line] = sums[line];
    }
  }
}

#else

// One padding element for each ITEMS_PER_THREAD avoids bank conflicts.
#define PADDED(index) ((index) + (index) / ITEMS_PER_THREAD)

// Returns the combination of the values of the team's earlier members, and sets *total.
INLINE acc_t scan_team(const operands_t* operands, acc_t value, acc_t* total, int member,
                       int line_step, int team_size, local acc_t* slots) {
  int id = LOCAL_ID;
  LOCAL_BARRIER();
  slots[id] = value;
  for (int distance = 1; distance < team_size; distance *= 2) {
    // The two halves of slots alternate, which saves a barrier in each round.
    LOCAL_BARRIER();
    if (member >= distance) {
      value = combine(operands, slots[id - distance * line_step], value);
    }
    id ^= GROUP_SIZE;
    slots[id] = value;
  }
  LOCAL_BARRIER();
  *total = slots[id + (team_size - 1 - member) * line_step];
  return member == 0 ? acc_identity() : slots[id - line_step];
}

// A team of team_size work-items, whose IDs are line_step apart, scans one line in tiles. Each
// member scans ITEMS_PER_THREAD consecutive elements. The results go through local memory, so that
// adjacent work-items store adjacent elements.
KERNEL scan_axis(SCAN_PARAMETERS) {
  local acc_t slots[2 * GROUP_SIZE];
  local RESULT_TYPE tile[PADDED(TILE_SIZE)];
  const operands_t operands = OPERANDS_INITIALIZER;
  global acc_t* totals = (global acc_t*)total_words;
  long chunk = get_group_id(0) / block_count, block = get_group_id(0) % block_count;
  int member = LOCAL_ID / line_step % team_size;
  int team = LOCAL_ID / (line_step * team_size) * line_step + LOCAL_ID % line_step;
  long line_count = outer_size * inner_size;
  long line = block * (GROUP_SIZE / team_size) + team;
  long base = line / inner_size * axis_length * inner_size + line % inner_size;
  long start = chunk * chunk_length, end = min(start + chunk_length, axis_length);
  long valid_end = line < line_count ? end : 0;

  acc_t sum = acc_identity(), carry;
  if (stores_totals) {
#pragma unroll 8
    for (long step = start + member; step < valid_end; step += team_size) {
      sum = combine(&operands, sum, load_element(&operands, base + step * inner_size));
    }
  } else if (line < line_count) {
    for (long previous = member; previous < chunk; previous += team_size) {
      sum = combine(&operands, sum, totals[previous * line_count + line]);
    }
  }
  scan_team(&operands, sum, &carry, member, line_step, team_size, slots);
  if (stores_totals && member == 0 && line < line_count) {
    totals[chunk * line_count + line] = carry;
  }

  int team_start = team * team_size * ITEMS_PER_THREAD;
  long scan_end = stores_totals ? start : end;
  for (long tile_start = start; tile_start < scan_end; tile_start += team_size * ITEMS_PER_THREAD) {
    acc_t items[ITEMS_PER_THREAD], tile_total;
    UNROLL for (int i = 0; i < ITEMS_PER_THREAD; i++) {
      long step = tile_start + member * ITEMS_PER_THREAD + i;
      items[i] =
          step < valid_end ? load_element(&operands, base + step * inner_size) : acc_identity();
    }
    UNROLL for (int i = 1; i < ITEMS_PER_THREAD; i++) {
      items[i] = combine(&operands, items[i - 1], items[i]);
    }
    acc_t prefix = scan_team(&operands, items[ITEMS_PER_THREAD - 1], &tile_total, member,
                             line_step, team_size, slots);
    prefix = combine(&operands, carry, prefix);
    carry = combine(&operands, carry, tile_total);
    UNROLL for (int i = 0; i < ITEMS_PER_THREAD; i++) {
      tile[PADDED(team_start + member * ITEMS_PER_THREAD + i)] =
          to_result(combine(&operands, prefix, items[i]));
    }
    LOCAL_BARRIER();
    UNROLL for (int i = 0; i < ITEMS_PER_THREAD; i++) {
      int offset = i * team_size + member;
      if (tile_start + offset < valid_end) {
        STORE_RESULT(tile[PADDED(team_start + offset)], base + (tile_start + offset) * inner_size,
                     result);
      }
    }
  }
}

#endif
