/* One search's share of the table: all rows, or one fold's training rows. Everything that the
 * search learns from is made here, from those rows alone. */
#ifndef EW_SELECT_SPLIT_H
#define EW_SELECT_SPLIT_H

#include "select/islands.h"
#include "select/survey.h"

typedef struct ew_split {
    /* These are large, and exist only between ew_split_prepare and ew_split_release. */
    ew_row_list references; /* the training rows, or a sample of very many */
    ew_row_list tests;      /* the held-out rows, likewise */
    ew_survey survey;       /* its ranking maps the view's features to the table's */
    ew_view view;
    float *prices;

    ew_subset_task task;
    ew_subset_islands *islands;
    bool time_ordered;
} ew_split;

/* About how much a prepared split holds. */
size_t ew_split_bytes(const ew_problem *problem, const ew_select_options *options);

/* Holds out the rows whose fold_of is `fold`; none if fold_of is NULL. */
ew_status ew_split_prepare(ew_runtime *runtime, const ew_problem *problem,
                           const ew_select_options *options, const uint32_t *fold_of, uint32_t fold,
                           ew_split *split, ew_error *error);
void ew_split_release(ew_split *split);

#endif
