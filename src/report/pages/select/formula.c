/* The linear score, for a reader to work out. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/select/sections.h"

enum { MOST_WRITTEN = 400, MOST_UNFOLDED = 50 }; /* weights */

static const char *name_term(ew_page *page, const json_t *term) {
    return ew_page_format(page, *ew_json_text(term, "category") ? "[%s]" : "%s",
                          ew_shown_feature(page, term));
}

static void write_score(ew_page *page, const json_t *formula, const char *name, size_t score) {
    ew_page_code(page, "%s = %.6g", name,
                 ew_json_number(json_array_get(ew_json_at(formula, "intercepts"), score), ""));
    EW_JSON_EACH (term, ew_json_at(formula, "terms")) {
        double weight = ew_json_number(json_array_get(ew_json_at(term, "weights"), score), "");
        ew_page_more(page, "\n    %c %.6g * %s", weight < 0 ? '-' : '+', fabs(weight),
                     name_term(page, term));
    }
}

static void explain_score(const ew_shown_selection *shown, size_t scores) {
    ew_page *page = shown->page;
    if (shown->survival)
        ew_page_more(page, " The score is the logarithm of the relative hazard, so a higher one "
                           "means an earlier event.");
    else if (shown->regression)
        ew_page_more(page, " The score is the prediction.");
    else if (scores == 1)
        ew_page_more(
            page,
            " A score above 0 means %s. With classes that are equally common, its probability is "
            "1\u00A0/\u00A0(1\u00A0+\u00A0exp(\u2212score)).",
            ew_json_text(shown->result, "positive"));
    else
        ew_page_more(page, " The class with the highest score is the prediction.");
}

static void explain_values(const ew_shown_selection *shown, const json_t *formula) {
    static const char *const steps[][2] = {
        {"log", "log2(value)"},
        {"cpm", "log2(1,000,000 * count / the row's total + a constant)"},
        {"snv", "(value - the row's mean) / the row's standard deviation"},
        {"derivative", "the Savitzky-Golay second derivative"}};
    ew_page *page = shown->page;
    bool categories = false;
    EW_JSON_EACH (term, ew_json_at(formula, "terms"))
        categories |= *ew_json_text(term, "category") != '\0';
    ew_page_note(page,
                 "Clip each value to its bounds, and replace a missing one as the table says.%s",
                 categories ? " A term in brackets is 1 if it holds, and else 0." : "");
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (ew_json_is(shown->result, "transform", steps[i][0]))
            ew_page_more(page, " A transformed feature stands for %s.", steps[i][1]);
    if (ew_json_number(formula, "added_cpm") > 0)
        ew_page_more(page, " The constant is %.6g.", ew_json_number(formula, "added_cpm"));
    if (ew_json_number(shown->result, "thinned_depth") > 0)
        ew_page_more(page,
                     " The run thinned rows of over %s counts at random, so for those the "
                     "formula only comes near evowatt apply.",
                     ew_page_count(page, shown->result, "thinned_depth"));
}

static void write_bound(ew_page *page, double bound) {
    if (isnan(bound))
        ew_page_cell(page, "\u2013");
    else
        ew_page_cell(page, "%.6g", bound);
}

static void tabulate_bounds(const ew_shown_selection *shown, const json_t *terms) {
    ew_page *page = shown->page;
    bool transformed = !ew_json_is(shown->result, "transform", "none");
    ew_page_table(page, transformed ? "Term|>Low bound|>High bound|>If missing|>Transformed"
                                    : "Term|>Low bound|>High bound|>If missing");
    EW_JSON_EACH (term, terms) {
        ew_page_cell(page, "%s", name_term(page, term));
        write_bound(page, ew_json_number(term, "low"));
        write_bound(page, ew_json_number(term, "high"));
        write_bound(page, ew_json_number(term, "missing"));
        if (transformed)
            ew_page_cell(page, "%s", ew_json_is_true(term, "transformed") ? "yes" : "no");
    }
}

void ew_show_selection_formula(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *formula = ew_json_at(shown->result, "formula"),
                 *terms = ew_json_at(formula, "terms");
    const json_t *held_out = ew_json_at(shown->held_out, "linear.selection");
    size_t scores = ew_json_size(formula, "intercepts");
    if (json_is_null(formula) && ew_json_size(shown->result, "options.adjust"))
        ew_page_detail(page,
                       "There is no formula, since the features are adjusted for confounders; "
                       "evowatt apply predicts new rows.");
    if (!scores)
        return;
    const char *score = ew_page_format(
        page, "%s of %s", shown->headline->words,
        ew_metric_text(page, held_out, shown->headline->key, shown->headline->ticks));
    if (ew_page_is_brief(page)) {
        if (json_is_object(held_out))
            ew_page_text(page, "The linear formula has %s; --out writes it.", score);
        return;
    }
    ew_page_section(page, "The formula");
    ew_page_text(page, "This is %s on the panel, fitted to all rows.",
                 ew_shown_model_name(page, shown->result, "linear"));
    if (json_is_object(held_out))
        ew_page_more(page, " On held-out rows, that procedure has %s.", score);
    explain_score(shown, scores);
    ew_page_more(page, " formula.csv has it for a spreadsheet.");
    if (scores * json_array_size(terms) > MOST_WRITTEN)
        return;
    if (scores * json_array_size(terms) > MOST_UNFOLDED)
        ew_page_fold(page, "The weights and the bounds");
    for (size_t i = 0; i < scores; i++) {
        const json_t *class = json_array_get(ew_json_at(shown->result, "classes"), i);
        if (!isnan(ew_json_number(json_array_get(ew_json_at(formula, "intercepts"), i), "")))
            write_score(page, formula,
                        scores > 1 ? ew_page_format(page, "score of %s", ew_json_text(class, ""))
                                   : "score",
                        i);
    }
    explain_values(shown, formula);
    tabulate_bounds(shown, terms);
}
