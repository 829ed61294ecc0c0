/* Knows the training rows again without holding them: by short hashes of their selected features,
 * from which no value can be read. */
#ifndef EW_SELECT_APPLY_FINGERPRINTS_H
#define EW_SELECT_APPLY_FINGERPRINTS_H

#include "base/record.h"
#include "select/problem.h"

typedef struct ew_fingerprints {
    /* New rows repeat the patterns of a coarse panel, so a hash covers this many rows in a row. */
    uint32_t run;
    uint32_t count, *hashes; /* ascending; none if even long runs repeat */
    double chance;           /* that a new run has one of them */
    uint64_t whole;          /* of all rows, in any order */
} ew_fingerprints;

/* These two return false without memory. */
bool ew_take_fingerprints(const ew_table *table, ew_feature_list panel, ew_arena *arena,
                          ew_fingerprints *prints);
/* Marks the rows that match, if more do than would by chance. */
bool ew_find_training_rows(const ew_fingerprints *prints, const ew_table *table,
                           ew_feature_list panel, bool *seen);

void ew_transfer_fingerprints(ew_record *record, ew_arena *arena, ew_fingerprints *prints);

#endif
