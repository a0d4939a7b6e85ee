/* Several doubles at a time. The compiler maps these types to SSE2, NEON, AVX2 or AVX-512 registers. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { NARROW_LANES = 2, LANES = 4, WIDE_LANES = 8, CACHE_LINE = 64 };

/* Aligned like one double, so that it can be read from anywhere in an array of them. */
#define VECTOR_OF(count) __attribute__((vector_size(count * sizeof(double)), aligned(sizeof(double)), may_alias))
typedef double narrow_lanes VECTOR_OF(NARROW_LANES);
typedef double lanes VECTOR_OF(LANES);
typedef double wide_lanes VECTOR_OF(WIDE_LANES);
#define LANES_AT(address) (*(lanes *)(address))

/* Without VL, half of the registers cannot hold a value that is later split in two. */
#define WITH_AVX512 "fma,avx512f,avx512vl,avx512bw"

/* Inlined into each caller, which compiles it for that caller's processor and for its constant arguments. */
#define INLINE static inline __attribute__((always_inline))
#ifdef __clang__ /* which would unroll by a count before it knew the loop's own, and so keep a tile in memory */
#pragma clang diagnostic ignored "-Wpass-failed"
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

INLINE ptrdiff_t smaller(ptrdiff_t a, ptrdiff_t b) { return a < b ? a : b; }

INLINE ptrdiff_t rounded_up(ptrdiff_t count, ptrdiff_t unit) { return (count + unit - 1) / unit * unit; }

INLINE double real_at(const char *address, int single) {
    return single ? *(const float *)address : *(const double *)address;
}

/* Zeros that start on a cache line, or NULL. No aligned allocator is common to all systems, so the distance from the
   start of the allocation is kept in the byte before. */
INLINE void *new_zeros(size_t bytes) {
    char *memory = calloc(bytes + CACHE_LINE, 1);
    if (!memory) return NULL;
    const int skipped = CACHE_LINE - (uintptr_t)memory % CACHE_LINE;
    memory[skipped - 1] = skipped;
    return memory + skipped;
}

INLINE void free_zeros(void *zeros) {
    if (zeros) free((char *)zeros - ((char *)zeros)[-1]);
}
