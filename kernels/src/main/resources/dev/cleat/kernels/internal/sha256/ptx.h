// Inline PTX for the overridable macros of compression.h and sha256.h. The range must be 1-D.
//
// On NVIDIA, shifts, logic and additions all use the integer ALU pipe, which limits the throughput
// while the multiplier idles. So additions become multiply-adds, by a factor of one that the
// compiler cannot know. That also prevents constant folding, so the first rounds, which have
// constant operands, keep plain additions. So does the message schedule, which balances the pipes.
#define SHA256_UNROLL_ALL
#define FIRST_MAD_ROUND 2

static inline uint ptx_add_by_mad(uint x, uint y) {
  uint sum, one = (uint)get_num_groups(2);
  __asm__("mad.lo.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(x), "r"(one), "r"(y));
  return sum;
}

// One byte permutation both extracts an unaligned word and swaps its bytes.
static inline uint ptx_extract_word(uint low, uint high, uint byte_offset) {
  uint word, selector = 0x0123u + 0x1111u * byte_offset;
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(selector));
  return word;
}

#define SHA256_EXTRACT_WORD(low, high, byte_offset) ptx_extract_word(low, high, byte_offset)
#define SHA256_BYTE_SWAP(x) ptx_extract_word(x, 0, 0)
#define SHA256_ROUND_ADD(x, y, t) ((t) >= FIRST_MAD_ROUND ? ptx_add_by_mad(x, y) : (x) + (y))
