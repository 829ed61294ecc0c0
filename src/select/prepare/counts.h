/* Sequencing counts. A row's total is its depth, which says how long it was read and nothing of the
 * sample. */
#ifndef EW_SELECT_PREPARE_COUNTS_H
#define EW_SELECT_PREPARE_COUNTS_H

#include "select/prepare/transform.h"

/* Whether a table looks like such counts, and not like pixels, genotypes or scores. */
bool ew_holds_counts(const ew_table *table);

/* Sets the prior and the most depth, and takes out the columns that are no counts, such as an age:
 * divided by the depth, they would give it away. Returns false without memory. */
bool ew_settle_counts(const ew_problem *problem, ew_transformation *transformation);

/* Adds a feature's values, but for its gaps, to their rows' totals. */
void ew_add_counts(ew_stored stored, double *totals);

/* Keeps each read with the chance `share`. The draw depends only on the arguments. */
double ew_thin_count(double count, double share, size_t column, double depth);

#endif
