/* What a study sends between ranks. Each function writes or reads. */
#ifndef EW_SELECT_SPREAD_CARGO_H
#define EW_SELECT_SPREAD_CARGO_H

#include "runtime/backends/mpi/round.h"
#include "select/study.h"

typedef enum ew_study_task {
    EW_TASK_SHORTLIST,
    EW_TASK_SEARCH,
    EW_TASK_ISLAND,
    EW_TASK_CONCLUSION,
    EW_TASK_PERMUTATION
} ew_study_task;

/* Begins each lot. */
typedef struct ew_study_terms {
    uint32_t first_split; /* of the wave; earlier ones are done */
    uint32_t cutoff;
    uint32_t from, last; /* generations of a step */
    double seconds_left;
} ew_study_terms;

/* Then each unit has its address, its split's shortlist unless the unit before had the same split,
 * and its state. */
typedef struct ew_address {
    uint32_t split, resample, island;
} ew_address;

/* The searches draw on the first `used` items. One more follows if there is one, since it shows
 * where the list must be cut. */
typedef struct ew_shortlist {
    uint32_t used, count;
    uint32_t *items;
    ew_tuning tuning;
} ew_shortlist;

extern const ew_trade ew_select_trade;

/* The table's values are the briefing's bulk, and no part of this. */
void ew_transfer_question(ew_record *record, ew_arena *arena, ew_table *table,
                          ew_table *confounders, ew_select_options *options);
void ew_transfer_shortlist(ew_record *record, ew_arena *arena, ew_shortlist *list);
/* The state that goes with a unit of that task. The searches are attached. */
void ew_transfer_unit(ew_record *record, const ew_study *study, uint32_t task, ew_address address);
void ew_transfer_outcome(ew_record *record, ew_study *study, size_t split);

/* How many splits a rank can keep built. */
size_t ew_splits_held(const ew_study *study, int ranks_on_node);

#endif
