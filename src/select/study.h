/* A whole run of `select`: one search on all rows, then one for each fold. */
#ifndef EW_SELECT_STUDY_H
#define EW_SELECT_STUDY_H

#include "select/validation.h"

typedef struct ew_study {
    ew_runtime *runtime;
    ew_problem problem;
    ew_select_options options; /* settled */
    uint32_t *keep;
    ew_validation validation;
    size_t count;
    ew_split *splits;
    ew_search *searches;
    size_t wave; /* how many splits fit in memory at once */

    double started;  /* on the clock, moved back by the time of earlier attempts */
    uint32_t cutoff; /* the generation at which time ran out, for all searches; else 0 */
    uint64_t table_hash;
    double saved; /* when the checkpoint was last written */
    bool interrupted;
} ew_study;

/* checkpoint.c */
uint64_t ew_table_hash(const ew_problem *problem);
ew_status ew_study_save(ew_study *study, ew_error *error);
/* Refuses a checkpoint of another table or of other search options. */
ew_status ew_study_load(ew_study *study, ew_error *error);

/* pacing.c */
/* Tells the caller of progress; notes and returns false if the caller wants to stop. */
bool ew_study_report(ew_study *study, ew_stage stage, double done, const char *warning);
/* Advances the searches from `first` up to `end` until each stops. */
ew_status ew_study_search(ew_study *study, size_t first, size_t end, ew_error *error);

#endif
