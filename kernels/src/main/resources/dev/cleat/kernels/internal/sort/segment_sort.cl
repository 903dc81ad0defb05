// Finishes a GPU radix sort without passes over the low digits. Once the keys are sorted by their
// high digits, those that agree in them form a segment. If segments are short, a group can load a
// few whole ones into local memory and sort them there, in one trip through global memory.
//
// The local sort is a bucket sort: it distributes the keys by value over thousands of bins, which
// leaves one or two in each, and small sorting networks finish them. A group whose keys exceed a
// tile sets an overflow flag and writes nothing.

// Stability is observable if equal keys differ in their payload, or are NaNs with different bits.
#define IS_STABLE (HAS_PAYLOAD || IS_FLOATING)

#include "../fusion/group_scan.h"
#include "sort_common.h"
#include "sorting_networks.h"

// The words of counters that a work-item scans, each with two 16-bit bins. An odd number avoids
// bank conflicts. NVIDIA has enough local memory for more.
#define BIN_WORDS_PER_THREAD (USE_BALLOT ? 11 : 7)
#define BIN_COUNT (2 * BIN_WORDS_PER_THREAD * GROUP_SIZE)

// If a bin has more keys, one bitonic sort of the tile is faster than the small networks.
#define MAX_BIN_SIZE 48

// Returns the n-th key of a pseudorandom sample, whose index is a multiply-xorshift hash of n.
INLINE bits_t sample_key(global const bits_t* keys, ulong length, ulong n) {
  n = (n + 1) * 0x9E3779B97F4A7C15UL;
  n = (n ^ n >> 32) * 0xD6E8FEB86659FD93UL;
  return bits_to_key(keys[mul_hi(n ^ n >> 32, length)]);
}

// Counts in collisions[d] the pairs of SAMPLE_COUNT sampled keys that agree above their lowest d
// digits. The two words after those get the bits in which the sample differs. Each group compares
// one block of the lower triangle of all pairs.
KERNEL count_sample_collisions(global const void* keys_base, ulong keys_offset, ulong length,
                               global uint* collisions) {
  global const bits_t* keys = AT_BYTE_OFFSET(bits_t, keys_base, keys_offset);
  local bits_t column_keys[GROUP_SIZE];
  local uint group_collisions[sizeof(bits_t) + 2];
  uint row = get_group_id(0) / (SAMPLE_COUNT / GROUP_SIZE),
       column = get_group_id(0) % (SAMPLE_COUNT / GROUP_SIZE);
  bits_t key = sample_key(keys, length, row * GROUP_SIZE + LOCAL_ID);
  column_keys[LOCAL_ID] = sample_key(keys, length, column * GROUP_SIZE + LOCAL_ID);
  if (LOCAL_ID < sizeof(bits_t) + 2) {
    group_collisions[LOCAL_ID] = 0;
  }
  LOCAL_BARRIER();
  uint thread_collisions[sizeof(bits_t)] = {0};
  for (uint i = 0; i < (column < row ? GROUP_SIZE : column == row ? LOCAL_ID : 0); i++) {
    UNROLL for (uint d = 0; d < sizeof(bits_t); d++) {
      thread_collisions[d] += (key ^ column_keys[i]) >> d * DIGIT_BITS == 0;
    }
  }
  UNROLL for (uint d = 0; d < sizeof(bits_t); d++) {
    if (thread_collisions[d] != 0) {
      atomic_add(&group_collisions[d], thread_collisions[d]);
    }
  }
  if (column == 0) {
    atomic_or(&group_collisions[sizeof(bits_t)], (uint)(key ^ column_keys[0]));
    atomic_or(&group_collisions[sizeof(bits_t) + 1], (uint)((ulong)(key ^ column_keys[0]) >> 32));
  }
  LOCAL_BARRIER();
  if (LOCAL_ID < sizeof(bits_t)) {
    atomic_add(&collisions[LOCAL_ID], group_collisions[LOCAL_ID]);
  } else if (LOCAL_ID < sizeof(bits_t) + 2) {
    atomic_or(&collisions[LOCAL_ID], group_collisions[LOCAL_ID]);
  }
}

