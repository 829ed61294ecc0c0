/* What a study sends between ranks. Each function writes or reads. */
#ifndef EW_SELECT_STUDY_MESSAGES_H
#define EW_SELECT_STUDY_MESSAGES_H

#include "select/study/study.h"

/* The searches draw on the first `used` items. One more follows if there is one, since it shows
 * where the list must be cut. */
typedef struct ew_sent_shortlist {
    uint32_t used, count;
    uint32_t *items;
    ew_tuning tuning;
} ew_sent_shortlist;

/* The table's values are the service's bulk, and no part of this. */
void ew_transfer_problem(ew_record *record, ew_arena *arena, ew_table *table, ew_table *confounders,
                         ew_select_options *options);
void ew_transfer_shortlist(ew_record *record, ew_arena *arena, ew_sent_shortlist *list);
void ew_transfer_outcome(ew_record *record, ew_study *study, size_t split);

#endif
