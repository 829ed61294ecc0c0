#include <math.h>

#include "report/json/panel.h"
#include "report/json/scores.h"

static ew_task task_of(const ew_named_selection *result) {
    return ew_task_of(ew_dataset_table(result->dataset));
}

static json_t *feature_names(const ew_named_selection *result, const ew_front_point *point) {
    return ew_json_features(result->dataset, point->features, point->size);
}

static json_t *evidence_json(const ew_named_selection *result) {
    const ew_selection *selection = result->selection;
    json_t *pairs = json_array();
    for (size_t i = 0; i < selection->pair_count; i++)
        ew_json_push(&pairs, ew_json_features(result->dataset, selection->pairs[i].features, 2));
    return json_pack(
        "{so so so}", "confirmed",
        ew_json_features(result->dataset, selection->confirmed, selection->confirmed_count),
        "pairs", pairs, "telling_gaps",
        ew_json_features(result->dataset, selection->telling_gaps, selection->telling_gap_count));
}

static json_t *group_names(const ew_named_selection *result, const ew_front_point *point) {
    json_t *list = result->grouping.names ? json_array() : json_null();
    for (size_t i = 0; result->grouping.names && i < point->group_count; i++)
        ew_json_push(&list, json_string(ew_named_group(result, point->groups[i])));
    return list;
}

static json_t *comparison_json(const ew_named_selection *result, const ew_standing *comparison) {
    if (!comparison ||
        (isnan(comparison->scores.balanced_accuracy.value) && isnan(comparison->scores.r2.value) &&
         isnan(comparison->scores.concordance.value)))
        return json_null();
    return ew_json_merge(
        ew_json_scores(&comparison->scores, task_of(result), true),
        ew_json_merge(ew_json_interval("lead", comparison->lead),
                      ew_json_interval("headline_lead", comparison->headline_lead)));
}

static json_t *model_json(const ew_named_selection *result, const ew_model_scores *model) {
    static const char *const keys[EW_CONTENDERS] = {"selection", "lasso", "lasso_limit", "anova",
                                                    "all_features"};
    if (!model)
        return json_null();
    json_t *all = json_object();
    for (size_t i = 0; i < EW_CONTENDERS; i++)
        ew_json_put(&all, keys[i], comparison_json(result, &model->standings[i]));
    return ew_json_merge(all, ew_json_class_report(result->dataset, &model->report));
}

static json_t *by_size_json(const ew_named_selection *result, const ew_held_out *held_out) {
    ew_task task = task_of(result);
    json_t *curve = json_array();
    for (size_t i = 0; i < held_out->size_count; i++) {
        const ew_size_scores *point = &held_out->by_size[i];
        json_t *own = ew_json_merge(json_pack("{so}", "size", ew_json_count(point->size)),
                                    ew_json_scores(&point->search, task, false));
        if (result->grouping.costs)
            ew_json_put(&own, "cost", ew_json_figure(point->cost));
        ew_json_put(&own, "anova", ew_json_scores(&point->filter, task, false));
        ew_json_put(&own, "lasso",
                    held_out->linear ? ew_json_scores(&point->lasso, task, false) : json_null());
        ew_json_push(&curve, own);
    }
    return curve;
}

static json_t *permutation_json(const ew_permutation_test *test) {
    if (!test)
        return json_null();
    json_t *scores = json_array();
    for (uint32_t i = 0; i < test->count; i++)
        ew_json_push(&scores, ew_json_figure(test->scores[i]));
    return json_pack("{so so so so}", "count", ew_json_count(test->count), "p_value",
                     ew_json_figure(test->p_value), "observed", ew_json_figure(test->observed),
                     "scores", scores);
}

