#define INLINE static inline __attribute__((always_inline))

// A two-dimensional input. Both strides are in scalars of the type that the kernel loads.
typedef struct { global const uchar* origin; ulong row_stride; ulong column_stride; } grid_t;
