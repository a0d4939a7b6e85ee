/* Products of sparse rows, summed in float64. A row's cells may come in any order, and a column may come twice.
   The caller has checked that the pointers rise within the cells, and that each index is that of a column. */
#pragma once

#include "lanes.h"

typedef struct {
    const int64_t *pointers; /* (rows + 1) */
    const char *indices, *cells;
    ptrdiff_t rows, columns;
    int long_indices, single;
} Sparse;

INLINE ptrdiff_t column_of(const char *indices, ptrdiff_t cell, int long_indices) {
    return long_indices ? ((const int64_t *)indices)[cell] : ((const int32_t *)indices)[cell];
}

INLINE double value_of(const char *cells, ptrdiff_t cell, int single) {
    return single ? ((const float *)cells)[cell] : ((const double *)cells)[cell];
}

typedef struct {
    Sparse x;
    const double *origin, *roots; /* the roots of the weights, or NULL */
    double *out; /* (columns + 1, columns) */
} SparseCross;

typedef struct {
    uint32_t cell, row_end;
} Place;

/* The rows less the origin, times the roots of their weights, and the places of their cells in order of column. */
typedef struct {
    double *values;
    uint16_t *columns;
    Place *places;
    uint32_t *column_ends;
} Panel;

enum { WIDEST_PANEL = UINT16_MAX, PLACES_AHEAD = 4 };

/* A column with an origin gets a cell in every row, since an absent cell is then no longer zero. */
INLINE void fill_panel(const SparseCross *job, const uint16_t *shifted, ptrdiff_t n_shifted, double *held,
                       uint32_t *row_ends, Panel *panel) {
    const Sparse x = job->x;
    double *sums = job->out + x.columns * x.columns;
    uint32_t size = 0;
    for (ptrdiff_t row = 0; row < x.rows; row++) {
        const double root = job->roots ? job->roots[row] : 1.0;
        const uint32_t start = size;
        for (ptrdiff_t cell = x.pointers[row]; cell < x.pointers[row + 1]; cell++) {
            const ptrdiff_t column = column_of(x.indices, cell, x.long_indices);
            const double value = value_of(x.cells, cell, x.single);
            if (job->origin[column] != 0) held[column] += value;
            else panel->columns[size] = column, panel->values[size++] = root * value;
        }
        for (ptrdiff_t at = 0; at < n_shifted; at++) {
            const uint16_t column = shifted[at];
            panel->columns[size] = column, panel->values[size++] = root * (held[column] - job->origin[column]);
            held[column] = 0;
        }
        for (uint32_t cell = start; cell < size; cell++) {
            panel->column_ends[panel->columns[cell] + 1]++;
            sums[panel->columns[cell]] += root * panel->values[cell];
        }
        row_ends[row] = size;
    }
    for (ptrdiff_t column = 0; column < x.columns; column++)
        panel->column_ends[column + 1] += panel->column_ends[column];
    /* Each column's start moves on with each cell that is placed, and finishes as its end. */
    for (uint32_t row = 0, cell = 0; row < x.rows; row++)
        for (; cell < row_ends[row]; cell++)
            panel->places[panel->column_ends[panel->columns[cell]]++] = (Place){cell, row_ends[row]};
}

/* Column by column, so that the one row of the result that is being summed stays in the first-level cache. */
INLINE void add_panel(const Panel *panel, ptrdiff_t width, double *restrict recent, double *restrict out) {
    const double *restrict values = panel->values;
    const uint16_t *restrict columns = panel->columns;
    const uint32_t size = panel->column_ends[width - 1];
    for (uint32_t column = 0, at = 0; column < width; column++) {
        if (at == panel->column_ends[column]) continue;
        for (; at < panel->column_ends[column]; at++) {
            const Place place = panel->places[at], later = panel->places[smaller(at + PLACES_AHEAD, size - 1)];
            const double value = values[place.cell];
            for (uint32_t cell = later.cell; cell < later.row_end; cell += CACHE_LINE / sizeof(double)) {
                __builtin_prefetch(values + cell);
                __builtin_prefetch(columns + cell);
            }
            recent[column] += value * value / 2;
#pragma GCC unroll 4
            for (size_t cell = place.cell + 1; cell < place.row_end; cell++)
                recent[columns[cell]] += value * values[cell];
        }
        for (ptrdiff_t other = 0; other < width; other++) out[column * width + other] += recent[other];
        memset(recent, 0, width * sizeof(double));
    }
}