static json_t *folds_json(const ew_named_selection *result, const ew_held_out *held_out) {
    json_t *chosen = json_array(), *by_fold = json_array(), *by_repeat = json_array();
    for (size_t i = 0; i < held_out->chosen_count; i++)
        ew_json_push(&chosen, json_pack("{ss so}", "feature",
                                        ew_named_group(result, held_out->chosen[i].group), "folds",
                                        ew_json_count(held_out->chosen[i].folds)));
    for (uint32_t fold = 0; fold < held_out->folds * held_out->repeats; fold++)
        ew_json_push(&by_fold, feature_names(result, &held_out->fold_choices[fold]));
    for (uint32_t repeat = 0; repeat < held_out->repeats; repeat++)
        ew_json_push(&by_repeat,
                     ew_json_scores(&held_out->by_repeat[repeat], task_of(result), true));
    return json_pack("{so so so so so}", "by_repeat", by_repeat, "overlap",
                     ew_json_figure(held_out->overlap), "lasso_overlap",
                     ew_json_figure(held_out->lasso_overlap), "chosen", chosen, "selected_by_fold",
                     by_fold);
}

static json_t *smallest_json(const ew_named_selection *result, const ew_size_scores *scores) {
    const ew_front_point *point = result->selection->smallest;
    if (!scores)
        return json_null();
    return ew_json_merge(json_pack("{so so so}", "size", ew_json_count(point->group_count),
                                   "features", feature_names(result, point), "groups",
                                   group_names(result, point)),
                         ew_json_scores(&scores->search, task_of(result), false));
}

static json_t *held_out_json(const ew_named_selection *result) {
    const ew_held_out *held_out = result->selection->held_out;
    if (!held_out)
        return json_null();
    json_t *sentences = json_array();
    for (size_t i = 0; i < held_out->verdict_count; i++)
        ew_json_push(&sentences, json_string(held_out->verdict[i]));
    json_t *all = ew_json_merge(
        ew_json_scores(&held_out->selection, task_of(result), true),
        json_pack("{so so so so sb sb sb so}", "folds", ew_json_count(held_out->folds), "repeats",
                  ew_json_count(held_out->repeats), "rows", ew_json_count(held_out->rows), "chance",
                  ew_json_figure(held_out->chance), "beats_chance", held_out->beats_chance,
                  "beats_anova", held_out->beats_anova, "beats_lasso", held_out->beats_lasso,
                  "verdict", sentences));
    ew_json_put(&all, "permutation", permutation_json(held_out->permutation));
    ew_json_put(&all, "shuffled",
                held_out->shuffled ? ew_json_scores(held_out->shuffled, task_of(result), false)
                                   : json_null());
    ew_json_put(&all, "blend", model_json(result, held_out->blend));
    ew_json_put(&all, "knn", model_json(result, held_out->knn));
    ew_json_put(&all, "linear", model_json(result, held_out->linear));
    ew_json_put(&all, "time_alone", comparison_json(result, held_out->time_alone));
    ew_json_put(&all, "confounders_alone", comparison_json(result, held_out->confounders_alone));
    ew_json_put(&all, "kept_alone", comparison_json(result, held_out->kept_alone));
    ew_json_put(&all, "pls", comparison_json(result, held_out->pls));
    ew_json_put(&all, "smallest", smallest_json(result, held_out->smallest));
    all = ew_json_merge(all, ew_json_held_out_rows(result));
    ew_json_put(&all, "by_size", by_size_json(result, held_out));
    return ew_json_merge(all, folds_json(result, held_out));
}

static json_t *member_json(const ew_named_selection *result, const ew_member *member) {
    return json_pack("{ss so}", "name", ew_named_group(result, member->group), "support",
                     ew_json_figure(member->support));
}

