/* Products of dense data with hundreds of columns, in float32 or float64. Rows are widened and shifted as they are
   packed into strips one tile wide, and each tile is summed in registers and then added to totals in float64. */
#pragma once

#include "cells.h"

enum {
    DEPTH = 256, /* terms that a tile sums. So many products of two bytes are exact in float32 */
    STRIP_VECTORS = 3,
    TALLEST_TILE = 8,
    COMMON_STRIP = 48, /* a whole number of strips in every build */
    STAGED_ROWS = 16,
    SCORED_ROWS = 24, /* a whole number of tiles in every build */
    GROUP_BYTES = 400 << 10, /* of strips that stay in the second-level cache while the left columns pass them */
    STEPS_PER_LINE = 4, /* of later rows that is asked for */
    STEPS_AHEAD = 8,
};

/* The constants of one build and precision. */
typedef struct {
    int single, per_register;
    ptrdiff_t item, height, vector, strip; /* bytes in a number; rows in a tile; numbers in a vector and a strip */
} Shape;

/* A tile takes 24 of AVX-512's 32 registers, 12 of AVX2's 16, and 9 where a product needs a register of its own. */
INLINE Shape shape_of(int single, int per_register) {
    const ptrdiff_t vector = single ? 2 * per_register : per_register;
    const ptrdiff_t height = per_register == WIDE_LANES ? TALLEST_TILE : per_register == LANES ? 4 : 3;
    return (Shape){single, per_register, single ? sizeof(float) : sizeof(double), height, vector,
                   STRIP_VECTORS * vector};
}

/* totals[i][j] += the sum over d of left[d * left_step + i * left_gap] * right[d][j]. `right` is a strip. */
typedef struct {
    const char *left, *right;
    double *totals;
    ptrdiff_t depth, left_step, left_gap, totals_width;
} Tile;

#define STRIP_TILE(name, real, doubles)                                                                       \
    INLINE void name(const Tile *tile, Shape shape, int vectors, Ahead *ahead) {                              \
        typedef real vector __attribute__((vector_size(sizeof(doubles)), aligned(sizeof(real)), may_alias));  \
        enum { COUNT = sizeof(vector) / sizeof(real), PARTS = sizeof(double) / sizeof(real) };                \
        typedef double widened __attribute__((vector_size(COUNT * sizeof(double))));                          \
        vector sums[TALLEST_TILE][STRIP_VECTORS];                                                             \
        UNROLLED for (int i = 0; i < shape.height; i++)                                                       \
            UNROLLED for (int v = 0; v < vectors; v++) sums[i][v] = (vector){0};                              \
        const real *left = (const real *)tile->left;                                                          \
        const vector *right = (const vector *)tile->right;                                                    \
        const double *later = tile->totals;                                                                   \
        for (ptrdiff_t d = 0; d < tile->depth; d += STEPS_PER_LINE) {                                         \
            fetch_lines(ahead, 1);                                                                            \
            if (d % (4 * STEPS_PER_LINE) == 0 && d < shape.height * 4 * STEPS_PER_LINE) {                     \
                UNROLLED for (int at = 0; at < vectors * COUNT; at += WIDE_LANES)                             \
                    __builtin_prefetch(later + at, 1, 2);                                                     \
                later += tile->totals_width;                                                                  \
            }                                                                                                 \
            UNROLLED for (int step = 0; step < STEPS_PER_LINE; step++) {                                      \
                UNROLLED for (int i = 0; i < shape.height; i++)                                               \
                    UNROLLED for (int v = 0; v < vectors; v++)                                                \
                        sums[i][v] += left[i * tile->left_gap] * right[v];                                    \
                UNROLLED for (int v = 0; v < vectors && sizeof(vector) == CACHE_LINE; v++)                    \
                    __builtin_prefetch(right + STEPS_AHEAD * STRIP_VECTORS + v);                              \
                left += tile->left_step, right += STRIP_VECTORS;                                              \
            }                                                                                                 \
        }                                                                                                     \
        UNROLLED for (int i = 0; i < shape.height; i++)                                                       \
            UNROLLED for (int v = 0; v < vectors; v++) {                                                      \
                const union { widened whole; doubles parts[PARTS]; } sum = {                                  \
                    __builtin_convertvector(sums[i][v], widened)};                                            \
                doubles *totals = (doubles *)(tile->totals + i * tile->totals_width + v * COUNT);             \
                UNROLLED for (int part = 0; part < PARTS; part++) totals[part] += sum.parts[part];            \
            }                                                                                                 \
    }

