/* Feature selection with held-out validation, and the scoring of given subsets. */
#ifndef EVOWATT_SELECT_H
#define EVOWATT_SELECT_H

#include <stdbool.h>

#include "evowatt/runtime.h"
#include "evowatt/search.h"
#include "evowatt/table.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a search minimises. docs/method.md defines each. */
typedef enum ew_fitness {
    EW_FITNESS_AUTO, /* margin for classes, regression for a number, kmeans without a target */
    EW_FITNESS_MARGIN,
    EW_FITNESS_ERROR,
    EW_FITNESS_REGRESSION,
    EW_FITNESS_KMEANS
} ew_fitness;

EW_API const char *ew_fitness_name(ew_fitness fitness);
EW_API ew_status ew_fitness_from_name(const char *name, ew_fitness *fitness, ew_error *error);

/* All zero is the default. */
typedef struct ew_fitness_options {
    ew_fitness kind;
    uint32_t neighbours; /* of k-NN, up to 32; 0 for 5 */
    uint32_t clusters;   /* of k-means, from 2 to 16; 0 for 3 */
} ew_fitness_options;

/* Whether rows follow each other in time. */
typedef enum ew_row_order { EW_ORDER_AUTO, EW_ORDER_TIME, EW_ORDER_INDEPENDENT } ew_row_order;

enum { EW_FOLDS_AUTO = -1 };

/* Start from ew_select_defaults. A 0 in a count leaves the choice to the library. */
typedef struct ew_select_options {
    ew_fitness_options fitness;
    uint64_t seed;
    uint32_t max_features; /* kept ones included */
    const uint32_t *keep;  /* features that every subset holds */
    size_t keep_count;
    int32_t folds; /* 0 skips validation; EW_FOLDS_AUTO is 5, or fewer for few rows or groups */
    ew_row_order order;
    uint32_t sample;     /* the most rows that a search scores on */
    uint32_t population; /* of each island */
    uint32_t islands;

    /* The first limit reached ends a search. Without any, the table's size sets `evaluations`. */
    uint64_t evaluations; /* proposals of one search, all its islands together */
    double seconds;       /* for all searches together; validation follows */
    uint32_t stall;       /* generations without a better front */

    const char *checkpoint; /* NULL, or the file that holds the run's state */
    double checkpoint_seconds;
    bool resume; /* continue from `checkpoint`, which must exist */

    ew_progress_callback *progress;
    void *user;
} ew_select_options;

EW_API ew_select_options ew_select_defaults(void);

typedef struct ew_front_point {
    size_t size;
    const uint32_t *features; /* ascending */
    /* The search's own objectives, which flatter the subset: never report them as accuracy. */
    double loss;            /* NaN for kmeans */
    double within, between; /* kmeans: sums of distances to and between centroids; else NaN */
} ew_front_point;

/* A figure with its 95% interval. */
typedef struct ew_estimate {
    double value, low, high;
} ew_estimate;

/* Those that do not apply to the target are NaN. */
typedef struct ew_scores {
    ew_estimate accuracy, balanced_accuracy, r2;
} ew_scores;

typedef struct ew_size_scores {
    size_t size;
    ew_scores search; /* each fold's best subset of at most this size */
    ew_scores filter; /* the top features by ANOVA F */
} ew_size_scores;

typedef struct ew_feature_count {
    uint32_t feature, folds;
} ew_feature_count;

/* k-NN on rows that took no part in the scaling, filling or search that made the subset. */
typedef struct ew_held_out {
    uint32_t folds;
    size_t rows;                        /* that were predicted */
    const uint32_t *fold_of;            /* one a row of the table */
    const ew_front_point *fold_choices; /* what the rule chose in each fold */
    ew_scores selection;                /* of the rule that picks the selected subset */
    ew_scores filter;                   /* with as many features as the rule chose in each fold */
    ew_scores all_features;
    /* These compare balanced accuracy, or R2. A lead counts when its interval is above 0. */
    double chance;
    ew_estimate lead_over_filter, lead_over_all_features;
    /* For rows in time order, else NaN: predicting from the nearest training rows in time. */
    ew_scores time_alone;
    ew_estimate lead_over_time;
    bool beats_chance; /* and time alone */
    size_t size_count;
    const ew_size_scores *by_size;
    size_t chosen_count;
    const ew_feature_count *chosen; /* features that any fold chose, the commonest first */
} ew_held_out;

/* Apart from a time limit or an interruption, it depends only on the table and the options. */
typedef struct ew_selection {
    ew_select_options options; /* with every default filled in, and no pointers */
    size_t front_count;
    const ew_front_point *front; /* by rising size; for kmeans by rising `within` */
    const ew_front_point *selected;
    const ew_held_out *held_out; /* NULL without validation */

    /* Of the search on all rows. */
    ew_stop stop;
    uint32_t generations;
    uint64_t evaluations; /* proposals; as the budget, they repeat a run that time stopped */
    size_t search_rows, candidates; /* the rows and features that it drew on */
    bool time_ordered;
    double hypervolume;
    size_t history_count;
    const double *history; /* hypervolume at generations history_step, 2 * history_step, ... */
    uint32_t history_step;

    size_t repeated_rows;   /* rows equal to an earlier one */
    size_t merged_groups;   /* joined to another, since they share such a row */
    bool repeats_separable; /* they may part, since so few patterns must repeat by chance */
} ew_selection;

/* Free the result with ew_selection_free. Messages name options as the command spells them. */
EW_API ew_status ew_select(ew_runtime *runtime, const ew_table *table,
                           const ew_select_options *options, ew_selection **selection,
                           ew_error *error);
EW_API void ew_selection_free(ew_selection *selection);

/* Scores subsets on all rows. Subset i is features[starts[i]] up to features[starts[i + 1]], in
 * ascending order. `scores` gets one loss a subset, or for kmeans two: within and between. */
EW_API ew_status ew_score(ew_runtime *runtime, const ew_table *table,
                          const ew_fitness_options *fitness, const uint32_t *features,
                          const size_t *starts, size_t count, double *scores, ew_error *error);

/* What EW_FITNESS_AUTO means for this table; any other kind is returned as it is. */
EW_API ew_fitness ew_fitness_for(const ew_table *table, ew_fitness kind);

#ifdef __cplusplus
}
#endif
#endif
