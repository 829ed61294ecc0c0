#include "select/targets/target.h"

#include "base/error.h"
#include "select/maths/matrix.h"

const ew_target_type *ew_target_type_of(const ew_table *table) {
    if (!table->target)
        return NULL;
    return ew_target_type_for(table->events    ? EW_TASK_SURVIVAL
                              : table->classes ? EW_TASK_CLASSIFICATION
                                               : EW_TASK_REGRESSION);
}

const ew_target_type *ew_target_type_for(ew_task task) {
    static const ew_target_type *const types[] = {[EW_TASK_CLASSIFICATION] = &ew_class_target,
                                                  [EW_TASK_REGRESSION] = &ew_number_target,
                                                  [EW_TASK_SURVIVAL] = &ew_survival_target};
    return (size_t)task <= EW_TASK_SURVIVAL ? types[task] : NULL;
}

ew_status ew_pack_target(ew_table *table, ew_arena *arena, ew_error *error) {
    const ew_target_type *type = ew_target_type_of(table);
    if (!type || !type->pack)
        return EW_OK;
    double *target = ew_arena_allocate(arena, table->rows, sizeof *target);
    if (!target)
        return EW_FAIL_MEMORY(error);
    EW_TRY(type->pack(table, target, error));
    table->target = target;
    return EW_OK;
}

const ew_model_type *ew_model_type_of(const ew_target_type *target, ew_model_kind kind,
                                      uint32_t classes) {
    const ew_model_type *type = (size_t)kind < EW_MODEL_KINDS ? target->models[kind] : NULL;
    return type && type->few_classes && classes > EW_MAX_REPORTED_CLASSES ? NULL : type;
}

ew_estimate ew_effect_estimate(const ew_target_type *target, ew_measure effect) {
    double reach = 1.959964 * sqrt(effect.variance);
    double (*size)(double) = target->effect_size;
    if (!size)
        return (ew_estimate){effect.value, effect.value - reach, effect.value + reach};
    reach = fmin(reach, 100); /* an exponential must stay finite */
    return (ew_estimate){size(effect.value), size(effect.value - reach),
                         size(effect.value + reach)};
}

double ew_plain_truth(const ew_problem *problem, uint32_t row) {
    return problem->table->target[row];
}

bool ew_code_scaled_target(const ew_problem *problem, ew_row_list list, ew_arena *arena,
                           ew_coded_target *coded) {
    if (!ew_coded_target_init(coded, 1, list.count, arena) ||
        !problem->target->scale(problem, problem->table->target, list, coded->values))
        return false;
    for (uint32_t i = 0; i < list.count; i++)
        coded->weights[i] = 1;
    ew_coded_target_standardise(coded, list.count);
    return true;
}

bool ew_coded_target_init(ew_coded_target *coded, uint32_t outputs, uint32_t rows,
                          ew_arena *arena) {
    uint32_t width = (uint32_t)ew_round_up(rows, EW_TILE);
    *coded = (ew_coded_target){outputs, width, ew_floats(arena, width),
                               ew_floats(arena, (size_t)outputs * width)};
    return coded->weights && coded->values;
}

void ew_coded_target_standardise(const ew_coded_target *coded, uint32_t rows) {
    double total = 0, variance = 0;
    for (uint32_t row = 0; row < rows; row++)
        total += coded->weights[row];
    for (uint32_t row = 0; row < rows; row++)
        coded->weights[row] = (float)(coded->weights[row] / total);
    for (size_t output = 0; output < coded->outputs; output++) {
        float *values = coded->values + output * coded->width;
        double mean = 0;
        for (uint32_t row = 0; row < rows; row++)
            mean += (double)coded->weights[row] * values[row];
        for (uint32_t row = 0; row < rows; row++) {
            values[row] -= (float)mean;
            variance += (double)coded->weights[row] * values[row] * values[row];
        }
    }
    float factor = variance > 1e-10 ? (float)(1 / sqrt(variance)) : 0;
    for (size_t i = 0; i < (size_t)coded->outputs * coded->width; i++)
        coded->values[i] *= factor;
}