STRIP_TILE(add_narrow_floats, float, narrow_lanes)
STRIP_TILE(add_middle_floats, float, lanes)
STRIP_TILE(add_wide_floats, float, wide_lanes)
STRIP_TILE(add_narrow_doubles, double, narrow_lanes)
STRIP_TILE(add_middle_doubles, double, lanes)
STRIP_TILE(add_wide_doubles, double, wide_lanes)

INLINE void add_vectors(const Tile *tile, Shape shape, int vectors, Ahead *ahead) {
    if (shape.per_register == WIDE_LANES) {
        if (shape.single) add_wide_floats(tile, shape, vectors, ahead);
        else add_wide_doubles(tile, shape, vectors, ahead);
    } else if (shape.per_register == LANES) {
        if (shape.single) add_middle_floats(tile, shape, vectors, ahead);
        else add_middle_doubles(tile, shape, vectors, ahead);
    } else if (shape.single) add_narrow_floats(tile, shape, vectors, ahead);
    else add_narrow_doubles(tile, shape, vectors, ahead);
}

/* As many vectors as cover `columns`. */
INLINE void add_strip_tile(const Tile *tile, Shape shape, ptrdiff_t columns, Ahead *ahead) {
    if (columns > 2 * shape.vector) add_vectors(tile, shape, 3, ahead);
    else if (columns > shape.vector) add_vectors(tile, shape, 2, ahead);
    else add_vectors(tile, shape, 1, ahead);
}

/* Rows of `stride` numbers, cut into strips of DEPTH rows that lie one after another. */
INLINE void cut_into_strips(const char *rows, ptrdiff_t count, ptrdiff_t stride, ptrdiff_t width, char *strips,
                            Shape shape) {
    const ptrdiff_t bytes = shape.strip * shape.item;
    for (ptrdiff_t column = 0; column < width; column += shape.strip, strips += DEPTH * bytes)
        for (ptrdiff_t row = 0; row < count; row++)
            memcpy(strips + row * bytes, rows + (row * stride + column) * shape.item, bytes);
}

INLINE const char *strip_column(const char *strips, ptrdiff_t column, Shape shape) {
    return strips + (column / shape.strip * DEPTH * shape.strip + column % shape.strip) * shape.item;
}

/* The sums and, to show what float32 loses, the sums of squares, both in float64. */
INLINE void add_staged_rows(const char *staged, ptrdiff_t stride, ptrdiff_t width, const double *roots,
                            double *restrict sums, double *restrict squares, Shape shape) {
    for (ptrdiff_t first = 0; first < STAGED_ROWS; first += 8)
        for (ptrdiff_t column = 0; column < width; column++) {
            double sum = 0, square = 0;
            UNROLLED for (ptrdiff_t row = first; row < first + 8; row++) {
                const double cell = real_at(staged + (row * stride + column) * shape.item, shape.single);
                sum += roots[row] * cell, square += cell * cell;
            }
            sums[column] += sum;
            if (shape.single) squares[column] += square;
        }
}

INLINE void mirror(double *matrix, ptrdiff_t size) {
    for (ptrdiff_t first = 0; first < size; first += WIDE_LANES)
        for (ptrdiff_t j = first + 1; j < size; j++)
            for (ptrdiff_t i = first; i < smaller(first + WIDE_LANES, j); i++)
                matrix[j * size + i] = matrix[i * size + j];
}

typedef struct {
    Dense x;
    int single; /* whether to work in float32, which `origin` then is */
    const char *origin;
    const double *roots; /* the roots of the weights, or NULL */
    double *out; /* (width + 2, width), where the width is that of whole common strips */
} StripCross;

