/* The page of `select`: the answer first, then the evidence for it. */
#include <math.h>

#include "report/pages/select/sections.h"

static void write_lead(const ew_shown_selection *shown, size_t selected, const char *features) {
    ew_page *page = shown->page;
    const char *target = ew_json_text(shown->result, "target");
    const char *verb_ending = selected == 1 ? "s" : "";
    target = *target ? ew_page_format(page, "\u201C%s\u201D", target) : "the target";
    const ew_measure *headline = shown->headline;
    if (shown->clustering)
        ew_page_lead(page, "%zu of %s features set%s %s clusters of rows furthest apart.", selected,
                     features, verb_ending,
                     ew_show_count(ew_json_number(shown->result, "options.clusters")).text);
    else if (!shown->held_out)
        ew_page_lead(page,
                     "%zu of %s features %s selected for %s. Validation was skipped, so there is "
                     "no score to report.",
                     selected, features, selected == 1 ? "was" : "were", target);
    else if (!ew_json_is_true(shown->held_out, "beats_chance"))
        ew_page_lead(page,
                     "The run found nothing: selecting %zu of %s features predicts %s no better "
                     "than chance on held-out "
                     "rows.",
                     selected, features, target);
    else
        ew_page_lead(
            page, "Selecting %zu of %s features predicts %s with %s of %s on held-out rows.",
            selected, features, target, headline->words,
            ew_measure_show(headline->ticks, ew_json_number(shown->held_out, headline->key)).text);
}

/* A result of format 1 may lack these lists. */
static void write_evidence(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *confirmed = ew_json_at(shown->result, "confirmed");
    const json_t *pairs = ew_json_at(shown->result, "pairs");
    const json_t *gaps = ew_json_at(shown->result, "telling_gaps");
    if (shown->clustering || !json_is_array(confirmed))
        return;
    ew_page_text(page, "Permutation tests against all the features confirm %s",
                 json_array_size(confirmed) ? "" : "none of them");
    for (size_t i = 0; i < json_array_size(confirmed); i++)
        ew_page_more(page, "%s%s", i ? ", " : "", ew_json_text(json_array_get(confirmed, i), ""));
    ew_page_more(page, ".");
    for (size_t i = 0; i < json_array_size(pairs); i++)
        ew_page_more(page, " %s and %s matter together.",
                     ew_json_text(json_array_get(pairs, i), "0"),
                     ew_json_text(json_array_get(pairs, i), "1"));
    for (size_t i = 0; i < json_array_size(gaps); i++)
        ew_page_more(page, " It is the absence of %s that tells.",
                     ew_json_text(json_array_get(gaps, i), ""));
    double shuffled = ew_json_number(ew_json_at(shown->held_out, "shuffled"), shown->headline->key);
    if (!isnan(shuffled))
        ew_page_warning(page,
                        "With the rows shuffled, the score would be %s, since rows that are stored "
                        "near each other are alike. The headline holds whole stretches out.",
                        ew_measure_show(shown->headline->ticks, shuffled).text);
}

static void write_verdict(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *verdict = ew_json_at(shown->held_out, "verdict");
    if (!shown->held_out)
        return;
    if (ew_json_is_true(shown->held_out, "beats_chance"))
        ew_page_text(page, "%s", "");
    else
        ew_page_warning(page, "%s", "");
    for (size_t i = 0; i < json_array_size(verdict); i++)
        ew_page_more(page, "%s ", ew_json_text(json_array_get(verdict, i), ""));
    ew_page_note(page,
                 "Scores are of %s, with 95%% intervals. Each fold selected its own features from "
                 "its training rows alone, so they are scores of the whole procedure.",
                 ew_shown_model_name(shown, shown->model));
}

void ew_select_page(ew_page *page, const json_t *document) {
    const json_t *result = ew_json_at(document, "result");
    const json_t *held_out = ew_json_at(result, "held_out");
    const char *model = ew_json_text(result, "model");
    bool regression = strcmp(ew_json_text(result, "task"), "regression") == 0;
    const ew_shown_selection shown = {
        page,
        document,
        result,
        json_is_object(held_out) ? held_out : NULL,
        regression ? &ew_r_squared : &ew_balanced_accuracy,
        strcmp(model, "blend") == 0 || strcmp(model, "linear") == 0 ? model : "knn",
        strcmp(ew_json_text(result, "fitness"), "kmeans") == 0,
        regression};
    if (!ew_page_needs(page, "result.selected", JSON_ARRAY) ||
        !ew_page_needs(page, "result.features", JSON_REAL) ||
        !ew_page_needs(page, "result.front", JSON_ARRAY) ||
        (shown.held_out && !ew_page_needs(page,
                                          regression ? "result.held_out.r2_interval"
                                                     : "result.held_out.accuracy_interval",
                                          JSON_ARRAY)))
        return;
    size_t selected = json_array_size(ew_json_at(result, "selected"));
    ew_digits features = ew_show_count(ew_json_number(result, "features"));
    write_lead(&shown, selected, features.text);
    ew_page_fact(page, "Features", ew_show_count((double)selected).text,
                 ew_page_format(page, "of %s, in %s rows", features.text,
                                ew_show_count(ew_json_number(result, "rows")).text));
    ew_measure_facts(page, shown.held_out);
    if (strcmp(ew_json_text(result, "search.stopped_by"), "interrupted") == 0)
        ew_page_warning(page, "The run was interrupted, so this is only the best so far.");
    write_evidence(&shown);
    write_verdict(&shown);
    ew_show_selection_sizes(&shown);
    ew_show_selection_panel(&shown);
    ew_show_selection_rivals(&shown);
    ew_show_classes(page, ew_json_at(result, "classes"), ew_json_at(shown.held_out, shown.model),
                    ew_json_number(held_out, "repeats") > 1
                        ? "Held-out rows, counted once in each repeat of the validation."
                        : "Held-out rows.");
    ew_show_selection_search(&shown);
    ew_page_run(page);
    ew_show_selection_methods(&shown);
}
