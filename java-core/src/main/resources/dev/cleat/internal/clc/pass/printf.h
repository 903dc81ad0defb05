// The device side of Cleat's printf: calls append records to a buffer, which the host formats.
//
// The buffer starts with three words: the used word count, the capacity in words, and the number of
// dropped calls. A record has a word with its length (high 24 bits) and its type code (low 8 bits),
// a word with the offset of the previous record of the same call, and then the value. Each argument
// is one record, and a record with type code 0 ends the call.

#define USED 0
#define CAPACITY 1
#define DROPPED 2

// Returns null if the buffer is full, or was full for the previous record of the call.
static global uint* cleat_allocate_record(global uint* out, global uint* previous, uint code, uint words) {
  if (!previous) return 0;
  uint capacity = out[CAPACITY];
  uint offset = atomic_add(out + USED, words + 2);
  if (offset + words + 2 > capacity) {
    if (offset < capacity) out[offset] = 0;
    atomic_min(out + USED, capacity);
    return 0;
  }
  out[offset] = (words + 2) << 8 | code;
  out[offset + 1] = (uint) (previous - out);
  return out + offset;
}

// Ends a call. `format` is the index of its format, or -1 if that is its first value.
static int cleat_print(global uint* out, int format, global uint* previous) {
  global uint* record = cleat_allocate_record(out, previous, 0, 1);
  if (!record) {
    atomic_inc(out + DROPPED);
    return -1;
  }
  record[2] = format;
  return 0;
}

static global uint* cleat_store_string(global uint* out, global uint* previous, const constant char* x) {
  uint length = 0;
  while (x && length < MAX_STRING_LENGTH && x[length]) length++;
  global uint* record = cleat_allocate_record(out, previous, STRING, length / 4 + 1);
  for (uint i = 0; record && i <= length; i++) ((global char*) (record + 2))[i] = i < length ? x[i] : 0;
  return record;
}

// Defines cleat_store_NAME, which stores a value of the type T under the type code CODE.
#define DEFINE_STORE(NAME, T, CODE)                                                     \
  static global uint* cleat_store_##NAME(global uint* out, global uint* previous, T x) { \
    union { uint words[(sizeof(T) + 3) / 4]; T value; } bits = {{0}};                   \
    bits.value = x;                                                                     \
    global uint* record = cleat_allocate_record(out, previous, CODE, sizeof(bits) / 4); \
    for (uint i = 0; record && i < sizeof(bits) / 4; i++) record[2 + i] = bits.words[i]; \
    return record;                                                                      \
  }
