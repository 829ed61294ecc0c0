/* The evaluations of a run, in the order of issue. Points that it has already are not issued again.
 * Others may be issued before they are needed, so that workers need not wait for a straggler. */
#ifndef EW_OPTIMIZE_EVALUATIONS_H
#define EW_OPTIMIZE_EVALUATIONS_H

#include "optimize/archive.h"

typedef struct ew_evaluations {
    ew_archive archive;         /* a row has the outputs, and then its state */
    uint64_t waiting;           /* no row before this one lacks its outputs */
    uint64_t used;              /* different points that the search has been given the outputs of */
    uint64_t lasting;           /* the first row that outlives this batch */
    uint64_t needed;            /* the row after the last that this batch needs */
    uint64_t unclaimed, loaded; /* the rows between these were waiting in a checkpoint */
    ew_record rows;             /* of the batch's points */
    ew_record points;           /* that wait */
} ew_evaluations;

/* Starts a batch that needs or announces at most `count` points. False without memory. */
bool ew_evaluations_begin(ew_evaluations *all, size_t count);
void ew_evaluations_need(ew_evaluations *all, const double *point, bool is_repeat);
void ew_evaluations_announce(ew_evaluations *all, const double *point);

/* Lists in `points` all that wait, oldest first, and returns how many they are. The batch needs the
 * first `*needed`. */
size_t ew_evaluations_list(ew_evaluations *all, size_t *needed);
/* For the first `count` of that list. If the work was cut short, NaN is no answer. */
void ew_evaluations_answer(ew_evaluations *all, const double *outputs, size_t count,
                           bool was_cut_short);
/* Ends the batch with the outputs of the points that it needed. */
void ew_evaluations_use(ew_evaluations *all, double *outputs);

/* The next row from `*cursor`, which starts at 0, that has its outputs; NULL after the last. */
const double *ew_evaluations_next(const ew_evaluations *all, uint64_t *cursor);

void ew_evaluations_transfer(ew_evaluations *all, ew_record *record);
void ew_evaluations_free(ew_evaluations *all);

#endif
