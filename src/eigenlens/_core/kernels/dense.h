/* Products of dense data with few columns, in float64. A panel of rows is shifted into a buffer that stays in
   cache, and multiplied there, so the data is read once and no shifted copy is written to memory. */
#pragma once

#include "cells.h"

enum {
    PANEL_ROWS = 64,
    LONG_PANEL_ROWS = 16, /* rows of thousands of cells, of which so many stay in the second-level cache */
    TILE_VECTORS = 3, /* a tile of 4 x 12 takes 12 of AVX2's 16 registers */
    STEPS_PER_FETCH = 8, /* memory is asked for a little at a time, between steps of a tile */
    LINES_PER_FETCH = 4,
    PANELS_PER_SUM = 64, /* summing in levels keeps the rounding of a long sum small */
};

INLINE void shift_laid_out(const Dense *x, ptrdiff_t first, ptrdiff_t rows, const double *origin, double *panel,
                           ptrdiff_t width, int single, ptrdiff_t step) {
    const ptrdiff_t columns = x->columns, row_stride = x->row_stride;
    ptrdiff_t column = 0;
    for (; column + LANES <= columns; column += LANES) {
        const char *cell = x->cells + first * row_stride + column * step;
        const lanes shift = LANES_AT(origin + column);
        for (ptrdiff_t row = 0; row < rows; row++) {
            const char *at = cell + row * row_stride;
            lanes cells = {real_at(at, single), real_at(at + step, single), real_at(at + 2 * step, single),
                           real_at(at + 3 * step, single)};
            LANES_AT(panel + row * width + column) = cells - shift;
        }
    }
    for (; column < columns; column++) {
        const char *cell = x->cells + first * row_stride + column * step;
        for (ptrdiff_t row = 0; row < rows; row++)
            panel[row * width + column] = real_at(cell + row * row_stride, single) - origin[column];
    }
}

/* panel = some rows - origin, padded to whole vectors. Constant steps let neighbouring cells load as one vector. */
INLINE void shift(const Dense *x, ptrdiff_t first, ptrdiff_t rows, const double *origin, double *panel,
                  ptrdiff_t width) {
    const ptrdiff_t step = x->column_stride;
    const int single = x->kind == FLOAT32;
    if (single && step == sizeof(float)) shift_laid_out(x, first, rows, origin, panel, width, 1, sizeof(float));
    else if (single) shift_laid_out(x, first, rows, origin, panel, width, 1, step);
    else if (step == sizeof(double)) shift_laid_out(x, first, rows, origin, panel, width, 0, sizeof(double));
    else shift_laid_out(x, first, rows, origin, panel, width, 0, step);
}

/* out[i][j] += the sum over d of left[d * left_step + i * left_gap] * right[d][j], for four values of i.
   `right` and `out` have rows of `width`. */
typedef struct {
    const double *left, *right;
    double *out;
    ptrdiff_t depth, left_step, left_gap, width;
} Band;

/* Defines a function that adds one tile of a band: four rows by up to three vectors of the given type. */
#define TILE_ADDER(name, vector)                                                                            \
    INLINE void name(const Band *band, ptrdiff_t column, int vectors, Ahead *ahead) {                       \
        vector sums[LANES][TILE_VECTORS] = {0};                                                             \
        const double *left = band->left, *right = band->right + column;                                     \
        for (ptrdiff_t remaining = band->depth; remaining > 0; remaining -= STEPS_PER_FETCH) {              \
            fetch_lines(ahead, LINES_PER_FETCH);                                                            \
            for (ptrdiff_t d = smaller(remaining, STEPS_PER_FETCH); d; d--) {                               \
                UNROLLED for (int i = 0; i < LANES; i++)                                                    \
                    UNROLLED for (int v = 0; v < vectors; v++)                                              \
                        sums[i][v] += left[i * band->left_gap] * ((const vector *)right)[v];                \
                left += band->left_step, right += band->width;                                              \
            }                                                                                               \
        }                                                                                                   \
        UNROLLED for (int i = 0; i < LANES; i++)                                                            \
            UNROLLED for (int v = 0; v < vectors; v++)                                                      \
                ((vector *)(band->out + i * band->width + column))[v] += sums[i][v];                        \
    }

