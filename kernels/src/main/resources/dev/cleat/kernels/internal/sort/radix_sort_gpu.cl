// The scatter phase of an LSD radix sort pass on a GPU. It is reduce-then-scan, not onesweep: a
// scan of count_digits' output has fixed each span's offsets, so no group waits for another.
//
// A group moves its span tile by tile. Each warp ranks 32 keys at a time against its own counters,
// by warp-level multisplit, which is stable. Where stability cannot be observed, one local atomic
// ranks a key at a fraction of that cost. The tile is then reordered in local memory, so that the
// keys of each digit are written as one contiguous run. Meanwhile the next tile's keys are loaded.
//
// ECC memory reads a 32-byte sector before it writes part of it, and for 256 short runs that costs
// as much as the writes. So the sector in which a run ends is first overwritten whole, with zeros.
// It is then in the cache for this run, and for that of the next tile, which continues there.
#include "../fusion/group_scan.h"
#include "sort_common.h"

#define WARP_SIZE 32
#define WARP_COUNT (GROUP_SIZE / WARP_SIZE)
#define DIGITS_PER_THREAD ((RADIX + GROUP_SIZE - 1) / GROUP_SIZE)

#if USE_BALLOT

#define WARP_BARRIER() __asm__ volatile("bar.warp.sync -1;" ::: "memory")

// Returns the mask of this warp's lanes that have the same digit, from one ballot for each bit.
INLINE uint match_digit(uint digit, local uint* match_masks) {
  uint peers = ~0u;
  UNROLL for (int bit = 0; bit < DIGIT_BITS; bit++) {
    uint same_bit;
    __asm__ volatile(
        "{ .reg .pred set;"
        "  setp.ne.u32 set, %1, 0;"
        "  vote.sync.ballot.b32 %0, set, -1;"
        "  @!set not.b32 %0, %0; }"
        : "=r"(same_bit)
        : "r"(digit & 1 << bit));
    peers &= same_bit;
  }
  return peers;
}

// Atomics on one counter are serialized, so ballots are faster if more lanes share a digit.
#define MAX_ATOMIC_PEER_COUNT 8

// Whether a warp may rank its keys in any order. They must have no payload, agree in the bits that
// earlier passes have sorted, and not be NaNs, which are equal but can be told apart by their bits.
INLINE bool can_rank_unstably(const bits_t* thread_keys, bool is_full_tile, uint begin_bit,
                              uint shift) {
  if (HAS_PAYLOAD) {
    return false;
  }
  bits_t sorted_bits = ((bits_t)1 << shift) - ((bits_t)1 << begin_bit);
  uint allowed =
      is_full_tile &
      (((bits_to_key(thread_keys[0]) ^ bits_to_key(thread_keys[ITEMS_PER_THREAD - 1])) &
        sorted_bits) == 0) &
      (popcount(match_digit(extract_digit(thread_keys[0], shift), 0)) <= MAX_ATOMIC_PEER_COUNT);
  UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) allowed &= !is_nan_bits(thread_keys[k]);
  __asm__ volatile(
      "{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.all.pred p, p, -1; selp.u32 %0, 1, 0, p; }"
      : "+r"(allowed));
  return allowed;
}

#else

#define can_rank_unstably(thread_keys, is_full_tile, begin_bit, shift) false

// Here a warp is just 32 consecutive work-items, and only a group barrier synchronizes them.
#define WARP_BARRIER() LOCAL_BARRIER()

// The portable version uses a mask in local memory for each digit. All are zero before and after.
INLINE uint match_digit(uint digit, local uint* match_masks) {
  atomic_or(&match_masks[digit], 1u << LOCAL_ID % WARP_SIZE);
  LOCAL_BARRIER();
  uint peers = match_masks[digit];
  LOCAL_BARRIER();
  if (peers >> LOCAL_ID % WARP_SIZE == 1) {
    match_masks[digit] = 0;
  }
  return peers;
}

#endif

