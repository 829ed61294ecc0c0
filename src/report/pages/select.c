/* The result of `select`: the answer first, then the evidence for it. */
#include <math.h>

#include "report/pages/select/sections.h"

enum { BRIEF_BYTES = 260 /* of the confirmed features: three lines */ };

static bool has_evidence(const json_t *result) {
    return ew_json_size(result, "confirmed") || ew_json_size(result, "pairs");
}

static void write_lead(const ew_shown_selection *shown, size_t selected, const char *features) {
    ew_page *page = shown->page;
    const char *target = ew_json_text(shown->result, "target");
    const char *verb_ending = selected == 1 ? "s" : "";
    target = *target ? ew_page_format(page, "\u201C%s\u201D", target) : "the target";
    if (shown->survival)
        target = ew_page_format(page, "survival (%s)", target);
    const ew_page_metric *headline = shown->headline;
    if (shown->clustering)
        ew_page_lead(page, "%zu of %s features set%s %s clusters of rows furthest apart.", selected,
                     features, verb_ending, ew_page_count(page, shown->result, "options.clusters"));
    else if (!shown->held_out)
        ew_page_lead(page,
                     "%zu of %s features %s selected for %s. Validation was skipped, so there is "
                     "no score to report.",
                     selected, features, selected == 1 ? "was" : "were", target);
    else if (!ew_json_is_true(shown->held_out, "beats_chance"))
        ew_page_lead(page,
                     "The run found nothing%s: selecting %zu of %s features predicts %s no better "
                     "than chance on held-out rows.",
                     has_evidence(shown->result) ? " that predicts" : "", selected, features,
                     target);
    else
        ew_page_lead(
            page, "Selecting %zu of %s features predicts %s with %s of %s on held-out rows.",
            selected, features, target, headline->words,
            ew_metric_show(headline->ticks, ew_json_number(shown->held_out, headline->key)).text);
}

static void write_pairs(ew_page *page, const json_t *result) {
    double columns = ew_json_number(result, "search.paired_columns");
    bool all = ew_json_is_true(result, "options.all_pairs") ||
               columns >= ew_json_number(result, "features");
    if (!(columns > 0) || (ew_page_is_brief(page) && !ew_json_size(result, "pairs")))
        return;
    ew_page_text(page, "Pairs that matter only together, among %s%s columns:%s",
                 all ? "all" : "the best ", all ? "" : ew_show_count(columns).text,
                 ew_json_size(result, "pairs") ? "" : " none.");
    if (ew_json_size(result, "pairs"))
        ew_page_list(page, "%s", "");
    EW_JSON_EACH (pair, ew_json_at(result, "pairs"))
        ew_page_more(page, "%s%s with %s", pair_at ? ", " : "", ew_json_text(pair, "0"),
                     ew_json_text(pair, "1"));
}

static void list_confirmed(const ew_shown_selection *shown, const json_t *confirmed) {
    ew_page *page = shown->page;
    ew_texts names = ew_page_texts(page, confirmed);
    EW_JSON_EACH (effect, ew_json_at(shown->result, "confirmed_effects"))
        if (effect_at < names.count)
            names.at[effect_at] = ew_page_format(page, "%s (%s)", ew_shown_feature(page, effect),
                                                 ew_shown_direction(shown, effect));
    ew_page_list(page, "%s", "");
    ew_page_names(page, names, ew_page_is_brief(page) ? BRIEF_BYTES : SIZE_MAX);
}

