/* Takes a study's splits through ranking, search, choice and validation, in waves that fit in
 * memory. */
#ifndef EW_SELECT_STUDY_PIPELINE_H
#define EW_SELECT_STUDY_PIPELINE_H

#include "select/study/study.h"

/* What comes before and after the searches of the splits from `first` up to `end`. Other ranks may
 * do both. */
typedef struct ew_wave_stages {
    void *context;
    /* Gives each split its shortlist and tasks. An interruption may cut the wave down. */
    ew_status (*prepare)(void *context, size_t first, size_t *end, ew_error *error);
    ew_status (*conclude)(void *context, size_t first, size_t end, ew_error *error);
} ew_wave_stages;

/* `stages` is NULL for this process's own. Sets *held_out if every fold was validated. */
ew_status ew_study_run(ew_study *study, const ew_wave_stages *stages, ew_held_out **held_out,
                       ew_error *error);

/* Makes the splits' choices from their searches' fronts, frees their views, and validates them. */
ew_status ew_study_conclude(ew_study *study, size_t first, size_t end, ew_error *error);

#endif
