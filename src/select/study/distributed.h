/* A study over several ranks. Rank 0's study holds the searches' fronts and rules, but no views.
 * Each rank has a replica, in which it builds the splits that it meets. Its tasks are shortlists,
 * islands, choices with their validation, and permutations, and it makes the very calls of one
 * process. */
#ifndef EW_SELECT_STUDY_DISTRIBUTED_H
#define EW_SELECT_STUDY_DISTRIBUTED_H

#include "select/study/messages.h"
#include "select/study/pipeline.h"

extern const ew_service ew_select_service;

/* Rank 0's state. Start from zero. */
typedef struct ew_select_ranks {
    ew_world *world; /* NULL unless other ranks take part */
    ew_study *study;
    ew_wave_stages stages;
    ew_remote_islands islands;
    ew_record problem;
    ew_sent_shortlist *shortlists; /* one a split */
    int *ranks;                    /* likewise */
    uint32_t first;                /* the split or the permutation that is task 0 */
    ew_stage stage;
    ew_record outcomes; /* as they came, since rank 0's worker is using the results' arena */
} ew_select_ranks;

/* If the runtime coordinates other ranks and no scorer is in use, this widens the study's waves and
 * sends its islands out. Close it even after a failure. */
ew_status ew_select_ranks_open(ew_select_ranks *ranks, ew_study *study,
                               const ew_select_options *asked, ew_error *error);
void ew_select_ranks_close(ew_select_ranks *ranks);

ew_status ew_select_ranks_permute(ew_select_ranks *ranks, ew_error *error);

#endif
