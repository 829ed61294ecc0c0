/* An island of particles or of DE's individuals: one block without pointers, which moves to a
 * device and back as it is. The head is followed by the columns, the centre and the rows. */
#ifndef EW_KERNELS_OPTIMIZE_POPULATION_H
#define EW_KERNELS_OPTIMIZE_POPULATION_H

#include "kernels/optimize/team.h"

enum { EW_RULE_PSO, EW_RULE_CSO, EW_RULE_DE };

/* A column has a double for each individual. The last is two ints: the places. */
enum {
    EW_VALUES,
    EW_VIOLATIONS,
    EW_TRIAL_VALUES,
    EW_TRIAL_VIOLATIONS,
    EW_VERDICTS, /* a trial's gain over the member that it replaces; negative if it does not */
    EW_SCALES,
    EW_RATES,
    EW_PLACES_COLUMN,
    EW_COLUMNS
};

/* A row has a point, padded with zeros. PSO's members are its particles' best points, and its
 * trials their positions. The history is a velocity, or for DE the member's defeated parent. */
enum { EW_MEMBERS, EW_HISTORY, EW_TRIALS, EW_ROW_KINDS };

enum { EW_MEMORY = 12, EW_PADDING = 8 };
enum { EW_HITS, EW_GAINS, EW_GAINED_RATES, EW_GAINED_SCALES, EW_GAINED_SQUARES, EW_TALLIES };

typedef struct ew_population {
    ew_u64 seed, generation;
    double target;
    int rule, island, size, variables;
    int stride, column_stride;   /* in doubles */
    short has_integers, has_hit; /* the latter if the last generation met the target */
    int next_memory;
    /* The steps of this advance that it runs. Step s reads entry s % 2 and writes the other. */
    int until[2];
    double scale_memory[EW_MEMORY], rate_memory[EW_MEMORY];
    double tallies[EW_TALLIES][EW_FOLD_LANES];
} ew_population;

/* The member that a trial may replace, and the one that led it. */
typedef struct ew_places {
    int own, leader;
} ew_places;

EW_INLINE EW_STATE double *ew_column(EW_STATE ew_population *population, int column) {
    return (EW_STATE double *)(population + 1) + (size_t)column * population->column_stride;
}

EW_INLINE EW_STATE ew_places *ew_places_of(EW_STATE ew_population *population) {
    return (EW_STATE ew_places *)ew_column(population, EW_PLACES_COLUMN);
}

EW_INLINE EW_STATE double *ew_centre(EW_STATE ew_population *population) {
    return ew_column(population, EW_COLUMNS);
}

EW_INLINE EW_STATE double *ew_row(EW_STATE ew_population *population, int kind, int individual) {
    return ew_centre(population) +
           (1 + (size_t)kind * population->size + individual) * population->stride;
}

EW_INLINE int ew_trial_count(const EW_STATE ew_population *population, ew_u64 generation) {
    return population->rule == EW_RULE_CSO && generation > 0 ? population->size / 2
                                                             : population->size;
}

/* The better of two members, the first on a tie. */
EW_INLINE int ew_better_member(EW_STATE ew_population *population, int first, int second) {
    const EW_STATE double *values = ew_column(population, EW_VALUES);
    const EW_STATE double *violations = ew_column(population, EW_VIOLATIONS);
    int wins = (violations[second] < violations[first]) |
               ((violations[second] == violations[first]) & (values[second] < values[first]));
    return first + ((second - first) & -wins);
}

#endif
