/* The CEC'2013 large-scale suite (Li, Tang, Omidvar, Yang and Qin), as its reference code computes
 * it. A function is a weighted sum over segments of 1000 places. Function 12 is a shifted
 * Rosenbrock, and is in classic.h. */
#ifndef EW_KERNELS_OPTIMIZE_LSGO_H
#define EW_KERNELS_OPTIMIZE_LSGO_H

#include "kernels/optimize/classic.h"

enum { EW_LSGO_ELLIPTIC, EW_LSGO_RASTRIGIN, EW_LSGO_ACKLEY, EW_LSGO_SCHWEFEL };
enum { EW_GATHER, EW_ROTATE, EW_TRANSFORM, EW_SUM_PIECES, EW_SUM_SEGMENTS, EW_SUM_ALL };

enum {
    EW_LSGO_STAGES = EW_SUM_ALL + 1,
    EW_PLACES = 1000,
    EW_PIECE = 25, /* divides every segment; and being odd, it avoids bank conflicts */
    EW_PIECES = EW_PLACES / EW_PIECE,
    EW_MOST_SEGMENTS = 21,
    EW_BUNDLE = 5, /* groups of one size that are rotated together, so that a load serves all */
    EW_MOST_BUNDLES = 8,
    EW_ROW_PADDING = 16,
    EW_TILE_ROWS = EW_ON_DEVICE ? 1 : 8,
    EW_PAIR_ROWS = EW_ON_DEVICE ? 1 : 16, /* for a bundle of one or two groups */
    EW_MATRIX_DOUBLES = 25 * 32 + 50 * 64 + 100 * 112,
    EW_LSGO_WORK = 2 * EW_PLACES + 3 * EW_PIECES
};

typedef struct ew_bundle {
    int size, matrix;      /* the latter is an offset into `matrices` */
    int starts[EW_BUNDLE]; /* a bundle of fewer groups repeats its last */
} ew_bundle;

typedef struct ew_lsgo {
    ew_objective_form form;
    double shift[EW_PLACES];
    double slope[EW_PLACES];            /* of the asymmetry's exponent */
    double scale[EW_PLACES];            /* the ellipse's weight, or the conditioning's factor */
    double matrices[EW_MATRIX_DOUBLES]; /* transposed, with padded rows */
    double weights[EW_MOST_SEGMENTS];
    int variable[EW_PLACES];
    int segment_starts[EW_MOST_SEGMENTS + 1];
    int segments, bundle_count;
    int rotated;     /* places that are, from the first */
    int transformed; /* the places after these are a plain sphere */
    ew_bundle bundles[EW_MOST_BUNDLES];
} ew_lsgo;

EW_INLINE void ew_lsgo_gather(ew_team team, const EW_GLOBAL ew_lsgo *f, const EW_STATE double *x,
                              EW_WORK double *values, EW_WORK double *unrotated) {
    int rotated = f->rotated;
    if (rotated == 0) {
        EW_EACH (j, team, EW_PLACES)
            values[j] = x[j] - f->shift[j];
        return;
    }
    EW_EACH (j, team, rotated)
        unrotated[j] = x[f->variable[j]] - f->shift[j];
    EW_EACH (j, team, EW_PLACES - rotated)
        values[rotated + j] = x[f->variable[rotated + j]] - f->shift[rotated + j];
}

