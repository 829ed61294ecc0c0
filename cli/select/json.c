#include <math.h>

#include "cli/select/output.h"

static json_t *number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *count(uint64_t value) {
    return json_integer((json_int_t)value);
}

/* Adds the members of `more`, and takes both over. */
static json_t *merged(json_t *object, json_t *more) {
    if (json_object_update(object, more) != 0) {
        json_decref(object);
        object = NULL;
    }
    json_decref(more);
    return object;
}

static json_t *names(const ew_dataset *dataset, const ew_front_point *point) {
    json_t *list = json_array();
    for (size_t i = 0; i < point->size; i++)
        json_push(&list, json_string(ew_dataset_feature_name(dataset, point->features[i])));
    return list;
}

static json_t *estimate(const char *name, const char *interval_name, ew_estimate figure) {
    return json_pack("{so s[oo]}", name, number(figure.value), interval_name, number(figure.low),
                     number(figure.high));
}

static json_t *scores(const ew_scores *figures) {
    if (isnan(figures->accuracy.value))
        return estimate("r2", "r2_interval", figures->r2);
    return merged(
        estimate("accuracy", "accuracy_interval", figures->accuracy),
        estimate("balanced_accuracy", "balanced_accuracy_interval", figures->balanced_accuracy));
}

static json_t *rival(const ew_scores *figures, ew_estimate lead) {
    return merged(scores(figures), estimate("lead", "lead_interval", lead));
}

static json_t *held_out_json(const ew_dataset *dataset, const ew_held_out *held_out) {
    if (!held_out)
        return json_null();
    json_t *curve = json_array(), *chosen = json_array(), *by_fold = json_array();
    json_t *verdicts = json_array();
    for (size_t i = 0; i < held_out->size_count; i++) {
        const ew_size_scores *point = &held_out->by_size[i];
        json_push(&curve, merged(merged(json_pack("{so}", "size", count(point->size)),
                                        scores(&point->search)),
                                 json_pack("{so}", "anova", scores(&point->filter))));
    }
    for (size_t i = 0; i < held_out->chosen_count; i++)
        json_push(&chosen, json_pack("{ss so}", "feature",
                                     ew_dataset_feature_name(dataset, held_out->chosen[i].feature),
                                     "folds", count(held_out->chosen[i].folds)));
    for (uint32_t fold = 0; fold < held_out->folds; fold++)
        json_push(&by_fold, names(dataset, &held_out->fold_choices[fold]));
    for (size_t i = 0; held_out_verdict(held_out, i); i++)
        json_push(&verdicts, json_string(held_out_verdict(held_out, i)));
    return merged(
        scores(&held_out->selection),
        json_pack("{so so so sb sb so so so so so so so}", "folds", count(held_out->folds), "rows",
                  count(held_out->rows), "chance", number(held_out->chance), "beats_chance",
                  held_out->beats_chance, "beats_anova", held_out->lead_over_filter.low > 0,
                  "verdict", verdicts, "anova",
                  rival(&held_out->filter, held_out->lead_over_filter), "all_features",
                  rival(&held_out->all_features, held_out->lead_over_all_features), "time_alone",
                  isnan(held_out->lead_over_time.value)
                      ? json_null()
                      : rival(&held_out->time_alone, held_out->lead_over_time),
                  "by_size", curve, "chosen", chosen, "selected_by_fold", by_fold));
}

static json_t *front_json(const ew_dataset *dataset, const ew_selection *selection) {
    json_t *front = json_array();
    for (size_t i = 0; i < selection->front_count; i++) {
        const ew_front_point *point = &selection->front[i];
        json_t *objectives = isnan(point->loss)
                                 ? json_pack("{so so}", "within", number(point->within), "between",
                                             number(point->between))
                                 : json_pack("{so}", "search_loss", number(point->loss));
        json_push(&front, merged(objectives, json_pack("{so so}", "size", count(point->size),
                                                       "features", names(dataset, point))));
    }
    return front;
}

static json_t *search_json(const ew_selection *selection) {
    json_t *history = json_array();
    for (size_t i = 0; i < selection->history_count; i++)
        json_push(&history,
                  json_pack("{so so}", "generation", count((i + 1) * selection->history_step),
                            "hypervolume", number(selection->history[i])));
    return json_pack("{ss so so so so sb so so sb so}", "stopped_by", ew_stop_name(selection->stop),
                     "generations", count(selection->generations), "evaluations",
                     count(selection->evaluations), "rows", count(selection->search_rows),
                     "candidates", count(selection->candidates), "time_ordered",
                     selection->time_ordered, "repeated_rows", count(selection->repeated_rows),
                     "merged_groups", count(selection->merged_groups), "repeats_separable",
                     selection->repeats_separable, "history", history);
}

static json_t *options_json(const ew_select_options *options) {
    return json_pack("{so so so so so so so so}", "seed", count(options->seed), "max_features",
                     count(options->max_features), "folds", count((uint64_t)options->folds),
                     "neighbours", count(options->fitness.neighbours), "clusters",
                     count(options->fitness.clusters), "sample", count(options->sample),
                     "population", count(options->population), "islands", count(options->islands));
}

json_t *selection_json(const ew_dataset *dataset, const ew_selection *selection) {
    const ew_table *table = ew_dataset_table(dataset);
    const char *task = !table->target   ? "clustering"
                       : table->classes ? "classification"
                                        : "regression";
    return json_pack("{so so ss ss so so so so so so}", "rows", count(table->rows), "features",
                     count(table->features), "task", task, "fitness",
                     ew_fitness_name(selection->options.fitness.kind), "selected",
                     names(dataset, selection->selected), "held_out",
                     held_out_json(dataset, selection->held_out), "front",
                     front_json(dataset, selection), "hypervolume", number(selection->hypervolume),
                     "search", search_json(selection), "options",
                     options_json(&selection->options));
}