/* With z = row - origin, adds H to `out` such that H + Hᵀ is the sum of w z zᵀ, and the sum of w z to its last row. */
INLINE int sparse_cross(const SparseCross *job, int per_register) {
    const ptrdiff_t rows = job->x.rows, width = job->x.columns;
    uint16_t *shifted = malloc(width * sizeof *shifted);
    ptrdiff_t n_shifted = 0;
    for (ptrdiff_t column = 0; shifted && column < width; column++)
        if (job->origin[column] != 0) shifted[n_shifted++] = column;
    const size_t most = job->x.pointers[rows] - job->x.pointers[0] + rows * n_shifted + 1;
    double *recent = new_zeros(sizeof(double) * width);
    uint32_t *row_ends = malloc((rows + 1) * sizeof *row_ends);
    Panel panel = {malloc(most * sizeof(double)), malloc(most * sizeof(uint16_t)), malloc(most * sizeof(Place)),
                   calloc(width + 1, sizeof(uint32_t))};
    const int has_memory = most <= UINT32_MAX && shifted && recent && row_ends && panel.values && panel.columns &&
                           panel.places && panel.column_ends;
    if (has_memory) {
        fill_panel(job, shifted, n_shifted, recent, row_ends, &panel);
        add_panel(&panel, width, recent, job->out);
    }
    free(shifted), free_zeros(recent), free(row_ends);
    free(panel.values), free(panel.columns), free(panel.places), free(panel.column_ends);
    return has_memory ? 0 : -1;
}

typedef struct {
    Sparse x;
    const double *weights; /* or NULL */
    const double *vectors; /* (columns, 4) */
    double *scores; /* (rows, 4) */
    double *out; /* (columns, 4) */
} SparseProduct;

/* The four values of the vectors for a cell's column. The result for that column follows them. */
INLINE double *pair_of(double *pairs, const Sparse *x, ptrdiff_t cell, int long_indices) {
    return pairs + 2 * LANES * column_of(x->indices, cell, long_indices);
}

INLINE void multiply_rows(const SparseProduct *job, double *pairs, int long_indices, int single) {
    const Sparse x = job->x;
    for (ptrdiff_t row = 0; row < x.rows; row++) {
        const ptrdiff_t start = x.pointers[row], end = x.pointers[row + 1];
        lanes sums[LANES] = {LANES_AT(job->scores + row * LANES)}; /* several, so that no addition waits */
        ptrdiff_t cell = start;
        for (; cell + LANES <= end; cell += LANES)
            UNROLLED for (int i = 0; i < LANES; i++)
                sums[i] += value_of(x.cells, cell + i, single) * LANES_AT(pair_of(pairs, &x, cell + i, long_indices));
        for (; cell < end; cell++)
            sums[0] += value_of(x.cells, cell, single) * LANES_AT(pair_of(pairs, &x, cell, long_indices));
        const lanes score = (sums[0] + sums[1] + (sums[2] + sums[3])) * (job->weights ? job->weights[row] : 1.0);
        LANES_AT(job->scores + row * LANES) = score;
        UNROLLED for (cell = start; cell < end; cell++)
            LANES_AT(pair_of(pairs, &x, cell, long_indices) + LANES) += value_of(x.cells, cell, single) * score;
    }
}

/* scores = w (scores + X vectors), and out = Xᵀ scores. Both products of a row are taken while it is in cache. */
INLINE int sparse_product(const SparseProduct *job, int per_register) {
    const Sparse *x = &job->x;
    /* A column's part of the vectors and of the result share a cache line, which the second product finds warm. */
    double *pairs = new_zeros(sizeof(double) * 2 * LANES * x->columns);
    if (!pairs) return -1;
    for (ptrdiff_t column = 0; column < x->columns; column++)
        LANES_AT(pairs + 2 * LANES * column) = LANES_AT(job->vectors + LANES * column);
    if (x->long_indices && x->single) multiply_rows(job, pairs, 1, 1);
    else if (x->long_indices) multiply_rows(job, pairs, 1, 0);
    else if (x->single) multiply_rows(job, pairs, 0, 1);
    else multiply_rows(job, pairs, 0, 0);
    for (ptrdiff_t column = 0; column < x->columns; column++)
        LANES_AT(job->out + LANES * column) = LANES_AT(pairs + 2 * LANES * column + LANES);
    free_zeros(pairs);
    return 0;
}