// Loads in warp-striped order. Indices past the end get the greatest key, so they rank last, and
// are never written.
INLINE void load_keys(global const bits_t* keys, ulong first, ulong end, bits_t* thread_keys) {
  if (first + (ITEMS_PER_THREAD - 1) * WARP_SIZE < end) {
    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) thread_keys[k] = keys[first + k * WARP_SIZE];
  } else {
    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
      thread_keys[k] =
          first + k * WARP_SIZE < end ? keys[first + k * WARP_SIZE] : key_to_bits(MAX_KEY);
    }
  }
}

// The elements in a 32-byte sector of the keys or of the payload, whichever holds more.
#define SECTOR_LENGTH \
  (32 / (sizeof(payload_t) < sizeof(bits_t) ? sizeof(payload_t) : sizeof(bits_t)))

// Zeroes the sector that starts at each digit's index in sector_starts, unless that is -1. Adjacent
// work-items share a sector, so that their stores coalesce into one write.
INLINE void clear_sectors(global void* target, uint element_bytes,
                          local const long* sector_starts) {
  uint stores_per_sector = SECTOR_LENGTH * element_bytes / sizeof(uint4);
  for (uint i = LOCAL_ID; i < RADIX * stores_per_sector; i += GROUP_SIZE) {
    long first = sector_starts[i / stores_per_sector];
    if (first >= 0) {
      AT_BYTE_OFFSET(uint4, target, first * element_bytes)[i % stores_per_sector] = 0;
    }
  }
}

// Loops over the digits whose cursors this work-item keeps: the j-th of them has the given rank.
#define FOR_EACH_THREAD_DIGIT(j, rank)                                                             \
  UNROLL for (uint j = 0, rank = LOCAL_ID * DIGITS_PER_THREAD; j < DIGITS_PER_THREAD; j++, rank++) \
    if (rank < RADIX)

// Scatters the keys by their digit at `shift`. They are sorted by the bits from begin_bit up to
// that. `offsets` is the exclusive scan of count_digits' output.
KERNEL scatter_by_digit(SORT_PARAMETERS, ulong length, ulong span_length, uint begin_bit,
                        uint shift, global const ulong* offsets) {
  DECLARE_SORT_POINTERS;
  local ushort counters[WARP_COUNT][RADIX] __attribute__((aligned(4)));
  local uint match_masks[USE_BALLOT ? 1 : WARP_COUNT * RADIX];
  // A key's output index is its digit's output base plus its index in the reordered tile.
  local long output_bases[RADIX], sector_starts[RADIX];
  local union {
    bits_t keys[TILE_SIZE];
    payload_t payload[TILE_SIZE];
    uint scratch[GROUP_SCRATCH_LENGTH];
  } tile;

  uint warp = LOCAL_ID / WARP_SIZE, lane = LOCAL_ID % WARP_SIZE,
       thread_offset = warp * WARP_SIZE * ITEMS_PER_THREAD + lane;
  // The output range that is left for this span's keys with each of this work-item's digits.
  ulong cursors[DIGITS_PER_THREAD], limits[DIGITS_PER_THREAD];
  FOR_EACH_THREAD_DIGIT(j, rank) {
    cursors[j] = offsets[get_count_index(rank)];
    limits[j] = get_count_index(rank) + 1 < RADIX * get_num_groups(0)
                    ? offsets[get_count_index(rank) + 1]
                    : length;
  }
  for (uint i = LOCAL_ID; i < (USE_BALLOT ? 0 : WARP_COUNT * RADIX); i += GROUP_SIZE) {
    match_masks[i] = 0;
  }

  ulong start = get_span_start(span_length), end = get_span_end(span_length, length);
  bits_t thread_keys[ITEMS_PER_THREAD];
  load_keys(keys, start + thread_offset, end, thread_keys);
  for (; start < end; start += TILE_SIZE) {
    // Rank each key among its warp's keys with the same digit.
    UNROLL for (uint i = 0; i < RADIX / WARP_SIZE; i++) counters[warp][i * WARP_SIZE + lane] = 0;
    WARP_BARRIER();
    uint key_ranks[ITEMS_PER_THREAD];
    if (can_rank_unstably(thread_keys, start + TILE_SIZE <= end, begin_bit, shift)) {
      UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
        // Two 16-bit counters share each word.
        uint digit = extract_digit(thread_keys[k], shift), bit_offset = digit % 2 * 16;
        key_ranks[k] =
            atomic_add((local uint*)counters[warp] + digit / 2, 1 << bit_offset) >> bit_offset &
            0xFFFF;
      }
    } else {
      UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
        uint digit = extract_digit(thread_keys[k], shift);
        uint peers = match_digit(digit, match_masks + (USE_BALLOT ? 0 : warp * RADIX));
        key_ranks[k] = counters[warp][digit] + popcount(peers & ((1u << lane) - 1));
        WARP_BARRIER();
        // The highest lane of the peers updates their counter.
        if (peers >> lane == 1) {
          counters[warp][digit] = key_ranks[k] + 1;
        }
        WARP_BARRIER();
      }
    }
    LOCAL_BARRIER();

    // Scan the counters. Each becomes the tile index of its warp's first key with its digit.
    uint tile_length = min(end - start, (ulong)TILE_SIZE), prefix = 0, aggregate;
    FOR_EACH_THREAD_DIGIT(j, rank) {
      UNROLL for (uint w = 0; w < WARP_COUNT; w++) {
        prefix += counters[w][digit_of_rank(rank, shift)];
      }
    }
    GROUP_EXCLUSIVE_SCAN(uint, tile.scratch, prefix, aggregate, 0, PLUS)
    FOR_EACH_THREAD_DIGIT(j, rank) {
      uint digit = digit_of_rank(rank, shift), run_start = prefix;
      UNROLL for (uint w = 0; w < WARP_COUNT; w++) {
        uint count = counters[w][digit];
        counters[w][digit] = prefix;
        prefix += count;
      }
      uint run_length = min(prefix, tile_length) - min(run_start, tile_length);
      // The clamp has an effect only if another host thread has modified the keys since the count.
      output_bases[digit] = min(cursors[j], length - run_length) - run_start;
      // A sector may be cleared only if all of it is still to be written by this span.
      ulong sector = (cursors[j] + run_length) / SECTOR_LENGTH * SECTOR_LENGTH;
      sector_starts[digit] =
          sector >= cursors[j] && sector + SECTOR_LENGTH <= limits[j] ? sector : -1;
      cursors[j] += run_length;
    }
    LOCAL_BARRIER();

    // Reorder the keys in local memory.
    clear_sectors(output_keys, sizeof(bits_t), sector_starts);
    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
      key_ranks[k] += counters[warp][extract_digit(thread_keys[k], shift)];
      tile.keys[key_ranks[k]] = thread_keys[k];
    }
