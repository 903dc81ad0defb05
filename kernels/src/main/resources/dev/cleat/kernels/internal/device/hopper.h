// Building blocks of the kernels for NVIDIA Hopper GPUs: a ring buffer in shared memory, which bulk
// copies (TMA) fill and consumer warps drain, and the operands of wgmma. The including file defines
// STAGE_COUNT, STAGE_BYTES and CONSUMER_WARP_COUNT.
//
// The OpenCL compiler has no target that allows wgmma or more than 48 KiB of shared memory. Those
// lines are prefixed with HOPPER_ONLY, which makes them PTX comments. HopperPtx.java removes the
// prefix from the compiled PTX.
#include "ptx.h"
#include "tiling.h"

// The number of work-items that arrive at a stage's "full" mbarrier.
#ifndef PRODUCER_COUNT
#define PRODUCER_COUNT 1
#endif

#define WARPGROUP_SIZE 128
#define WARPGROUP_ROWS 64
#define BARRIER_BYTES 8
#define BULK_COPY "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"

// A position in the ring buffer at shared address `base`. Each stage has its operand data, a "full"
// and an "empty" mbarrier, and a slot for the index of its tile task. `phase` is the mbarrier
// parity, which flips when the ring wraps around.
typedef struct {
  uint base, stage, phase;
} RingCursor;

INLINE uint get_stage_address(RingCursor ring) { return ring.base + ring.stage * STAGE_BYTES; }
INLINE uint get_full_barrier(RingCursor ring) {
  return ring.base + STAGE_COUNT * STAGE_BYTES + ring.stage * BARRIER_BYTES;
}
INLINE uint get_empty_barrier(RingCursor ring) {
  return get_full_barrier(ring) + STAGE_COUNT * BARRIER_BYTES;
}
INLINE uint get_task_slot(RingCursor ring) {
  return get_empty_barrier(ring) + STAGE_COUNT * BARRIER_BYTES;
}

// The broadcast also proves to ptxas that the value is warp-uniform, which wgmma requires of its
// operands and loop conditions.
INLINE uint broadcast_first_lane(uint value) {
  PTX("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(value));
  return value;
}

INLINE RingCursor advance_stage(RingCursor ring) {
  if (++ring.stage == STAGE_COUNT) {
    ring.stage = 0;
    ring.phase ^= 1;
  }
  return ring;
}

INLINE RingCursor initialize_ring(uint local_id) {
  RingCursor ring = {0, 0, 0};
  PTX(HOPPER_ONLY ".shared .align 1024 .b8 ring[%1]; mov.u32 %0, ring;"
      : "=r"(ring.base)
      : "n"(STAGE_COUNT * (STAGE_BYTES + 3 * BARRIER_BYTES)));
  if (local_id < STAGE_COUNT) {
    RingCursor own_stage = {ring.base, local_id, 0};
    PTX("mbarrier.init.shared::cta.b64 [%0], %3; mbarrier.init.shared::cta.b64 [%1], %2;"
        "fence.mbarrier_init.release.cluster; fence.proxy.async;" ::"r"(
            get_full_barrier(own_stage)),
        "r"(get_empty_barrier(own_stage)), "n"(CONSUMER_WARP_COUNT), "n"(PRODUCER_COUNT)
        : "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return ring;
}

INLINE void await_barrier(uint barrier, uint phase) {
  PTX("{ .reg .pred done;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; }"
      :
      : "r"(barrier), "r"(phase)
      : "memory");
}

// Signals that the warp has finished reading a stage. `should_arrive` is set in at most one lane.
// It is a predicate, because a branch here would make ptxas serialize the wgmma instructions.
INLINE void release_stage(RingCursor ring, uint should_arrive) {
  PTX("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p mbarrier.arrive.shared::cta.b64 _, [%0]; }"
      :
      : "r"(get_empty_barrier(ring)), "r"(should_arrive)
      : "memory");
}

// Returns the wgmma descriptor of an unswizzled K-major matrix, which consists of 128-byte blocks
// of eight vectors by 16 bytes of k. The strides between blocks are in bytes.
INLINE ulong make_matrix_descriptor(uint address, uint depth_stride, uint vector_stride) {
  return upsample(vector_stride / 16, (address & 0x3FFFF) / 16 | depth_stride / 16 << 16);
}

// The asm operands for 64 or 128 elements of an array, and their references in the asm text.
#define OPERANDS_4(constraint, x, i) \
  constraint(x[i]), constraint(x[i + 1]), constraint(x[i + 2]), constraint(x[i + 3])
#define OPERANDS_16(constraint, x, i)                             \
  OPERANDS_4(constraint, x, i), OPERANDS_4(constraint, x, i + 4), \
      OPERANDS_4(constraint, x, i + 8), OPERANDS_4(constraint, x, i + 12)
#define OPERANDS_64(constraint, x, i)                                \
  OPERANDS_16(constraint, x, i), OPERANDS_16(constraint, x, i + 16), \
      OPERANDS_16(constraint, x, i + 32), OPERANDS_16(constraint, x, i + 48)
#define OPERANDS_128(constraint, x) OPERANDS_64(constraint, x, 0), OPERANDS_64(constraint, x, 64)
#define REFERENCES_64 \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
  "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31," \
  "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
  "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define REFERENCES_128 \
  REFERENCES_64 "," \
  "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79," \
  "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95," \
  "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111," \
  "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
