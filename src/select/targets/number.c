/* A numeric target. */
#include <float.h>
#include <math.h>

#include "select/prepare/scaling.h"
#include "select/targets/target.h"

static bool is_valid(const ew_table *table, double value) {
    (void)table;
    return fabs(value) <= FLT_MAX / 2;
}

static double truth(const ew_problem *problem, uint32_t row) {
    return problem->table->target[row];
}

static bool scale(const ew_problem *problem, ew_row_list list, float *scaled) {
    return ew_scale_doubles(problem->table->target, list, scaled);
}

static bool code(const ew_problem *problem, ew_row_list list, ew_arena *arena,
                 ew_coded_target *coded) {
    if (!ew_coded_target_init(coded, 1, list.count, arena) || !scale(problem, list, coded->values))
        return false;
    for (uint32_t i = 0; i < list.count; i++)
        coded->weights[i] = 1;
    ew_coded_target_standardise(coded, list.count);
    return true;
}

const ew_target_type ew_number_target = {
    "a number", "regression", EW_FITNESS_REGRESSION, is_valid, truth, scale, code};
