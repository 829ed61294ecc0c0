/* A whole run of `select`: a selection on all rows, then one for each fold of each repeat. A
 * permutation is a brief study of its own, with folds alone. */
#ifndef EW_SELECT_STUDY_STUDY_H
#define EW_SELECT_STUDY_STUDY_H

#include "evolve/evolution.h"
#include "select/rows/repeats.h"
#include "select/validate/validation.h"

/* To keep more workers busy, a study may take one part in this many of the allowed memory. */
enum { EW_MEMORY_SHARE = 4 };

/* It points into itself, so it must stay where it is. */
typedef struct ew_study {
    ew_scope scope;
    ew_problem problem;
    ew_select_options options; /* settled */
    bool brief;
    /* Of a brief study: the one on the true target, from which it takes what needs no target. */
    const struct ew_study *original;
    ew_repeats repeats;
    bool is_alone;           /* no other study or rank shares the memory */
    bool shuffles_folds;     /* and so ignores the order of the rows */
    uint32_t copied_rows[2]; /* two that are near-copies, if any are */
    ew_validation validation;
    size_t count;
    ew_split *splits;
    ew_search *searches; /* split by split */
    size_t wave;         /* how many splits fit in memory at once */
    size_t split_bytes;  /* about what each takes */
    size_t work_bytes;   /* about what it takes beside the table, unless it is alone */
    ew_space member_space;
    ew_evolution evolution;
    double *null_scores;
    atomic_bool *has_null_score;
    uint32_t permuted;     /* how many of those are in, without a gap */
    double search_seconds; /* the part of its time in which devices can help */
    ew_store store;

    ew_selection *selection; /* being filled in */
    ew_arena *results;       /* holds what it points to */

    double share_before, share; /* of the whole run's searches: those before, and its own */

    double done;     /* of its own searches, as last reported; or NaN */
    uint32_t cutoff; /* the generation at which time ran out, for all searches; else 0 */
    uint64_t table_hash;

    bool of_version_1; /* it goes on from such a checkpoint, and keeps to that version */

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

/* Needs the runtime, options, selection and results. Call ew_study_close even after a failure. */
ew_status ew_study_open(ew_study *study, const ew_table *table, ew_error *error);
void ew_study_close(ew_study *study);

/* Tells the caller of progress; notes and returns false if the caller wants to stop. `done` is in
 * units of the study's own searches. */
bool ew_study_report(ew_study *study, ew_stage stage, double done, const char *warning);
void ew_study_save_and_report(ew_study *study, bool force, double done);

#endif