// A binary search in [from, to) for the lower bound, or the upper bound, of a segment's high bits.
INLINE ulong search_segment(global const bits_t* keys, ulong from, ulong to, uint low_bit_count,
                            bits_t high_bits, bool is_upper_bound) {
  while (from < to) {
    ulong middle = from + (to - from) / 2;
    bool is_before = (bits_to_key(keys[middle]) >> low_bit_count) < high_bits + is_upper_bound;
    from = is_before ? middle + 1 : from;
    to = is_before ? to : middle;
  }
  return from;
}

// Each work-item takes one window of keys. The segments that start in it go to one group of
// sort_segments. If they might exceed a tile, the last of them goes to a second group. So each
// window writes two bounds, after bounds[0].
KERNEL find_segment_bounds(global const void* keys_base, ulong keys_offset, ulong length,
                           uint low_bit_count, ulong window_length, global ulong* bounds) {
  global const bits_t* keys = AT_BYTE_OFFSET(bits_t, keys_base, keys_offset);
  ulong i = get_global_id(0), start = i * window_length,
        window_end = min(start + window_length, length);
  if (i == 0) {
    bounds[0] = 0;
  }
  if (start < length) {
    bits_t last_segment = bits_to_key(keys[window_end - 1]) >> low_bit_count;
    // The last segment usually ends within a tile, so that range is searched first.
    ulong near_limit = min(window_end + TILE_SIZE, length);
    ulong end = search_segment(keys, window_end, near_limit, low_bit_count, last_segment, true);
    end = end < near_limit
              ? end
              : search_segment(keys, near_limit, length, low_bit_count, last_segment, true);
    ulong split = end;
    if (end - start > TILE_SIZE) {
      split = search_segment(keys, start - (i > 0), window_end, low_bit_count, last_segment, false);
    }
    bounds[2 * i + 1] = split < start ? end : split;
    bounds[2 * i + 2] = end;
  }
}

// A monotonic linear map from a range of keys to the bins, in 32-bit fixed point.
typedef struct { bits_t min_key; uint shift, scale; } bin_map_t;

INLINE bin_map_t create_bin_map(bits_t min_key, bits_t max_key) {
  ulong range = max_key - min_key;
  uint shift = max(32 - (int)clz(range), 0);
  return (bin_map_t){min_key, shift, (uint)(((ulong)BIN_COUNT << 32) / ((range >> shift) + 1))};
}

INLINE uint map_key_to_bin(bin_map_t map, bits_t key) {
  bits_t offset = key - map.min_key;
  // The clamp has an effect only if another host thread is modifying the keys.
  return min(mul_hi((uint)(KEY_BITS > 32 ? offset >> map.shift : offset), map.scale),
             BIN_COUNT - 1u);
}

