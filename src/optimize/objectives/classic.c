#include "optimize/objectives/classic.h"

#include "kernels/optimize/classic.h"

void ew_describe_fold(ew_objective *objective, double flops, double final_flops) {
    double variables = objective->form->variables, lanes = fmin(variables, EW_FOLD_LANES);
    double each = variables / lanes;
    objective->operations[0] =
        (ew_objective_operation){"terms", lanes, each * flops, each, EW_FOLD_LANES / lanes, each};
    objective->operations[1] =
        (ew_objective_operation){"total", 1, EW_FOLD_LANES + final_flops, 0, EW_FOLD_LANES, 0};
}

static double weight_of(int function, uint32_t variable, uint32_t variables) {
    if (function == EW_ELLIPSOID)
        return variable ? ew_pow64(1e6, variable / (variables - 1.0)) : 1;
    return function == EW_GRIEWANK ? 1 / sqrt(variable + 1.0) : 0.5 * (variable + 1);
}

ew_objective *ew_classic_new(int function, uint32_t variables, double flops) {
    ew_objective_form head = {.function = function,
                              .variables = (int)variables,
                              .objectives = 1,
                              .stages = EW_CLASSIC_STAGES,
                              .work = EW_FOLD_LANES * ew_classic_folds(function)};
    ew_objective *objective =
        ew_objective_new(EW_CLASSIC, head, sizeof head + 2 * sizeof(double) * variables);
    if (!objective)
        return NULL;
    double *weights = (double *)(objective->form + 1) + variables;
    for (uint32_t j = 0; j < variables; j++)
        weights[j] = weight_of(function, j, variables);
    ew_describe_fold(objective, flops, function == EW_RIDGE ? flops * variables : 0);
    return objective;
}
