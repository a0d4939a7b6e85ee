/* Reading dense data where it lies, in any layout and in any of the types that large tables are stored in. */
#pragma once

#include "lanes.h"

/* In the order of their codes in KIND_CODES. bfloat16 has no code of its own, and comes as 16-bit integers. */
typedef enum { FLOAT64, FLOAT32, FLOAT16, BFLOAT16, UINT8 } Kind;
#define KIND_CODES "dfeHB"

typedef struct {
    char *cells;
    ptrdiff_t rows, columns, row_stride, column_stride; /* strides are in bytes */
    Kind kind;
} Dense;

INLINE ptrdiff_t size_of(Kind kind) { return kind == FLOAT64 ? 8 : kind == FLOAT32 ? 4 : kind == UINT8 ? 1 : 2; }

INLINE Dense part_of(const Dense *x, ptrdiff_t row, ptrdiff_t rows, ptrdiff_t column, ptrdiff_t columns) {
    char *cells = x->cells + row * x->row_stride + column * x->column_stride;
    return (Dense){cells, rows, columns, x->row_stride, x->column_stride, x->kind};
}

typedef union {
    float value;
    uint32_t bits;
} Float;

/* By masks and not branches, so that a loop of these becomes vector instructions. */
INLINE float from_float16(uint32_t half) {
    const uint32_t size = half & 0x7fff, rebias = (127 - 15) << 23;
    const uint32_t subnormal = -(uint32_t)(size < 0x400), not_finite = -(uint32_t)(size >= 0x7c00);
    const uint32_t small = (Float){(int32_t)size * 0x1p-24f}.bits;
    const uint32_t usual = (size << 13) + rebias + (rebias & not_finite);
    return (Float){.bits = (small & subnormal) | (usual & ~subnormal) | (half & 0x8000) << 16}.value;
}

INLINE float narrow_at(const char *address, Kind kind) {
    if (kind == FLOAT32) return *(const float *)address;
    if (kind == UINT8) return *(const uint8_t *)address;
    const uint32_t bits = *(const uint16_t *)address;
    return kind == FLOAT16 ? from_float16(bits) : (Float){.bits = bits << 16}.value;
}

#define WIDENER(name, real)                                                                                     \
    INLINE void name(const Dense *x, Kind kind, ptrdiff_t step, const real *restrict origin, const double *roots, \
                     real *restrict out, ptrdiff_t stride) {                                                    \
        const ptrdiff_t columns = x->columns;                                                                   \
        /* Columns that lie apart are taken a few at a time, so that their lines serve all the rows. */        \
        const ptrdiff_t run = step == size_of(kind) ? columns : WIDE_LANES;                                     \
        for (ptrdiff_t start = 0; start < columns; start += run)                                                \
            for (ptrdiff_t row = 0; row < x->rows; row++) {                                                     \
                const real root = roots ? roots[row] : 1;                                                       \
                const char *restrict cells = x->cells + row * x->row_stride;                                    \
                for (ptrdiff_t j = start; j < smaller(start + run, columns); j++) {                             \
                    const char *at = cells + j * step;                                                          \
                    const real cell = kind == FLOAT64 ? *(const double *)at : narrow_at(at, kind);              \
                    out[row * stride + j] = (cell - origin[j]) * root;                                          \
                }                                                                                               \
            }                                                                                                   \
    }

WIDENER(widen_to_floats, float)
WIDENER(widen_to_doubles, double)

INLINE void widen_laid_out(const Dense *x, Kind kind, ptrdiff_t step, const void *origin, const double *roots,
                           void *out, ptrdiff_t stride, int single) {
    if (single) widen_to_floats(x, kind, step, origin, roots, out, stride);
    else widen_to_doubles(x, kind, step, origin, roots, out, stride);
}

INLINE void widen_kind(const Dense *x, Kind kind, const void *origin, const double *roots, void *out,
                       ptrdiff_t stride, int single) {
    if (x->column_stride == size_of(kind)) widen_laid_out(x, kind, size_of(kind), origin, roots, out, stride, single);
    else widen_laid_out(x, kind, x->column_stride, origin, roots, out, stride, single);
}

/* out = (x - origin) * roots, in float32 or float64 rows of `stride`. Each type and layout gets a loop of its own. */
INLINE void widen(const Dense *x, const void *origin, const double *roots, void *out, ptrdiff_t stride, int single) {
    switch (x->kind) {
    case FLOAT64: widen_kind(x, FLOAT64, origin, roots, out, stride, single); break;
    case FLOAT32: widen_kind(x, FLOAT32, origin, roots, out, stride, single); break;
    case FLOAT16: widen_kind(x, FLOAT16, origin, roots, out, stride, single); break;
    case BFLOAT16: widen_kind(x, BFLOAT16, origin, roots, out, stride, single); break;
    case UINT8: widen_kind(x, UINT8, origin, roots, out, stride, single); break;
    }
}

/* Some rows of `out`, which is row-major, from rows of `width` doubles. */
INLINE void write_rows(const double *values, ptrdiff_t width, const Dense *out, ptrdiff_t first, ptrdiff_t rows) {
    const ptrdiff_t count = out->columns;
    for (ptrdiff_t row = 0; row < rows; row++, values += width) {
        char *cells = out->cells + (first + row) * out->row_stride;
        if (out->kind == FLOAT32) for (ptrdiff_t j = 0; j < count; j++) ((float *)cells)[j] = (float)values[j];
        else for (ptrdiff_t j = 0; j < count; j++) ((double *)cells)[j] = values[j];
    }
}

/* Memory to ask for while the arithmetic runs: `runs` stretches of `run_bytes`, which start `run_stride` apart. */
typedef struct {
    uintptr_t start;
    ptrdiff_t done, run_bytes, run_stride, runs;
} Ahead;

INLINE Ahead rows_ahead(const Dense *x, ptrdiff_t first, ptrdiff_t rows) {
    const uintptr_t start = (uintptr_t)x->cells + first * x->row_stride;
    const ptrdiff_t item = size_of(x->kind);
    if (x->row_stride == item) return (Ahead){start, 0, rows * item, x->column_stride, x->columns};
    if (x->row_stride == x->columns * item) return (Ahead){start, 0, rows * x->row_stride, 0, 1};
    return (Ahead){start, 0, x->columns * item, x->row_stride, rows};
}

INLINE void fetch_lines(Ahead *ahead, int lines) {
    if (!ahead->runs) return;
    UNROLLED for (int line = 0; line < lines; line++)
        __builtin_prefetch((const void *)(ahead->start + ahead->done + line * CACHE_LINE), 0, 2);
    if ((ahead->done += lines * CACHE_LINE) >= ahead->run_bytes) {
        ahead->start += ahead->run_stride;
        ahead->done = 0;
        ahead->runs--;
    }
}