TILE_ADDER(add_narrow_tile, narrow_lanes)
TILE_ADDER(add_middle_tile, lanes)
TILE_ADDER(add_wide_tile, wide_lanes)

/* GCC keeps a vector in memory if it is wider than a register, so each build takes the type that fits its own. */
INLINE void add_tile(const Band *band, ptrdiff_t column, int vectors, int per_register, Ahead *ahead) {
    if (per_register == WIDE_LANES) add_wide_tile(band, column, vectors, ahead);
    else if (per_register == LANES) add_middle_tile(band, column, vectors, ahead);
    else add_narrow_tile(band, column, vectors, ahead);
}

/* From `column` to the end of the band. */
INLINE void add_band(const Band *band, ptrdiff_t column, int per_register, Ahead *ahead) {
    column = column / per_register * per_register;
    for (; column + TILE_VECTORS * per_register <= band->width; column += TILE_VECTORS * per_register)
        add_tile(band, column, TILE_VECTORS, per_register, ahead);
    if (band->width - column == 2 * per_register) add_tile(band, column, 2, per_register, ahead);
    if (band->width - column == per_register) add_tile(band, column, 1, per_register, ahead);
}

INLINE void weigh(double *panel, ptrdiff_t rows, ptrdiff_t width, const double *roots) {
    for (ptrdiff_t row = 0; row < rows; row++)
        for (ptrdiff_t column = 0; column < width; column += LANES)
            LANES_AT(panel + row * width + column) *= roots[row];
}

INLINE void add_rows(const double *panel, ptrdiff_t rows, ptrdiff_t width, double *sums) {
    for (ptrdiff_t column = 0; column < width; column += LANES) {
        lanes even = {0}, odd = {0}; /* two sums, so that no addition waits for the one before */
        ptrdiff_t row = 0;
        for (; row + 1 < rows; row += 2) {
            even += LANES_AT(panel + row * width + column);
            odd += LANES_AT(panel + (row + 1) * width + column);
        }
        if (row < rows) even += LANES_AT(panel + row * width + column);
        LANES_AT(sums + column) += even + odd;
    }
}

typedef struct {
    Dense x;
    const double *origin, *roots; /* the roots of the weights, or NULL */
    double *out; /* (columns + 1, columns) */
} DenseCross;

/* With z = row - origin, adds the upper triangle of the sum of w z zᵀ to `out`, and the sum of w z to its last row. */
INLINE int dense_cross(const DenseCross *job, int per_register) {
    const Dense *x = &job->x;
    const ptrdiff_t columns = x->columns, width = rounded_up(rounded_up(columns, LANES), per_register);
    double *panel = new_zeros(sizeof(double) * ((PANEL_ROWS + width + 1) * width));
    if (!panel) return -1;
    double *recent = panel + PANEL_ROWS * width, *sums = recent + width * width;
    for (ptrdiff_t first = 0, count = 1; first < x->rows; first += PANEL_ROWS, count++) {
        const ptrdiff_t rows = smaller(PANEL_ROWS, x->rows - first);
        Ahead ahead = rows_ahead(x, first + 2 * PANEL_ROWS, PANEL_ROWS);
        shift(x, first, rows, job->origin, panel, width);
        if (job->roots) weigh(panel, rows, width, job->roots + first);
        for (ptrdiff_t i = 0; i < columns; i += LANES)
            add_band(&(Band){panel + i, panel, recent + i * width, rows, width, 1, width}, i, per_register, &ahead);
        if (job->roots) weigh(panel, rows, width, job->roots + first);
        add_rows(panel, rows, width, sums);
        if (count % PANELS_PER_SUM && first + rows < x->rows) continue;
        for (ptrdiff_t i = 0; i < columns; i++) {
            for (ptrdiff_t j = i; j < columns; j++) job->out[i * columns + j] += recent[i * width + j];
            job->out[columns * columns + i] += sums[i];
        }
        memset(recent, 0, (width + 1) * width * sizeof(double));
    }
    free_zeros(panel);
    return 0;
}

