// find_bin_float and find_bin_double return the bin of v, or -1 if v is NaN or outside [low, high].
// For v == high they return bin_count. BinRange.java describes the parameters.
//
// Edges are rounded to the values' own type, of edge_bytes, so that 0.7f falls in the bin that
// starts at 0.7. That matters only within edge_tolerance bins of an edge.
#include "../fusion/convert.h"

// EDGE_OFFSET is the distance from `low` to the edge with the index nearest_edge.
#define DEFINE_FIND_BIN(real, EDGE_OFFSET)                                                        \
  INLINE real round_edge_##real(real edge, int edge_bytes) {                                      \
    uint unused = 0;                                                                              \
    return edge_bytes == 2 ? half_from_##real(edge, &unused)                                      \
                           : edge_bytes == 4 ? (float)edge : edge;                                \
  }                                                                                               \
                                                                                                  \
  INLINE long find_bin_##real(real v, real low, real high, real bin_count, real bin_width,        \
                              real scale, real edge_tolerance, int edge_bytes) {                  \
    if (!(v >= round_edge_##real(low, edge_bytes) && v <= round_edge_##real(high, edge_bytes))) { \
      return -1;                                                                                  \
    }                                                                                             \
    real position = (v - low) * scale;                                                            \
    long nearest_edge = position + 0.5f;                                                          \
    bool is_below = fabs(position - nearest_edge) > edge_tolerance                                \
                        ? position < nearest_edge                                                 \
                        : v < round_edge_##real(low + EDGE_OFFSET, edge_bytes);                   \
    return max(nearest_edge - is_below, 0L);                                                      \
  }

// OpenCL guarantees correctly rounded division only for doubles.
DEFINE_FIND_BIN(float, nearest_edge * bin_width)
#ifdef cl_khr_fp64
DEFINE_FIND_BIN(double, nearest_edge * (high - low) / bin_count)
#endif