/* `groups` and `rows` are constants, so that the sums stay in registers. */
EW_INLINE void ew_lsgo_rotate_tile(const EW_GLOBAL ew_lsgo *f, const EW_GLOBAL ew_bundle *bundle,
                                   int groups, int first_row, int rows, const EW_WORK double *from,
                                   EW_WORK double *to) {
    int size = bundle->size, stride = (size + EW_ROW_PADDING - 1) / EW_ROW_PADDING * EW_ROW_PADDING;
    const EW_GLOBAL double *column = f->matrices + bundle->matrix + first_row;
    int starts[EW_BUNDLE];
    double sums[EW_BUNDLE][EW_PAIR_ROWS];
    EW_UNROLL
    for (int group = 0; group < groups; group++) {
        starts[group] = bundle->starts[group];
        for (int row = 0; row < rows; row++)
            sums[group][row] = 0;
    }
    for (int k = 0; k < size; k++, column += stride) {
        EW_UNROLL
        for (int group = 0; group < groups; group++) {
            double value = (from + starts[group])[k];
            EW_TILE_LOOP
            for (int row = 0; row < rows; row++)
                sums[group][row] = ew_fma64(column[row], value, sums[group][row]);
        }
    }
    EW_UNROLL
    for (int group = 0; group < groups; group++) {
        EW_WORK double *place = to + starts[group] + first_row;
        if (rows == 1 || first_row + rows <= size) {
            for (int row = 0; row < rows; row++)
                place[row] = sums[group][row];
        } else {
            for (int row = 0; row < rows; row++)
                if (first_row + row < size)
                    place[row] = sums[group][row];
        }
    }
}

/* The tiles of all bundles are dealt out in one round, so that a large team stays busy. */
EW_INLINE void ew_lsgo_rotate(ew_team team, const EW_GLOBAL ew_lsgo *f, const EW_WORK double *from,
                              EW_WORK double *to) {
    int tile = team.lane;
    for (const EW_GLOBAL ew_bundle *own = f->bundles; own < f->bundles + f->bundle_count; own++) {
        bool pair = own->starts[1] == own->starts[EW_BUNDLE - 1];
        int rows = pair ? EW_PAIR_ROWS : EW_TILE_ROWS, tiles = (own->size + rows - 1) / rows;
        for (; tile < tiles; tile += team.size) {
            if (pair)
                ew_lsgo_rotate_tile(f, own, 2, tile * EW_PAIR_ROWS, EW_PAIR_ROWS, from, to);
            else
                ew_lsgo_rotate_tile(f, own, EW_BUNDLE, tile * EW_TILE_ROWS, EW_TILE_ROWS, from, to);
        }
        tile -= tiles;
    }
}

/* Finite for a zero, whose ripple is then multiplied by that zero. */
EW_INLINE double ew_log_of_size(double v) {
    ew_binade parts = ew_split_normal(fabs(v));
    return ew_fma64(parts.twos, EW_LN2, ew_log_of_rest(parts.rest));
}

EW_INLINE double ew_ripple(double v, double log_size) {
    return ew_sinpi64(log_size * (v > 0 ? 10 / EW_PI : 5.5 / EW_PI)) +
           ew_sinpi64(log_size * (v > 0 ? 7.9 / EW_PI : 3.1 / EW_PI));
}

/* The suite's oscillation: v exp(0.049 ripple). */
EW_INLINE double ew_oscillate(double v, double ripple) {
    return ew_fma64(v * ripple, ew_ripple_series(ripple), v);
}

/* The asymmetry is z exp(this), and needs no logarithm of its own. */
EW_INLINE double ew_skew(double z, double log_z, double slope) {
    return log_z * slope * ew_sqrt64(ew_greatest64(z, 0));
}

/* Short loops let a CPU overlap many iterations. A thread reads only what it wrote itself. */
EW_INLINE void ew_lsgo_transform(ew_team team, const EW_GLOBAL ew_lsgo *f, EW_WORK double *values,
                                 EW_WORK double *other) {
    int base = f->form.function, count = f->transformed;
    EW_EACH (j, team, count)
        other[j] = ew_log_of_size(values[j]);
    if (base == EW_LSGO_ELLIPTIC) {
        EW_EACH (j, team, count)
            other[j] = ew_ripple(values[j], other[j]);
        EW_EACH (j, team, count)
            values[j] = f->scale[j] * ew_square64(ew_oscillate(values[j], other[j]));
        return;
    }
    EW_EACH (j, team, count) {
        double ripple = ew_ripple(values[j], other[j]);
        values[j] = ew_oscillate(values[j], ripple);
        other[j] = ew_fma64(ripple, 0.049, other[j]);
    }
    EW_EACH (j, team, count)
        other[j] = ew_skew(values[j], other[j], f->slope[j]);
    EW_EACH (j, team, count)
        values[j] *= f->scale[j] * ew_exp64(other[j]);
    if (base == EW_LSGO_RASTRIGIN) {
        EW_EACH (j, team, count)
            values[j] = ew_rastrigin_term(values[j]);
    } else if (base == EW_LSGO_ACKLEY) {
        EW_EACH (j, team, count)
            other[j] = ew_sinpi_squared(values[j]);
    }
}

