/* The kinds of target. A new one is a file in this folder and a line in ew_target_type_of. */
#ifndef EW_SELECT_TARGETS_TARGET_H
#define EW_SELECT_TARGETS_TARGET_H

#include "select/problem.h"

/* The target of some rows as the columns of a weighted least-squares problem. The weights sum to 1.
 * Under them each column has the mean 0, and the columns' variances sum to 1. */
typedef struct ew_coded_target {
    uint32_t outputs, width; /* the width is the rows, rounded up to EW_TILE */
    float *weights;
    float *values; /* [output * width + row] */
} ew_coded_target;

struct ew_target_type {
    const char *name; /* as a message says what a target was read as */
    const char *task; /* the value of --task that asks for it */
    ew_fitness usual; /* the fitness of `score`, and of a search by neighbours */
    bool (*is_valid)(const ew_table *table, double value);
    /* What predictions for a row are compared with. */
    double (*truth)(const ew_problem *problem, uint32_t row);
    /* These two return false without memory. The first writes one float a listed row. */
    bool (*scale)(const ew_problem *problem, ew_row_list list, float *scaled);
    bool (*code)(const ew_problem *problem, ew_row_list list, ew_arena *arena,
                 ew_coded_target *coded);
};

/* Smaller classes weigh in proportion, or one mislabelled row could steer a search. */
enum { EW_FULL_CLASS_ROWS = 5 };

/* NULL for a table without a target. */
const ew_target_type *ew_target_type_of(const ew_table *table);

/* For the `code` functions: makes the arrays, all zero; and then brings them to the form above. */
bool ew_coded_target_init(ew_coded_target *coded, uint32_t outputs, uint32_t rows, ew_arena *arena);
void ew_coded_target_standardise(const ew_coded_target *coded, uint32_t rows);

#endif