typedef struct {
    Dense x, out; /* `out` is row-major */
    const double *origin, *forward, *bias; /* `forward` has a row for each column, padded to whole vectors */
} DenseScores;

/* out = (rows - origin) forward - bias */
INLINE int dense_scores(const DenseScores *job, int per_register) {
    const Dense *x = &job->x, *out = &job->out;
    const ptrdiff_t width = rounded_up(x->columns, LANES), count = out->columns, padded = rounded_up(count, WIDE_LANES);
    double *panel = new_zeros(sizeof(double) * (PANEL_ROWS * (width + padded)));
    if (!panel) return -1;
    double *scores = panel + PANEL_ROWS * width;
    for (ptrdiff_t first = 0; first < x->rows; first += PANEL_ROWS) {
        const ptrdiff_t rows = smaller(PANEL_ROWS, x->rows - first);
        Ahead ahead = rows_ahead(x, first + 2 * PANEL_ROWS, PANEL_ROWS);
        shift(x, first, rows, job->origin, panel, width);
        memset(scores, 0, PANEL_ROWS * padded * sizeof(double));
        for (ptrdiff_t i = 0; i < rows; i += LANES)
            add_band(&(Band){panel + i * width, job->forward, scores + i * padded, x->columns, 1, width, padded}, 0,
                     per_register, &ahead);
        for (ptrdiff_t row = 0; row < rows; row++) {
            char *cells = out->cells + (first + row) * out->row_stride;
            for (ptrdiff_t j = 0; j < count; j++) {
                const double score = scores[row * padded + j] - job->bias[j];
                if (out->kind == FLOAT32) ((float *)cells)[j] = (float)score;
                else ((double *)cells)[j] = score;
            }
        }
    }
    free_zeros(panel);
    return 0;
}

typedef struct {
    Dense x;
    const double *origin, *weights; /* `weights` may be NULL */
    const double *vectors, *bias; /* (columns, 8) and (8) */
    double *out; /* (columns + 1, 8) */
} DenseProduct;

/* With Z = rows - origin and S = w (Z vectors - bias), adds Zᵀ S to `out`, and the sums of S to its last row. */
INLINE int dense_product(const DenseProduct *job, int per_register) {
    const Dense *x = &job->x;
    const ptrdiff_t columns = x->columns, width = rounded_up(columns, LANES);
    double *panel = new_zeros(sizeof(double) * (LONG_PANEL_ROWS * (width + WIDE_LANES) + width * WIDE_LANES));
    if (!panel) return -1;
    double *scores = panel + LONG_PANEL_ROWS * width, *total = scores + LONG_PANEL_ROWS * WIDE_LANES;
    for (ptrdiff_t first = 0; first < x->rows; first += LONG_PANEL_ROWS) {
        const ptrdiff_t rows = smaller(LONG_PANEL_ROWS, x->rows - first);
        Ahead none = {0};
        shift(x, first, rows, job->origin, panel, width);
        for (ptrdiff_t at = 0; at < LONG_PANEL_ROWS * WIDE_LANES; at++) scores[at] = -job->bias[at % WIDE_LANES];
        for (ptrdiff_t i = 0; i < rows; i += LANES) {
            const Band band = {panel + i * width, job->vectors, scores + i * WIDE_LANES, columns, 1, width, WIDE_LANES};
            add_band(&band, 0, per_register, &none);
        }
        if (job->weights) weigh(scores, rows, WIDE_LANES, job->weights + first);
        add_rows(scores, rows, WIDE_LANES, job->out + columns * WIDE_LANES);
        for (ptrdiff_t i = 0; i < columns; i += LANES) {
            const Band band = {panel + i, scores, total + i * WIDE_LANES, rows, width, 1, WIDE_LANES};
            add_band(&band, 0, per_register, &none);
        }
    }
    for (ptrdiff_t at = 0; at < columns * WIDE_LANES; at++) job->out[at] += total[at];
    free_zeros(panel);
    return 0;
}
