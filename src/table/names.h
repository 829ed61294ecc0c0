/* What the name of a column suggests. */
#ifndef EW_TABLE_NAMES_H
#define EW_TABLE_NAMES_H

#include "evowatt/columns.h"

/* Whether an identifier's name is that of a person or an animal. */
bool ew_name_suggests_person(const char *name);

/* Names such as replicate, run and trial_no. */
bool ew_name_suggests_replicate(const char *name);

/* What counting programs call the reads that they gave to no feature, such as __no_feature. */
bool ew_name_suggests_tally(const char *name);

/* Names such as visit, day and timepoint. */
bool ew_name_suggests_visit(const char *name);

/* Names such as batch, site and plate, and those of identifiers and replicates. */
bool ew_name_suggests_batch(const char *name);

#endif
