/* The kinds of target. A new one is a file in this folder and a line in ew_target_type_for. */
#ifndef EW_SELECT_TARGETS_TARGET_H
#define EW_SELECT_TARGETS_TARGET_H

#include "select/models/model.h"
#include "select/validate/metrics.h"

/* The target of some rows as the columns of a weighted least-squares problem. The weights sum to 1.
 * Under them each column has the mean 0, and the columns' variances sum to 1. */
typedef struct ew_coded_target {
    uint32_t outputs, width; /* the width is the rows, rounded up to EW_TILE */
    float *weights;
    float *values; /* [output * width + row] */
} ew_coded_target;

/* One feature in the rows that have a value. */
typedef struct ew_observations {
    uint32_t count;
    const double *values;  /* with the mean 0 and the deviation 1 */
    const double *targets; /* the table's */
    uint32_t class;        /* that is set against the rest */
} ew_observations;

/* An effect, on a scale on which it is about normal and 0 means none. */
typedef struct ew_measure {
    double value, variance;
} ew_measure;

struct ew_target_type {
    const char *name; /* as a message says what a target was read as */
    ew_task task;
    ew_fitness usual; /* the fitness of `score`, and of a search by neighbours */
    ew_model_kind usual_model;
    const ew_model_type *models[EW_MODEL_KINDS]; /* NULL for a kind that it lacks */
    const char *model_names[EW_MODEL_KINDS];     /* in a sentence; NULL for k-NN */
    const ew_loss *loss;                         /* of the linear model and the lasso */
    const ew_scoring *scoring;
    bool always_banded; /* folds keep bands of its values in proportion, sorted or not */
    /* 0, or the ridge search's usual size and least usual penalty, where those differ. */
    uint32_t ridge_size;
    float ridge_penalty;
    /* Optional: see ew_pack_target. */
    ew_status (*pack)(const ew_table *table, double *target, ew_error *error);
    bool (*is_valid)(const ew_table *table, double value);
    ew_status (*check)(const ew_table *table, ew_error *error); /* optional, of all rows */
    /* What predictions for a row are compared with. */
    double (*truth)(const ew_problem *problem, uint32_t row);
    /* These two return false without memory. The first writes one float a listed row, from
     * `target`, which is the table's or a shuffle of it. */
    bool (*scale)(const ew_problem *problem, const double *target, ew_row_list list, float *scaled);
    bool (*code)(const ew_problem *problem, ew_row_list list, ew_arena *arena,
                 ew_coded_target *coded);
    /* Returns false without memory. The second is optional, and leads back from that scale. */
    bool (*measure)(const ew_observations *feature, ew_measure *effect);
    double (*effect_size)(double measured);
};

/* Smaller classes weigh in proportion, or one mislabelled row could steer a search. */
enum { EW_FULL_CLASS_ROWS = 5 };

/* NULL for a table without a target. */
const ew_target_type *ew_target_type_of(const ew_table *table);
/* NULL for EW_TASK_AUTO, and outside the enum. */
const ew_target_type *ew_target_type_for(ew_task task);

/* Inside the library a row's whole outcome is one double. This gives a caller's table such a
 * `target`, in the arena. */
ew_status ew_pack_target(ew_table *table, ew_arena *arena, ew_error *error);

/* NULL for EW_MODEL_AUTO, outside the enum, and for a model that cannot take this target. */
const ew_model_type *ew_model_type_of(const ew_target_type *target, ew_model_kind kind,
                                      uint32_t classes);

/* The effect with its 95% interval, in the usual terms. */
ew_estimate ew_effect_estimate(const ew_target_type *target, ew_measure effect);

/* The `code` of a target that `scale` makes one number of. */
bool ew_code_scaled_target(const ew_problem *problem, ew_row_list list, ew_arena *arena,
                           ew_coded_target *coded);
/* The `truth` of a target that is used as it stands. */
double ew_plain_truth(const ew_problem *problem, uint32_t row);

/* For the `code` functions: makes the arrays, all zero; and then brings them to the form above. */
bool ew_coded_target_init(ew_coded_target *coded, uint32_t outputs, uint32_t rows, ew_arena *arena);
void ew_coded_target_standardise(const ew_coded_target *coded, uint32_t rows);

#endif