/* What the run found beyond chance. A result of format 1 may lack these lists. */
static void write_evidence(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *result = shown->result, *confirmed = ew_json_at(result, "confirmed");
    if (shown->clustering || !json_is_array(confirmed))
        return;
    ew_page_text(page, "Confirmed by permutation tests against all %s features:%s",
                 ew_page_count(page, result, "features"),
                 json_array_size(confirmed) ? "" : " none.");
    if (json_array_size(confirmed))
        list_confirmed(shown, confirmed);
    write_pairs(page, result);
    if (!has_evidence(result) && ew_json_is_true(shown->held_out, "beats_chance"))
        ew_page_text(page, "The panel predicts as a whole, but any one of its features may be "
                           "there by luck.");
    EW_JSON_EACH (feature, ew_json_at(result, "telling_gaps"))
        ew_page_text(page,
                     "It is the absence of %s that tells: its missing values go with the target.",
                     ew_json_text(feature, ""));
}

static void write_verdict(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    ew_texts verdict = ew_page_texts(page, ew_json_at(shown->held_out, "verdict"));
    bool useful = ew_json_is_true(shown->held_out, "beats_chance");
    for (size_t i = 0; i < verdict.count; i++)
        (i ? ew_page_sentence : useful ? ew_page_text : ew_page_warning)(page, "%s", verdict.at[i]);
}

static void write_answer(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    size_t selected = ew_json_size(shown->result, "selected");
    const char *features = ew_page_count(page, shown->result, "features");
    write_lead(shown, selected, features);
    if (!ew_page_is_summary(page)) {
        ew_page_fact(page, "Features", ew_show_count((double)selected).text,
                     ew_page_format(page, "of %s, in %s rows", features,
                                    ew_page_count(page, shown->result, "rows")));
        ew_metric_facts(page, shown->held_out);
    }
    if (ew_json_is(shown->result, "search.stopped_by", "interrupted"))
        ew_page_warning(page, "The run was interrupted, so this is only the best so far.");
    write_evidence(shown);
    write_verdict(shown);
    ew_show_selection_notes(shown, false);
}

static void write_briefly(const ew_shown_selection *shown) {
    ew_show_selection_baselines(shown);
    ew_show_selection_predictions(shown);
    ew_show_selection_formula(shown);
    ew_show_selection_search(shown);
    ew_page_run_briefly(shown->page);
}

void ew_select_page(ew_page *page, const json_t *document) {
    const json_t *result = ew_json_at(document, "result");
    const json_t *held_out = ew_json_at(result, "held_out");
    const char *model = ew_json_text(result, "model");
    bool regression = ew_json_is(result, "task", "regression"),
         survival = ew_json_is(result, "task", "survival");
    const ew_shown_selection shown = {
        .page = page,
        .document = document,
        .result = result,
        .held_out = json_is_object(held_out) ? held_out : NULL,
        .headline = ew_headline_metric(result),
        .model = strcmp(model, "blend") == 0 || strcmp(model, "linear") == 0 ? model : "knn",
        .clustering = ew_json_is(result, "fitness", "kmeans"),
        .regression = regression,
        .survival = survival,
        .classes = !regression && !survival};
    if (!ew_page_needs(page, "result.selected", JSON_ARRAY) ||
        !ew_page_needs(page, "result.features", JSON_REAL) ||
        !ew_page_needs(page, "result.front", JSON_ARRAY) ||
        (shown.held_out &&
         !ew_page_needs(page,
                        ew_page_format(page, "result.held_out.%s_interval",
                                       shown.classes ? "accuracy" : shown.headline->key),
                        JSON_ARRAY)))
        return;
    write_answer(&shown);
    ew_show_selection_panel(&shown);
    if (ew_page_is_brief(page)) {
        write_briefly(&shown);
        return;
    }
    ew_show_selection_data(&shown);
    ew_show_selection_predictions(&shown);
    ew_show_selection_formula(&shown);
    ew_show_selection_baselines(&shown);
    if (shown.clustering) /* whose front is its result */
        ew_show_selection_search(&shown);
    ew_show_selection_methods(&shown);
    ew_page_appendix(page,
                     shown.clustering ? "Time and energy" : "The search, its time and its energy");
    if (!shown.clustering)
        ew_show_selection_search(&shown);
    ew_page_run(page);
}
