/* The cross-product of bytes less 128, on processors with AVX-512 VNNI, which sums four products in each lane. */
#pragma once

#include "strips.h"

typedef struct {
    Dense x; /* each row's cells lie side by side */
    double *out; /* as for StripCross */
} ByteCross;

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_VNNI __attribute__((target(WITH_AVX512 ",avx512vnni")))
enum { MIDDLE = 128, ROWS_PER_WORD = 4, WORDS = 16 };

/* The instruction takes unsigned bytes on the left and signed ones on the right. Starting from -128 times the sums of
   the right columns takes 128 from the left ones too. */
WITH_VNNI INLINE void add_byte_tile(const Tile *tile, const int32_t *column_sums, Ahead *ahead) {
    __m512i sums[TALLEST_TILE][STRIP_VECTORS], signs = _mm512_set1_epi8(-MIDDLE);
    UNROLLED for (int v = 0; v < STRIP_VECTORS; v++) {
        const __m512i own = _mm512_load_si512(column_sums + v * WORDS);
        const __m512i start = _mm512_mullo_epi32(own, _mm512_set1_epi32(-MIDDLE));
        UNROLLED for (int i = 0; i < TALLEST_TILE; i++) sums[i][v] = start;
    }
    for (ptrdiff_t d = 0; d < tile->depth; d++) {
        const int32_t *left = (const int32_t *)tile->left + d * COMMON_STRIP;
        fetch_lines(ahead, 1);
        UNROLLED for (int v = 0; v < STRIP_VECTORS; v++) {
            const __m512i right = ((const __m512i *)tile->right)[d * STRIP_VECTORS + v] ^ signs;
            UNROLLED for (int i = 0; i < TALLEST_TILE; i++)
                sums[i][v] = _mm512_dpbusd_epi32(sums[i][v], _mm512_set1_epi32(left[i]), right);
        }
    }
    UNROLLED for (int i = 0; i < TALLEST_TILE; i++)
        UNROLLED for (int v = 0; v < STRIP_VECTORS; v++) {
            wide_lanes *totals = (wide_lanes *)(tile->totals + i * tile->totals_width + v * WORDS);
            totals[0] += _mm512_cvtepi32_pd(_mm512_castsi512_si256(sums[i][v]));
            totals[1] += _mm512_cvtepi32_pd(_mm512_extracti64x4_epi64(sums[i][v], 1));
        }
}

/* Four rows as one word for each column. A row past the end is all 128, and so adds nothing. */
WITH_VNNI INLINE void interleave(const Dense *x, ptrdiff_t first, const uint8_t *middles, uint32_t *restrict words,
                                 int32_t *restrict sums) {
    const uint8_t *rows[ROWS_PER_WORD];
    for (int at = 0; at < ROWS_PER_WORD; at++)
        rows[at] = first + at < x->rows ? (const uint8_t *)x->cells + (first + at) * x->row_stride : middles;
    for (ptrdiff_t j = 0, columns = x->columns; j < columns; j++) {
        const uint32_t a = rows[0][j], b = rows[1][j], c = rows[2][j], d = rows[3][j];
        words[j] = a | b << 8 | c << 16 | d << 24;
        sums[j] += (int32_t)(a + b + c + d) - ROWS_PER_WORD * MIDDLE;
    }
}

WITH_VNNI static int byte_cross(const ByteCross *job) {
    const Dense *x = &job->x;
    const Shape shape = shape_of(1, WIDE_LANES);
    const ptrdiff_t width = rounded_up(x->columns, COMMON_STRIP), panel_rows = DEPTH * ROWS_PER_WORD;
    uint32_t *packed = new_zeros(sizeof(uint32_t) * (DEPTH + 3) * width);
    if (!packed) return -1;
    uint32_t *words = packed + DEPTH * width;
    int32_t *sums = (int32_t *)words + width;
    const uint8_t *middles = memset(sums + width, MIDDLE, width);
    for (ptrdiff_t first = 0; first < x->rows; first += panel_rows) {
        const ptrdiff_t depth = rounded_up(smaller(panel_rows, x->rows - first), ROWS_PER_WORD) / ROWS_PER_WORD;
        for (ptrdiff_t d = 0; d < depth; d++) {
            interleave(x, first + d * ROWS_PER_WORD, middles, words, sums);
            cut_into_strips((char *)words, 1, width, width, (char *)(packed + d * COMMON_STRIP), shape);
        }
        Ahead ahead = rows_ahead(x, first + panel_rows, panel_rows);
        for (ptrdiff_t j = 0; j < width; j += COMMON_STRIP)
            for (ptrdiff_t i = 0; i < smaller(j + COMMON_STRIP, x->columns); i += TALLEST_TILE) {
                const Tile tile = {strip_column((char *)packed, i, shape), strip_column((char *)packed, j, shape),
                                   job->out + i * width + j, depth, .totals_width = width};
                add_byte_tile(&tile, sums + j, &ahead);
            }
        for (ptrdiff_t j = 0; j < width; j++) job->out[width * width + j] += sums[j], sums[j] = 0;
    }
    mirror(job->out, width);
    free_zeros(packed);
    return 0;
}

static int has_byte_cross(void) { return __builtin_cpu_supports("avx512vnni"); }
#else
static int byte_cross(const ByteCross *job) { return -1; }
static int has_byte_cross(void) { return 0; }
#endif