#if HAS_PAYLOAD
    clear_sectors(output_payload, sizeof(payload_t), sector_starts);
    payload_t thread_payload[ITEMS_PER_THREAD];
    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
      thread_payload[k] = payload[start + min(thread_offset + k * WARP_SIZE, tile_length - 1)];
    }
#else
    load_keys(keys, start + TILE_SIZE + thread_offset, end, thread_keys);
#endif
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    // Write the keys, and keep their digits for the payload, four in each word.
    uint packed_digits[(ITEMS_PER_THREAD + 3) / 4] = {0};
    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
      uint tile_index = k * GROUP_SIZE + LOCAL_ID;
      bits_t bits = tile.keys[tile_index];
      uint digit = extract_digit(bits, shift);
      packed_digits[k / 4] |= digit << k % 4 * DIGIT_BITS;
      long output_index = output_bases[digit] + tile_index;
      if (tile_index < tile_length) {
        output_keys[output_index] = bits;
      }
    }

    // The payload reuses the keys' local memory, which allows tiles, and so runs, twice as long.
#if HAS_PAYLOAD
    LOCAL_BARRIER();
    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
      tile.payload[key_ranks[k]] = thread_payload[k];
    }
    load_keys(keys, start + TILE_SIZE + thread_offset, end, thread_keys);
    LOCAL_BARRIER();
    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
      uint tile_index = k * GROUP_SIZE + LOCAL_ID;
      long output_index =
          output_bases[packed_digits[k / 4] >> k % 4 * DIGIT_BITS & (RADIX - 1)] + tile_index;
      if (tile_index < tile_length) {
        output_payload[output_index] = tile.payload[tile_index];
      }
    }
#endif
  }
}
