/* The pair scan finds features that matter only together. A scan of signs proposes pairs, and each
 * is then tested by the product of its two columns' ranks. */
#ifndef EW_SELECT_SCREEN_PAIRS_H
#define EW_SELECT_SCREEN_PAIRS_H

#include "select/scope.h"
#include "select/screen/sign_scan.h"
#include "select/screen/univariate.h"

enum { EW_MOST_PAIRS = 24 };

typedef struct ew_found_pair {
    ew_scanned_column sides[2];
    float z;
    bool repeats; /* its product is much like that of a stronger pair */
} ew_found_pair;

typedef struct ew_pair_scan {
    ew_found_pair pairs[EW_MOST_PAIRS]; /* the strongest first; their z is above `bound` less 1 */
    uint32_t count;
    uint32_t columns; /* that were scanned */
    float bound;      /* Bonferroni's, for one false pair in a hundred scans */
} ew_pair_scan;

/* Scans the head of the screen's ranking, on a sample of the ascending training rows. */
ew_status ew_scan_pairs(const ew_scope *scope, const ew_screen *screen, ew_row_list training,
                        bool time_ordered, ew_pair_scan *found, ew_error *error);

/* Roughly what that takes on one thread. */
double ew_pair_scan_seconds(const ew_scope *scope);

/* Moves the items of the pairs that pass the bound to the head of the ranking, after the kept. */
void ew_promote_pairs(const ew_pair_scan *found, size_t keep_count, ew_screen *screen);

#endif
