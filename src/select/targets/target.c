#include "select/targets/target.h"

#include "select/maths/matrix.h"

const ew_target_type *ew_target_type_of(const ew_table *table) {
    if (!table->target)
        return NULL;
    return table->classes ? &ew_class_target : &ew_number_target;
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
