/* Feature selection with held-out validation, and the scoring of given subsets. */
#ifndef EVOWATT_SELECT_H
#define EVOWATT_SELECT_H

#include <stdbool.h>

#include "evowatt/apply.h"
#include "evowatt/held_out.h"
#include "evowatt/panel.h"
#include "evowatt/search.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a search minimises. docs/method.md defines each. */
typedef enum ew_fitness {
    /* Margin for classes, regression for a number, and kmeans without a target. A selection takes
     * ridge instead, unless the features matter together or the model is k-NN. */
    EW_FITNESS_AUTO,
    EW_FITNESS_MARGIN,
    EW_FITNESS_ERROR,
    EW_FITNESS_REGRESSION,
    EW_FITNESS_KMEANS,
    EW_FITNESS_LINEAR, /* for classes or a number; it runs on the CPU alone */
    EW_FITNESS_RIDGE   /* for classes or a number, in a selection only */
} ew_fitness;

EW_API const char *ew_fitness_name(ew_fitness fitness);
EW_API ew_status ew_fitness_from_name(const char *name, ew_fitness *fitness, ew_error *error);

/* All zero is the default. */
typedef struct ew_fitness_options {
    ew_fitness kind;
    uint32_t neighbours; /* of k-NN, up to 32; 0 for 5 */
    uint32_t clusters;   /* of k-means, from 2 to 16; 0 for 3 */
    EW_RESERVED(4);
} ew_fitness_options;

/* Whether rows follow each other in time. */
typedef enum ew_row_order { EW_ORDER_AUTO, EW_ORDER_TIME, EW_ORDER_INDEPENDENT } ew_row_order;

/* What is done to each row first. docs/select.md defines each. */
typedef enum ew_transform {
    EW_TRANSFORM_AUTO, /* EW_TRANSFORM_CPM for sequencing counts, and else none */
    EW_TRANSFORM_NONE,
    EW_TRANSFORM_LOG,
    EW_TRANSFORM_CPM,       /* the logarithm of counts per million */
    EW_TRANSFORM_SNV,       /* each row gets the mean 0 and the deviation 1 */
    EW_TRANSFORM_DERIVATIVE /* the smoothed second derivative along a row */
} ew_transform;

EW_API const char *ew_transform_name(ew_transform transform);
EW_API ew_status ew_transform_from_name(const char *name, ew_transform *transform, ew_error *error);

enum { EW_FOLDS_AUTO = -1, EW_RESAMPLES_AUTO = -1 };

/* Subsets for the caller's own model to score. All of it is valid only during the call. */
typedef struct ew_subset_batch {
    size_t count;
    const size_t *starts; /* subset i is features[starts[i]] up to features[starts[i + 1]] */
    const uint32_t *features;
    /* The only rows that the scores may depend on, in no set order. */
    size_t row_count;
    const uint32_t *rows;
    const uint32_t *blocks; /* one a listed row: rows of one block must be held out together */
    /* One a row of the table; a permutation test shuffles it. A censored time is negative. */
    const double *target;
    /* NULL without a transform; else the table after it, for ew_table_read_feature. */
    const ew_table *transformed;
    EW_RESERVED(8);
} ew_subset_batch;

/* Writes a loss for each subset: lower is better, and NaN is worst. It runs on the caller's thread,
 * sees the table without any adjusting, and must give the same losses for the same batch. Returning
 * false ends the selection with EW_INTERRUPTED. Each fold calls it too, with its own training rows.
 * The held-out scores are still those of the library's models. */
typedef bool ew_subset_scorer(const ew_subset_batch *batch, double *losses, void *user);

typedef enum ew_scorer_role {
    EW_SCORER_CHOOSES, /* only the final choice, among at most 128 subsets of different sizes */
    EW_SCORER_SEARCHES /* every search too, with no size penalty and 4,000 evaluations by default */
} ew_scorer_role;

/* Start from ew_select_defaults. A 0 in a count leaves the choice to the library. Sizes count
 * feature groups, if there are any. */
