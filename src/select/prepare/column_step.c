#include "select/prepare/column_step.h"

#include <string.h>

#include "base/memory.h"

extern const char ew_fit_scales_text[], ew_screen_text[], ew_pack_signs_text[];

_Static_assert(sizeof(ew_column_plan) == sizeof((ew_pass){0}.words), "a plan is a pass's words");

enum { WORD = sizeof(uint32_t), VALUES_A_BLOCK = 1 << 24, CHECKED_COLUMNS = 16 };
static const double MULTIPLY_ADDS_A_SECOND = 1e10;

typedef struct block {
    const ew_column_step *step;
    size_t first, end; /* units */
    bool is_answered;  /* by a device */
} block;

bool ew_offload_with_table(const ew_scaler *scaler, ew_offload offload) {
    const ew_table *table = scaler->table;
    offload.resident = (ew_bytes){table->values, table->rows * table->features * sizeof(float)};
    offload.resident_id = scaler->table_id;
    return scaler->table_id && ew_runtime_offload(scaler->kernels->runtime, &offload);
}

void ew_encode_columns(const ew_scaler *scaler, ew_row_list rows, ew_feature_list columns,
                       bool with_scales, ew_column_plan *plan, ew_record *input) {
    size_t scale_words = with_scales ? plan->columns * (sizeof(ew_scale) / WORD) : 0;
    plan->table_rows = (uint32_t)scaler->table->rows;
    plan->scales = plan->rows + plan->columns;
    plan->extra = plan->scales + (uint32_t)scale_words;
    uint32_t *words = ew_record_extend(input, (size_t)plan->extra * WORD);
    if (!words)
        return;
    for (size_t i = 0; i < plan->rows; i++)
        words[i] = rows.rows[ew_min(i, rows.count - 1)];
    ew_scale *scales = (ew_scale *)(words + plan->scales);
    for (size_t i = 0, place = plan->first; i < plan->columns; i++, place++) {
        size_t feature = place >= columns.count ? 0
                         : columns.features     ? columns.features[place]
                                                : place;
        words[plan->rows + i] = (uint32_t)feature;
        if (with_scales)
            scales[i] = place < columns.count ? scaler->scales[feature] : (ew_scale){0};
    }
}

static void encode(const void *context, ew_record *input, ew_launch *launch) {
    const block *own = context;
    const ew_column_step *step = own->step;
    size_t columns = ew_round_up((own->end - own->first) * step->unit, EW_MOST_GROUP_SIZE);
    ew_column_plan plan = {.rows = step->rows.count,
                           .first = (uint32_t)(own->first * step->unit),
                           .columns = (uint32_t)columns};
    memcpy(plan.own, step->own, sizeof step->own);
    ew_encode_columns(step->scaler, step->rows, (ew_feature_list){step->features, step->columns},
                      step->kind != &ew_fitting_offload, &plan, input);
    for (size_t i = 0; i < 2; i++)
        ew_record_bytes(input, (void *)step->extra[i].start, step->extra[i].size);
    launch->output_size = columns / step->unit * step->answer_bytes;
    launch->scratch_size = columns * step->rows.count * sizeof(float);
    ew_launch_add_pass(launch, columns, &plan, sizeof plan);
}

static bool decode(const void *context, const void *output) {
    const block *own = context;
    const ew_column_step *step = own->step;
    size_t count = own->end - own->first, bytes = step->answer_bytes;
    char *answers = memcpy((char *)step->answers + own->first * bytes, output, count * bytes);
    size_t gap = ew_divide_up(count, ew_divide_up(CHECKED_COLUMNS, step->unit));
    for (size_t i = gap / 2; i < count; i += gap) {
        size_t unit = own->first + i;
        if (!step->needs_cpu(step->context, unit) && step->solve(step->context, unit, unit + 1) &&
            memcmp(answers + i * bytes, (const char *)output + i * bytes, bytes) != 0)
            return false;
    }
    return true;
}

const ew_offload_kind ew_fitting_offload = {ew_fit_scales_text, true, encode, decode};
const ew_offload_kind ew_screening_offload = {ew_screen_text, true, encode, decode};
const ew_offload_kind ew_packing_offload = {ew_pack_signs_text, true, encode, decode};

/* Solves the units that have no answer, in runs. */
static bool solve(const void *context, size_t begin, size_t end) {
    const block *own = context;
    const ew_column_step *step = own->step;
    for (size_t first = own->first + begin, last = first; first < own->first + end;
         first = ++last) {
        while (last < own->first + end &&
               (!own->is_answered || step->needs_cpu(step->context, last)))
            last++;
        if (last > first && !step->solve(step->context, first, last))
            return false;
    }
    return true;
}

bool ew_run_column_step(const ew_column_step *step) {
    size_t units = ew_divide_up(step->columns, step->unit), values = step->unit * step->rows.count;
    size_t blocks = step->kind ? ew_divide_up(units * values, VALUES_A_BLOCK) : 1;
    double seconds = (double)values * step->seconds_a_value;
    for (size_t i = 0; i < blocks; i++) {
        block own = {step, units * i / blocks, units * (i + 1) / blocks, false};
        size_t count = own.end - own.first;
        own.is_answered =
            step->kind &&
            ew_offload_with_table(
                step->scaler, (ew_offload){step->kind, &own, .seconds = (double)count * seconds});
        if (!ew_run_ranges(step->scaler->kernels->runtime, solve, &own, count,
                           seconds * MULTIPLY_ADDS_A_SECOND))
            return false;
    }
    return true;
}
