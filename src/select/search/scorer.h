/* Has the caller's own model score subsets. */
#ifndef EW_SELECT_SEARCH_SCORER_H
#define EW_SELECT_SEARCH_SCORER_H

#include "runtime/flow.h"
#include "select/fitness/evaluator.h"
#include "select/scope.h"

/* The subsets are of one view. A loss that is NaN or huge comes back as a large number. */
ew_status ew_scorer_ask(const ew_scope *scope, const ew_subset_request *subsets, size_t count,
                        double *losses, ew_error *error);

/* An ew_span_solver, whose context is the scope. */
ew_status ew_scorer_solve(void *scope, const ew_flow *flow, ew_flow_span span, ew_error *error);

#endif