typedef struct ew_select_options {
    ew_fitness_options fitness;
    /* The model of the main held-out score and of ew_selection.frozen. Its default and that of the
     * fitness are chosen to suit each other. */
    ew_model_kind model;
    uint64_t seed;
    uint32_t max_features; /* kept ones included */
    const uint32_t *keep;  /* features that every subset holds, each with its first group */
    size_t keep_count;
    ew_feature_groups feature_groups;
    const double *costs; /* NULL, or one a group, from 0: their sum is the second objective */
    double max_cost;     /* 0 for no limit */

    int32_t folds;    /* 0 skips validation; EW_FOLDS_AUTO is 5, or fewer for few rows or groups */
    uint32_t repeats; /* of the validation, with other folds */
    uint32_t permutations; /* validations on shuffled targets, for a p-value; 0 for none */
    ew_row_order order;

    /* The searches on resampled rows that vote; 0 for one search on all rows. EW_RESAMPLES_AUTO is
     * 12, or 0 for the error and kmeans fitnesses. */
    int32_t resamples;
    uint32_t sample;     /* the most rows that a search scores on */
    uint32_t population; /* of each island */
    uint32_t islands;    /* of each resample */

    /* The first limit reached ends a search. Without any, the table's size sets them. */
    uint64_t evaluations; /* proposals for one selection, all its resamples and islands together */
    double seconds;       /* for all searches together; validation follows */
    uint32_t stall;       /* generations without a better front */

    const char *checkpoint; /* NULL, or the file that holds the run's state */
    double checkpoint_seconds;
    bool resume; /* continue from `checkpoint`, which must exist */

    ew_subset_scorer *scorer; /* NULL, or what replaces the fitness in its role */
    ew_scorer_role scorer_role;
    ew_progress_callback *progress;
    void *user; /* for both callbacks */

    ew_transform transform;
    bool all_pairs; /* the pair scan takes every column, and not only the best 20,000 */
    /* Cuts the numeric features into this many contiguous bands, as the feature groups. */
    uint32_t bands;

    /* The positive class's code plus 1. By default it is the rarer of two, and of more none. */
    uint32_t positive;
    double prevalence;               /* of that class, for PPV and NPV; 0 for the table's */
    double sensitivity, specificity; /* 0, or one of them: what a threshold is to give */
    EW_RESERVED(16);
} ew_select_options;

EW_API ew_select_options ew_select_defaults(void);

typedef struct ew_front_point {
    size_t size;
    const uint32_t *features; /* ascending */
    size_t group_count;
    const uint32_t *groups; /* ascending; without feature groups, the features again */
    double cost;            /* NaN without costs */
    /* The search's own objectives, which are optimistically biased: never report them as
     * accuracy. */
    double loss;            /* NaN for kmeans */
    double within, between; /* kmeans: sums of distances to and between centroids; else NaN */
    EW_RESERVED(4);
} ew_front_point;

/* A feature outside the panel that carries much the same information as one in it. */
typedef struct ew_stand_in {
    uint32_t feature;
    double correlation, support;
    EW_RESERVED(2);
} ew_stand_in;

/* Support is the share of the resampled searches that chose a group; NaN without resamples. They
 * share one shortlist, so it is high on noise too. The evidence is ew_selection.confirmed. */
typedef struct ew_member {
    uint32_t group;
    double support, support_with_stand_ins;
    size_t stand_in_count; /* 0 with feature groups, and for categories */
    const ew_stand_in *stand_ins;
    bool confirmed;          /* it has a confirmed feature, or one of a pair */
    const ew_effect *effect; /* of its strongest feature; NULL for kmeans and for runners-up */
    EW_RESERVED(4);
} ew_member;

typedef struct ew_feature_pair {
    uint32_t features[2]; /* ascending */
} ew_feature_pair;

