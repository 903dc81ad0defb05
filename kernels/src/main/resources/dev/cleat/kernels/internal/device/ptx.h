// Definitions for kernels with inline PTX, NVIDIA's assembly language.
#ifndef CLEAT_PTX_H
#define CLEAT_PTX_H

#include "tiling.h"

#define PTX __asm__ volatile
#define WARP_SIZE 32

// Hides a value from the optimizer, which would otherwise recompute it in every step.
INLINE uint pin_to_register(uint value) {
  PTX("" : "+r"(value));
  return value;
}

#endif
