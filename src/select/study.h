/* A whole run of `select`: a selection on all rows, then one for each fold of each repeat. A
 * permutation is a brief study of its own, with folds alone. */
#ifndef EW_SELECT_STUDY_H
#define EW_SELECT_STUDY_H

#include "select/validate/validation.h"

typedef struct ew_study_spread ew_study_spread;

/* It points into itself, so it must stay where it is. */
typedef struct ew_study {
    ew_scope scope;
    ew_problem problem;
    ew_select_options options; /* settled */
    bool brief;
    bool shuffles_folds;     /* and so ignores the order of the rows */
    uint32_t copied_rows[2]; /* two that are near-copies, if any are */
    ew_validation validation;
    size_t count;
    ew_split *splits;
    ew_search *searches;     /* split by split */
    size_t wave;             /* how many splits fit in memory at once */
    size_t split_bytes;      /* about what each takes */
    ew_study_spread *spread; /* NULL unless other ranks do the work */
    double *null_scores;
    uint32_t permuted; /* how many of those are in */
    ew_arena memory;

    ew_selection *selection; /* being filled in */
    ew_arena *results;       /* holds what it points to */

    double share_before, share; /* of the whole run's searches: those before, and its own */
    double started;             /* on the clock, moved back by the time of earlier attempts */
    uint32_t cutoff;            /* the generation at which time ran out, for all searches; else 0 */
    uint64_t table_hash;
    double saved;      /* when the checkpoint was last written */
    bool of_version_1; /* it goes on from such a checkpoint, and keeps to that version */
    bool interrupted;
} ew_study;

static inline size_t ew_study_searches(const ew_study *study) {
    return study->count * ew_search_count(&study->options);
}

static inline ew_search *ew_study_searches_of(const ew_study *study, size_t split) {
    return study->searches + split * ew_search_count(&study->options);
}

static inline ew_fold_outcome *ew_study_outcome_of(const ew_study *study, size_t split) {
    return &study->validation.outcomes[split - !study->brief];
}

/* study.c */
/* Needs the runtime, options, selection and results. Call ew_study_close even after a failure. */
ew_status ew_study_open(ew_study *study, const ew_table *table, ew_error *error);
void ew_study_close(ew_study *study);

/* waves.c */
/* Sets *held_out if every fold was validated. */
ew_status ew_study_run(ew_study *study, ew_held_out **held_out, ew_error *error);
/* Two of a split's steps: before its searches, and after them. The second takes several splits
 * through choice and validation, and leaves them to be released. */
ew_status ew_study_attach(ew_study *study, size_t index, ew_error *error);
ew_status ew_study_conclude(ew_study *study, size_t first, size_t end, ew_error *error);

/* select.c */
/* Sets the null score of that permutation, unless the study is interrupted. */
ew_status ew_study_permute(ew_study *study, const ew_select_options *asked, uint32_t number,
                           ew_error *error);
/* Counts that many more permutations as in, and saves and reports. */
void ew_study_count_permuted(ew_study *study, uint32_t count);

/* checkpoint.c */
uint64_t ew_table_hash(const ew_problem *problem);
ew_status ew_study_save(ew_study *study, ew_error *error);
/* A run that version 1 began goes on with the fitness and the model that it had by default, so its
 * searches keep all that they found. Call this before ew_study_open. */
ew_status ew_study_recall_defaults(ew_study *study, const ew_table *table,
                                   ew_select_options *options, ew_error *error);
/* Refuses a checkpoint of another table or of other search options. */
ew_status ew_study_load(ew_study *study, ew_error *error);

/* pacing.c */
/* Tells the caller of progress; notes and returns false if the caller wants to stop. `done` is in
 * units of the study's own searches. */
bool ew_study_report(ew_study *study, ew_stage stage, double done, const char *warning);
void ew_study_save_and_report(ew_study *study, bool force, double done);
/* Advances the searches of the splits from `first` up to `end` until each stops. */
ew_status ew_study_search(ew_study *study, size_t first, size_t end, ew_error *error);

#endif
