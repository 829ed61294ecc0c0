/* The result of `apply`: how a stored panel fares on a new table. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/select/sections.h"

enum { MOST_UNSEEN = 50 };

static void list_unseen(ew_page *page, const json_t *unseen) {
    size_t count = json_array_size(unseen);
    if (count == 0)
        return;
    ew_page_section(page, "Values that the model never saw");
    ew_page_table(page, "Column|Value|>Rows");
    for (size_t i = 0; i < ew_min(count, MOST_UNSEEN); i++) {
        const json_t *one = json_array_get(unseen, i);
        ew_page_cell(page, "%s", ew_json_text(one, "column"));
        ew_page_cell(page, "%s", ew_json_text(one, "value"));
        ew_page_cell(page, "%s", ew_page_count(page, one, "rows"));
    }
    ew_page_rest(page, count, MOST_UNSEEN, "values");
}

/* The command warns of these as it goes, so its summary need not. */
static void write_doubts(ew_page *page, const json_t *result) {
    if (ew_json_number(result, "training_rows") > 0)
        ew_page_warning(page, "The model was trained on %s of these rows, so they are not scored.",
                        ew_page_count(page, result, "training_rows"));
    if (ew_json_number(result, "empty_rows") > 0)
        ew_page_warning(page,
                        "There is no prediction for %s of the rows, which have no value in any "
                        "selected feature.",
                        ew_page_count(page, result, "empty_rows"));
}

void ew_apply_page(ew_page *page, const json_t *document) {
    if (!ew_page_needs(page, "result.selected", JSON_ARRAY) ||
        !ew_page_needs(page, "result.rows", JSON_REAL))
        return;
    const json_t *result = ew_json_at(document, "result"), *scores = ew_json_at(result, "scores");
    size_t selected = ew_json_size(result, "selected");
    const ew_page_metric *headline = ew_headline_metric(result);
    /* The rows may be of one class. */
    if (headline == &ew_balanced_accuracy && isnan(ew_json_number(scores, headline->key)))
        headline = &ew_plain_accuracy;
    double score = ew_json_number(scores, headline->key);
    double rows = ew_json_number(result, "rows") - fmax(0, ew_json_number(result, "empty_rows"));
    ew_page_lead(page, "A stored model of %zu feature%s predicted %s\u201C%s\u201D for %s row%s",
                 selected, ew_plural(selected), headline == &ew_concordance ? "the risk in " : "",
                 ew_json_text(result, "target"), ew_show_count(rows).text, rows == 1 ? "" : "s");
    if (isnan(score))
        ew_page_more(page, ".");
    else
        ew_page_more(page, ", with %s of %s.", headline->words,
                     ew_metric_show(headline->ticks, score).text);
    ew_metric_facts(page, scores);
    ew_page_note(page, "The model is %s.",
                 ew_shown_model_name(page, result, ew_json_text(result, "model")));
    if (!isnan(score))
        ew_page_more(page,
                     " Scores are on the %s new rows with a known target, with 95%% intervals.",
                     ew_page_count(page, scores, "rows"));
    else if (json_is_object(scores))
        ew_page_more(
            page, headline == &ew_concordance
                      ? " There is no concordance, which needs an event before another row's time."
                      : " There is no R\u00B2, which needs rows whose targets differ.");
    if (!ew_page_is_summary(page)) {
        write_doubts(page, result);
        ew_show_names(page, ew_json_at(result, "selected"));
    }
    ew_show_classes(page, result, scores, "The rows with a known target.");
    ew_show_survival(page, result, scores, "The rows with a known time");
    if (ew_page_is_summary(page))
        return;
    list_unseen(page, ew_json_at(result, "unseen"));
    ew_page_command(page, NAN);
}
