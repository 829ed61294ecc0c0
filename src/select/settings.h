/* Checks a selection's options and fills in their defaults, from the table alone. */
#ifndef EW_SELECT_SETTINGS_H
#define EW_SELECT_SETTINGS_H

#include "select/problem.h"

/* `options->keep` must be ascending and free of repeats. */
ew_status ew_settle_options(const ew_problem *problem, ew_select_options *options, ew_error *error);

#endif