/* Three sums a piece. Schwefel's are the total, and the sums of the prefixes and their squares. */
EW_INLINE void ew_lsgo_sum_piece(const EW_GLOBAL ew_lsgo *f, int piece,
                                 const EW_WORK double *values, const EW_WORK double *other,
                                 EW_WORK double *sums) {
    int base = f->form.function, first = piece * EW_PIECE;
    double plain = 0, prefixes = 0, squares = 0;
    if (first >= f->transformed) {
        for (int j = first; j < first + EW_PIECE; j++)
            squares += values[j] * values[j];
    } else if (base == EW_LSGO_SCHWEFEL) {
        for (int j = first; j < first + EW_PIECE; j++) {
            plain += values[j];
            prefixes += plain;
            squares = ew_fma64(plain, plain, squares);
        }
    } else if (base == EW_LSGO_ACKLEY) {
        for (int j = first; j < first + EW_PIECE; j++) {
            plain += other[j];
            squares = ew_fma64(values[j], values[j], squares);
        }
    } else {
        for (int j = first; j < first + EW_PIECE; j++)
            plain += values[j];
    }
    sums[piece] = plain;
    sums[EW_PIECES + piece] = prefixes;
    sums[2 * EW_PIECES + piece] = squares;
}

EW_INLINE double ew_lsgo_segment(const EW_GLOBAL ew_lsgo *f, int segment,
                                 const EW_WORK double *sums) {
    int base = f->form.function;
    int start = f->segment_starts[segment], end = f->segment_starts[segment + 1];
    double plain = 0, squares = 0;
    for (int piece = start / EW_PIECE; piece < end / EW_PIECE; piece++) {
        if (base == EW_LSGO_SCHWEFEL)
            squares += plain * ew_fma64(plain, EW_PIECE, 2 * sums[EW_PIECES + piece]);
        squares += sums[2 * EW_PIECES + piece];
        plain += sums[piece];
    }
    /* In the reference's order, whose rounding the weights magnify near the optimum. */
    if (base == EW_LSGO_ACKLEY)
        return -20 * ew_exp64(-0.2 * ew_sqrt64(squares / (end - start))) -
               EW_E * ew_exp64(-2 * plain / (end - start)) + 20 + EW_E;
    return base == EW_LSGO_SCHWEFEL ? squares : plain;
}

EW_INLINE void ew_lsgo_stage(int stage, ew_team team, const EW_GLOBAL ew_objective_form *form,
                             const EW_STATE double *x, EW_WORK double *work) {
    const EW_GLOBAL ew_lsgo *f = (const EW_GLOBAL ew_lsgo *)form;
    EW_WORK double *other = work + EW_PLACES, *sums = other + EW_PLACES;
    if (stage == EW_GATHER) {
        ew_lsgo_gather(team, f, x, work, other);
    } else if (stage == EW_ROTATE) {
        ew_lsgo_rotate(team, f, other, work);
    } else if (stage == EW_TRANSFORM) {
        ew_lsgo_transform(team, f, work, other);
    } else if (stage == EW_SUM_PIECES) {
        EW_EACH (piece, team, EW_PIECES)
            ew_lsgo_sum_piece(f, piece, work, other, sums);
    } else if (stage == EW_SUM_SEGMENTS) {
        int segments = f->segments;
        EW_EACH (segment, team, segments)
            other[segment] = f->weights[segment] * ew_lsgo_segment(f, segment, sums);
    } else if (team.lane == 0) {
        double total = 0;
        for (int segment = 0; segment < f->segments; segment++)
            total += other[segment];
        work[0] = total + form->offset;
    }
}

#endif
