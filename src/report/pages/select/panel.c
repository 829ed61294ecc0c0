/* The selected features, and how far to trust each. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/select/sections.h"

enum { MOST_STAND_INS = 3 };

static bool has_stand_ins(const json_t *panel) {
    EW_JSON_EACH (member, panel)
        if (ew_json_size(member, "stand_ins"))
            return true;
    return false;
}

static void write_stand_ins(ew_page *page, const json_t *stand_ins) {
    size_t count = json_array_size(stand_ins);
    ew_page_cell(page, "%s", "");
    for (size_t i = 0; i < ew_min(count, MOST_STAND_INS); i++) {
        const json_t *other = json_array_get(stand_ins, i);
        ew_page_more(page, "%s%s\u00A0(%.2f)", i ? ", " : "", ew_json_text(other, "name"),
                     ew_json_number(other, "correlation"));
    }
    if (count > MOST_STAND_INS && !ew_page_is_summary(page))
        ew_page_more(page, " and %zu more", count - MOST_STAND_INS);
}

static void tabulate_panel(const ew_shown_selection *shown, const json_t *panel, bool grouped) {
    ew_page *page = shown->page;
    bool tested = json_is_array(ew_json_at(shown->result, "confirmed")) && !shown->clustering;
    bool stand_ins = has_stand_ins(panel);
    ew_page_table(page,
                  ew_page_format(page, "%s%s%s%s", grouped ? "Group" : "Feature",
                                 tested ? "|>Confirmed" : "", shown->held_out ? "|>Folds" : "",
                                 stand_ins ? "|Stand-ins (correlation)" : ""));
    EW_JSON_EACH (member, panel) {
        ew_page_cell(page, "%s", ew_json_text(member, "name"));
        if (tested)
            ew_page_cell(page, "%s", ew_json_is_true(member, "confirmed") ? "yes" : "\u2013");
        if (shown->held_out)
            ew_page_cell(page, "%s/%zu", ew_page_count(page, member, "folds"),
                         ew_json_size(shown->held_out, "selected_by_fold"));
        if (stand_ins)
            write_stand_ins(page, ew_json_at(member, "stand_ins"));
    }
    ew_page_detail(page, "%s%s", stand_ins ? "A stand-in could take its feature's place. " : "",
                   shown->held_out ? "Folds counts those that selected it from their own rows."
                                   : "");
}

void ew_show_names(ew_page *page, const json_t *names) {
    ew_page_list(page, "%s", "");
    ew_page_names(page, ew_page_texts(page, names), SIZE_MAX);
}

static void write_choice(ew_page *page, const json_t *result, bool grouped) {
    ew_page_text(page, "The run chose %zu of %s features", ew_json_size(result, "selected"),
                 ew_page_count(page, result, "features"));
    if (grouped)
        ew_page_more(page, " in %zu of %s groups", ew_json_size(result, "selected_groups"),
                     ew_page_count(page, result, "options.feature_groups"));
    if (ew_json_number(result, "options.resamples") > 0)
        ew_page_more(page, ", by a consensus of %s searches on resampled rows",
                     ew_page_count(page, result, "options.resamples"));
    ew_page_more(page, ".");
    if (!isnan(ew_json_number(result, "cost")))
        ew_page_sentence(page, "Together they cost %.10g.", ew_json_number(result, "cost"));
}

void ew_show_selection_panel(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *panel = ew_json_at(shown->result, "panel"), *held_out = shown->held_out;
    bool grouped = json_is_array(ew_json_at(shown->result, "selected_groups"));
    bool tabulated = !shown->clustering || grouped || has_stand_ins(panel);
    ew_page_section(page, "The selected features");
    write_choice(page, shown->result, grouped);
    if (!tabulated || !ew_page_is_summary(page))
        ew_show_names(page, ew_json_at(shown->result, "selected"));
    if (tabulated)
        tabulate_panel(shown, panel, grouped);
    if (isnan(ew_json_number(held_out, "overlap")))
        return;
    ew_page_text(page, "The selections of two folds overlap by %s on average (Jaccard index)",
                 ew_page_percent(page, held_out, "overlap"));
    if (!isnan(ew_json_number(held_out, "lasso_overlap")))
        ew_page_more(page, ", and the lasso's by %s",
                     ew_page_percent(page, held_out, "lasso_overlap"));
    ew_page_more(page, ".");
}
