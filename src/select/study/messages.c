#include "select/study/messages.h"

static void transfer_table(ew_record *record, ew_arena *arena, ew_table *table, bool with_values) {
    EW_RECORD_VALUE(record, table->rows);
    EW_RECORD_VALUE(record, table->features);
    EW_RECORD_OPTIONAL(record, arena, table->levels, table->features);
    if (with_values)
        EW_RECORD_OPTIONAL(record, arena, table->values, table->rows * table->features);
}

/* All of a sparse table but its values and their rows. */
static void transfer_layout(ew_record *record, ew_arena *arena, ew_table *table) {
    EW_RECORD_OPTIONAL(record, arena, table->starts, table->features + 1);
    ew_zeros *zeros = ew_record_optional(record, arena, table->zeros, 1, sizeof *zeros);
    ew_zeros own = zeros ? *zeros : (ew_zeros){0};
    EW_RECORD_OPTIONAL(record, arena, own.features, table->features);
    EW_RECORD_OPTIONAL(record, arena, own.blank_rows.rows, own.blank_rows.count);
    if (zeros && record->reading)
        *zeros = own;
    table->zeros = zeros;
}

void ew_transfer_problem(ew_record *record, ew_arena *arena, ew_table *table, ew_table *confounders,
                         ew_select_options *options) {
    transfer_table(record, arena, table, false);
    transfer_layout(record, arena, table);
    EW_RECORD_VALUE(record, table->classes);
    EW_RECORD_OPTIONAL(record, arena, table->target, table->rows);
    EW_RECORD_OPTIONAL(record, arena, table->events, table->rows);
    EW_RECORD_OPTIONAL(record, arena, table->groups, table->rows);
    transfer_table(record, arena, confounders, true);
    table->confounders = confounders->values ? confounders : NULL;

    /* Every pointer among the options is replaced below. */
    EW_RECORD_VALUE(record, *options);
    options->checkpoint = NULL;
    options->resume = false;
    options->progress = NULL;
    options->user = NULL;
    ew_feature_groups *groups = &options->feature_groups;
    EW_RECORD_OPTIONAL(record, arena, options->keep, options->keep_count);
    EW_RECORD_OPTIONAL(record, arena, options->costs,
                       groups->count ? groups->count : table->features);
    if (groups->count == 0) {
        *groups = (ew_feature_groups){0};
        return;
    }
    record->failed |= groups->count > UINT32_MAX;
    EW_RECORD_OPTIONAL(record, arena, groups->starts, groups->count + 1);
    if (groups->starts)
        EW_RECORD_OPTIONAL(record, arena, groups->features, groups->starts[groups->count]);
}

void ew_transfer_shortlist(ew_record *record, ew_arena *arena, ew_sent_shortlist *list) {
    EW_RECORD_VALUE(record, list->used);
    EW_RECORD_VALUE(record, list->count);
    EW_RECORD_OPTIONAL(record, arena, list->items, list->count);
    EW_RECORD_VALUE(record, list->tuning);
    EW_RECORD_OPTIONAL(record, arena, list->tuning.paths,
                       (size_t)list->tuning.path_count * list->tuning.size);
}

static void transfer_choice(ew_record *record, ew_arena *arena, ew_select_choice *choice) {
    size_t selected = record->reading ? 0 : (size_t)(choice->selected - choice->front);
    EW_RECORD_VALUE(record, selected);
    EW_RECORD_VALUE(record, choice->count);
    EW_RECORD_VALUE(record, choice->hypervolume);
    ew_front_point *points =
        ew_record_optional(record, arena, choice->front, choice->count, sizeof *points);
    for (size_t i = 0; points && i < choice->count; i++) {
        EW_RECORD_OPTIONAL(record, arena, points[i].features, points[i].size);
        EW_RECORD_OPTIONAL(record, arena, points[i].groups, points[i].group_count);
    }
    choice->front = points;
    choice->selected = points ? points + selected : NULL;
}

void ew_transfer_outcome(ew_record *record, ew_study *study, size_t split) {
    ew_fold_outcome *outcome = ew_study_outcome_of(study, split);
    ew_arena *work = &study->validation.work;
    transfer_choice(record, study->results, &outcome->choice);
    EW_RECORD_VALUE(record, outcome->threshold);
    EW_RECORD_VALUE(record, outcome->lasso.count);
    EW_RECORD_OPTIONAL(record, work, outcome->lasso.features, outcome->lasso.count);
    EW_RECORD_VALUE(record, outcome->tests.count);
    size_t rows = outcome->tests.count, entries = ew_entry_count(&study->validation);
    EW_RECORD_OPTIONAL(record, work, outcome->tests.rows, rows);
    if (record->reading)
        outcome->predicted = ew_arena_allocate(work, entries, sizeof *outcome->predicted);
    record->failed |= !outcome->predicted;
    for (size_t i = 0; !record->failed && i < entries; i++) {
        ew_row_predictions *predicted = &outcome->predicted[i];
        EW_RECORD_OPTIONAL(record, work, predicted->values, rows);
        EW_RECORD_OPTIONAL(record, work, predicted->probabilities,
                           rows * study->problem.stratum_count);
    }
}
