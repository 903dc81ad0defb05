// Detects the extensions of X86Feature.java, and writes one flag for each, in that order.
// It executes CPUID, since a driver may compile for an older model than it runs on.
// Every processor with AVX2 supports the extended features leaf.
#define EXTENDED_FEATURES_LEAF 7
#define GFNI_BIT 8  // in ECX
#define SHA_BIT 29  // in EBX

kernel void detect_features(global int* flags) {
#if defined(__x86_64__) && defined(__AVX2__) && !defined(__SPIR__) && !defined(__asm__)
  uint eax = EXTENDED_FEATURES_LEAF, ebx, ecx = 0, edx;
  __asm__("cpuid" : "+a"(eax), "=b"(ebx), "+c"(ecx), "=d"(edx));
#ifdef __AVX512BW__
  flags[0] = 1;
#endif
  flags[1] = ecx >> GFNI_BIT & 1;
  flags[2] = ebx >> SHA_BIT & 1;
#endif
}
