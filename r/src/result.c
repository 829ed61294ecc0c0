/* Copies a selection out of the library. */
#include "glue.h"

static void put_standing(SEXP list, const char *name, const ew_standing *standing) {
    if (!standing)
        return;
    SEXP own = put_list(list, name);
    put_scores(own, "scores", &standing->scores);
    put_estimate(own, "lead", standing->headline_lead);
}

static void put_rivals(SEXP list, const ew_held_out *held_out) {
    const ew_standing *standings = held_out->headline->standings;
    put_standing(list, "lasso", &standings[EW_LASSO]);
    put_standing(list, "lasso_limit", &standings[EW_LASSO_AT_LIMIT]);
    put_standing(list, "anova", &standings[EW_ANOVA]);
    put_standing(list, "all_features", &standings[EW_ALL_FEATURES]);
    put_standing(list, "pls", held_out->pls);
    put_standing(list, "kept_alone", held_out->kept_alone);
    put_standing(list, "time_alone", held_out->time_alone);
    put_standing(list, "confounders_alone", held_out->confounders_alone);
}

static void put_held_out(SEXP list, const ew_held_out *held_out, const ew_table *table) {
    put_scores(list, "scores", &held_out->selection);
    put_number(list, "folds", held_out->folds);
    put_number(list, "repeats", held_out->repeats);
    put_number(list, "chance", held_out->chance);
    put_flag(list, "beats_chance", held_out->beats_chance);
    put_number(list, "p_value", held_out->permutation ? held_out->permutation->p_value : NAN);
    put_sentences(list, "verdict", held_out->verdict, NULL, held_out->verdict_count);
    put_class_report(list, &held_out->headline->report);
    put_predictions(list, held_out, table->classes);
    put_diagnosis(list, held_out->diagnosis);
    put_risk_groups(list, held_out->risk_groups);
    if (held_out->linear)
        put_scores(list, "linear", &held_out->linear->standings[EW_SELECTION].scores);
    if (held_out->by_subject)
        put_scores(list, "by_subject", held_out->by_subject);
    put_rivals(put_list(list, "rivals"), held_out);
    SEXP sizes = put_list(list, "by_size"), chosen = put_list(list, "chosen");
    for (size_t i = 0; i < held_out->size_count; i++) {
        SEXP own = put_list(sizes, NULL);
        put_number(own, "size", (double)held_out->by_size[i].size);
        put_scores(own, "selection", &held_out->by_size[i].search);
        put_scores(own, "lasso", &held_out->by_size[i].lasso);
        put_scores(own, "anova", &held_out->by_size[i].filter);
    }
    for (size_t i = 0; i < held_out->chosen_count; i++) {
        SEXP own = put_list(chosen, NULL);
        put_indices(own, "group", &held_out->chosen[i].group, 1);
        put_number(own, "folds", held_out->chosen[i].folds);
    }
}

static void put_panel(SEXP list, const ew_selection *selection) {
    SEXP front = put_list(list, "front"), members = put_list(list, "members");
    for (size_t i = 0; i < selection->front_count; i++) {
        const ew_front_point *point = &selection->front[i];
        SEXP own = put_list(front, NULL);
        put_number(own, "size", (double)point->group_count);
        put_number(own, "cost", point->cost);
        put_number(own, "search_loss", point->loss);
        put_flag(own, "selected", point == selection->selected);
        put_indices(own, "features", point->features, point->size);
    }
    for (size_t i = 0; i < selection->selected->group_count; i++) {
        SEXP own = put_list(members, NULL);
        put_indices(own, "group", &selection->members[i].group, 1);
        put_flag(own, "confirmed", selection->members[i].confirmed);
    }
    put_indices(list, "selected", selection->selected->features, selection->selected->size);
    put_indices(list, "confirmed", selection->confirmed, selection->confirmed_count);
    SEXP pairs = put_list(list, "pairs");
    for (size_t i = 0; i < selection->pair_count; i++)
        put_indices(pairs, NULL, selection->pairs[i].features, 2);
}

static void put_search(SEXP list, const ew_selection *selection) {
    put_text(list, "model", ew_model_kind_name(selection->options.model));
    put_text(list, "fitness", ew_fitness_name(selection->options.fitness.kind));
    put_text(list, "transform", ew_transform_name(selection->options.transform));
    put_number(list, "seed", (double)selection->options.seed);
    put_text(list, "stopped_by", ew_stop_name(selection->stop));
    put_number(list, "evaluations", (double)selection->evaluations);
    put_flag(list, "time_ordered", selection->time_ordered);
}

void put_selection(SEXP list, const ew_selection *selection, const ew_table *table) {
    put_panel(list, selection);
    put_effects(list, selection, table->classes);
    put_formula(list, selection->formula);
    put_number(list, "positive", selection->options.positive);
    put_number(list, "threshold", selection->threshold);
    if (selection->smallest)
        put_indices(list, "smallest", selection->smallest->features, selection->smallest->size);
    SEXP bands = put_list(list, "bands");
    for (size_t i = 0; i < selection->bands.count; i++) {
        const size_t *starts = selection->bands.starts + i;
        put_indices(bands, NULL, selection->bands.features + starts[0], starts[1] - starts[0]);
    }
    put_search(put_list(list, "search"), selection);
    if (selection->held_out)
        put_held_out(put_list(list, "held_out"), selection->held_out, table);
    put_sentences(list, "notes", selection->notes, NULL, selection->note_count);
    put_indices(list, "inputs", selection->inputs, selection->input_count);
    put_frozen(list, selection->frozen, selection->input_count);
}
