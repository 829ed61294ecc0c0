/* One selection's share of the table: all rows, or one fold's training rows. Everything that its
 * searches learn from is made here, from those rows alone. */
#ifndef EW_SELECT_SPLIT_H
#define EW_SELECT_SPLIT_H

#include "select/scope.h"
#include "select/screen/pairs.h"
#include "select/search/islands.h"

/* One search's own part. Its task outlasts the rest. */
typedef struct ew_resample {
    ew_view *view; /* `resampled`, or without resamples the split's `whole` */
    ew_view resampled;
    ew_subset_task task;

} ew_resample;

/* What a split's training rows decide about its searches. */
typedef struct ew_tuning {
    uint32_t fitness; /* an ew_fitness */
    uint32_t size;    /* the most items in a subset */
    /* The rest is zero, except for the ridge fitness. */
    float penalty;
    uint32_t path_count;
    /* [path * size + step]: the items that greedy ridge took on each inner fold, and last on all
     * rows. UINT32_MAX follows the end of a path. */
    uint32_t *paths;
} ew_tuning;

/* An inner fold leaves out a third of the rows, so this many in a row leave out each row once. */
enum { EW_INNER_PARTS = 3 };

typedef struct ew_split {
    const uint32_t *fold_of; /* NULL, or for each row its fold; the rows of `fold` are held out */
    uint32_t fold;
    ew_resample *resamples;
    bool time_ordered;
    bool confounded;     /* so only a linear model is safe from what adjusting leaves */
    uint32_t candidates; /* the head of the screen's ranking that is looked at further */
    ew_tuning tuning;
    ew_pair_scan pairs;

    /* These are large, and exist only until ew_split_release. */
    ew_row_list references; /* the training rows, or a sample of very many */
    ew_row_list tests;      /* the held-out rows, likewise */
    ew_screen screen;
    uint32_t *shortlist; /* the items that searches draw on, best first */
    uint32_t listed;     /* how many there are; the searches may afford fewer */
    ew_view whole;       /* of those, on all training rows or a sample */
    ew_subset_task task; /* on that view */
    ew_arena memory;
} ew_split;

static inline const ew_kernels *ew_split_kernels(const ew_split *split) {
    return split->screen.scaler.kernels;
}

ew_feature_list ew_tuned_path(const ew_tuning *tuning, uint32_t number);
const ew_fitness_type *ew_split_fitness(const ew_split *split);
bool ew_makes_shortlists(const ew_scope *scope);

/* About how much a split holds once screened, and how much its views add. */
size_t ew_split_screen_bytes(const ew_problem *problem);
size_t ew_split_view_bytes(const ew_problem *problem, const ew_select_options *options);

/* How many items down a ranking fit in `bytes` at `rows`; at least twice max_features. */
uint32_t ew_count_affordable(const ew_scope *scope, const uint32_t *ranking, size_t count,
                             size_t rows, size_t bytes);
/* What the candidates may take. */
size_t ew_candidate_bytes(const ew_problem *problem);
/* SIZE_MAX, unless the models of "all features" would hold a large table of mostly zeros dense. */
size_t ew_most_baseline_dimensions(const ew_scope *scope);

/* Samples ascending rows, and gives NULL blocks or, in a recording, a block for each row. The
 * caller frees both, even after a failure. */
bool ew_split_sample(const ew_scope *scope, const ew_split *split, ew_row_list rows, uint32_t limit,
                     uint32_t number, ew_row_list *sample, uint32_t **blocks);

/* The training rows that tuning looks at, which the caller frees, and their inner folds. Both
 * parts of a fold are ascending, and the fold after the last has all rows and no tests. */
bool ew_split_tuning_rows(const ew_scope *scope, const ew_split *split, ew_row_list *rows);
uint32_t ew_inner_fold_count(const ew_split *split);
bool ew_split_inner_fold(const ew_scope *scope, const ew_split *split, ew_row_list rows,
                         uint32_t number, ew_arena *arena, ew_row_list *training,
                         ew_row_list *tests);

/* Makes the shortlist from a merit for each candidate. Returns false without memory. */
bool ew_order_candidates(ew_split *split, const float *merits);

/* The steps, in order. Between these two comes ew_make_shortlists. */
ew_status ew_split_screen(const ew_scope *scope, ew_split *split, ew_error *error);
ew_status ew_split_build(const ew_scope *scope, ew_split *split, ew_error *error);
void ew_split_release_views(const ew_scope *scope, ew_split *split);
void ew_split_release(const ew_scope *scope, ew_split *split);

#endif