static json_t *panel_json(const ew_named_selection *result) {
    const ew_selection *selection = result->selection;
    json_t *panel = json_array(), *runners_up = json_array();
    for (size_t i = 0; i < selection->selected->group_count; i++) {
        const ew_member *member = &selection->members[i];
        json_t *own = member_json(result, member), *stand_ins = json_array();
        for (size_t k = 0; k < member->stand_in_count; k++) {
            const ew_stand_in *other = &member->stand_ins[k];
            ew_json_push(&stand_ins,
                         json_pack("{ss so so}", "name",
                                   ew_dataset_feature_name(result->dataset, other->feature),
                                   "correlation", ew_json_figure(other->correlation), "support",
                                   ew_json_figure(other->support)));
        }
        ew_json_put(&own, "support_with_stand_ins", ew_json_figure(member->support_with_stand_ins));
        ew_json_put(&own, "folds",
                    selection->held_out
                        ? ew_json_count(ew_folds_that_chose(selection->held_out, member->group))
                        : json_null());
        ew_json_put(&own, "confirmed", json_boolean(member->confirmed));
        if (member->effect)
            own = ew_json_merge(own, ew_json_effect(result->dataset, member->effect));
        ew_json_put(&own, "stand_ins", stand_ins);
        ew_json_push(&panel, own);
    }
    for (size_t i = 0; i < selection->runner_up_count; i++)
        ew_json_push(&runners_up, member_json(result, &selection->runners_up[i]));
    return json_pack("{so so so so so}", "selected", feature_names(result, selection->selected),
                     "selected_groups", group_names(result, selection->selected), "cost",
                     ew_json_figure(selection->selected->cost), "panel", panel, "runners_up",
                     runners_up);
}

static json_t *front_json(const ew_named_selection *result) {
    const ew_selection *selection = result->selection;
    json_t *front = json_array();
    for (size_t i = 0; i < selection->front_count; i++) {
        const ew_front_point *point = &selection->front[i];
        json_t *own = isnan(point->loss)
                          ? json_pack("{so so}", "within", ew_json_figure(point->within), "between",
                                      ew_json_figure(point->between))
                          : json_pack("{so}", "search_loss", ew_json_figure(point->loss));
        ew_json_put(&own, "size", ew_json_count(point->group_count));
        ew_json_put(&own, "selected", json_boolean(point == selection->selected));
        if (result->grouping.costs)
            ew_json_put(&own, "cost", ew_json_figure(point->cost));
        if (result->grouping.names)
            ew_json_put(&own, "groups", group_names(result, point));
        ew_json_put(&own, "features", feature_names(result, point));
        ew_json_push(&front, own);
    }
    return front;
}

static json_t *search_json(const ew_selection *selection) {
    json_t *history = json_array();
    for (size_t i = 0; i < selection->history_count; i++)
        ew_json_push(&history, json_pack("{so so}", "generation",
                                         ew_json_count((i + 1) * selection->history_step),
                                         "hypervolume", ew_json_figure(selection->history[i])));
    return json_pack(
        "{ss so so so so so so sb so so so sb so so}", "stopped_by", ew_stop_name(selection->stop),
        "generations", ew_json_count(selection->generations), "evaluations",
        ew_json_count(selection->evaluations), "rows", ew_json_count(selection->search_rows),
        "candidates", ew_json_count(selection->candidates), "shortlisted",
        ew_json_count(selection->shortlisted), "paired_columns",
        ew_json_count(selection->paired_columns), "time_ordered", selection->time_ordered,
        "repeated_rows", ew_json_count(selection->repeated_rows), "near_copies",
        ew_json_count(selection->near_copies), "merged_groups",
        ew_json_count(selection->merged_groups), "repeats_separable", selection->repeats_separable,
        "penalty", ew_json_figure(selection->search_penalty), "history", history);
}

static json_t *options_json(const ew_named_selection *result) {
    const ew_select_options *options = &result->selection->options;
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {{"seed", options->seed},
                  {"max_features", options->max_features},
                  {"kept", options->keep_count},
                  {"folds", (uint64_t)options->folds},
                  {"repeats", options->repeats},
                  {"permutations", options->permutations},
                  {"resamples", (uint64_t)options->resamples},
                  {"neighbours", options->fitness.neighbours},
                  {"clusters", options->fitness.clusters},
                  {"sample", options->sample},
                  {"population", options->population},
                  {"islands", options->islands},
                  {"bands", options->bands},
                  {"feature_groups", options->feature_groups.count}};
    json_t *all = json_object(), *adjust = json_array();
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        ew_json_put(&all, counts[i].key, ew_json_count(counts[i].value));
    for (size_t i = 0; ew_dataset_confounder_name(result->dataset, i); i++)
        ew_json_push(&adjust, json_string(ew_dataset_confounder_name(result->dataset, i)));
    ew_json_put(&all, "all_pairs", json_boolean(options->all_pairs));
    ew_json_put(&all, "costs", json_boolean(result->grouping.costs));
    ew_json_put(&all, "max_cost",
                options->max_cost > 0 ? json_real(options->max_cost) : json_null());
    ew_json_put(&all, "sensitivity",
                ew_json_figure(options->sensitivity > 0 ? options->sensitivity : NAN));
    ew_json_put(&all, "specificity",
                ew_json_figure(options->specificity > 0 ? options->specificity : NAN));
    ew_json_put(&all, "adjust", adjust);
    all = ew_json_merge(all, json_pack("{ss?}", "group", ew_dataset_group_column(result->dataset)));
    ew_json_put(&all, "grouped_rows", json_boolean(ew_dataset_table(result->dataset)->groups));
    return all;
}