/* Apart from a time limit or an interruption, it depends only on the table and the options. */
typedef struct ew_selection {
    ew_select_options options; /* with every default filled in, and no pointers */
    size_t front_count;
    const ew_front_point *front; /* by rising size or cost; for kmeans by rising `within` */
    const ew_front_point *selected;
    const ew_member *members; /* one for each selected group, the best supported first */
    size_t runner_up_count;
    const ew_member *runners_up; /* the best supported of the others, without stand-ins */
    const ew_held_out *held_out; /* NULL without validation */
    ew_frozen frozen;            /* for ew_apply; empty for kmeans */

    /* Of the searches that gave `selected`. */
    ew_stop stop;
    uint32_t generations;
    uint64_t evaluations; /* proposals; as the budget, they repeat a run that time stopped */
    size_t search_rows;   /* the most rows that a subset was scored on */
    size_t candidates;    /* the groups that were ranked with more than a test of each alone */
    size_t shortlisted;   /* those that the searches drew on */
    bool time_ordered;
    double hypervolume;
    size_t history_count;
    /* The searches' mean hypervolume at generations history_step, 2 * history_step, ... */
    const double *history;
    uint32_t history_step;

    size_t repeated_rows; /* rows equal to an earlier one */
    size_t merged_groups; /* of rows: joined to another, since they share such a row */
    /* They may be in different folds, since so few patterns repeat by chance. */
    bool repeats_separable;

    double search_penalty; /* of the ridge fitness; else NaN */
    /* Of the stored linear model: scikit-learn's alpha, or 1 / C; else NaN. */
    double linear_penalty;

    /* The features that are associated with the target beyond what chance gives among all columns,
     * the strongest first; and likewise the pairs that are associated only jointly. Either list may
     * be empty. */
    size_t confirmed_count;
    const uint32_t *confirmed;
    size_t pair_count;
    const ew_feature_pair *pairs;
    size_t paired_columns; /* those among which the scan tried every pair */

    /* The features that ew_apply needs, ascending: the selected ones, and under a transform of
     * whole rows all that it reads. */
    size_t input_count;
    const uint32_t *inputs;
    size_t transformed;   /* how many features options.transform changed */
    double thinned_depth; /* 0, or the total to which deeper rows of counts were thinned */
    size_t telling_gap_count;
    /* The selected features whose missing values are associated with the target. */
    const uint32_t *telling_gaps;
    size_t near_copies; /* rows or groups that were joined to a nearly identical one */
    /* Sentences for the user on the transform, near-copies and the order of the rows. */
    size_t note_count;
    const char *const *notes;

    size_t effect_count;
    const ew_effect *effects; /* one a selected feature, the strongest first; none for kmeans */
    const ew_effect *confirmed_effects; /* one for each of `confirmed` */
    const ew_formula *formula;          /* NULL without a linear model, and with confounders */
    ew_panel_values values;
    double threshold; /* for the frozen model's probability of the positive class; or NaN */
    const ew_front_point *smallest; /* NULL, or the front's subset for held_out->smallest */
    ew_feature_groups bands;        /* those that options.bands made */
    const double *spectrum; /* NULL, or for spectra each feature's mean before any transform */
    EW_RESERVED(16);
} ew_selection;

/* Selects features, and cross-validates the whole procedure unless `folds` is 0. Free the result
 * with ew_selection_free. */
EW_API ew_status ew_select(ew_runtime *runtime, const ew_table *table,
                           const ew_select_options *options, ew_selection **selection,
                           ew_error *error);
EW_API void ew_selection_free(ew_selection *selection);

/* Scores subsets on all rows. Subset i is features[starts[i]] up to features[starts[i + 1]], in
 * ascending order. `scores` gets one loss a subset, or for kmeans two: within and between. */
EW_API ew_status ew_score(ew_runtime *runtime, const ew_table *table,
                          const ew_fitness_options *fitness, const uint32_t *features,
                          const size_t *starts, size_t count, double *scores, ew_error *error);

/* What EW_FITNESS_AUTO means to ew_score for this table; any other kind is returned as it is. */
EW_API ew_fitness ew_fitness_for(const ew_table *table, ew_fitness kind);

#ifdef __cplusplus
}
#endif
#endif
