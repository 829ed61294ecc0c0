#include "select/apply/cohort.h"

#include <float.h>
#include <stdio.h>

#include "base/error.h"

typedef struct checker {
    const ew_saved_model *saved;
    const ew_table *table;
    const ew_apply_options *options;
} checker;

typedef struct feature_name {
    char text[96];
} feature_name;

static feature_name name_of(const checker *work, size_t input) {
    feature_name name;
    if (work->options->names)
        snprintf(name.text, sizeof name.text, "'%.90s'", work->options->names[input]);
    else
        snprintf(name.text, sizeof name.text, "feature %zu", input);
    return name;
}

static ew_status check_values(const ew_table *table, size_t wanted, const char *kind,
                              ew_error *error) {
    if (table->features != wanted)
        return EW_FAIL(error, EW_BAD_INPUT, "the model needs %zu %s, and the table has %zu", wanted,
                       kind, table->features);
    EW_TRY(ew_check_layout(table, error));
    for (size_t feature = 0; feature < table->features; feature++) {
        ew_stored stored = ew_stored_values(table, feature);
        for (size_t i = 0; i < stored.count; i++)
            if (isinf(stored.values[i]))
                return EW_FAIL(error, EW_BAD_INPUT,
                               "row %zu: one of the %s is infinite; use NaN for a gap",
                               ew_stored_row(stored, i), kind);
    }
    return EW_OK;
}

static ew_status check_table(const ew_table *table, const ew_saved_model *saved, ew_error *error) {
    if (table->rows < 1 || table->rows > INT32_MAX)
        return EW_FAIL(error, EW_BAD_INPUT, "a table needs from 1 to %d rows", INT32_MAX);
    const ew_table *confounders =
        table->confounders ? table->confounders : &(ew_table){.rows = table->rows};
    if (confounders->rows != table->rows)
        return EW_FAIL(error, EW_BAD_INPUT, "the confounders need the table's rows");
    EW_TRY(check_values(table, saved->input_count,
                        ew_needs_whole_rows(&saved->transformation)
                            ? "features, since its transform reads whole rows"
                            : "features",
                        error));
    EW_TRY(check_values(confounders, saved->confounders.features, "confounders", error));
    double classes = fmax(table->classes, saved->table.classes);
    for (size_t row = 0; row < table->rows; row++) {
        double value = table->target ? table->target[row] : NAN;
        bool valid = saved->table.classes ? value >= 0 && value < classes && value == floor(value)
                                          : fabs(value) <= FLT_MAX;
        if ((!valid && !isnan(value)) || (table->groups && table->groups[row] >= table->rows))
            return EW_FAIL(error, EW_BAD_INPUT, "row %zu: the target or the group is out of range",
                           row);
    }
    return EW_OK;
}

static bool is_empty(const ew_table *table, size_t feature) {
    ew_stored stored = ew_stored_values(table, feature);
    size_t gaps = 0;
    while (gaps < stored.count && isnan(stored.values[gaps]))
        gaps++;
    return gaps == table->rows && table->rows >= EW_LEAST_COHORT;
}

/* A total or a mean of a row would be wrong without many of its columns. */
static bool lacks_many(const ew_table *table) {
    size_t count = 0;
    for (size_t feature = 0; feature < table->features; feature++)
        count += is_empty(table, feature);
    return 10 * count > table->features;
}

static ew_status check_inputs(const checker *work, ew_error *error) {
    const ew_table *table = work->table;
    const ew_saved_model *saved = work->saved;
    ew_transform kind = saved->transformation.kind;
    bool blanks = saved->transformation.gaps_are_zeros, many = lacks_many(table);
    for (size_t input = 0, next = 0; input < table->features; input++) {
        bool selected = next < saved->table.features && saved->places[next] == input;
        next += selected;
        if (!blanks && is_empty(table, input) &&
            !(selected && ew_gaps_tell(&saved->scaler, next - 1)) && (selected || many))
            return EW_FAIL(error, EW_BAD_INPUT, "%s, which the model needs, has no values",
                           name_of(work, input).text);
        bool logged = (kind == EW_TRANSFORM_LOG || kind == EW_TRANSFORM_CPM) &&
                      ew_transforms(&saved->transformation, input);
        ew_stored stored = ew_stored_values(table, input);
        for (size_t i = 0; logged && i < stored.count; i++)
            if (stored.values[i] < 0)
                return EW_FAIL(error, EW_BAD_INPUT,
                               "%s holds %g, and the model takes its logarithm; give the %s as "
                               "they were in training",
                               name_of(work, input).text, stored.values[i],
                               kind == EW_TRANSFORM_CPM ? "raw counts" : "values");
    }
    for (size_t i = 0; table->confounders && i < table->confounders->features; i++)
        if (is_empty(table->confounders, i))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "column %zu of --adjust, which the model needs, has no values", i + 1);
    return EW_OK;
}

