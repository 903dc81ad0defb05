// Multi-core copy and fill for CPU devices, at any byte offset.
//
// The launch has one work-item for each core. The bytes are divided into chunks of CHUNK_BYTES, and
// each work-item processes one contiguous run of chunks, so that its accesses are sequential. A
// chunk is a struct of bytes: the compiler moves it with wide instructions but assumes no alignment.
// Work-item 0 also processes the tail after the last whole chunk.
#define CHUNK_BYTES 128

typedef struct { uchar bytes[CHUNK_BYTES]; } chunk_t;

// Loops over the indices of this work-item's chunks.
#define FOR_EACH_CHUNK(i, bytes)                                                      \
  for (ulong i = bytes / CHUNK_BYTES * get_global_id(0) / get_global_size(0),         \
             end = bytes / CHUNK_BYTES * (get_global_id(0) + 1) / get_global_size(0); \
       i < end; i++)

// Loops over the byte indices of the tail in work-item 0, and over none in the others.
#define FOR_EACH_TAIL_BYTE(i, bytes) \
  for (ulong i = get_global_id(0) == 0 ? bytes / CHUNK_BYTES * CHUNK_BYTES : bytes; i < bytes; i++)

kernel void copy(global uchar* target, ulong target_offset, ulong bytes, global const uchar* source,
                 ulong source_offset) {
  target += target_offset;
  source += source_offset;
  FOR_EACH_CHUNK(i, bytes) ((global chunk_t*)target)[i] = ((global const chunk_t*)source)[i];
  FOR_EACH_TAIL_BYTE(i, bytes) target[i] = source[i];
}

// `pattern` is the content of one chunk.
kernel void fill(global uchar* target, ulong target_offset, ulong bytes, ulong16 pattern) {
  union { ulong16 words; chunk_t chunk; } content = {pattern};
  target += target_offset;
  FOR_EACH_CHUNK(i, bytes) ((global chunk_t*)target)[i] = content.chunk;
  FOR_EACH_TAIL_BYTE(i, bytes) target[i] = content.chunk.bytes[i % CHUNK_BYTES];
}