static json_t *selection_json(const ew_named_selection *result) {
    const ew_selection *selection = result->selection;
    const ew_table *table = ew_dataset_table(result->dataset);
    const char *task = !table->target ? "clustering" : ew_task_name(task_of(result));
    json_t *all = json_pack("{so so ss ss? so ss ss?}", "rows", ew_json_count(table->rows),
                            "features", ew_json_count(table->features), "task", task, "target",
                            ew_dataset_target_name(result->dataset), "classes",
                            ew_json_class_names(result->dataset, table->classes), "fitness",
                            ew_fitness_name(selection->options.fitness.kind), "model",
                            table->target ? ew_model_kind_name(selection->options.model) : NULL);
    uint32_t positive = selection->options.positive;
    all = ew_json_merge(
        all,
        json_pack("{ss? ss? so}", "event", ew_dataset_event_column(result->dataset), "positive",
                  positive ? ew_dataset_class_name(result->dataset, positive - 1) : NULL,
                  "threshold", ew_json_figure(selection->threshold)));
    ew_json_put(&all, "linear_penalty", ew_json_figure(selection->linear_penalty));
    ew_json_put(&all, "transform", json_string(ew_transform_name(selection->options.transform)));
    ew_json_put(&all, "thinned_depth",
                selection->thinned_depth > 0 ? json_real(selection->thinned_depth) : json_null());
    all = ew_json_merge(ew_json_merge(all, evidence_json(result)), panel_json(result));
    ew_json_put(&all, "held_out", held_out_json(result));
    ew_json_put(&all, "front", front_json(result));
    ew_json_put(&all, "hypervolume", ew_json_figure(selection->hypervolume));
    ew_json_put(&all, "search", search_json(selection));
    ew_json_put(&all, "options", options_json(result));
    return ew_json_merge(all, ew_json_explanation(result));
}

/* The notes of the selection follow those on reading the table. */
static json_t *run_json(const ew_named_selection *result, const ew_report *given) {
    const ew_selection *selection = result->selection;
    json_t *run = ew_json_table_run(given, result->dataset);
    json_t *notes = json_incref(json_object_get(run, "notes"));
    ew_json_put(&run, "reading_notes", ew_json_count(json_array_size(notes)));
    for (size_t i = 0; i < selection->note_count; i++)
        ew_json_push(&notes, json_string(selection->notes[i]));
    for (size_t i = 0; i < selection->selected->size; i++) {
        uint32_t feature = selection->selected->features[i];
        if (ew_dataset_feature_only_rises(result->dataset, feature))
            ew_json_push(&notes, json_sprintf("%s only rises down the rows; if it is a clock or a "
                                              "serial number, --ignore it.",
                                              ew_dataset_feature_name(result->dataset, feature)));
    }
    ew_json_put(&run, "notes", notes);
    return run;
}

ew_status ew_report_of_selection(const ew_dataset *dataset, const ew_grouping *grouping,
                                 const ew_selection *selection, const ew_report *run,
                                 ew_report **report, ew_error *error) {
    ew_named_selection result;
    *report = NULL;
    ew_status status = ew_name_selection(dataset, grouping, selection, &result, error);
    if (status == EW_OK)
        status = ew_json_finish("select", selection_json(&result), run_json(&result, run), report,
                                error);
    ew_arena_free(&result.memory);
    return status;
}