/* Dividing by the depth would hide both of these faults. */
static ew_status check_counts(const checker *work, ew_error *error) {
    const ew_transformation *transformation = &work->saved->transformation;
    double positive = 0, whole = 0, common = 0, absent = 0;
    for (size_t input = 0; input < work->table->features; input++) {
        ew_stored stored = ew_stored_values(work->table, input);
        double before = positive;
        for (size_t i = 0; ew_transforms(transformation, input) && i < stored.count; i++) {
            float value = stored.values[i];
            positive += value > 0;
            whole += value > 0 && value == floorf(value);
        }
        common += transformation->floors[input] == EW_COMMON_COUNT;
        absent += transformation->floors[input] == EW_COMMON_COUNT && positive == before;
    }
    if (transformation->whole && 3 * whole < positive)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the model was trained on raw counts, and these values are not whole; give "
                       "the raw counts, or --same-units if they are estimated ones");
    if (work->table->rows >= EW_LEAST_COHORT && 5 * absent > common)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "%.0f columns that had counts in nearly every training row have none here, "
            "so the depths would be wrong; give them all, or --same-units if that is true",
            absent);
    return EW_OK;
}

static void rescale(const ew_usual_values *usual, const ew_cohort_values *own, float *column,
                    size_t rows) {
    double factor = own->deviation > 0 ? (double)usual->deviation / own->deviation : 1;
    for (size_t row = 0; row < rows; row++) {
        double value = usual->mean + ((double)column[row] - own->mean) * factor;
        column[row] = fabs(value) > FLT_MAX ? (float)copysign(FLT_MAX, value) : (float)value;
    }
}

static ew_status check_units(const checker *work, size_t feature, float *column, ew_error *error) {
    const ew_usual_values *usual = &work->saved->usual[feature];
    size_t input = work->saved->places[feature];
    ew_cohort_values own;
    if (!ew_compare_values(usual, column, work->table->rows, &own))
        return EW_FAIL_MEMORY(error);
    if (work->options->units == EW_UNITS_RESCALED && usual->deviation > 0 &&
        own.known >= EW_LEAST_COHORT)
        rescale(usual, &own, column, work->table->rows);
    else if (own.other_units)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "%s seems to be in other units: its median is %.3g here and was %.3g in training, and "
            "its deviation is %.3g and was %.3g%s. Convert it, or give --rescale for a cohort of "
            "%d or more rows with a similar mix of targets. If the units are the same, give "
            "--same-units",
            name_of(work, input).text, own.median, usual->median, own.deviation, usual->deviation,
            ew_transforms(&work->saved->transformation, input) ? ", all after the transform" : "",
            EW_LEAST_COHORT);
    return EW_OK;
}

static void find_empty_rows(const checker *work, const ew_cohort *cohort) {
    size_t rows = work->table->rows;
    memset(cohort->empty, true, rows * sizeof *cohort->empty);
    for (size_t feature = 0; feature < work->saved->table.features; feature++)
        for (size_t row = 0; row < rows; row++)
            cohort->empty[row] &= isnan(cohort->values[feature * rows + row]) &&
                                  !ew_gaps_tell(&work->saved->scaler, feature);
}

static ew_status check_options(const checker *work, ew_error *error) {
    ew_units units = work->options->units;
    if (units > EW_UNITS_SAME)
        return EW_FAIL(error, EW_BAD_INPUT, "the units are none of ew_units");
    if (units == EW_UNITS_RESCALED && work->table->rows < EW_LEAST_COHORT)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--rescale needs at least %d rows, to find their mean and deviation; "
                       "convert the units instead",
                       EW_LEAST_COHORT);
    return EW_OK;
}

ew_status ew_frozen_transform(ew_frozen frozen, const ew_table *table, float *values,
                              ew_error *error) {
    ew_saved_model saved;
    checker work = {&saved, table, &(ew_apply_options){0}};
    ew_status status = ew_open_model(frozen, &saved, error);
    if (status == EW_OK)
        status = check_values(table, saved.input_count, "features", error);
    if (status == EW_OK)
        status = check_inputs(&work, error);
    if (status == EW_OK &&
        !ew_transform_features(&saved.transformation, table,
                               (ew_feature_list){saved.places, saved.table.features}, values))
        status = EW_FAIL_MEMORY(error);
    ew_saved_model_free(&saved);
    return status;
}

ew_status ew_check_cohort(const ew_saved_model *saved, const ew_table *table,
                          const ew_apply_options *options, ew_arena *arena, ew_cohort *cohort,
                          ew_error *error) {
    checker work = {saved, table, options};
    EW_TRY(check_table(table, saved, error));
    EW_TRY(check_options(&work, error));
    EW_TRY(check_inputs(&work, error));
    if (saved->transformation.kind == EW_TRANSFORM_CPM && options->units != EW_UNITS_SAME)
        EW_TRY(check_counts(&work, error));
    ew_feature_list panel = {saved->places, saved->table.features};
    *cohort = (ew_cohort){ew_floats(arena, panel.count * table->rows),
                          ew_arena_allocate(arena, table->rows, sizeof(bool)),
                          ew_arena_allocate(arena, table->rows, sizeof(bool))};
    if (!cohort->values || !cohort->seen || !cohort->empty ||
        !ew_transform_features(&saved->transformation, table, panel, cohort->values) ||
        !ew_find_training_rows(&saved->fingerprints, table, panel, cohort->seen))
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; options->units != EW_UNITS_SAME && i < panel.count; i++)
        EW_TRY(check_units(&work, i, cohort->values + i * table->rows, error));
    find_empty_rows(&work, cohort);
    return EW_OK;
}
