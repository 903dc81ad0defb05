// Decoupled look-back (Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled
// Look-back"), which lets a scan read its input once. A group publishes its tile's aggregate, adds
// up those of the preceding tiles until it finds an inclusive prefix, and then publishes its own.
// Which prefix it finds depends on timing, so the reducer must be exact and commutative.
//
// Groups take their tile indices from an atomic counter, so they wait only for groups that have
// started. NVIDIA guarantees forward progress for those, and moves a volatile ulong atomically,
// bypassing the multiprocessor's cache. Each such word has 32 bits of the accumulator in its low
// half and the status in its high half, so no fence is needed.
//
// `tile_states` starts zeroed. Word 0 is the counter, and WORDS_PER_TILE for each tile follow.

#define STATUS_AGGREGATE 1UL
#define STATUS_INCLUSIVE_PREFIX 2UL
#define WORDS_PER_TILE ((sizeof(acc_t) + 3) / sizeof(uint))

typedef union { acc_t acc; uint words[WORDS_PER_TILE]; } acc_words_t;

INLINE void publish_tile_state(volatile global ulong* tile_states, uint tile_index, acc_t acc,
                               ulong status) {
  acc_words_t split = {acc};
  UNROLL for (uint w = 0; w < WORDS_PER_TILE; w++) {
    tile_states[1 + tile_index * WORDS_PER_TILE + w] = status << 32 | split.words[w];
  }
}

// Spins until all words of a tile have the same nonzero status, and returns that.
INLINE uint wait_for_tile_state(volatile global ulong* tile_states, uint tile_index, acc_t* acc) {
  acc_words_t split;
  uint status_or, status_and;
  do {
    status_or = 0, status_and = ~0u;
    UNROLL for (uint w = 0; w < WORDS_PER_TILE; w++) {
      ulong word = tile_states[1 + tile_index * WORDS_PER_TILE + w];
      split.words[w] = word;
      status_or |= word >> 32;
      status_and &= word >> 32;
    }
  } while (status_and == 0 || status_or != status_and);
  *acc = split.acc;
  return status_and;
}

// Returns the exclusive prefix of a tile. The group inspects a window of GROUP_SIZE predecessors at
// a time, the nearest in work-item 0. `prefix_distance` is that of the nearest inclusive prefix.
INLINE acc_t look_back(const operands_t* operands, volatile global ulong* tile_states,
                       uint tile_index, acc_t aggregate, local acc_t* scratch,
                       local uint* prefix_distance) {
  uint fault = 0;
#define COMBINE_TILES(a, b) acc_combine(operands, a, b, &fault)
  if (LOCAL_ID == 0) {
    publish_tile_state(tile_states, tile_index, aggregate, STATUS_AGGREGATE);
    *prefix_distance = GROUP_SIZE;
  }
  acc_t prefix = acc_identity();
  for (uint window_end = tile_index, distance = GROUP_SIZE; distance == GROUP_SIZE;
       window_end -= GROUP_SIZE) {
    LOCAL_BARRIER();
    acc_t predecessor = acc_identity(), window_aggregate;
    if (LOCAL_ID >= window_end || wait_for_tile_state(tile_states, window_end - 1 - LOCAL_ID,
                                                      &predecessor) == STATUS_INCLUSIVE_PREFIX) {
      atomic_min(prefix_distance, LOCAL_ID);
    }
    LOCAL_BARRIER();
    distance = *prefix_distance;
    predecessor = LOCAL_ID <= distance ? predecessor : acc_identity();
    GROUP_EXCLUSIVE_SCAN(acc_t, scratch, predecessor, window_aggregate, acc_identity(),
                         COMBINE_TILES)
    prefix = COMBINE_TILES(window_aggregate, prefix);
  }
  if (LOCAL_ID == 0) {
    publish_tile_state(tile_states, tile_index, COMBINE_TILES(prefix, aggregate),
                       STATUS_INCLUSIVE_PREFIX);
  }
  return prefix;
}