INLINE int strip_cross_in(const StripCross *job, Shape shape) {
    const Dense *x = &job->x;
    const ptrdiff_t width = rounded_up(x->columns, COMMON_STRIP), item = shape.item, stride = width + CACHE_LINE / item;
    const ptrdiff_t row_bytes = shape.strip * item, group = GROUP_BYTES / (DEPTH * row_bytes) * shape.strip;
    char *strips = new_zeros(item * (DEPTH * width + STAGED_ROWS * stride) + 2 * width * sizeof(double));
    if (!strips) return -1;
    char *staged = strips + item * DEPTH * width;
    double *sums = (double *)(staged + item * STAGED_ROWS * stride);
    for (ptrdiff_t first = 0; first < x->rows; first += DEPTH) {
        const ptrdiff_t rows = smaller(DEPTH, x->rows - first), depth = rounded_up(rows, STAGED_ROWS);
        for (ptrdiff_t row = 0; row < rows; row += STAGED_ROWS) {
            const Dense part = part_of(x, first + row, smaller(STAGED_ROWS, rows - row), 0, x->columns);
            double roots[STAGED_ROWS] = {0};
            for (ptrdiff_t at = 0; at < part.rows; at++) roots[at] = job->roots ? job->roots[first + row + at] : 1;
            if (part.rows < STAGED_ROWS) memset(staged, 0, item * STAGED_ROWS * stride);
            widen(&part, job->origin, roots, staged, stride, shape.single);
            add_staged_rows(staged, stride, width, roots, sums, sums + width, shape);
            cut_into_strips(staged, STAGED_ROWS, stride, width, strips + row * row_bytes, shape);
        }
        /* Summing in levels keeps the rounding of a long sum small. */
        for (ptrdiff_t at = 0; at < 2 * width; at++) job->out[width * width + at] += sums[at], sums[at] = 0;
        Ahead ahead = rows_ahead(x, first + DEPTH, DEPTH);
        for (ptrdiff_t start = 0; start < x->columns; start += group) {
            const ptrdiff_t stop = smaller(start + group, x->columns);
            for (ptrdiff_t i = 0; i < stop; i += shape.height) {
                /* From the vector that holds the diagonal to the end of its strip, and then strip by strip. */
                for (ptrdiff_t j = i > start ? i / shape.vector * shape.vector : start, end; j < stop; j = end) {
                    end = smaller(rounded_up(j + 1, shape.strip), stop);
                    const Tile tile = {strip_column(strips, i, shape), strip_column(strips, j, shape),
                                       job->out + i * width + j, depth, shape.strip, 1, width};
                    add_strip_tile(&tile, shape, end - j, &ahead);
                }
            }
        }
    }
    mirror(job->out, width);
    free_zeros(strips);
    return 0;
}

/* With z = row - origin, adds the sum of w z zᵀ to `out`, the sum of w z to the next row, and in float32 the sum of
   w z² to the last. */
INLINE int strip_cross(const StripCross *job, int per_register) {
    return job->single ? strip_cross_in(job, shape_of(1, per_register))
                       : strip_cross_in(job, shape_of(0, per_register));
}

typedef struct {
    Dense x, out; /* `out` is row-major, and its type is that of the work, of `origin` and of `forward` */
    const char *origin, *forward; /* `forward` has a row for each column, padded to whole common strips */
    const double *bias;
} StripScores;

INLINE int strip_scores_in(const StripScores *job, Shape shape) {
    const Dense *x = &job->x, *out = &job->out;
    const ptrdiff_t count = out->columns, width = rounded_up(count, COMMON_STRIP), item = shape.item;
    const ptrdiff_t stride = DEPTH + CACHE_LINE / item, forward_bytes = rounded_up(x->columns, DEPTH) * width * item;
    char *strips = new_zeros(forward_bytes + SCORED_ROWS * (stride * item + width * sizeof(double)));
    if (!strips) return -1;
    char *staged = strips + forward_bytes;
    double *scores = (double *)(staged + SCORED_ROWS * stride * item);
    for (ptrdiff_t column = 0; column < x->columns; column += DEPTH)
        cut_into_strips(job->forward + column * width * item, smaller(DEPTH, x->columns - column), width, width,
                        strips + column * width * item, shape);
    for (ptrdiff_t first = 0; first < x->rows; first += SCORED_ROWS) {
        const ptrdiff_t rows = smaller(SCORED_ROWS, x->rows - first);
        Ahead ahead = rows_ahead(x, first + SCORED_ROWS, SCORED_ROWS);
        for (ptrdiff_t row = 0; row < SCORED_ROWS; row++)
            for (ptrdiff_t j = 0; j < count; j++) scores[row * width + j] = -job->bias[j];
        for (ptrdiff_t column = 0; column < x->columns; column += DEPTH) {
            const Dense part = part_of(x, first, rows, column, smaller(DEPTH, x->columns - column));
            const ptrdiff_t depth = rounded_up(part.columns, STEPS_PER_LINE);
            widen(&part, job->origin + column * item, NULL, staged, stride, shape.single);
            for (ptrdiff_t row = 0; part.columns < depth && row < rows; row++)
                memset(staged + (row * stride + part.columns) * item, 0, (depth - part.columns) * item);
            for (ptrdiff_t i = 0; i < rows; i += shape.height)
                for (ptrdiff_t j = 0; j < count; j += shape.strip) {
                    const Tile tile = {staged + i * stride * item, strips + (column * width + j * DEPTH) * item,
                                       scores + i * width + j, depth, 1, stride, width};
                    add_strip_tile(&tile, shape, count - j, &ahead);
                }
        }
        write_rows(scores, width, out, first, rows);
    }
    free_zeros(strips);
    return 0;
}

/* out = (rows - origin) forward - bias */
INLINE int strip_scores(const StripScores *job, int per_register) {
    return job->out.kind == FLOAT32 ? strip_scores_in(job, shape_of(1, per_register))
                                    : strip_scores_in(job, shape_of(0, per_register));
}