// Each group sorts the keys between two consecutive bounds. If they exceed a tile, it instead sets
// overflow_flags[0] and overflow_flags[1 + its group ID].
KERNEL sort_segments(SORT_PARAMETERS, uint low_bit_count, global const ulong* bounds,
                     global uint* overflow_flags) {
  DECLARE_SORT_POINTERS;
  local union { uint words[BIN_COUNT / 2]; ushort counters[BIN_COUNT]; } bins;
  local union { bits_t keys[TILE_SIZE + NETWORK_SIZE]; uint scratch[GROUP_SCRATCH_LENGTH]; } tile;
  local ushort source_indices[IS_STABLE ? TILE_SIZE + NETWORK_SIZE : 1];
  local uint largest_bin_size;

  ulong begin = bounds[get_group_id(0)], end = bounds[get_group_id(0) + 1];
  // The unsigned comparison is also true for an empty range.
  if (end - begin - 1 >= TILE_SIZE) {
    if (end != begin && LOCAL_ID == 0) {
      atomic_or(overflow_flags, overflow_flags[1 + get_group_id(0)] = 1);
    }
    return;
  }
  uint key_count = end - begin;
  keys += begin;
  bits_t thread_keys[ITEMS_PER_THREAD];
  UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
    thread_keys[k] =
        k * GROUP_SIZE + LOCAL_ID < key_count ? bits_to_key(keys[k * GROUP_SIZE + LOCAL_ID]) : 0;
  }
  bits_t low_mask = MAX_KEY >> (KEY_BITS - low_bit_count);
  bin_map_t bin_map =
      create_bin_map(bits_to_key(keys[0]) & ~low_mask, bits_to_key(keys[key_count - 1]) | low_mask);
  UNROLL for (uint j = 0; j < BIN_WORDS_PER_THREAD; j++) bins.words[j * GROUP_SIZE + LOCAL_ID] = 0;
  if (LOCAL_ID == 0) {
    largest_bin_size = 2;
  }
  LOCAL_BARRIER();

  // Count the keys in each bin. A slot has a key's bin in its low 16 bits, and above those its
  // rank within that bin.
  uint slots[ITEMS_PER_THREAD], max_slot = 0;
  UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
    if (k * GROUP_SIZE + LOCAL_ID < key_count) {
      uint bin = map_key_to_bin(bin_map, thread_keys[k]), bit_offset = bin % 2 * 16;
      slots[k] = bin | atomic_add(&bins.words[bin / 2], 1 << bit_offset) >> bit_offset << 16;
      max_slot = max(max_slot, slots[k]);
    }
  }
  if (max_slot >> 16 > 1) {
    atomic_max(&largest_bin_size, (max_slot >> 16) + 1);
  }
  LOCAL_BARRIER();

  // Scan the counters, two to a word, so that each becomes the start of its bin.
  uint prefix = 0, aggregate;
  UNROLL for (uint j = 0; j < BIN_WORDS_PER_THREAD; j++) {
    prefix += bins.words[LOCAL_ID * BIN_WORDS_PER_THREAD + j];
  }
  prefix = (prefix & 0xFFFF) + (prefix >> 16);
  GROUP_EXCLUSIVE_SCAN(uint, tile.scratch, prefix, aggregate, 0, PLUS)
  UNROLL for (uint j = 0; j < BIN_WORDS_PER_THREAD; j++) {
    uint word = bins.words[LOCAL_ID * BIN_WORDS_PER_THREAD + j];
    bins.words[LOCAL_ID * BIN_WORDS_PER_THREAD + j] = prefix * 0x10001 + (word << 16);
    prefix += (word & 0xFFFF) + (word >> 16);
  }
  LOCAL_BARRIER();

  // Move the keys to their bins, and append the sentinels that sort_nearly_sorted needs.
  UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
    if (k * GROUP_SIZE + LOCAL_ID < key_count) {
      uint index = bins.counters[slots[k] & 0xFFFF] + (slots[k] >> 16);
      tile.keys[index] = thread_keys[k];
      if (IS_STABLE) {
        source_indices[index] = k * GROUP_SIZE + LOCAL_ID;
      }
    }
  }
  if (LOCAL_ID < NETWORK_SIZE) {
    tile.keys[key_count + LOCAL_ID] = MAX_KEY;
    if (IS_STABLE) {
      source_indices[key_count + LOCAL_ID] = USHRT_MAX;
    }
  }
  LOCAL_BARRIER();

  // One of the two sorts gets no keys, so that neither has its barriers in a branch.
  bool is_skewed = largest_bin_size > MAX_BIN_SIZE;
  sort_nearly_sorted(tile.keys, source_indices, is_skewed ? 0 : key_count,
                     is_skewed ? 0 : largest_bin_size);
  sort_bitonic(tile.keys, source_indices, is_skewed ? key_count : 0);

  output_keys += begin;
  UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
    uint index = k * GROUP_SIZE + LOCAL_ID;
    if (index < key_count) {
      bits_t bits = key_to_bits(tile.keys[index]);
      // All NaNs have the same key, so their bits are read from the input again.
      output_keys[index] = is_nan_bits(bits) ? keys[source_indices[IS_STABLE ? index : 0]] : bits;
      if (HAS_PAYLOAD) {
        output_payload[begin + index] = payload[begin + source_indices[index]];
      }
    }
  }
}
