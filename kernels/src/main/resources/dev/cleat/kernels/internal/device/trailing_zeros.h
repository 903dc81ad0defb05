// Counts the trailing zero bits of a nonzero uint or ulong. OpenCL 1.2 has no ctz.
#ifndef CLEAT_TRAILING_ZEROS_H
#define CLEAT_TRAILING_ZEROS_H

#define trailing_zeros(nonzero) ((uint)popcount(~(nonzero) & ((nonzero) - 1)))

#endif
