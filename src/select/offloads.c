#include "select/offloads.h"

#include "select/prepare/column_step.h"
#include "select/prepare/condense.h"
#include "select/screen/pairs.h"
#include "select/screen/sign_products.h"

const ew_offload_kind *const ew_select_offloads[] = {&ew_sign_offload,       &ew_fitting_offload,
                                                     &ew_screening_offload,  &ew_packing_offload,
                                                     &ew_condensing_offload, NULL};

_Static_assert(sizeof ew_select_offloads / sizeof(void *) <= EW_DEVICE_PROGRAMS + 1,
               "each kind is a program");

void ew_expect_offloads(const ew_scope *scope) {
    const ew_problem *problem = scope->problem;
    const ew_select_options *options = scope->options;
    size_t rows = problem->table->rows, features = problem->table->features;
    double folds = options->folds, reported = folds * options->repeats;
    double splits = 1 + reported + folds * options->permutations;
    double seconds = (problem->finds_pairs ? splits : 1) * ew_pair_scan_seconds(scope);
    if (problem->table_id)
        seconds += splits * (double)rows * (double)features *
                       (EW_SECONDS_TO_FIT_A_VALUE + EW_SECONDS_TO_SCREEN_A_VALUE) +
                   reported * ew_condensing_seconds(features, rows - rows / 5, rows / 5);
    ew_runtime_expect_offloads(scope->runtime, ew_select_offloads, seconds);
}
