/* Rows that are spectra. */
#ifndef EW_SELECT_PREPARE_BANDS_H
#define EW_SELECT_PREPARE_BANDS_H

#include "select/problem.h"

/* If the options ask for bands, makes those their feature groups, in the arena. */
ew_status ew_cut_bands(const ew_table *table, ew_select_options *options, ew_arena *arena,
                       ew_error *error);

/* Each feature's mean, which is NaN for categories. NULL without memory. */
const double *ew_mean_spectrum(const ew_table *table, ew_arena *arena);

#endif
