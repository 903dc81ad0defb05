// Returns a value_t with all bytes zero, whether that is a number, a vector or a struct.
INLINE value_t make_zero_value(void) {
  union { uchar bytes[sizeof(value_t)]; value_t value; } zero = {{0}};
  return zero.value;
}
